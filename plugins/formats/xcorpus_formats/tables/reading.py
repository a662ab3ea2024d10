"""Reads tables as people save them, whatever the format. Every cell stays text."""

import itertools
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from xcorpus import XcError, blaming
from xcorpus_formats.bundled import JSON, ParquetTable, TextTable, Workbook
from xcorpus_formats.claims import format_of, is_audio, is_table
from xcorpus_formats.tables.delimited import SEPARATORS, Delimited, Lines, Text
from xcorpus_formats.tables.limits import check_shape
from xcorpus_formats.tables.records import Records, as_text

TABLE_EXTENSIONS = (".csv", ".tsv", ".txt", *Workbook.extensions, *ParquetTable.extensions, *JSON)
"""The bundled table formats."""

_MOST_TITLE_ROWS = 100
_ROWS_AT_ONCE = 500
_WHOLE = re.compile(r"(-?\d+\.0)?")
_FAILED_FORMULAS = set("#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC!".split())
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


class Row(NamedTuple):
    """A row's cells by column name, stripped, and its place for messages: `t.csv, line 7`."""

    cells: dict[str, str]
    place: str
    columns: Sequence[str] = ()
    """All names in the table's header, in lower case."""
    others: Mapping[str, str] = {}
    """The cells of the named columns that were not asked for."""


@dataclass(frozen=True)
class Columns:
    """A table's cells, stripped, under the names of its header in lower case."""

    path: Path
    cells: Mapping[str, list[str]]
    numbers: Sequence[int]
    """Where each row is in the file."""
    folder: Path
    """What paths in the table are relative to."""
    unit: str = "row"
    doubled: Sequence[str] = ()
    """Names that the header has more than once."""
    guessed_encoding: str | None = None

    def place(self, row: int) -> str:
        """Name a row, counted from 0, for a message: `t.csv, line 7`."""
        return f"{self.path}, {self.unit} {self.numbers[row]}"

    def column(self, name: str) -> list[str]:
        """Give a column that matters, and so must be the only one of its name and hold no error."""
        cells = self.cells[key := _key(name)]
        if key in self.doubled:
            raise XcError(f"{self.path} has two columns called '{name}'. Rename one.")
        if not _FAILED_FORMULAS.isdisjoint(cells):
            at = next(at for at, cell in enumerate(cells) if cell in _FAILED_FORMULAS)
            raise XcError(
                f"{self.place(at)}: the {name} is {cells[at]}. Mend its formula, or clear it."
            )
        # pandas saves ids as 12.0 if one is missing, and these must be the 12 of another table.
        whole = all(map(_WHOLE.fullmatch, cells))
        return [cell.removesuffix(".0") for cell in cells] if whole else cells


class MissingColumn(XcError):
    """No row of a table has the names that its header needs."""


class _Wanted(NamedTuple):
    required: Sequence[str]
    optional: Sequence[str]
    meaning: Callable[[str], str]

    def among(self, cells: Iterable[str]) -> tuple[list[str], int]:
        """List the required columns that a header lacks, and count the wanted ones that it has."""
        meant = {self.meaning(_key(cell)) for cell in cells}
        lacking = [name for name in self.required if _key(name) not in meant]
        return lacking, sum(_key(name) in meant for name in (*self.required, *self.optional))

    def refusal(self, path: Path, nearest: Sequence[str]) -> MissingColumn:
        present = [_clean(cell)[:40] for cell in nearest if _clean(cell)]
        shown = ", ".join(present[:12]) + (", ..." if len(present) > 12 else "")
        return MissingColumn(
            f"{path} has no column {' or '.join(map(repr, self.among(nearest)[0]))}. "
            f"Columns found: {shown or 'none'}. Add it, or rename the column that holds it."
        )


class _Header(NamedTuple):
    """A row that could be the header under one separator or on one sheet."""

    known: int
    label: str
    names: list[str]
    number: int


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """Read the named columns row by row, whatever their letter case. An absent one is empty."""
    table, wanted = read_columns(path, required, optional), [*required, *optional]
    chosen = {name: table.column(name) for name in wanted if _key(name) in table.cells}
    further = {name: own for name, own in table.cells.items() if name not in map(_key, wanted)}
    blank, header = dict.fromkeys(wanted, ""), list(table.cells)
    return [
        Row(
            blank | {name: cells[at] for name, cells in chosen.items()},
            table.place(at),
            header,
            {name: cells[at] for name, cells in further.items()},
        )
        for at in range(len(table.numbers))
    ]


def read_columns(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    meaning: Callable[[str], str] = str,
    encoding: str | None = None,
) -> Columns:
    """Read a table in any installed format, or else as text, column by column.

    The header is the row with the required names and most of the others, which also settles the
    separator or the sheet. Titles above it, blank rows and repeats of it are passed over.
    `meaning` says which of those names a column's own, in lower case, counts as.
    """
    _check_file(path)
    wanted, form = _Wanted(required, optional, meaning), format_of("table", path) or TextTable()
    with blaming("format", form.name, f" on {path}"):
        content = form.read(path, encoding) if type(form) is TextTable else form.read(path)
        if not isinstance(content, Text | Records):
            sheets = content if isinstance(content, Mapping) else {"": content}
            content = {name: list(map(_texts, rows)) for name, rows in sheets.items()}
    if isinstance(content, Records):
        return _of_records(path, content, wanted)
    if not isinstance(content, Text):
        return _of_sheets(path, content, wanted)
    lines, guess = content
    ways = {separator: Delimited(path, lines, separator) for separator in SEPARATORS}
    header = _headers(path, {mark: way.rows() for mark, way in ways.items()}, wanted)[0]
    ways[header.label].width = len(header.names)
    rows = itertools.islice(ways[header.label].rows(header.number - 1), 1, None)
    return _table(path, _below(path, header.names, rows, wanted), "line", guess)


def _texts(row: Iterable[object]) -> list[str]:
    if isinstance(row, str | Mapping):
        raise TypeError("`read` must give each row as a list of cells")
    return list(map(as_text, row))


def _of_records(path: Path, found: Records, wanted: _Wanted) -> Columns:
    if wanted.among(names := [name for name, _ in found.columns])[0]:
        raise wanted.refusal(path, names)
    columns = [(name, _cleaned(cells)) for name, cells in found.columns]
    return _table(path, found._replace(columns=columns), "row", found.guessed_encoding)


def _of_sheets(path: Path, grids: Mapping[str, list[list[str]]], wanted: _Wanted) -> Columns:
    best, *others = _headers(path, {n: enumerate(grid, 1) for n, grid in grids.items()}, wanted)
    if rivals := [other.label for other in others if other.known >= min(best.known, 2)]:
        names = ", ".join(name for name in grids if name in (best.label, *rivals))
        raise XcError(f"{path} has several sheets with these columns ({names}). Keep one.")
    for number, cells in enumerate(grids[best.label][best.number :], best.number + 1):
        if any(map(str.strip, cells[len(best.names) :])):
            raise XcError(f"{path}, row {number} has more cells than the header. Name its columns.")
    rows = enumerate(grids[best.label][best.number :], best.number + 1)
    return _table(path, _below(path, best.names, rows, wanted), "row", None)


def _headers(path: Path, readings: Mapping[str, Lines], wanted: _Wanted) -> list[_Header]:
    """Give each reading's likeliest header, if it has one, and the best of them first."""
    headers, nearest, failures = [], (-len(wanted.required) - 1, 0, list[str]()), []
    for label, lines in readings.items():
        own = []
        try:
            for number, cells in itertools.islice(lines, _MOST_TITLE_ROWS):
                check_shape(path, columns=len(cells))
                lacking, known = wanted.among(cells)
                own += [] if lacking else [_Header(known, label, cells, number)]
                if (-len(lacking), len(cells)) > nearest[:2]:
                    nearest = (-len(lacking), len(cells), cells)
        except XcError as error:  # perhaps only under the wrong separator
            failures.append(error)
        headers += [max(own, key=lambda header: header.known)] if own else []
    if not headers:
        raise failures[0] if failures else wanted.refusal(path, nearest[2])
    return sorted(headers, key=lambda header: (-header.known, -len(header.names)))


def _below(path: Path, names: list[str], lines: Lines, wanted: _Wanted) -> Records:
    """Gather the rows under a header into columns."""
    marks = [(at, _key(name)) for at, name in enumerate(names) if wanted.among([name])[1]]

    def rows() -> Iterator[tuple[int, list[str]]]:
        count = written = 0
        for number, cells in filter(lambda line: line[1], lines):
            count, written = count + 1, written + len(cells)
            if len(cells) < len(names):
                check_shape(path, count, len(names), written)
                cells = cells + [""] * (len(names) - len(cells))
            for at, name in marks:
                if _key(cells[at]) != name:
                    if cells[at][:1].isalnum() or _clean("".join(cells)):
                        yield number, cells
                    break

    found, remaining = Records([(name, []) for name in names], [], path.parent), rows()
    while batch := list(itertools.islice(remaining, _ROWS_AT_ONCE)):
        numbers, grid = zip(*batch, strict=True)
        found.numbers.extend(numbers)
        for (_, column), cells in zip(found.columns, zip(*grid, strict=False), strict=False):
            column += _cleaned(cells)
    return found


def _table(path: Path, found: Records, unit: str, guess: str | None) -> Columns:
    cells: dict[str, list[str]] = {}
    for name, column in found.columns:
        if _key(name):
            cells.setdefault(_key(name), column)
    doubled = [
        name for name, n in Counter(_key(name) for name, _ in found.columns).items() if n > 1
    ]
    return Columns(path, cells, found.numbers, found.folder, unit, doubled, guess)


def _check_file(path: Path) -> None:
    if not os.path.isfile(path):  # noqa: PTH113  (Path raises on a name that is too long)
        raise XcError(f"There is no file {path}.")
    if is_audio(path) and not is_table(path):
        raise XcError(f"{path} is audio, but a table is needed. List it in a column called file.")
    if not path.stat().st_size:
        raise XcError(f"{path} is empty. Save the table again.")


def _cleaned(cells: Sequence[str]) -> list[str]:
    """Clean the cells, and let equal ones share their memory."""
    clean = list(map(str.strip if "".join(cells).isascii() else _clean, cells))
    return list(map(dict[str, str]().setdefault, clean, clean))


def _clean(cell: str) -> str:
    if cell.isascii():
        return cell.strip()
    return cell.translate(_INVISIBLE).strip().encode(errors="backslashreplace").decode()


def _key(name: str) -> str:
    if name.isascii():
        return name.strip().lower()
    return unicodedata.normalize("NFKC", _clean(name)).casefold()
