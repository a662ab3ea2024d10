"""Finds audio in a folder."""

import os
from pathlib import Path

from xcorpus import XcError, typed
from xcorpus_formats.claims import is_audio


class UnlabelledFolder(XcError):
    """A folder or an annotation file has audio, and nothing that says what its clips are."""


class UnlabelledTiers(UnlabelledFolder):
    """No tier of its annotation files shows that it holds labels, so they may be transcripts."""


@typed
def files_below(folder: str | os.PathLike[str]) -> list[Path]:
    """List files at any depth, sorted, through links, without hidden ones and macOS's extras."""
    if not Path(folder).is_dir():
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
        here = Path(parent)
        found += [here / name for name in sorted(names) if not name.startswith(".")]
    return found


def audio_files(folder: str | os.PathLike[str]) -> list[Path]:
    """List the audio and video files below a folder."""
    return [file for file in files_below(folder) if is_audio(file)]
