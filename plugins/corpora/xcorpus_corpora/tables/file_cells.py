"""Finds the audio that a table's cells name."""

import base64
import contextlib
import functools
import os
import posixpath
import re
import unicodedata
import urllib.parse
from collections import defaultdict
from pathlib import Path

from xcorpus import Columns, XcError, audio_files
from xcorpus_corpora.folders.named_files import best_copies_first
from xcorpus_formats import is_audio

ANNOTATIONS = (".textgrid", ".eaf")

_SERVED = re.compile(
    r"/data/upload/|/[\w/-]+\?(?:d|fileuri|filepath)=|[a-z][a-z\d-]+://|upload/\d+/[\da-f]{8}-"
)
_FOLDER = re.compile(r"(?:audio|wav|sub)?[-_ ]?(?:folder|dir|directory)(?:[-_ ]?(?:name|path))?")
_UPLOAD_MARK = re.compile(r"^[\da-f]{8}-")  # Label Studio puts it before the name


class Finder:
    """Resolves paths that are relative to one folder, with either kind of slash."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._real = functools.cache(self._real_folder)
        self._stems = functools.cache(_audio_by_stem)

    def find(self, cell: str) -> Path:
        """Give the file that a cell means, or else the place where it should be."""
        if _SERVED.match(cell) and not os.path.isfile(cell):  # noqa: PTH113
            return self._served(cell)
        parent, slash, name = cell.replace("\\", "/").rpartition("/")
        file = self._real(parent or slash) / name
        if not cell.isascii():  # macOS writes `ü` as two characters and most editors as one
            forms = [Path(unicodedata.normalize(form, str(file))) for form in ("NFC", "NFD")]
            file = next(filter(os.path.isfile, [file, *forms]), file)
        if name.lower().endswith(ANNOTATIONS):  # ELAN and Praat name their own file in an export
            return self.beside(file) or file.with_suffix(".wav")
        if is_audio(file) or os.path.isfile(file):  # noqa: PTH113
            return file
        return self._stems(file.parent).get(_folded(name), file)

    def beside(self, annotation: Path) -> Path | None:
        """Give the audio that has another file's name and folder, in its best format."""
        stems, stem = self._stems(annotation.parent), _folded(annotation.stem)
        shorter = re.sub(r"[-_. ]labels?$|\.\w{2,4}$", "", stem)
        return stems.get(stem) or stems.get(shorter)

    def _real_folder(self, relative: str) -> Path:
        if "\0" in relative:
            return self._folder
        return Path(os.path.realpath(self._folder / os.path.expanduser(relative)))  # noqa: PTH111

    def _served(self, address: str) -> Path:
        """Nothing is fetched: the file must be at or below the folder, under the address's end."""
        path = _stored_path(address)
        if path.startswith("file://"):
            return self.find(re.sub(r"^file://(?:/(?=\w:))?", "", path))
        name = posixpath.basename(path)
        names = [name, _UPLOAD_MARK.sub("", name)]
        alike = (self._below.get(_as_uploaded(form), []) for form in names)
        candidates = next(filter(None, alike), [])
        if not _UPLOAD_MARK.match(name):  # an upload's name may be what was made of any of them
            candidates = [file for file in candidates if file.name == name] or candidates
        parts = path.split("/")
        for length in range(2, len(parts) + 1):
            candidates = [
                file for file in candidates if [*file.parts[-length:]] == parts[-length:]
            ] or candidates
        if len(candidates) > 1:
            raise XcError(
                f"{address} could be {candidates[0]} or {candidates[1]}. Write its path instead."
            )
        return candidates[0] if candidates else self._folder / name

    @functools.cached_property
    def _below(self) -> dict[str, list[Path]]:
        by_name = defaultdict(list)
        for file in audio_files(self._real("")):
            by_name[_as_uploaded(file.name)].append(file)
        return dict(by_name)


def listed_files(table: Columns, name: str) -> list[Path]:
    """Give the file of each row, within the row's folder if a column gives one."""
    cells, finder = table.column(name), Finder(table.folder)
    if "" in cells:
        raise XcError(f"{table.place(cells.index(''))} has no file. Fill it in, or delete the row.")
    for other in filter(_FOLDER.fullmatch, table.cells):
        joined = [posixpath.join(*pair) for pair in zip(table.cells[other], cells, strict=True)]
        if all(os.path.isfile(finder.find(cell)) for cell in joined[:: len(joined) // 20 + 1]):  # noqa: PTH113
            cells = joined
            break
    files = {cell: finder.find(cell) for cell in dict.fromkeys(cells)}
    addresses: dict[Path, str] = {}
    for cell in filter(_SERVED.match, files):
        path = _stored_path(cell)
        other = addresses.setdefault(files[cell], path)
        if other != path and not _UPLOAD_MARK.match(posixpath.basename(path)):
            raise XcError(
                f"{table.path} lists {other} and {path}, which both lead to {files[cell]}. Put "
                f"each file below {table.folder}, in the folders that its address ends with."
            )
    return list(map(files.__getitem__, cells))


def _stored_path(address: str) -> str:
    """Label Studio serves local files, uploads and cloud storage by an address in a query."""
    if not (inner := re.search(r"[?&](d|fileuri|filepath)=([^&]*)", address)):
        return urllib.parse.unquote(address.partition("?")[0])
    path = urllib.parse.unquote(inner[2])
    if inner[1] == "fileuri" and "://" not in path:
        with contextlib.suppress(ValueError):
            return base64.urlsafe_b64decode(path + "==").decode()
    return path


def _as_uploaded(name: str) -> str:
    """Label Studio turns a name's spaces into underscores, and drops brackets and other marks."""
    return re.sub(r"[^-\w.]", "", _folded(name).strip().replace(" ", "_"))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _audio_by_stem(folder: Path) -> dict[str, Path]:
    try:
        files = best_copies_first(filter(is_audio, folder.iterdir()))
    except OSError:
        return {}
    return {_folded(file.stem): file for file in reversed(files)}
