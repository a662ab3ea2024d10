"""A user's own corpus: a table of file, speaker and emotion."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from xcorpus import Clip, Corpus, Row, XcError, hookimpl, read_table

_OPTIONAL = ["speaker", "emotion", "start", "end", "gender", "group"]
_TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?(?:e-?\d)?|[.,]\d+)\s*s?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")


@dataclass
class Table(Corpus):
    """Your own corpus: a CSV, TSV or xlsx file with the columns file, speaker and emotion."""

    name = "table"
    same_speakers: bool = False

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        return table_clips(path)

    def why_unlabelled(self, path: Path) -> str:
        read_table(path, ["file", "emotion"])  # names the columns found, if that one is absent
        return f"The emotion column of {path} is empty."


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Table()]


def table_clips(path: Path, required: Sequence[str] = ("file",)) -> list[Clip]:
    """Read a table of clips. Its paths are relative to the table, with either kind of slash."""
    rows = read_table(path, required, [name for name in _OPTIONAL if name not in required])
    _check_decimal_mark(rows)
    folder = functools.cache(lambda parent: (path.parent / parent).expanduser().resolve())
    clips = []
    for row in rows:
        if not row.cells["file"]:
            raise XcError(f"{row.place} has no file. Fill it in, or delete the row.")
        file = Path(row.cells["file"].replace("\\", "/"))
        start, end = _seconds(row, "start"), _seconds(row, "end")
        if end is not None and end <= (start or 0):
            raise XcError(f"{row.place}: the end, {end} s, is not after the start.")
        speaker = unicodedata.normalize("NFC", row.cells["speaker"])
        label, gender, group = (row.cells[key] or None for key in ("emotion", "gender", "group"))
        clips.append(
            Clip(folder(file.parent) / file.name, speaker or None, label, start, end, gender, group)
        )
    return clips


def _seconds(row: Row, column: str) -> float | None:
    if not (text := row.cells[column]):
        return None
    if not (time := _TIME.fullmatch(text)):
        raise XcError(
            f"{row.place}: the {column} '{text}' is not a time such as 1.25 or 0:01:30.5."
        )
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in time.groups("0"))
    return 3600 * hours + 60 * minutes + seconds


def _check_decimal_mark(rows: list[Row]) -> None:
    """`1,250` is 1.25 s only if some other time shows that commas are decimal marks."""
    times = [(row, row.cells[key]) for row in rows for key in ("start", "end")]
    commas = [(row, text) for row, text in times if "," in text]
    if commas and all(_THOUSANDS.fullmatch(text) for _, text in commas):
        row, text = commas[0]
        raise XcError(
            f"{row.place}: '{text}' could be {text.replace(',', '.')} s or "
            f"{text.replace(',', '')} s. Write times with a decimal point and no thousands mark."
        )
