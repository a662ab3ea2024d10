"""Joins a described corpus's tables to its clips."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import xcorpus
from xcorpus import Row, XcError, emotion_name
from xcorpus_corpora.description import FIELD, Description, Table, filled

Fields = dict[str, str]

_AUDIO_ENDING = re.compile(r"\.(?:wav|flac|mp3|mp4|m4a|ogg|opus|webm)$")
_NO_RATING = ("", "na", "n/a", "nan")


def join(
    table: Table, clips: Mapping[Path, Fields], folder: Path, about: Description
) -> str | None:
    """Give each clip's fields what its row says. Returns a note if some have no row."""
    files = [
        file for file in xcorpus.files_below(folder) if file.name.lower() == table.name.lower()
    ]
    templates = [*table.match.values(), *(text for own in table.taken.values() for text in own)]
    columns = list(dict.fromkeys(name for text in templates for name in FIELD.findall(text)))
    if not files and table.optional:
        return None
    if len(files) != 1:
        raise XcError(
            f"{folder} needs one table {table.name}, with the columns {', '.join(columns)}; it has "
            f"{len(files)}."
        )
    candidates = defaultdict(list)
    for file, fields in clips.items():
        candidates[tuple(_key(fields.get(name, "")) for name in table.match)].append(file)
    joined = set()
    for row in xcorpus.read_table(files[0], columns):
        cells = {name: filled(text, row.cells) for name, text in table.match.items()}
        own = candidates.get(tuple(map(_key, cells.values())), [])
        if "file" in cells:
            own = _meant(cells["file"], own, row)
        for name, texts in table.taken.items() if own else ():
            value = about.decoded(name, _value(texts, row, about.scale))
            for file in own if value else ():
                if emotion_name(clips[file].setdefault(name, value)) != emotion_name(value):
                    raise XcError(
                        f"{row.place} gives {file.name} the {name} '{value}', but its path or an "
                        f"earlier row gives '{clips[file][name]}'."
                    )
        joined.update(own)
    fixed = {name: _key(text) for name, text in table.match.items() if not FIELD.search(text)}
    due = [
        f
        for f, fields in clips.items()
        if all(_key(fields.get(n, "")) == v for n, v in fixed.items())
    ]
    lacking = [file for file in due if file not in joined]
    if due and not joined:
        raise XcError(f"No row of {files[0]} matches a clip by its {' and '.join(table.match)}.")
    return (
        f"{len(lacking)} clips, such as {lacking[0].name}, have no row in {table.name}."
        if lacking
        else None
    )


def _meant(cell: str, namesakes: list[Path], row: Row) -> list[Path]:
    """Of several files with one name, take the one that is in the cell's folder."""
    if len(namesakes) < 2:
        return namesakes
    folder = cell.replace("\\", "/").rpartition("/")[0].removeprefix("./")
    own = [
        file for file in namesakes if not folder or file.parent.as_posix().endswith(f"/{folder}")
    ]
    if len(own) > 1:
        raise XcError(f"{row.place} may mean {own[0]} or {own[1]}. Give its folder too.")
    return own


def _value(templates: list[str], row: Row, scale: tuple[float, float] | None) -> str:
    """Several columns are ratings, whose mean is taken."""
    cells = [filled(text, row.cells) for text in templates]
    if len(cells) == 1:
        return cells[0]
    (low, high), numbers = scale or (-math.inf, math.inf), []
    for cell in (cell for cell in cells if cell.lower() not in _NO_RATING):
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
    name = _AUDIO_ENDING.sub("", text.casefold().replace("\\", "/").rpartition("/")[2])
    return str(int(name)) if name.isdecimal() else name
