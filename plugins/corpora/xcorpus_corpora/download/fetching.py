"""Fetches one file. A transfer that breaks, now or in an earlier call, goes on where it stopped."""

import contextlib
import hashlib
import shutil
from collections.abc import Iterator
from http import HTTPStatus
from importlib import metadata
from pathlib import Path
from typing import BinaryIO

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from xcorpus import Archive, XcError, screen

_CHUNK = 2**16
_TRIES = 4  # in a row that bring nothing new
_BUSY = (429, 500, 502, 503, 504)  # for these, Retry heeds Retry-After


def fetch(archive: Archive, file: Path, *, progress: bool) -> None:
    """Complete `file`, and check it against the published checksum if there is one."""
    bar = screen.progress_bar()
    task = bar.add_task("Downloading (kB)", total=None)
    try:
        with bar if progress else contextlib.nullcontext(), file.open("ab") as target:
            for size, total in _received(archive, target, file.with_suffix(".version")):
                bar.update(task, completed=size // 1000, total=total and total // 1000)
                if archive.size and size > archive.size:
                    break
        wrong = archive.md5 and archive.md5.lower() != _md5(file)
    except OSError as error:
        kept = "What has come is kept, so the same command goes on from there. "
        kept = kept if file.stat().st_size else ""
        raise XcError(
            f"Could not download {archive.url}: {error}. {kept}Try "
            "again, or fetch it by other means, unpack it and use NAME=FOLDER."
        ) from error
    if (larger := archive.size and file.stat().st_size > archive.size) or wrong:
        file.unlink()
        fault = "is larger than the published file" if larger else "lacks the published checksum"
        raise XcError(
            f"What came from {archive.url} {fault}, so it was deleted. Try again, perhaps from "
            "another network."
        )


def _md5(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _received(
    archive: Archive, target: BinaryIO, version: Path
) -> Iterator[tuple[int, int | None]]:
    """Append to the file. Yields its size so far, and the whole size if that is known.

    `version` holds the server's name for the content, so that parts of two are never joined.
    """
    most, fruitless = target.tell(), 0
    with requests.Session() as session:
        session.headers["User-Agent"] = f"xcorpus/{metadata.version('xcorpus')}"
        session.headers["Accept-Encoding"] = "identity"
        retry = Retry(_TRIES, backoff_factor=0.5, status_forcelist=_BUSY)
        for scheme in ("https://", "http://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        while True:
            known = version.read_text() if version.exists() else ""
            if not (known or archive.md5):
                target.truncate(target.seek(0))
            rest = {"Range": f"bytes={target.tell()}-", "If-Range": known}
            headers = {name: value for name, value in rest.items() if value and target.tell()}
            with session.get(archive.url, headers=headers, stream=True, timeout=60) as response:
                if headers and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    return  # it was complete
                total = _begin(response, target, version) or archive.size
                try:
                    for chunk in response.iter_content(_CHUNK):
                        target.write(chunk)
                        yield target.tell(), total
                    return
                except requests.RequestException:
                    fruitless = 0 if target.tell() > most else fruitless + 1
                    most = max(most, target.tell())
                    if fruitless == _TRIES:
                        raise


def _begin(response: requests.Response, target: BinaryIO, version: Path) -> int | None:
    """Get ready for the answer's bytes, and give the whole file's size if it says that."""
    response.raise_for_status()
    if response.status_code != HTTPStatus.PARTIAL_CONTENT:
        target.truncate(target.seek(0))
        tag = response.headers.get("ETag", "W/")  # If-Range takes no weak tag
        version.write_text(response.headers.get("Last-Modified", "") if tag[:2] == "W/" else tag)
    elif not response.headers.get("Content-Range", "").startswith(f"bytes {target.tell()}-"):
        target.truncate(target.seek(0))
        raise OSError("the server sent another part than the one asked for")
    length = response.headers.get("Content-Length", "")
    if not length.isdecimal():
        return None
    if int(length) > (free := shutil.disk_usage(version.parent).free):
        raise OSError(f"it has {int(length) / 1e9:.1f} GB, and the disk {free / 1e9:.1f} GB free")
    return target.tell() + int(length)
