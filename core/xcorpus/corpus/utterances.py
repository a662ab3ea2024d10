"""The utterance table: every clip of the named corpora, with its speaker and labels."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

import xcorpus
from xcorpus.corpus import speakers
from xcorpus.corpus.clip_table import CHANNEL_COLUMNS, clip_table
from xcorpus.corpus.labels import Labeller, MappingArgument, stop
from xcorpus.corpus.ratings import RATINGS, SCALE
from xcorpus.corpus.sources import CorpusArgument, Source, listed, parse_sources
from xcorpus.errors import XcError, blaming
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import Components
from xcorpus.system.argument_types import typed
from xcorpus.system.text_columns import TEXT

SKIPPED_COLUMNS = ["corpus", "file", "start", "end", "speaker", "emotion", "reason", "detail"]

LABEL_COLUMNS = ["label", "emotion", "arousal", "valence"]

DERIVED_COLUMNS = [
    "corpus",
    "origin",
    "scope",
    "person",
    "clip",
    "digest",
    "recording",
    "seconds",
    "length",
    "bandwidth",
    "noise_floor",
]
"""What xcorpus adds to the clips that a corpus lists."""

_RESERVED = {*LABEL_COLUMNS, *DERIVED_COLUMNS, *SKIPPED_COLUMNS, *RATINGS, *SCALE}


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
        settled = _speaker_notes(self.utterances, self.sources)
        notes = [note for note in self.notes if note not in settled]
        notes += _speaker_notes(identified, self.sources)
        return replace(self, utterances=identified, notes=notes)

    def without(self, dropped: pd.DataFrame) -> "Corpora":
        """Move rows, given with a `reason` and a `detail`, to the skipped ones."""
        return replace(
            self,
            utterances=self.utterances.drop(dropped.index).reset_index(drop=True),
            skipped=pd.concat([self.skipped, as_skipped(dropped)], ignore_index=True),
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
    sources = parse_sources(listed(arguments))
    if not sources:
        raise XcError("Name at least one corpus: NAME=FOLDER, a table or a folder.")
    labeller = Labeller(xcorpus.read_mapping(mapping), components)
    tables, notes, speaker_pools = [], list[str](), {}
    for source in sources:
        loader = source.corpus(components)
        why_garbled = functools.cache(functools.partial(loader.why_garbled, source.path))
        with blaming("corpus loader", source.loader):
            clips = iter(loader.clips(source.path, source.subset))
            table, remarks = clip_table(source, clips, _RESERVED, refuse, why_garbled)
            scale = loader.rating_scale(source.path)
        if labels == "ignored":
            table["label"] = pd.Series(index=table.index, dtype=TEXT)
        else:
            table = xcorpus.with_ratings(table, scale, refuse)
        needs_labels = labels == "required" and not set(RATINGS) & set(table)
        if needs_labels and table["label"].isna().all():
            refuse(loader.why_unlabelled(source.path))
        meanings = labeller.interpret_all(
            source, table["label"].dropna().unique(), refuse, why_garbled
        )
        for at, column in enumerate(["emotion", "arousal", "valence"]):
            table[column] = table["label"].map({k: v[at] for k, v in meanings.items()}).astype(TEXT)
        remarks += _marker_notes(table)
        voted = table["emotion"].notna().any()
        if "rater" in table:
            table, on_raters = plugins().hook.xcorpus_merge_raters(table=table, refuse=refuse)
            remarks += on_raters
        tables.append(xcorpus.with_levels(table, labeller.mapped_levels(source)))
        if needs_labels and meanings and table["emotion"].isna().all():
            refuse(
                f"The raters' votes are tied for every clip of {source.path}. Add a rater."
                if voted
                else f"No clip of {source.path} has a label but '{next(iter(meanings)):.80}'."
            )
        used = table[table["left_out"].isna()]
        with blaming("corpus loader", source.loader):
            remarks += loader.remarks(used, source.subset)
        notes += [f"{source.name}: {remark}" for remark in remarks]
        if loader.speakers_of and loader.speakers_of not in (s.loader for s in sources):
            raise XcError(
                f"{source.loader}.speakers_of names '{loader.speakers_of}', which is not in use."
            )
        if loader.same_speakers or loader.speakers_of:
            speaker_pools[source.loader] = loader.speakers_of or source.loader
    for rule in labeller.unused:
        where = f" of a corpus called '{rule.corpus}'" if rule.corpus else ""
        notes.append(f"No clip{where} has the label '{rule.label}' of the mapping.")

    everything = pd.concat(tables, ignore_index=True)
    left_out = everything["left_out"].notna()
    skipped = everything[left_out].assign(reason="left out").rename(columns={"left_out": "detail"})
    kept = everything[~left_out].drop(columns="left_out").reset_index(drop=True)
    utterances = speakers.identify(kept, sources, speaker_pools)
    notes += _speaker_notes(utterances, sources)
    return Corpora(sources, utterances, as_skipped(skipped), notes, speaker_pools, errors)


def column_called(utterances: pd.DataFrame, name: str) -> str:
    """Give the column that a user means by a name: the corpus's own before xcorpus's."""
    lower = name.lower()
    return next((c for c in (f"own_{lower}", name, lower) if c in utterances), name)


def clip_names(utterances: pd.DataFrame) -> list[str]:
    """Name each clip by its file, and a part as a media fragment: `a.wav#t=0.25,1&channel=left`."""

    def seconds(time: float) -> str:
        return "" if math.isnan(time) else f"{time:.10g}"

    def name(file: str, start: float, end: float, channel: object) -> str:
        times = f"t={seconds(start)},{seconds(end)}".removesuffix(",").removesuffix("t=")
        track = f"channel={channel}" if isinstance(channel, str) else ""
        parts = "&".join(filter(None, [times, track]))
        return f"{file}#{parts}" if parts else file

    places = utterances.reindex(columns=["file", "start", "end", "channel"])
    return [name(*place) for place in places.itertuples(index=False)]


def clip_places(
    utterances: pd.DataFrame,
) -> list[tuple[str, float | None, float | None, int | None]]:
    """Give each clip's file, start, end and channel, as `examine_audio` takes them."""
    places = utterances.reindex(columns=["file", "start", "end", "channel_index"])
    return [
        (
            file,
            None if math.isnan(start) else float(start),
            None if math.isnan(end) else float(end),
            None if math.isnan(channel) else int(channel),
        )
        for file, start, end, channel in places.itertuples(index=False)
    ]


def as_skipped(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the columns of `skipped.csv`, and the channel where there is one."""
    rows = rows.filter([*SKIPPED_COLUMNS, CHANNEL_COLUMNS[0]])
    return rows.astype({name: float if name in ("start", "end") else TEXT for name in rows})


def _speaker_notes(utterances: pd.DataFrame, sources: Sequence[Source]) -> list[str]:
    answers = plugins().hook.xcorpus_speaker_notes(
        speakers=speakers.speaker_table(utterances), utterances=utterances, sources=sources
    )
    return [note for notes in answers for note in notes]


def _marker_notes(table: pd.DataFrame) -> list[str]:
    counts = table.loc[table["emotion"].isna(), "label"].value_counts()
    shown = ", ".join(f"'{label:.40}' ({count})" for label, count in counts.head(8).items())
    remedy = "To keep one as a class, map it to itself with --mapping."
    return [f"read as no label: {shown}. {remedy}"] if shown else []
