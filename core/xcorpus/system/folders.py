"""Where xcorpus keeps things, and how it finds audio in a folder."""

import os
from pathlib import Path

import platformdirs

from xcorpus.errors import XcError

AUDIO_EXTENSIONS = (
    *(".wav", ".wave", ".flac", ".sph", ".nist", ".aiff", ".aif", ".aifc", ".au", ".snd", ".caf"),
    *(".w64", ".rf64", ".wv", ".ogg", ".oga", ".opus", ".m4a", ".aac", ".mp3", ".mp2", ".wma"),
    *(".amr", ".mka", ".avi", ".mp4", ".mov", ".mkv", ".webm", ".flv", ".wmv", ".mpg", ".3gp"),
)
"""What a folder scan takes for audio: lossless formats first, then lossy ones, then video."""


def cache_folder() -> Path:
    """Return `$XC_CACHE`, or the platform's cache folder."""
    return Path(os.environ.get("XC_CACHE") or platformdirs.user_cache_dir("xcorpus")).expanduser()


def data_folder() -> Path:
    """Return where corpora are found by name: `$XC_DATA`, or the platform's data folder."""
    return Path(os.environ.get("XC_DATA") or platformdirs.user_data_dir("xcorpus")).expanduser()


def files_below(folder: Path) -> list[Path]:
    """List files at any depth, sorted, through links, without hidden ones and macOS's extras."""
    if not folder.is_dir():
        raise XcError(f"{folder} is not a folder.")

    def refuse(error: OSError) -> None:
        raise XcError(f"Cannot list {error.filename}: {error.strerror}.")

    found, visited = [], set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(f for f in folders if not f.startswith(".") and f != "__MACOSX")
        found += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
    return found


def audio_files(folder: Path) -> list[Path]:
    """List the audio and video files below a folder."""
    return [file for file in files_below(folder) if file.suffix.lower() in AUDIO_EXTENSIONS]
