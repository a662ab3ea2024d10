"""Features of degraded audio. They are one more feature set, and so are cached like any other."""

import json
import math
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xcorpus import (
    Components,
    Degradation,
    FeatureExtractor,
    Features,
    Floats,
    Rows,
    Workers,
    XcError,
    blaming,
    extract_features,
    gathered,
    settings_of,
)


class Condition(NamedTuple):
    """A degradation at one amount, and the text that named it."""

    text: str
    degradation: Degradation
    amount: float

    @classmethod
    def of(cls, text: str, components: Components) -> "Condition":
        """Read `NAME` or `NAME:AMOUNT`."""
        name, _, written = text.partition(":")
        degradation = components.get("degradation", name)
        if degradation.limits is None:
            if written:
                raise XcError(f"'{name}' takes no amount, unlike {text}.")
            return cls(text, degradation, 0.0)
        low, high = degradation.limits
        try:
            amount = float(written)
        except ValueError:
            amount = math.nan
        if not low <= amount <= high:
            raise XcError(
                f"Write {name}:AMOUNT, with {low:g} to {high:g} {degradation.unit}, not {text}."
            )
        return cls(text, degradation, amount)

    def apply(self, signal: Floats, seed: int) -> Floats:
        """Degrade. What is drawn follows from the seed and the signal, not from its place."""
        random = np.random.default_rng([seed, zlib.crc32(signal.tobytes())])
        with blaming("degradation", self.degradation.name):
            spoilt = np.asarray(self.degradation.degrade(signal.copy(), self.amount, random), "f4")
        if spoilt.shape != signal.shape or not np.isfinite(spoilt).all():
            raise XcError(
                f"The degradation '{self.degradation.name}' must give as many finite samples as it "
                "gets."
            )
        return spoilt

    def before(self, extractor: FeatureExtractor, seed: int) -> FeatureExtractor:
        """Give an extractor that hears every signal under this condition."""
        return _Degraded(extractor, self, seed)

    def matrix(
        self, features: Features, rows: Rows, seed: int, workers: Workers
    ) -> tuple[Floats, int]:
        """Give the matrix with some rows described anew, and how many were not in the cache."""
        chosen, corpora = features.feature_set, features.corpora
        parts = [self.before(part, seed) for part in chosen.parts]
        clips = replace(
            corpora, utterances=corpora.utterances.iloc[rows].reset_index(drop=True), casts=None
        )
        found = extract_features(clips, replace(chosen, parts=parts), workers)
        if len(found.kept) < len(rows):
            lost = found.corpora.skipped.iloc[-1]
            raise XcError(f"With {self.text}, {lost['file']} was lost: {lost['detail']}.")
        matrix = gathered(features.matrix, np.arange(len(features.matrix)))
        matrix[rows] = found.matrix
        return matrix, found.extracted


def degraded_copies(
    features: Features, conditions: Sequence[Condition], seed: int, workers: Workers
) -> list[Floats]:
    """Give the whole matrix once more under each condition."""
    rows = np.arange(len(features.matrix))
    return [each.matrix(features, rows, seed, workers)[0] for each in conditions]


class _Degraded(FeatureExtractor):
    def __init__(self, inner: FeatureExtractor, condition: Condition, seed: int) -> None:
        self._inner, self._condition, self._seed = inner, condition, seed
        self.name, self.batch_size, self.as_saved = inner.name, inner.batch_size, inner.as_saved

    @property
    def version(self) -> str:  # type: ignore[override]
        steps = self._inner, self._condition.degradation
        facts = [(step.name, step.version, settings_of(step)) for step in steps]
        return json.dumps([facts, self._condition.amount, self._seed], sort_keys=True, default=str)

    def names(self) -> Sequence[str]:
        return self._inner.names()

    def groups(self) -> Sequence[str]:
        return self._inner.groups()

    def extract(self, signal: Floats) -> Floats:
        return self.extract_batch([signal])[0]

    def extract_batch(self, signals: Sequence[Floats]) -> Sequence[Floats]:
        return self._inner.extract_batch([self._condition.apply(s, self._seed) for s in signals])

    def set_up(self, workers: Workers) -> None:
        self._inner.set_up(workers)

    def most_jobs(self) -> int | None:
        return self._inner.most_jobs()
