"""Joins a described corpus's tables to its clips."""

import filecmp
import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import xcorpus
from xcorpus import Row, XcError, emotion_name, is_missing
from xcorpus_corpora.descriptions.schema import FIELD, Description, Table, filled
from xcorpus_formats import is_audio

Fields = dict[str, str]


def join_tables(
    about: Description,
    clips: Mapping[Path, Fields],
    left_out: Collection[Path],
    files: Sequence[Path],
    folder: Path,
    strict: bool,
) -> Iterator[str]:
    """Give each clip's fields what its rows say. Yields notes on clips and rows that are lacking.

    Tables that give the same fields, such as one for each partition, count as parts of one.
    """
    used = {file: fields for file, fields in clips.items() if file not in left_out}
    stems_left_out = {_key(file.name) for file in left_out}
    parts = defaultdict[tuple[str, ...], dict[str, set[Path]]](dict)
    for table in about.tables:
        if not (path := _table_file(table, files)):
            if not table.optional and _is_due(table, used.values()):
                columns = ", ".join(_columns(table))
                raise XcError(f"{folder} needs the table {table.name}, with the columns {columns}.")
            if strict:
                yield f"There is no table {table.name}."
            continue
        parts[table.given][table.name], spare = _join(table, path, used, about)
        missing = [(row, name) for row, name in spare if _key(name) not in stems_left_out]
        if missing and table.complete:
            raise XcError(f"{missing[0][0].place} lists {missing[0][1]}, which is not in {folder}.")
        if missing:
            count = len({name for _, name in missing})
            yield f"{table.name} lists files that are not here: {count}, such as {missing[0][1]}."
    for joined in parts.values():
        names, reached = " or ".join(joined), set[Path]().union(*joined.values())
        if used and not reached:
            raise XcError(f"No row of {names} in {folder} matches a clip. Check its `match`.")
        if lacking := [file for file in used if file not in reached]:
            yield f"{len(lacking)} clips, such as {lacking[0].name}, have no row in {names}."


def _is_due(table: Table, clips: Iterable[Fields]) -> bool:
    """Whether some clip meets what the table's `match` fixes, such as its partition."""
    fixed = {name: _key(text) for name, text in table.match.items() if not FIELD.search(text)}
    return any(all(_key(fields.get(name, "")) == fixed[name] for name in fixed) for fields in clips)


def _columns(table: Table) -> list[str]:
    templates = [*table.match.values(), *(text for texts in table.take.values() for text in texts)]
    names = dict.fromkeys(name for text in templates for name in FIELD.findall(text))
    return [name for name in names if name not in table.may_lack]


def _table_file(table: Table, files: Sequence[Path]) -> Path | None:
    ending = f"/{table.name.lower().removeprefix('./')}"
    copies = [file for file in files if file.as_posix().lower().endswith(ending)]
    for other in (file for file in copies[1:] if not filecmp.cmp(copies[0], file, shallow=False)):
        raise XcError(f"{copies[0]} and {other} differ. Give the folder that holds only one.")
    return copies[0] if copies else None


def _join(
    table: Table, path: Path, clips: Mapping[Path, Fields], about: Description
) -> tuple[set[Path], list[tuple[Row, str]]]:
    """Returns the clips that have a row, and the rows that name a file which is no clip."""
    candidates = defaultdict(list)
    for file, fields in clips.items():
        candidates[tuple(_key(fields.get(name, "")) for name in table.match)].append(file)
    joined, spare = set(), []
    for row in xcorpus.read_table(path, _columns(table), table.may_lack):
        cells = {name: filled(text, row.cells) for name, text in table.match.items()}
        matched = candidates.get(tuple(map(_key, cells.values())), [])
        if "file" in cells and not (matched := _meant(cells["file"], matched, row)):
            spare.append((row, cells["file"]))
        if not matched:
            continue
        taken = {name: _value(texts, row, about.scale) for name, texts in table.take.items()}
        for name, code in (taken | table.sets).items():
            if value := about.cell_meaning(name, code, row.place):
                for file in matched:
                    _give(clips[file], name, value, row, file)
        joined.update(matched)
    return joined, spare


def _give(fields: Fields, name: str, value: str, row: Row, file: Path) -> None:
    earlier = fields.setdefault(name, value)
    if earlier != value and emotion_name(earlier) != emotion_name(value):
        raise XcError(
            f"{row.place} gives {file.name} the {name} '{value}', but its path or an earlier row "
            f"gives '{earlier}'."
        )


def _meant(cell: str, namesakes: list[Path], row: Row) -> list[Path]:
    """Of several files with one name, take the one that is in the cell's folder."""
    if len(namesakes) < 2:
        return namesakes
    folder = cell.replace("\\", "/").rpartition("/")[0].removeprefix("./")
    inside = [
        file for file in namesakes if not folder or file.parent.as_posix().endswith(f"/{folder}")
    ]
    if len(inside) > 1:
        raise XcError(f"{row.place} may mean {inside[0]} or {inside[1]}. Give its folder too.")
    return inside


def _value(templates: list[str], row: Row, scale: tuple[float, float] | None) -> str:
    """Several columns are ratings, whose mean is taken."""
    cells = [filled(text, row.cells) for text in templates]
    if len(cells) == 1:
        return cells[0]
    (low, high), numbers = scale or (-math.inf, math.inf), []
    for cell in (cell for cell in cells if not is_missing(cell)):
        try:
            numbers.append(float(cell.replace(",", ".")))
        except ValueError:
            numbers.append(math.nan)
        if not low <= numbers[-1] <= high:
            raise XcError(
                f"{row.place} has the rating '{cell}', which is not a number on the scale."
            )
    return repr(statistics.fmean(numbers)) if numbers else ""


def _key(text: str) -> str:
    """Tables name a file with or without its folder, extension and leading zeros."""
    name = text.casefold().replace("\\", "/").rpartition("/")[2]
    if "." in name and is_audio(name):
        name = name.rpartition(".")[0]
    return str(int(name)) if name.isdecimal() else name
