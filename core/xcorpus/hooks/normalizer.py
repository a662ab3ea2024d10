"""The Normalizer hook: what differs between speakers or corpora is removed."""

from __future__ import annotations

from typing import Literal, NamedTuple, Protocol

import xcorpus
from xcorpus.hooks.component import Component, Floats, Ids
from xcorpus.hooks.method import Method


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
    needs_classes: bool = False
    """Whether its `around` uses a classifier, so that it serves neither ratings nor features."""

    def normalize(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        """Return a new clips × features matrix. `speakers` and `corpora` hold an id per row."""

    def overwrite(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        """Do the same with a matrix that it may write into, which spares a copy."""
        return self.normalize(features, speakers, corpora)

    def around(self, inner: Method) -> Method:
        """Give the method that normalises clips for `inner`."""
        return xcorpus.Normalized(self, inner)
