"""The cells of Excel and OpenDocument workbooks."""

import fnmatch
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from xcorpus import XcError
from xcorpus_formats.tables.limits import FEW_CELLS, MOST_CELLS, SPARSEST, check_shape, check_size

_CELL_SIZE = 50  # bytes of markup around a cell that is written out
_SHARED = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d+)<""")
_SPACES = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}c"
_FILLED = re.compile(rb'[<:]c (?:[^>]*? )??r="([A-Z]+)(\d+)"[^>]*(?<!/)>\s*<(?!/)')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


@dataclass
class _Survey:
    """What must be known of a sheet before it is read as a grid, or what the grid will lack."""

    filled: int = 0
    size: int = 0
    """Bytes, if each cell held its own text."""
    lowest: tuple[int, int] = (0, 0)
    """Row and column from 1, as `rightmost` has column and row."""
    rightmost: tuple[int, int] = (0, 0)
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)
    errors: dict[tuple[int, int], str] = field(default_factory=dict)

    def add(self, row: int, column: int, count: int) -> None:
        self.filled += count
        self.lowest = max(self.lowest, (row, column))
        self.rightmost = max(self.rightmost, (column, row))

    def check(self, path: Path) -> None:
        """One stray cell far away would use up the memory."""
        cells = self.lowest[0] * self.rightmost[0]
        if cells > min(MOST_CELLS, max(FEW_CELLS, SPARSEST * self.filled)):
            corners = dict.fromkeys([_name(*self.lowest), _name(*self.rightmost[::-1])])
            raise XcError(
                f"{path} has a sheet that reaches to {' and '.join(corners)}, which makes "
                f"{cells:,} cells. Delete what is stray there, or save the sheet as CSV."
            )
        check_shape(path, self.lowest[0] - 1, self.rightmost[0])


def sheets(path: Path) -> Iterator[tuple[str, Iterator[list[Any]]]]:
    """Yield each sheet's name and rows. A merged cell stands for each row that it spans."""
    from python_calamine import CalamineError, CalamineWorkbook, CellError

    try:
        open_document = _survey(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            for name in book.sheet_names:
                survey = open_document.get(name)
                sheet = book.get_sheet_by_name(name, load_merged_cells=survey is None)
                grid: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                for (row, column), error in survey.errors.items() if survey else ():
                    if row < len(grid):
                        grid[row][column : column + 1] = [error]
                for (top, left), (bottom, _) in (
                    survey.merged if survey else sheet.merged_cell_ranges
                ):
                    for cells in grid[top + 1 : bottom + 1]:
                        cells[left : left + 1] = grid[top][left : left + 1]
                for cells in grid:
                    cells[:] = [c.value if isinstance(c, CellError) else c for c in cells]
                yield name, _drained(grid)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, ValueError) as error:
        raise XcError(f"{path} is not a readable workbook ({error}). Save it again.") from error


def _drained(grid: list[Any]) -> Iterator[Any]:
    """Give up each row as it is taken, so that a large sheet is not held twice."""
    grid.reverse()
    while grid:
        yield grid.pop()


def _survey(path: Path) -> dict[str, _Survey]:
    """Check every sheet's extent. Returns the surveys of an OpenDocument file, by sheet."""
    if not zipfile.is_zipfile(path):
        check_size(path, path.stat().st_size)
        return {}
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()))
        lengths, size = _shared_lengths(archive), 0
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            with archive.open(name) as sheet:
                (survey := _survey_excel(sheet, lengths)).check(path)
            check_size(path, size := size + survey.size)
        if "content.xml" not in archive.namelist():
            return {}
        with archive.open("content.xml") as content:
            surveys = list(_survey_open_document(content))
    for _, survey in surveys:
        survey.check(path)
        check_size(path, size := size + survey.size)
    return dict(surveys)


def _shared_lengths(archive: zipfile.ZipFile) -> list[int]:
    """Excel stores each text once, however many cells hold it."""
    lengths = []
    for name in fnmatch.filter(archive.namelist(), "xl/shared[Ss]trings.xml"):
        with archive.open(name) as strings:
            for _, element in ElementTree.iterparse(strings):
                if element.tag.rpartition("}")[2] == "si":
                    lengths.append(sum(map(len, element.itertext())))
                    element.clear()
    return lengths


def _survey_excel(sheet: IO[bytes], lengths: list[int]) -> _Survey:
    """Go by the cells that have a value: the stated extent counts formatted ones too."""
    survey, rest = _Survey(), b""
    while block := sheet.read(1 << 22):
        if found := _FILLED.findall(rest + block):
            widest = max(dict(found).items(), key=lambda cell: _number(cell[0]))
            survey.add(int(widest[1]), _number(widest[0]), 0)
            survey.add(int(found[-1][1]), _number(found[-1][0]), len(found))
        survey.size += sum(
            lengths[at] for at in map(int, _SHARED.findall(block)) if at < len(lengths)
        )
        rest = block[-200:]
    return survey


def _survey_open_document(content: IO[bytes]) -> Iterator[tuple[str, _Survey]]:
    survey, row = _Survey(), 0
    for _, element in ElementTree.iterparse(content):
        if element.tag == _TABLE + "table":
            yield element.get(_TABLE + "name", ""), survey
            survey, row = _Survey(), 0
        elif element.tag == _TABLE + "table-row":
            rows, column = int(element.get(_TABLE + "number-rows-repeated", 1)), 0
            for cell in element:
                columns = int(cell.get(_TABLE + "number-columns-repeated", 1))
                if len(cell) or any(key.endswith("value-type") for key in cell.attrib):
                    survey.add(row + rows, column + columns, rows * columns)
                    survey.size += rows * columns * _cell_size(cell)
                if (span := int(cell.get(_TABLE + "number-rows-spanned", 1))) > 1:
                    survey.merged.append(((row, column), (row + span - 1, column)))
                if cell.get(_CALC_TYPE) == "error":
                    survey.errors[row, column] = "".join(cell.itertext())
                column += columns
            row += rows
            element.clear()


def _cell_size(cell: ElementTree.Element) -> int:
    spaces = sum(int(part.get(_SPACES, 0)) for part in cell.iter())
    return _CELL_SIZE + spaces + sum(map(len, [*cell.itertext(), *cell.attrib.values()]))


def _number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters))))


def _name(row: int, column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(65 + letter) + letters
    return f"{letters}{row}"
