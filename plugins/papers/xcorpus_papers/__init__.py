"""The studies of Schuller et al. (2010) and Marchi et al. (2012), and feature relevance."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
