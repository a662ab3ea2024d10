"""Where xcorpus keeps things."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Return `$XC_CACHE`, or the platform's cache folder."""
    return Path(os.environ.get("XC_CACHE") or platformdirs.user_cache_dir("xcorpus")).expanduser()


def unpacked_folder() -> Path:
    """Return where a loader may put audio that it takes out of another file. It is a cache."""
    return cache_folder() / "unpacked-audio"


def data_folder() -> Path:
    """Return where corpora are found by name: `$XC_DATA`, or the platform's data folder."""
    return Path(os.environ.get("XC_DATA") or platformdirs.user_data_dir("xcorpus")).expanduser()
