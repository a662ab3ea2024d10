"""Spares hashing files again whose inode, size and times are unchanged, as Git does.

An entry lists some files' digests. Its key holds the host and their stamps, so it cannot go out
of date: after any write, the files have another key.
"""

import contextlib
import functools
import hashlib
import platform
from collections.abc import Sequence
from pathlib import Path

from xcorpus import Shelf, XcError, file_digest, settled_stamp

# Network file systems report old times for a while. FAT, FUSE and Windows have no time of change.
# On tmpfs a write through a memory map moves no time, and an overlay may lie on tmpfs.
_TRUSTED = ("ext4", "xfs", "btrfs", "zfs", "f2fs", "apfs")


def remembered_digests(files: Sequence[str], stamps: Sequence[object]) -> Sequence[str | None]:
    """Give each file's digest, without reading them if their settled stamps can be trusted."""
    key = hashlib.sha256(ascii([platform.node(), files, stamps]).encode()).hexdigest()[:40]
    shelf, trusted = (
        Shelf("remembered", "digests"),
        all(stamps) and all(map(_records_changes, files)),
    )
    if trusted and (stored := shelf.get(key)):
        return stored.decode().split()
    digests = [file_digest(file) for file in files]
    if trusted and all(digests) and stamps == [settled_stamp(file) for file in files]:
        with contextlib.suppress(XcError):  # on a read-only disk it is merely slower
            shelf.put(key, " ".join(map(str, digests)).encode())
    return digests


def _records_changes(file: str) -> bool:
    """A time in whole seconds is too coarse, or was made up for a disk image."""
    with contextlib.suppress(OSError):
        about = Path(file).stat()
        return about.st_dev in _trusted_devices() and about.st_ctime_ns % 10**9 > 0
    return False


@functools.cache
def _trusted_devices() -> set[int]:
    import psutil

    kinds = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    devices = set()
    for folder in (folder for folder, kind in kinds.items() if kind in _TRUSTED):
        with contextlib.suppress(OSError):
            devices.add(Path(folder).stat().st_dev)
    return devices
