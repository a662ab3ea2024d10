"""Reads CSV, TSV and spreadsheet tables as people save them. Every cell stays text."""

import csv
import datetime
import fnmatch
import io
import itertools
import os
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from xcorpus.errors import XcError
from xcorpus.system.folders import AUDIO_EXTENSIONS

LARGEST_TABLE = 500 * 2**20
"""Bytes, after unpacking if it is a workbook."""

MOST_ROWS = 2_000_000

MOST_CELLS = 50_000_000
"""In one sheet of a workbook."""

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

TABLE_EXTENSIONS = (".csv", ".tsv", ".txt", *_WORKBOOKS)
"""What is taken for a table where a file might also be something else."""

_MOST_TITLE_ROWS = 100
_LAST_CELL = re.compile(r'<dimension ref="\w+:([A-Z]+)(\d+)"')
_WHOLE = re.compile(r"(-?\d+\.0)?")
_FAILED_FORMULAS = set("#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC!".split())
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))

_Lines: TypeAlias = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    """A row's cells by column name, stripped, and its place for messages: `t.csv, line 7`."""

    cells: dict[str, str]
    place: str
    columns: Sequence[str] = ()
    """All names in the table's header, in lower case."""
    others: Mapping[str, str] = {}
    """The cells of the named columns that were not asked for."""


class _Reading(NamedTuple):
    """A table under one separator or on one sheet, and how many wanted columns its header has."""

    known: int
    label: str
    header: list[str]
    lines: _Lines


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """Read the named columns, whatever their letter case. An absent optional one is empty.

    The header is the row with the required names and most of the others, which also settles the
    separator or the sheet. Titles above it, blank rows and repeats of it are passed over.
    """
    _check_file(path)
    wanted = [*required, *optional]
    readings, nearest = [], (0, 0, list[str]())
    is_workbook = path.suffix.lower() in _WORKBOOKS
    for label, lines in _sheets(path) if is_workbook else _separations(path):
        top = list(itertools.islice(lines, _MOST_TITLE_ROWS))
        headers = []
        for at, (_, cells) in enumerate(top):
            names = [_key(cell) for cell in cells]
            matches = sum(_key(name) in names for name in required)
            if matches == len(required):
                known = sum(_key(name) in names for name in wanted)
                headers.append(_Reading(known, label, names, itertools.chain(top[at + 1 :], lines)))
            if (matches, len(cells)) > nearest[:2]:
                nearest = (matches, len(cells), cells)
        if headers:
            readings.append(max(headers, key=lambda reading: reading.known))
    if not readings:
        raise XcError(_no_header(path, required, nearest[2]))

    best = max(readings, key=lambda reading: (reading.known, len(reading.header)))
    sheets = [reading.label for reading in readings if reading.known >= min(best.known, 2)]
    if is_workbook and len(sheets) > 1:
        raise XcError(
            f"{path} has several sheets with these columns ({', '.join(sheets)}). Keep one."
        )
    if twice := [name for name in wanted if best.header.count(_key(name)) > 1]:
        raise XcError(f"{path} has two columns called '{twice[0]}'. Rename one.")
    return _rows(path, best.header, best.lines, wanted, None if is_workbook else best.label)


def _rows(
    path: Path, header: list[str], lines: _Lines, wanted: list[str], separator: str | None
) -> list[Row]:
    positions = {name: header.index(_key(name)) for name in wanted if _key(name) in header}
    further = {
        name: header.index(name) for name in header if name and name not in map(_key, wanted)
    }
    blank, rows = dict.fromkeys(wanted, ""), list[Row]()
    for line, cells in lines:
        place = f"{path}, {'line' if separator else 'row'} {line}"
        if separator:
            _check_split(place, cells, len(header), separator)
        chosen = {name: _clean(cells[at]) for name, at in positions.items() if at < len(cells)}
        is_header = chosen and all(_key(cell) == _key(name) for name, cell in chosen.items())
        if is_header or not any(_clean(cell) for cell in cells):
            continue
        if not _FAILED_FORMULAS.isdisjoint(chosen.values()):
            name = next(name for name in chosen if chosen[name] in _FAILED_FORMULAS)
            raise XcError(f"{place}: the {name} is {chosen[name]}. Mend its formula, or clear it.")
        others = {name: _clean(cells[at]) for name, at in further.items() if at < len(cells)}
        rows.append(Row(blank | chosen, place, header, others))
    for name in positions:
        _restore_whole_numbers(rows, name)
    return rows


def _restore_whole_numbers(rows: list[Row], name: str) -> None:
    """pandas saves ids as 12.0 if one is missing, and 12.0 here must be the 12 of another table."""
    if all(_WHOLE.fullmatch(row.cells[name]) for row in rows):
        for row in rows:
            row.cells[name] = row.cells[name].removesuffix(".0")


def _check_split(place: str, cells: list[str], width: int, separator: str) -> None:
    if any(cell.strip() for cell in cells[width:]):
        raise XcError(
            f"{place} has {len(cells)} cells under {width} column names. "
            f"Put quotes around a value that holds {separator!r}."
        )
    for cell in cells:
        swallowed = cell.splitlines()[1:] if "\n" in cell else ()
        if width > 1 and any(line.count(separator) >= width - 1 for line in swallowed):
            raise XcError(f"{place} opens a quote that runs on into the next rows. Close it.")


def _separations(path: Path) -> Iterator[tuple[str, _Lines]]:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise XcError(f"{path} is not a text table. Save it as CSV in UTF-8, or as xlsx.")
    if max(text.count("\n"), text.count("\r")) > MOST_ROWS + 1:
        raise XcError(f"{path} has more than {MOST_ROWS:,} rows. Split it.")
    for separator in ",;\t|":
        yield separator, _split(path, text, separator)


def _split(path: Path, text: str, separator: str) -> _Lines:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise XcError(f"{path}, line {line}: {error}. Is a quote left open?") from error


def _sheets(path: Path) -> Iterator[tuple[str, _Lines]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                _check_size(path, sum(member.file_size for member in archive.infolist()))
                _check_extents(path, archive)
        with CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(
                    name, load_merged_cells=path.suffix.lower() != ".ods"
                )
                grid: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                    for row in grid[top + 1 : bottom + 1]:  # it stands for each row that it spans
                        row[left : left + 1] = grid[top][left : left + 1]
                yield name, enumerate((_as_text(row) for row in grid), start=1)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise XcError(f"{path} is not a readable workbook ({error}). Save it again.") from error


def _as_text(row: Iterable[Any]) -> list[str]:
    from python_calamine import CellError

    def text(cell: Any) -> str:
        if isinstance(cell, CellError):
            return cell.value
        if isinstance(cell, datetime.timedelta):
            cell = cell.total_seconds()
        return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)

    return [text(cell) for cell in row]


def _check_file(path: Path) -> None:
    if not os.path.isfile(path):  # noqa: PTH113  (Path raises on a name that is too long)
        raise XcError(f"There is no file {path}.")
    if path.suffix.lower() in AUDIO_EXTENSIONS:
        raise XcError(f"{path} is audio, but a table is needed. List it in a column called file.")
    if not path.stat().st_size:
        raise XcError(f"{path} is empty. Save the table again.")
    _check_size(path, path.stat().st_size)


def _check_extents(path: Path, workbook: zipfile.ZipFile) -> None:
    """A sheet is read as a full grid, so one stray cell far away would use up the memory."""
    for name in fnmatch.filter(workbook.namelist(), "xl/worksheets/*.xml"):
        with workbook.open(name) as sheet:
            corner = _LAST_CELL.search(sheet.read(4096).decode("latin-1"))
        if corner:
            width = sum((ord(c) - 64) * 26**at for at, c in enumerate(reversed(corner[1])))
            if width * int(corner[2]) > MOST_CELLS:
                raise XcError(
                    f"{path} has a sheet that reaches to {corner[1]}{corner[2]}, which is over "
                    f"{MOST_CELLS:,} cells. Delete the unused rows and columns, or save it as CSV."
                )


def _check_size(path: Path, size: int) -> None:
    if size > LARGEST_TABLE:
        raise XcError(f"{path} holds more than {LARGEST_TABLE >> 20} MB. Drop columns or split it.")


def _no_header(path: Path, required: Sequence[str], nearest: list[str]) -> str:
    present = [_clean(cell)[:40] for cell in nearest if _clean(cell)]
    missing = [name for name in required if _key(name) not in map(_key, nearest)]
    shown = ", ".join(present[:12]) + (", ..." if len(present) > 12 else "")
    return (
        f"{path} has no column {' or '.join(repr(name) for name in missing)}. "
        f"Columns found: {shown or 'none'}. Add it, or rename the column that holds it."
    )


def _clean(cell: str) -> str:
    return cell.strip() if cell.isascii() else cell.translate(_INVISIBLE).strip()


def _key(name: str) -> str:
    return unicodedata.normalize("NFKC", _clean(name)).casefold()
