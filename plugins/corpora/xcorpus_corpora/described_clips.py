"""From a description and a folder to clips."""

import fnmatch
import re
import statistics
import string
from collections.abc import Mapping
from pathlib import Path

from xcorpus import Clip, Row, XcError, files_below, read_table
from xcorpus_corpora.annotations import annotated_clips
from xcorpus_corpora.description import Description, Table
from xcorpus_corpora.name_patterns import Pattern
from xcorpus_corpora.named_files import clips_by_name

Fields = dict[str, str]

_RANGE = re.compile(r"(\d+)\.\.(\d+)")
_AUDIO_ENDING = re.compile(r"\.(?:wav|flac|mp3|mp4|m4a|ogg|opus|webm)$")


def described_clips(description: Description, folder: Path, name: str) -> list[Clip]:
    """List the clips, with the fields that their paths and the corpus's tables give."""
    codes = description.codes
    choices = {
        field: [r"\d+" if _RANGE.fullmatch(c) else re.escape(c) for c in own]
        for field, own in codes.items()
    }
    expression = "|".join(
        Pattern(text, choices).named(f"_{at}") for at, text in enumerate(description.patterns)
    )
    found: dict[Path, Fields] = {}

    def describe(file: Path, match: re.Match[str]) -> Clip:
        raw = {key.rpartition("_")[0]: text for key, text in match.groupdict().items() if text}
        raw |= {key: _filled(text, raw, name) for key, text in description.fields.items()}
        found[file] = {"file": file.stem} | {k: _decoded(v, codes.get(k)) for k, v in raw.items()}
        return Clip(file, None, None)

    def why_left_out(relative: Path) -> str | None:
        path, rules = f"/{relative.as_posix()}".lower(), description.leave_out.items()
        return next(
            (why for glob, why in rules if fnmatch.fnmatchcase(path, f"*/{glob.lower()}")), None
        )

    clips = clips_by_name(
        folder, name, expression, describe, most_strays=0.1, not_speech=why_left_out
    )
    used = [found[clip.file] for clip in clips if not clip.left_out]
    for table in description.tables:
        _join(table, used, folder, codes)
    if description.tier:
        grids = [file for file in files_below(folder) if file.suffix.lower() == ".textgrid"]
        return annotated_clips(grids, description.tier, None, "tier")
    return [_clip(clip, found[clip.file]) if clip.file in found else clip for clip in clips]


def _clip(clip: Clip, fields: Fields) -> Clip:
    further = {key: value for key, value in fields.items() if key != "file"}
    speaker, label, gender, group = (
        further.pop(k, None) for k in ("speaker", "emotion", "gender", "group")
    )
    return clip._replace(
        speaker=speaker, label=label, gender=gender and gender.lower(), group=group, columns=further
    )


def _decoded(code: str, codes: Mapping[str, str] | None) -> str:
    for key, meaning in (codes or {}).items():
        span = _RANGE.fullmatch(key)
        within = span and code.isdecimal() and int(span[1]) <= int(code) <= int(span[2])
        if within or key.casefold() == code.casefold():
            return meaning
    return code


def _join(table: Table, clips: list[Fields], folder: Path, codes: Mapping[str, Fields]) -> None:
    """Give each clip what its row says."""
    files = [file for file in files_below(folder) if file.name.lower() == table.name.lower()]
    taken = {key: [own] if isinstance(own, str) else own for key, own in table.take.items()}
    templates = [*table.match.values(), *(text for own in taken.values() for text in own)]
    columns = list(
        dict.fromkeys(n for t in templates for _, n, _, _ in string.Formatter().parse(t) if n)
    )
    if not files and table.optional:
        return
    if len(files) != 1:
        raise XcError(
            f"{folder} needs one table {table.name}, with the columns {', '.join(columns)}; it has "
            f"{len(files)}."
        )
    rows: dict[tuple[str, ...], Fields] = {}
    for row in read_table(files[0], columns):
        key = tuple(_key(_filled(text, row.cells, row.place)) for text in table.match.values())
        said = {k: _decoded(_value(own, row), codes.get(k)) for k, own in taken.items()}
        if rows.setdefault(key, said) != said:
            raise XcError(f"{row.place} contradicts an earlier row for {', '.join(key)}.")
    for fields in clips:
        fields |= rows.get(tuple(_key(fields.get(name, "")) for name in table.match), {})


def _value(templates: list[str], row: Row) -> str:
    """Several columns are ratings, whose mean is taken."""
    cells = [_filled(text, row.cells, row.place) for text in templates]
    if len(cells) == 1:
        return cells[0]
    try:
        numbers = [float(cell) for cell in cells if cell]
    except ValueError as error:
        raise XcError(f"{row.place} has a rating that is not a number: {error}.") from error
    return repr(statistics.fmean(numbers)) if numbers else ""


def _key(text: str) -> str:
    """Tables name a file with or without its folder, extension and leading zeros."""
    name = _AUDIO_ENDING.sub("", text.casefold().replace("\\", "/").rpartition("/")[2])
    return str(int(name)) if name.isdecimal() else name


def _filled(template: str, values: Mapping[str, str], place: str) -> str:
    def value(field: re.Match[str]) -> str:
        if field[1] not in values:
            raise XcError(f"{place}: '{template}' names {field[1]}, which no pattern gives.")
        return values[field[1]]

    return re.sub(r"\{([^{}]+)\}", value, template)
