"""Makes the record of an experiment that has run."""

import dataclasses
import hashlib
from collections.abc import Iterable, Iterator
from importlib import metadata

import pandas as pd

from xcorpus.corpus.ratings import RATINGS
from xcorpus.corpus.utterances import DERIVED_COLUMNS, Corpora
from xcorpus.errors import blaming
from xcorpus.experiment import Experiment
from xcorpus.features.sets import FILES
from xcorpus.hooks.component import Use
from xcorpus.hooks.registry import Entry
from xcorpus.hooks.settings import Components
from xcorpus.results.record import CorpusRecord, Description, PluginRecord, Record

_LABELS = ["digest", "start", "end", "speaker", "emotion", "arousal", "valence"]
_VERSIONED = ("features", "degradation", "evaluator")


def record_of(
    experiment: Experiment, corpora: Corpora, components: Components, notes: Iterable[str]
) -> Record:
    """Describe one experiment on corpora whose audio has been read."""
    described = []
    for source in corpora.sources:
        clips = corpora.utterances[corpora.utterances["corpus"] == source.name]
        loader = source.corpus(components)
        counts = len(clips), clips["person"].nunique()
        described.append(
            CorpusRecord(
                source.name,
                source.argument,
                _digest(clips, [*_LABELS, *_further(clips)], named=True),
                *counts,
                loader.licence,
                loader.citation,
                _digest(
                    clips,
                    [*_LABELS, *(c for c in _further(clips) if c in ("channel_index", *RATINGS))],
                    named=False,
                ),
            )
        )
    digests = (
        components.get("format", FILES).digests() if f"{FILES}.paths" in experiment.settings else {}
    )
    files = [PluginRecord("feature file", name, "", "", revision=d) for name, d in digests.items()]
    use = Use(experiment.tune, {corpus.name: corpus.speakers for corpus in described})
    return Record(
        xcorpus=metadata.version("xcorpus"),
        notes=tuple(dict.fromkeys(notes)),
        experiments=(experiment,),
        corpora=tuple(described),
        plugins=(*map(_described, components.used()), *files),
        descriptions=tuple(_descriptions(components, use)),
    )


def record_of_study(record: Record, study: Entry) -> Record:
    """Mark a record as a study's."""
    return dataclasses.replace(
        record, study=study.name, plugins=(_described(study), *record.plugins)
    )


def _described(entry: Entry) -> PluginRecord:
    revision = getattr(entry.component, "version", "") if entry.kind in _VERSIONED else ""
    uses_test_audio = entry.kind == "adapter" or (
        entry.kind in ("normalizer", "method") and entry.component.uses_test_audio
    )
    about = entry.distribution, entry.version, entry.summary, entry.component.citation
    return PluginRecord(entry.kind, entry.name, *about, revision, uses_test_audio)


def _descriptions(components: Components, use: Use) -> Iterator[Description]:
    for entry in components.used():
        with blaming(entry.kind, entry.name):
            if text := str(entry.component.describe_use(use)):
                yield Description(0, entry.kind, entry.name, text)


def _further(clips: pd.DataFrame) -> list[str]:
    """List the other columns that the corpus itself fills."""
    return sorted(set(clips.columns[clips.notna().any()]) - {*_LABELS, *DERIVED_COLUMNS, "file"})


def _digest(clips: pd.DataFrame, columns: list[str], *, named: bool) -> str:
    lines = sorted(map(repr, clips[columns].astype(object).to_numpy().tolist()))
    return hashlib.sha256("\n".join([*columns * named, *lines]).encode()).hexdigest()
