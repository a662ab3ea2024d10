"""Cuts the recordings of an utterance table into the rows that `xc predict` would give them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import TEXT, Components, Corpora, CorpusArgument, Floats, XcError
from xcorpus_formats.tables.channels import NAMED
from xcorpus_recordings.inputs import with_persons
from xcorpus_recordings.rows import Row, in_order, row_columns
from xcorpus_recordings.turns.choosing import listening


class _Length(xcorpus.FeatureExtractor):
    """Stands in for features, of which cutting needs none."""

    name, version, ignores_gain = "samples in a clip", "1", True

    def names(self) -> list[str]:
        return ["samples"]

    def groups(self) -> list[str]:
        return ["prosodic"]

    def extract(self, signal: Floats) -> Floats:
        return np.array([len(signal)], np.float32)


def cut(
    whole: Corpora,
    arguments: Sequence[CorpusArgument],
    components: Components,
    choices: Mapping[str, Any],
) -> Corpora:
    """Replace the clips of `whole`, which `arguments` gave. A clip without speech stays."""
    features = replace(xcorpus.feature_set("pros"), parts=[_Length()])
    with listening(features, components, **choices) as listener:
        rows = [row for batch in listener.batches(arguments) for row in batch.rows]
    if not rows:
        first = listener.unusable[0]
        raise XcError(f"No input gives a row. The first is {first.file} ({first.reason}).")
    table = with_persons(_table([rows[at] for at in in_order(rows)]))
    skipped = _table(listener.unusable).filter(["corpus", "file", "start", "end", "emotion"])
    reasons = [(row.reason or "").partition(": ") for row in listener.unusable]
    skipped = skipped.assign(reason=[r[0] for r in reasons], detail=[r[2] for r in reasons])
    lost = [part for part in (whole.skipped, skipped) if len(part)] or [whole.skipped]
    return Corpora(whole.sources, table, pd.concat(lost, ignore_index=True), listener.notes, None)


def _table(rows: Sequence[Row]) -> pd.DataFrame:
    taken = ["emotion", "label", "arousal", "valence", "channel_index", *xcorpus.DERIVED_COLUMNS]
    return pd.DataFrame(
        {
            "corpus": pd.array(["the input"] * len(rows), TEXT),
            "file": pd.array([row.file for row in rows], TEXT),
            "emotion": pd.array([None] * len(rows), TEXT),
            "channel_index": np.array([_number(row.channel) for row in rows], float),
            **row_columns(rows, taken),
        }
    )


def _number(channel: str | None) -> int | None:
    """Undo `channel_name`."""
    if channel is None:
        return None
    return NAMED[channel] if channel in NAMED else int(channel.removeprefix("channel ")) - 1
