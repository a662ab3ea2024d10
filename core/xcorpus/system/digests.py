"""Identifies files by their content, and notices when one changes."""

import hashlib
import os
import time
from pathlib import Path
from typing import NamedTuple

_COARSEST_CLOCK = 2 * 10**9  # nanoseconds, on FAT

Stamp = tuple[int, int, int, int] | None


class Seen(NamedTuple):
    """A file's digest, and perhaps a stamp under which it surely still has that content."""

    digest: str | None
    stamp: Stamp = None


def settled_stamp(file: str) -> Stamp:
    """Give a file's stamp, unless it is so new that it may change within its clock's tick."""
    stamp = file_stamp(file)
    return stamp if stamp and time.time_ns() - max(stamp[2:]) > _COARSEST_CLOCK else None


def file_digest(file: str) -> str | None:
    """Hash a file's content. None means that it cannot be read."""
    try:
        with Path(file).open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None


def file_stamp(file: str) -> Stamp:
    """Give what writing to a file, or replacing it, changes."""
    try:
        about = os.stat(file)  # noqa: PTH116  (twice as fast, for every clip)
    except OSError:
        return None
    return about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns
