"""Corpus loaders, their label mappings, and the commands that fetch and audit corpora."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
