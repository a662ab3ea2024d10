"""The utterance table: every clip of the named corpora, with its speaker and labels."""

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from xcorpus.corpus import speakers
from xcorpus.corpus.labels import Labeller, MappingArgument, read_mapping, stop
from xcorpus.corpus.sources import TABLE_LOADER, CorpusArgument, Source, parse_sources
from xcorpus.corpus.vocabulary import emotion_name, fold
from xcorpus.errors import XcError, blaming
from xcorpus.hooks.corpus import Clip, Corpus
from xcorpus.hooks.settings import Components
from xcorpus.system.argument_types import typed

SKIPPED_COLUMNS = ["corpus", "file", "start", "end", "speaker", "emotion", "reason", "detail"]

LABEL_COLUMNS = ["label", "emotion", "arousal", "valence"]

DERIVED_COLUMNS = ["corpus", "origin", "scope", "person", "clip", "digest", "recording", "seconds"]
"""What xcorpus adds to the clips that a corpus lists."""

_RESERVED = {*Clip._fields, *LABEL_COLUMNS, *DERIVED_COLUMNS, *SKIPPED_COLUMNS}
_HARMLESS = ["file", "start", "end", "speaker", "gender", "group", *DERIVED_COLUMNS]
_LABEL_LIKE = re.compile(
    r"emo|label|class|categ|target|arousal|activation|valence|dominance|sentiment|rating|vote"
)
_TEXT = ["file", "speaker", "label", "gender", "group", "left_out"]


@dataclass(frozen=True)
class Corpora:
    """Some corpora as one table, the clips that were left out, and what users should know."""

    sources: Sequence[Source]
    utterances: pd.DataFrame
    skipped: pd.DataFrame
    notes: Sequence[str]
    casts: Mapping[str, str] | None
    """For loaders whose ids mean the same people in any folder, whose people those are.

    None if it does not matter who is who across the corpora.
    """
    errors: Sequence[str] = ()
    """What would have stopped the loading, had it not been lenient."""

    def with_recordings(self, utterances: pd.DataFrame) -> "Corpora":
        """Take the same rows with a `recording` column, which may show who is who."""
        if self.casts is None:
            return replace(self, utterances=utterances)
        identified = speakers.identify(utterances, self.sources, self.casts)
        settled = _doubts(self.utterances, self.sources)
        notes = [note for note in self.notes if note not in settled]
        return replace(self, utterances=identified, notes=notes + _doubts(identified, self.sources))

    def without(self, dropped: pd.DataFrame) -> "Corpora":
        """Move rows, given with a `reason` and a `detail`, to the skipped ones."""
        return replace(
            self,
            utterances=self.utterances.drop(dropped.index).reset_index(drop=True),
            skipped=pd.concat([self.skipped, dropped[SKIPPED_COLUMNS]], ignore_index=True),
        )


@typed
def load_corpora(
    arguments: CorpusArgument | Iterable[CorpusArgument],
    mapping: MappingArgument = None,
    components: Components | None = None,
    *,
    labels: Literal["required", "optional", "ignored"] = "required",
    lenient: bool = False,
) -> Corpora:
    """Describe corpora without decoding their audio.

    If `lenient`, missing files, misspelt labels and rows that contradict each other do not raise
    `XcError`, but are listed in `errors`.
    """
    errors: list[str] = []
    refuse = errors.append if lenient else stop
    components = components or Components()
    sources = parse_sources([arguments] if isinstance(arguments, str | os.PathLike) else arguments)
    if not sources:
        raise XcError("Name at least one corpus: NAME=FOLDER, or a table.")
    labeller = Labeller(read_mapping(mapping), components)
    tables, notes, casts = [], list[str](), {}
    for source in sources:
        loader: Corpus = components.get("corpus", source.loader)
        with blaming("corpus loader", source.loader):
            table = _table(source, list(loader.clips(source.path, source.subset)), refuse)
        if labels == "ignored":
            table["label"] = pd.Series(index=table.index, dtype="str")
        elif labels == "required" and table["label"].isna().all():
            refuse(loader.why_unlabelled(source.path))
        meanings = {
            name: labeller.interpret(source, name, refuse)
            for name in table["label"].dropna().unique()
        }
        for at, column in enumerate(["emotion", "arousal", "valence"]):
            table[column] = (
                table["label"].map({k: v[at] for k, v in meanings.items()}).astype("str")
            )
        tables.append(table)
        used = table[table["left_out"].isna()]
        with blaming("corpus loader", source.loader):
            notes += [f"{source.name}: {remark}" for remark in loader.remarks(used, source.subset)]
        if loader.speakers_of and loader.speakers_of not in (s.loader for s in sources):
            raise XcError(
                f"{source.loader}.speakers_of names '{loader.speakers_of}', which is not in use."
            )
        if loader.same_speakers or loader.speakers_of:
            casts[source.loader] = loader.speakers_of or source.loader
    for rule in labeller.unused:
        where = f" of a corpus called '{rule.corpus}'" if rule.corpus else ""
        notes.append(f"No clip{where} has the label '{rule.label}' of the mapping.")

    everything = pd.concat(tables, ignore_index=True)
    left_out = everything["left_out"].notna()
    skipped = everything[left_out].assign(reason="left out").rename(columns={"left_out": "detail"})
    kept = everything[~left_out].drop(columns="left_out").reset_index(drop=True)
    utterances = speakers.identify(kept, sources, casts)
    notes += _doubts(utterances, sources)
    return Corpora(sources, utterances, skipped[SKIPPED_COLUMNS], notes, casts, errors)


def without_labels(utterances: pd.DataFrame) -> pd.DataFrame:
    """Copy the table without its labels, and without further columns that are named like labels."""
    return utterances[[c for c in utterances if c in _HARMLESS or not _LABEL_LIKE.search(str(c))]]


def clip_names(utterances: pd.DataFrame) -> list[str]:
    """Name each clip by its file, and a segment as a media fragment: `a.wav#t=0.25,1.25`."""

    def seconds(time: float) -> str:
        return "" if math.isnan(time) else f"{time:.10g}"

    return [
        f"{file}#t={seconds(start)},{seconds(end)}".removesuffix(",").removesuffix("#t=")
        for file, start, end in utterances[["file", "start", "end"]].itertuples(index=False)
    ]


def _doubts(utterances: pd.DataFrame, sources: Sequence[Source]) -> list[str]:
    return speakers.doubts(utterances, [s.name for s in sources if s.loader == TABLE_LOADER])


def _table(source: Source, clips: list[Clip], refuse: Callable[[str], None]) -> pd.DataFrame:
    if all(clip.left_out for clip in clips):
        why = f" All are left out, the first with: {clips[0].left_out}." if clips else ""
        raise XcError(f"{source.path} holds no clips of {source.name}.{why}")
    clips = _without_missing(source, clips, refuse)
    for clip in clips:
        start, end = clip.start or 0.0, math.inf if clip.end is None else clip.end
        if not clip.left_out and not 0 <= start < end:
            raise XcError(f"{source.path}: a segment of {clip.file} runs from {start} to {end} s.")

    table = pd.DataFrame(
        _without_repeats(source, clips, refuse), columns=Clip._fields, dtype=object
    )
    further = pd.DataFrame([own or {} for own in table.pop("columns")], table.index)
    for name, column in further.items():  # as text, so that corpora can be joined and `03` stays
        text = column.astype("str")
        table[f"own_{name}" if name in _RESERVED else str(name)] = text.mask(text == "")
    table["file"] = [str(Path(file).absolute()) for file in table["file"]]
    table = table.astype(dict.fromkeys(_TEXT, "str") | {"start": "float64", "end": "float64"})
    table[_TEXT] = table[_TEXT].mask(table[_TEXT] == "")
    table.insert(0, "corpus", source.name)
    return table


def _without_missing(
    source: Source, clips: list[Clip], refuse: Callable[[str], None]
) -> list[Clip]:
    files = dict.fromkeys(clip.file for clip in clips if not clip.left_out)
    missing = dict.fromkeys(file for file in files if not os.path.isfile(file))  # noqa: PTH113
    if not missing:
        return clips
    first = Path(next(iter(missing)))
    refuse(
        f"{source.path} lists {first.name}, which is not in {first.parent} ({len(missing)} of "
        f"{len(files)} files are missing). Paths in a table are relative to the table's folder."
    )
    return [c._replace(left_out="the file is missing") if c.file in missing else c for c in clips]


def _without_repeats(
    source: Source, clips: list[Clip], refuse: Callable[[str], None]
) -> list[Clip]:
    first: dict[tuple[Path, float, float | None], int] = {}
    marked = list(clips)
    for at, clip in enumerate(clips):
        if clip.left_out:
            continue
        earlier = first.setdefault((clip.file, clip.start or 0.0, clip.end), at)
        if earlier == at:
            continue
        other, reason = clips[earlier], "a repeated row; the clip is used once"
        if emotion_name(other.label or "") != emotion_name(clip.label or ""):
            refuse(
                f"{source.path} lists {clip.file} twice, as {other.label} and as {clip.label}. "
                "Keep one row."
            )
        if fold(other.speaker or "") != fold(clip.speaker or ""):
            reason += f", as speaker {other.speaker}'s, though this row says {clip.speaker}"
        marked[at] = clip._replace(left_out=reason)
    return marked
