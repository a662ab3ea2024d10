"""Text files, and their cells between commas, semicolons, tabs or bars."""

import codecs
import contextlib
import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

from xcorpus import XcError
from xcorpus_formats.bundled import AUDIO_EXTENSIONS, JSON
from xcorpus_formats.tables.limits import check_shape, check_size
from xcorpus_formats.tables.records import Records, json_records

SEPARATORS = ",;\t|"

Lines: TypeAlias = Iterator[tuple[int, list[str]]]
"""Rows of cells, each after its number in the file."""

_BYTE_ORDER_MARKS = {
    "utf-32": (b"\xff\xfe\0\0", b"\0\0\xfe\xff"),
    "utf-16": (b"\xff\xfe", b"\xfe\xff"),
}
_END = "\0"  # a last line, which only an open quote can swallow
_AUDIO_NAME = re.compile(rf"(?i)\w({'|'.join(map(re.escape, AUDIO_EXTENSIONS))})\"?[,;\t|]")


class Text(NamedTuple):
    """Lines whose separator the header will settle."""

    lines: list[str]
    guessed_encoding: str | None


def text_table(path: Path, encoding: str | None) -> Text | Records:
    """Read a text file, and parse it if it is JSON."""
    check_size(path, path.stat().st_size)
    text, guess = read_text(path, encoding)
    if path.suffix.lower() != ".json":
        check_shape(path, text.count("\n") - 1)
    if path.suffix.lower() in JSON or re.match(r'\s*\{\s*"', text):
        return json_records(path, text)._replace(guessed_encoding=guess)
    return Text(text.split("\n"), guess)


def read_text(path: Path, encoding: str | None = None) -> tuple[str, str | None]:
    """Read Unicode text, or else text in `encoding`, with every line ending in a line feed.

    Without an `encoding`, other text is taken for Windows-1252. The second value then names the
    guess; it is None if there was no need for one.
    """
    try:
        named = codecs.lookup(encoding).name if encoding else None
        "".encode(named or "utf-8")
    except (LookupError, ValueError):
        raise XcError(f"'{encoding}' is no encoding. Write one such as cp1251 or gbk.") from None
    try:
        data = path.read_bytes()
    except OSError as error:
        raise XcError(f"Cannot read {path}: {error.strerror}.") from error
    text, guess = _decoded(data or b"\n", named)
    if "\0" in text:
        raise XcError(f"{path} is not a text table. Save it as CSV in UTF-8, or as xlsx.")
    if guess and named:
        raise XcError(f"{path} is not text in {encoding}. Name another encoding, or use UTF-8.")
    text = text.replace("\r\n", "\n")
    if "\r" in text:  # in a quoted first cell it is part of a file's name, as xc writes one
        kept = r'^("(?:[^"\n]|"")*+",)|\r' if "\n" in text else r"()\r"
        text = re.sub(kept, lambda found: found[1] or "\n", text, flags=re.MULTILINE)
    return text, guess


def _decoded(data: bytes, named: str | None) -> tuple[str, str | None]:
    marked = [name for name, marks in _BYTE_ORDER_MARKS.items() if data.startswith(marks)]
    wide = [named] if named and named.startswith(("utf-16", "utf-32")) else []
    data = data.removeprefix(codecs.BOM_UTF8)
    for codec in (*marked, *wide, "utf-8", named):
        with contextlib.suppress(UnicodeError):
            return data.decode(codec or "utf-8"), None
    return data.decode("cp1252", "replace"), "cp1252"


class Delimited:
    """A text's rows under one separator. Once `width` is set, they are checked against it."""

    def __init__(self, path: Path, lines: list[str], separator: str) -> None:
        self._path, self._lines, self._separator = path, lines, separator
        self.width = 0

    def rows(self, after: int = 0) -> Lines:
        """Yield the rows that begin after this many lines."""
        from xcorpus import restored  # it imports pandas, which start-up must not

        lines, separator, width = self._lines, self._separator, self.width
        rest = (line + "\n" for line in itertools.islice(lines, after, None))
        reader = csv.reader(
            itertools.chain(rest, [_END]), delimiter=separator, skipinitialspace=True
        )
        done = after
        try:
            for cells in reader:
                first, done = done, after + reader.line_num
                if first == len(lines):
                    return
                if "'" in lines[first]:
                    cells = list(map(restored, cells))
                if width and (done > first + 1 or len(cells) != width):
                    yield from self._checked(first, done, cells)
                else:
                    yield first + 1, cells
        except csv.Error as error:
            raise XcError(
                f"{self._path}, line {done + 1}: {error}. Is a quote left open?"
            ) from error

    def _checked(self, first: int, done: int, cells: list[str]) -> Lines:
        separator, width, place = self._separator, self.width, f"{self._path}, line {first + 1}"
        spanned = {at: line for at, line in enumerate(self._lines[first:done], first + 1) if line}
        marks = [line.count(separator) for line in spanned.values()]
        like_rows = max(
            sum(count >= width - 1 for count in marks),
            sum(bool(_AUDIO_NAME.search(line + separator)) for line in spanned.values()),
        )
        merges_cells = len(cells) < width and marks == [width - 1]
        if like_rows > 1 or merges_cells or done > len(self._lines):
            if separator != "\t" or set(marks) != {width - 1}:
                where = "the next cells" if len(marks) == 1 else "the next rows"
                raise XcError(f"{place} opens a quote that runs on into {where}. Close it.")
            for at, line in spanned.items():  # many programs write tabs and quote nothing
                own = line.split(separator)
                yield at, [c[1:-1] if re.fullmatch('"[^"]*"', c) else c for c in own]
        elif any(cell.strip() for cell in cells[width:]):
            raise XcError(
                f"{place} has {len(cells)} cells under {width} column names. "
                f"Put quotes around a value that holds {separator!r}."
            )
        else:
            yield first + 1, cells
