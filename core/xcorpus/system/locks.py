"""Keeps processes apart, also on network file systems that have no `flock`."""

from contextlib import AbstractContextManager
from pathlib import Path


def locked(file: Path) -> AbstractContextManager[object]:
    """Wait until no other process is in a `with` block for this file, which exists meanwhile.

    The claim of a process that was killed lapses: at once on its own host, and else after 30 s.
    """
    from filelock import SoftFileLease

    return SoftFileLease(file)
