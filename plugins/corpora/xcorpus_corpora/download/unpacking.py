"""Unpacks zip and tar files. Only plain files are made, and only inside the folder."""

import gzip
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import IO

_MOST_GROWTH = 20  # times the archive's size; zipped speech unpacks to about three times
_INNER = (".tar.gz", ".tgz", ".tar")
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    RuntimeError,
)


class BadArchive(Exception):
    """The file is no archive, is damaged, or is not safe to unpack."""


def unpack(file: Path, folder: Path) -> None:
    """Unpack into a folder. A tar file in the archive, as MELD has, is unpacked where it lies."""
    for inner in [made for made in _unpack(file, folder) if made.name.lower().endswith(_INNER)]:
        _unpack(inner, inner.parent)
        inner.unlink()


def _unpack(file: Path, folder: Path) -> set[Path]:
    allowed, made = _MOST_GROWTH * file.stat().st_size, set()
    try:
        for name, size, content in _members(file):
            path = PureWindowsPath(name)  # knows both slashes, and drives
            if path.anchor or ".." in path.parts or not content:
                raise BadArchive(f"'{name}' could lead outside the folder")
            if (allowed := allowed - size) < 0:
                raise BadArchive("it would grow far more than audio does")
            if path.name.startswith("._"):  # macOS's extras, which may be named like a tar file
                continue
            made.add(target := folder.joinpath(*path.parts))
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as copy:
                shutil.copyfileobj(content, copy)
    except _DAMAGE as error:
        raise BadArchive("it is damaged, or not a zip or tar file") from error
    return made


def _members(file: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Yield the name, size and content of all but folders. A link or a device has no content."""
    if tarfile.is_tarfile(file):
        with tarfile.open(file) as tar:
            for entry in (entry for entry in tar if not entry.isdir()):
                yield entry.name, entry.size, tar.extractfile(entry) if entry.isfile() else None
            while tar.fileobj and tar.fileobj.read(2**20):  # gzip's checksum is at its end
                pass
        return
    with zipfile.ZipFile(file) as archive:
        for member in (member for member in archive.infolist() if not member.is_dir()):
            with archive.open(member) as content:
                is_link = stat.S_ISLNK(member.external_attr >> 16)
                yield member.filename, member.file_size, None if is_link else content
