"""The Normalizer hook: what differs between speakers or corpora is removed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol

from xcorpus.hooks.component import Component, Floats, Ids


class Side(NamedTuple):
    """Features as clips × features, and a number for each clip's speaker and corpus.

    The speaker -1 is unknown.
    """

    features: Floats
    speakers: Ids
    corpora: Ids

    def take(self, rows: Ids) -> Side:
        """Copy some rows, given by position or as a mask."""
        return Side(self.features[rows], self.speakers[rows], self.corpora[rows])


class Guide(NamedTuple):
    """What is known of the training side after training: a classifier, and summaries of the clips.

    The arrays describe normalised features, as classes × features.
    """

    predict: Callable[[Floats], Ids]
    """Labels rows of normalised features with some of `classes`."""
    classes: Ids
    """Sorted."""
    means: Floats
    variances: Floats
    margins: Callable[[Floats], Floats] | None = None
    """Gives rows' margins for each pair of `classes`, if the classifier has `pair_margins`."""

    @classmethod
    def of_fitted(cls, fitted: Any, features: Floats, labels: Ids) -> Guide:
        """Summarise what a `Learn` returned, and the rows that it was given."""
        guide: Guide = fitted.guide(*fitted.class_moments(features, labels))
        return guide


class Normalizer(Component, Protocol):
    """Removes speaker or corpus differences from features. It is never handed test labels.

    ```python
    class Centred(xcorpus.Normalizer):
        "Subtracts each corpus's mean."

        name = "centred"

        def normalize(self, features, speakers, corpora):
            result = features.copy()
            for corpus in set(corpora):
                result[corpora == corpus] -= features[corpora == corpus].mean(axis=0)
            return result
    ```
    """

    per_speaker: bool = False
    """It needs speaker ids, and would remove the emotion of a speaker who shows only one."""
    one_emotion: Literal["stop", "flag"] = "stop"
    """What a run does if such speakers hold over half of a side's clips."""
    standardizes: bool = True
    """If false, the engine then standardises with the training side's statistics."""
    statistics: Literal["all", "task"] = "all"
    """Whether it is handed all clips of the corpora or only those in the task's classes."""
    uses_test_audio: bool = True
    """Whether one test clip's features can change another's. The report says so."""
    blends: bool = False
    """Whether its classifier is blended with one for lone clips, by `gauge` and `trust`."""

    def normalize(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        """Return a new clips × features matrix. `speakers` and `corpora` hold an id per row."""

    @property
    def refines(self) -> bool:
        """Whether it has a `refine` of its own."""
        return type(self).refine is not Normalizer.refine

    def refine(self, test: Side, guide: Guide) -> Floats:
        """Correct the normalised test rows after training, with the classifier's help."""
        return test.features

    def gauge(self, margins: Floats, speakers: Ids, labels: Ids) -> Floats:
        """Learn what `trust` needs from held-out training clips' margins, as clips × pairs."""
        return margins[:0]

    def trust(self, gauged: Floats, margins: Floats, lone_margins: Floats, speakers: Ids) -> Floats:
        """Give each test clip's weight, from 0 to 1, on `margins` against `lone_margins`."""
        return 0 * margins[:, 0]
