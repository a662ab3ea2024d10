"""The Normalizer hook: what differs between speakers or corpora is removed."""

from __future__ import annotations

from typing import Literal, NamedTuple, Protocol

from xcorpus.hooks.component import Component, Floats, Ids


class Side(NamedTuple):
    """Normalised features, and a number for each row's speaker and corpus."""

    features: Floats
    speakers: Ids
    corpora: Ids

    def take(self, rows: Ids) -> Side:
        """Copy some rows, given by position or as a mask."""
        return Side(self.features[rows], self.speakers[rows], self.corpora[rows])


class Normalizer(Component, Protocol):
    """Removes speaker or corpus differences from features. It is never handed labels.

    If it has a method `refine(test: Side, guide: Guide) -> Floats`, that is called after training
    to correct the normalised test rows with the classifier's help.
    """

    per_speaker: bool = False
    """It needs speaker ids, and would remove the emotion of a speaker who shows only one."""
    one_emotion: Literal["stop", "flag"] = "stop"
    """What a run does if such speakers hold over half of a side's clips."""
    standardizes: bool = True
    """If false, the engine then standardises with the training side's statistics."""
    statistics: Literal["all", "task"] = "all"
    """Whether it is handed all clips of the corpora or only those in the task's classes."""

    def normalize(self, features: Floats, speakers: Ids, corpora: Ids) -> Floats:
        """Return a new clips × features matrix. `speakers` and `corpora` hold an id per row."""
