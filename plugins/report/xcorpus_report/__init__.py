"""The report of a run, and its figures as a library.

The public API is what `__init__.pyi` lists. Each name is imported when it is first used, so that
importing this package does not load matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
