"""A copy's counts beside those that its publisher gives."""

from typing import NamedTuple

import pandas as pd

from xcorpus import Corpus


class Count(NamedTuple):
    """How many there are of something, and how many there should be."""

    what: str
    actual: int
    published: int

    def __str__(self) -> str:
        return f"{self.actual} {self.what}, against {self.published} published"


def published_counts(clips: pd.DataFrame, loader: Corpus, subset: str | None) -> list[Count]:
    """Count in an utterance table whatever the loader has a published figure for."""
    by_emotion = clips["emotion"].value_counts()
    counts = [
        Count(f"clips of {emotion}", int(by_emotion.get(emotion, 0)), published)
        for emotion, published in loader.expected.get(subset, {}).items()
    ]
    for what, actual, figures in (
        ("clips", len(clips), loader.expected_clips),
        ("speakers", clips["person"].nunique(), loader.expected_speakers),
    ):
        counts += [Count(what, actual, figures[subset])] if subset in figures else []
    return counts
