"""Cross-corpus speech emotion recognition.

The public API is what `__init__.pyi` lists. Each name is imported when it is first used, so that a
plugin can import this package without paying for pandas or scikit-learn.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
