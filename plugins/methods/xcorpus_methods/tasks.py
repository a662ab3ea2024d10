"""Which classes are told apart: the common ones, every subset, arousal or valence; and ratings."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import xcorpus
from xcorpus import Classes, Rating, Task, Use, XcError, hookimpl

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_SUBSET_CLASSES = 12
"""Twelve classes have 4,083 subsets."""


class Common(Task):
    """The classes that all named corpora have, or those of --classes."""

    name = "common"

    def problems(
        self, train: DataFrame, test: DataFrame, wanted: Sequence[str], run: DataFrame
    ) -> Iterator[Classes]:
        own = [_values(clips, "emotion") for _, clips in run.groupby("corpus")]
        names = sorted(wanted or set.intersection(*own))
        if len(names) < 2:
            remedy = "Try --task subsets or --task arousal, or relabel with --mapping."
            remedy = remedy if len(own) > 1 else "Add clips of another emotion."
            if not any(own):
                remedy = "Name the column of labels, as with --set table.emotion=COLUMN."
            remedy += " For the ratings, use --task ratings." * bool(_rated(run))
            raise XcError(
                f"The classes that all corpora have are: {', '.join(names) or 'none'}. "
                f"At least two are needed. {remedy}"
            )
        yield Classes("emotion", tuple(names))


class Shared(Task):
    """All the classes that both sides have, so that each split may have others."""

    name = "shared"

    def problems(
        self, train: DataFrame, test: DataFrame, wanted: Sequence[str], run: DataFrame
    ) -> Iterator[Classes]:
        if len(shared := _values(train, "emotion") & _values(test, "emotion")) > 1:
            yield Classes("emotion", tuple(sorted(shared)))

    def describe_use(self, use: Use) -> str:
        return "all the classes that both sides have"


class Subsets(Task):
    """Every subset of two or more of the classes that both sides have."""

    name = "subsets"

    def problems(
        self, train: DataFrame, test: DataFrame, wanted: Sequence[str], run: DataFrame
    ) -> Iterator[Classes]:
        shared = sorted(_values(train, "emotion") & _values(test, "emotion"))
        if len(shared) > MOST_SUBSET_CLASSES:
            raise XcError(
                f"{len(shared)} classes have too many subsets. "
                f"Choose up to {MOST_SUBSET_CLASSES} with --classes."
            )
        for size in range(2, len(shared) + 1):
            for names in itertools.combinations(shared, size):
                yield Classes("emotion", names)

    def describe_use(self, use: Use) -> str:
        return "every subset of two or more of the classes that both sides have"


class _Dimension(Task):
    def problems(
        self, train: DataFrame, test: DataFrame, wanted: Sequence[str], run: DataFrame
    ) -> Iterator[Classes]:
        xcorpus.check_levels(run, self.name)
        for side in (train, test):
            if len(levels := _values(side, self.name)) < 2:
                raise XcError(
                    f"The {self.name} levels in {'+'.join(side['corpus'].unique()) or 'one side'} "
                    f"are: {', '.join(levels) or 'none'}. Two are needed. Give its labels' "
                    f"{self.name} with --mapping FILE (columns: label, {self.name})."
                )
        yield Classes(self.name, tuple(sorted(levels)))


class Arousal(_Dimension):
    """Low against high arousal, by each corpus's ratings or else its mapping."""

    name = "arousal"

    def describe_use(self, use: Use) -> str:
        return "low and high arousal"


class Valence(_Dimension):
    """Negative against positive valence, by each corpus's ratings or else its mapping."""

    name = "valence"

    def describe_use(self, use: Use) -> str:
        return "negative and positive valence"


@dataclass
class Ratings(Task):
    """Each of arousal, valence and dominance that both sides have as numbers, scored by CCC."""

    name = "ratings"
    citation = (
        "Lin, A Concordance Correlation Coefficient to Evaluate Reproducibility, Biometrics "
        "45(1), 1989"
    )
    penalty: float = 0.5

    def __post_init__(self) -> None:
        if self.penalty < 0.001:
            raise XcError(f"ratings.penalty must be 0.001 or more, not {self.penalty}.")

    def problems(
        self, train: DataFrame, test: DataFrame, wanted: Sequence[str], run: DataFrame
    ) -> Iterator[Rating]:
        if not _rated(run):
            raise XcError(
                "--task ratings needs numbers in a column arousal, valence or dominance, and no "
                "corpus has them."
            )
        yield from (Rating(name, self._regressor) for name in _rated(train) if name in _rated(test))

    def describe_use(self, use: Use) -> str:
        return (
            f"ratings, by ridge regression with a penalty of {self.penalty:g} times the number of "
            "features, stretched up to twofold so that its answers for held-out training speakers "
            "varied as much as their ratings"
        )

    def _regressor(self, seed: int) -> Any:
        from xcorpus_methods.ratings.concordant_ridge import ConcordantRidge

        return ConcordantRidge(self.penalty)


@hookimpl
def xcorpus_tasks() -> list[Task]:
    return [Common(), Shared(), Subsets(), Arousal(), Valence(), Ratings()]


def _rated(clips: DataFrame) -> list[str]:
    return [
        n for n in xcorpus.DIMENSIONS if f"{n}_rating" in clips and clips[f"{n}_rating"].count()
    ]


def _values(utterances: DataFrame, column: str) -> set[str]:
    return set(utterances[column].dropna().unique())
