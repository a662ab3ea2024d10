"""A user's recordings as stretches, with their features and what the parent makes of them."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import xcorpus_recordings
from xcorpus import Doubles, Floats, Ids, Side
from xcorpus_models import judging
from xcorpus_models.model import Model
from xcorpus_models.teaching.label_file import Stretch
from xcorpus_recordings import Listener

_AT_ONCE = 2048  # clips, of which judging makes several copies


class Collection(NamedTuple):
    """The stretches to which the parent gives an answer."""

    stretches: list[Stretch]
    names: list[str | None]
    """Of the speakers."""
    notes: list[str]
    rejected: dict[str, str]
    features: Floats
    speakers: Ids
    """A number for each speaker, or for each recording whose speakers are unknown."""
    lone: Doubles
    """The parent's `judging.log_odds` for each clip by itself."""
    grouped: Doubles
    """The same beside the speaker's other clips, on which they rest by `trust`."""
    trust: Doubles
    shift: Doubles
    """How far other clips move the scores, on average. Lone clips are taken as one speaker's."""

    def rows(self) -> dict[Stretch, int]:
        """Give each `Stretch.key` its row. A channel may go unsaid where the times tell it."""
        rows = {stretch.key(): row for row, stretch in enumerate(self.stretches)}
        sided = [(Stretch(*key[:3]), row) for key, row in rows.items() if key.channel]
        counts = Counter(key for key, _ in sided)
        return {key: row for key, row in sided if counts[key] == 1} | rows

    @classmethod
    def of(cls, parent: Model, listener: Listener, inputs: Sequence[Any]) -> "Collection":
        """Listen to the inputs."""
        rows, voices = [], list[object]()
        values = bytearray()  # it grows in place, where joining blocks would need the room twice
        for batch in listener.batches(inputs):
            reasons = judging.reasons_against(parent, batch.matrix, batch.speech)
            judged = zip(batch.rows, reasons, strict=True)
            listener.unusable += [row._replace(reason=why) for row, why in judged if why]
            kept = pd.isna(reasons)
            for at in np.flatnonzero(kept):
                values += np.ascontiguousarray(batch.matrix[at], np.float32).data
            one_voice = batch.is_timeline and parent.usual_voice
            for row in itertools.compress(batch.rows, kept):
                scope = row.number if batch.is_timeline else row.corpus
                voices.append((scope, row.person) if row.person or one_voice else None)
                rows.append(row)
            del batch
        features = np.frombuffer(values, np.float32).reshape(-1, len(listener.features.names()))
        speakers = [
            voice or (row.file, row.channel) for voice, row in zip(voices, rows, strict=True)
        ]
        side = Side(features, _numbers(voices), _numbers([row.corpus for row in rows]))
        lone, (grouped, trust) = lone_scores(parent, features), _scores(parent, side)
        moved, weights = grouped - lone, trust
        if not trust.any():
            some = np.random.default_rng(0).permutation(len(features))[:_AT_ONCE]
            together, weights = _scores(parent, Side(features[some], 0 * some, 0 * some))
            moved = together - lone[some]
        return cls(
            [Stretch(row.file, row.start, row.end, row.channel) for row in rows],
            [row.speaker for row in rows],
            listener.notes,
            listener.left_out | xcorpus_recordings.reasons_by_name(rows + listener.unusable),
            features,
            _numbers(speakers),
            lone,
            grouped,
            trust,
            moved.sum(axis=0) / (weights.sum() or 1),
        )


def lone_scores(parent: Model, features: Floats) -> Doubles:
    """Give the parent's `judging.log_odds` for each clip by itself."""
    nobody = np.full(len(features), -1)
    return _scores(parent, Side(features, nobody, 0 * nobody))[0]


def _scores(parent: Model, side: Side) -> tuple[Doubles, Doubles]:
    """Judge a few thousand clips at a time, and part only a speaker who has more than that."""
    count = len(side.features)
    scores, trust = np.zeros((count, len(parent.card.classes))), np.zeros(count)
    order = np.argsort(side.speakers, kind="stable")
    firsts = np.searchsorted(side.speakers[order], side.speakers[order])
    places = np.arange(count)
    blocks = (places - (places - firsts) % _AT_ONCE) // _AT_ONCE
    for block in np.unique(blocks):
        rows = order[blocks == block]
        speech = np.ones(len(rows), bool)
        scores[rows], trust[rows] = judging.log_odds(parent, side.take(rows), speech)
    return scores, trust


def _numbers(names: Sequence[Any]) -> Ids:
    return pd.Series(names, dtype=object).factorize()[0]
