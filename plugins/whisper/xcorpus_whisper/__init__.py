"""Whisper's encoder as a feature set, and a library for any pretrained encoder's features."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
