"""Frame-level descriptors of speech, and functionals that summarise them.

The public API is what `__init__.pyi` lists. Each name is imported when it is first used, so that
listing the feature sets costs neither NumPy nor numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
