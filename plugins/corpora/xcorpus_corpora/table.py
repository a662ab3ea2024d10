"""A user's own corpus: a table of file, speaker and emotion."""

import functools
import os
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from xcorpus import Clip, Corpus, XcError, hookimpl, read_table
from xcorpus_corpora.times import segments

_OPTIONAL = ["speaker", "emotion", "start", "end", "gender", "group"]
_TIME = "(?:seg(?:ment)?|time|t)?(?:{})(?:time)?(?:in)?(?:m?s|secs?|seconds)?"
_LOOKALIKES = {
    "start": _TIME.format("start|begin|onset"),
    "end": _TIME.format("end|stop|offset"),
    "speaker": "(?:speaker|spkr?|actor|subject|participant|talker)s?(?:id|name|no|nr|number)?",
}


@dataclass
class Table(Corpus):
    """Your own corpus: a CSV, TSV or xlsx file with the columns file, speaker and emotion."""

    name = "table"
    same_speakers: bool = False
    speakers_of: str = ""

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        return table_clips(path)

    def why_unlabelled(self, path: Path) -> str:
        try:
            read_table(path, ["file", "emotion"])
        except XcError as error:  # it names the columns that were found instead
            return str(error)
        return f"The emotion column of {path} is empty."


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Table()]


def table_clips(path: Path, required: Sequence[str] = ("file",)) -> list[Clip]:
    """Read a table of clips. Its paths are relative to the table, with either kind of slash."""
    rows = read_table(path, required, [name for name in _OPTIONAL if name not in required])
    if rows:
        _check_columns(path, rows[0].columns)
    folder = functools.cache(lambda parent: _folder(path, parent))
    clips = []
    for row, (start, end) in zip(rows, segments(rows), strict=True):
        if not row.cells["file"]:
            raise XcError(f"{row.place} has no file. Fill it in, or delete the row.")
        parent, name = posixpath.split(row.cells["file"].replace("\\", "/"))
        speaker = unicodedata.normalize("NFC", row.cells["speaker"]) or None
        label, group = row.cells["emotion"] or None, row.cells["group"] or None
        gender = row.cells["gender"].lower() or None
        clips.append(
            Clip(
                _on_disk(folder(parent) / name),
                speaker,
                label,
                start,
                end,
                gender,
                group,
                None,
                row.others or None,
            )
        )
    return clips


def _folder(table: Path, relative: str) -> Path:
    return Path(os.path.realpath(table.parent / os.path.expanduser(relative)))  # noqa: PTH111


def _on_disk(file: Path) -> Path:
    """macOS writes `ü` as two characters and most editors as one, so try both for such a name."""
    if str(file).isascii():
        return file
    forms = [Path(unicodedata.normalize(form, str(file))) for form in ("NFC", "NFD")]
    return next(filter(os.path.isfile, [file, *forms]), file)


def _check_columns(path: Path, columns: Sequence[str]) -> None:
    """Passed over, times would leave whole recordings as segments, and speakers would leak."""
    plain = {column: re.sub(r"[\W_]", "", column) for column in columns}
    starts = any(re.fullmatch(_LOOKALIKES["start"], w) or w == "offset" for w in plain.values())
    for column, word in plain.items() if "end" not in columns else ():
        if starts and re.fullmatch(_TIME.format("dur|duration|length"), word):
            raise XcError(
                f"{path} has a column '{column}'. Give each segment's times in the columns 'start' "
                "and 'end' instead, in seconds."
            )
    for name, pattern in _LOOKALIKES.items():
        for column, word in plain.items() if name not in columns else ():
            if re.fullmatch(pattern, word):
                unit = "" if name == "speaker" else " in seconds"
                raise XcError(
                    f"{path} has a column '{column}'. If it holds each clip's {name}{unit}, "
                    f"rename it to '{name}'; if not, give it a name that is less like that."
                )
