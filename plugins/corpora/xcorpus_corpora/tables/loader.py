"""A user's own corpus as a table with a row for each clip."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from xcorpus import Clip, Corpus, XcError, hookimpl

_SCALE = re.compile(r"(?:(.+):)?(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)")


@dataclass
class Table(Corpus):
    """Your own corpus: a table (CSV, xlsx, Parquet, JSON Lines) of file, speaker and emotion."""

    name = "table"
    same_speakers: bool = False
    speakers_of: str = ""
    file: str | None = None
    """The column that holds this, as with the next seven. Empty means that there is none."""
    speaker: str | None = None
    emotion: str | None = None
    start: str | None = None
    end: str | None = None
    duration: str | None = None
    channel: str | None = None
    rater: str | None = None
    time_unit: Literal["s", "ms", "samples"] | None = None
    """Of the times whose column's name does not say."""
    first_channel: int | None = None
    encoding: str | None = None
    """Of a table that is not Unicode."""
    scale: tuple[str, ...] = ()
    """Of the ratings: `LOW..HIGH`, or `NAME:LOW..HIGH` for the table of that name."""

    def clips(self, path: Path, subset: str | None) -> Iterable[Clip]:
        from xcorpus_corpora.tables.clips import read_clips

        return read_clips(path, self)

    def rating_scale(self, path: Path) -> tuple[float, float] | None:
        scales = {}
        for text in self.scale:
            parts = _SCALE.fullmatch(text)
            if not parts or float(parts[2]) >= float(parts[3]):
                raise XcError(f"Write table.scale as 1..5, or as one:1..5,other:-1..1, not {text}.")
            scales[parts[1]] = float(parts[2]), float(parts[3])
        return scales.get(path.stem) or scales.get(path.name) or scales.get(None)

    def why_unlabelled(self, path: Path) -> str:
        from xcorpus_corpora.tables.clips import why_unlabelled

        return why_unlabelled(path, self)

    def why_garbled(self, path: Path) -> str:
        from xcorpus_corpora.tables.clips import why_garbled

        return why_garbled(path, self)


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Table()]


def table_clips(path: Path, required: Sequence[str] = ("file",)) -> list[Clip]:
    """Read a table of clips for another loader, which needs these columns."""
    from xcorpus_corpora.tables.clips import read_clips

    try:
        return list(read_clips(path, Table(), required))
    except XcError as error:
        if "--set" not in str(error):
            raise
        raise XcError(f"{error} (That setting works where {path} itself is the corpus.)") from error


@hookimpl
def xcorpus_merge_raters(table: Any, refuse: Callable[[str], None]) -> Any:
    from xcorpus_corpora.tables.raters import merged

    return merged(table, refuse)


@hookimpl
def xcorpus_repeated_clips(source: Any, table: Any, further: Any, refuse: Any) -> dict[int, str]:
    from xcorpus_corpora.tables.repeated_rows import repeated_rows

    return repeated_rows(source, table, further, refuse)


@hookimpl
def xcorpus_speaker_notes(speakers: Any, utterances: Any, sources: Any) -> list[str]:
    from xcorpus_corpora.inspection.speaker_ids import speaker_notes

    return list(speaker_notes(speakers, utterances, sources))
