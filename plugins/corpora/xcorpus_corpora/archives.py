"""Fetches and unpacks a zip file so that its folder appears whole or not at all."""

from __future__ import annotations

import contextlib
import hashlib
import shutil
import stat
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, BinaryIO

import requests
from filelock import FileLock
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from xcorpus import XcError, screen

if TYPE_CHECKING:
    from xcorpus_corpora.download import Archive

_MOST_GROWTH = 20  # times the archive's size; zipped speech unpacks to about three times
_CHUNK = 2**16
_TRIES = 4  # in a row that bring nothing new
_RETRY = Retry(
    _TRIES, backoff_factor=0.5, status_forcelist=(429, 502, 503, 504)
)  # heeds Retry-After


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
    task = bar.add_task("Downloading (kB)", total=archive.size // 1000)
    try:
        with bar if progress else contextlib.nullcontext(), file.open("w+b") as target:
            for size in _received(archive, target):
                bar.update(task, completed=size // 1000)
            target.seek(0)
            md5 = hashlib.file_digest(
                target, lambda: hashlib.md5(usedforsecurity=False)
            ).hexdigest()
    except OSError as error:
        raise XcError(
            f"Could not download {archive.url}: {error}. Nothing was kept. Try again, or fetch it "
            "by other means, unpack it and use NAME=FOLDER."
        ) from error
    if md5 != archive.md5:
        raise XcError(
            f"What came from {archive.url} does not have the published checksum (MD5 "
            f"{archive.md5}), so it was deleted. Try again, perhaps from another network."
        )


def _received(archive: Archive, target: BinaryIO) -> Iterator[int]:
    """Write the file, yielding its size so far. A broken transfer goes on where it stopped."""
    most, fruitless = 0, 0
    with requests.Session() as session:
        session.headers["User-Agent"] = f"xcorpus/{metadata.version('xcorpus')}"
        session.headers["Accept-Encoding"] = "identity"
        for scheme in ("https://", "http://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        while True:
            rest = {"Range": f"bytes={target.tell()}-"} if target.tell() else {}
            with session.get(archive.url, headers=rest, stream=True, timeout=60) as response:
                response.raise_for_status()
                if response.status_code != requests.codes.partial_content:
                    target.truncate(target.seek(0))
                try:
                    for chunk in response.iter_content(_CHUNK):
                        target.write(chunk)
                        if target.tell() > 2 * archive.size + _MOST_GROWTH * _CHUNK:
                            raise OSError("it is larger than the published file")
                        yield target.tell()
                    return
                except requests.RequestException:
                    fruitless, most = (
                        (fruitless + 1) * (target.tell() <= most),
                        max(most, target.tell()),
                    )
                    if fruitless == _TRIES:
                        raise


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
