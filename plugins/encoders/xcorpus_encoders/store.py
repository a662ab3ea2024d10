"""Downloads and graphs in the cache. Each file's name ends in its digest, so damage is noticed."""

import contextlib
import glob
import hashlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import xxhash

import xcorpus
from xcorpus import XcError


def home() -> Path:
    """Give the folder that holds them all."""
    return xcorpus.cache_folder() / "models"


def find(name: Path) -> Path | None:
    """Give the file or folder that was kept under this name, if it is still as it was written."""
    for path in name.parent.glob(f"{glob.escape(name.name)}.{'?' * 16}"):
        with contextlib.suppress(OSError):
            if path.suffix == _suffix(path):
                return path
    return None


def kept(name: Path) -> Path:
    """Find what has just been written."""
    if not (path := find(name)):
        raise XcError(f"Cannot read {name.name} back from {name.parent}. Set XC_CACHE elsewhere.")
    return path


def read(name: Path) -> bytes | None:
    """Give the bytes that `write` kept."""
    path = find(name)
    return path.read_bytes() if path else None


def write(name: Path, content: bytes) -> None:
    """Keep some bytes."""
    with keeping(name) as draft:
        draft.write_bytes(content)


@contextlib.contextmanager
def keeping(name: Path) -> Iterator[Path]:
    """Give a path at which to make a file or a folder. It is kept if the block ends well."""
    with writable(name.parent), tempfile.TemporaryDirectory(dir=name.parent) as scratch:
        yield (draft := Path(scratch, "draft"))
        path = name.with_name(name.name + _suffix(draft))
        if path.is_dir():  # a damaged one
            path.rename(Path(scratch, "old"))
        draft.replace(path)


@contextlib.contextmanager
def writable(folder: Path) -> Iterator[None]:
    """Make a folder, and explain a failure to write in it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise XcError(
            f"Cannot write to the cache in {home()}: {error.strerror or error}. Free some space, "
            "or set XC_CACHE to a writable folder."
        ) from error


def _suffix(path: Path) -> str:
    digest = xxhash.xxh3_64()
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            hashlib.file_digest(stream, lambda: digest)
    return f".{digest.hexdigest()}"
