"""Fetches and unpacks a zip file so that its folder appears whole or not at all."""

from __future__ import annotations

import contextlib
import shutil
import stat
import zipfile
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

import pooch
from filelock import FileLock

from xcorpus import XcError, screen

if TYPE_CHECKING:
    from rich.progress import Progress

    from xcorpus_corpora.download import Archive

_MOST_GROWTH = 20  # times the archive's size; zipped speech unpacks to about three times
_CHUNK = 2**16


def install(archive: Archive, folder: Path, *, progress: bool) -> None:
    """Put the archive's content at `folder`, unless there are files there already."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = folder.with_name(f".{folder.name}.partial")
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        shutil.rmtree(staging, ignore_errors=True)  # left by a download that was killed
        if folder.exists() and any(folder.iterdir()):
            return
        staging.mkdir()
        try:
            _fetch(archive, staging / "archive.zip", progress)
            _unpack(archive, staging / "archive.zip", staging / "content")
            with contextlib.suppress(FileNotFoundError):
                folder.rmdir()
            (staging / "content").rename(folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _fetch(archive: Archive, file: Path, progress: bool) -> None:
    bar = screen.progress_bar()
    downloader = pooch.HTTPDownloader(_Meter(archive, bar), chunk_size=_CHUNK, timeout=60)
    try:
        with bar if progress else contextlib.nullcontext():
            downloader(archive.url, str(file), None)
    except OSError as error:
        raise XcError(
            f"Could not download {archive.url}: {error}. Nothing was kept. Try again, or fetch it "
            "by other means, unpack it and use NAME=FOLDER."
        ) from error
    if pooch.file_hash(str(file), "md5") != archive.md5:
        raise XcError(
            f"What came from {archive.url} does not have the published checksum (MD5 "
            f"{archive.md5}), so it was deleted. Try again, perhaps from another network."
        )


def _unpack(archive: Archive, file: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(file) as content:
            for member in content.infolist():
                path = PureWindowsPath(member.filename)  # knows both slashes, and drives
                if path.anchor or ".." in path.parts or stat.S_ISLNK(member.external_attr >> 16):
                    raise zipfile.BadZipFile(f"'{member.filename}' could lead outside the folder")
            if sum(member.file_size for member in content.infolist()) > _MOST_GROWTH * archive.size:
                raise zipfile.BadZipFile("it would grow far more than audio does")
            folder.mkdir()
            content.extractall(folder)
    except zipfile.BadZipFile as error:
        raise XcError(f"{archive.url} was not unpacked: {error}. Nothing was kept.") from error


class _Meter:
    """The progress bar that pooch expects. It also ends a download that outgrows the archive."""

    total = 0

    def __init__(self, archive: Archive, bar: Progress) -> None:
        self._archive, self._bar, self._received = archive, bar, 0
        self._task = bar.add_task("Downloading (kB)", total=archive.size // 1000)

    def update(self, count: int) -> None:
        self._received += count
        self._bar.update(self._task, completed=min(self._received, self._archive.size) // 1000)
        if self._received > 2 * self._archive.size + _MOST_GROWTH * _CHUNK:
            raise OSError("it is larger than the published file")

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        self._bar.refresh()
