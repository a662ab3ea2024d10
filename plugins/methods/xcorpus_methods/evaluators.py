"""Within each corpus, every ordered pair, and each corpus against the rest pooled."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import xcorpus
from xcorpus import Evaluator, Rows, Split, XcError, hookimpl

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Within(Evaluator):
    """Each corpus on its own: leave one speaker out, or ten groups of speakers above 30."""

    name = "within"
    most_speakers: int = 30
    groups: int = 10
    grouped: tuple[str, ...] = ()
    """Corpora that are split into groups however few speakers they have."""

    def __post_init__(self) -> None:
        if self.groups < 2:
            raise XcError(f"within.groups must be 2 or more, not {self.groups}.")

    def splits(self, utterances: pd.DataFrame) -> Iterator[Split]:
        if unknown := set(self.grouped) - set(_corpora(utterances)):
            raise XcError(f"within.grouped names '{min(unknown)}', which is not in this run.")
        for corpus in _corpora(utterances):
            rows = _rows(utterances, [corpus])
            people = utterances["person"].iloc[rows]
            lacks = f"no speaker id for {people.isna().sum()} clips" if people.hasnans else None
            if lacks or people.nunique() < 2:
                raise XcError(
                    f"{corpus} has {lacks or 'only one speaker'}, so it cannot be evaluated within "
                    "itself. Fill in the speaker column, or evaluate across corpora only, with "
                    "`xc run --train CORPUS --test CORPUS`."
                )
            grouped = people.nunique() > self.most_speakers or corpus in self.grouped
            count = self.groups if grouped else people.nunique()
            folds = xcorpus.speaker_folds(people.factorize()[0], count)
            yield Split((corpus,), corpus, [(rows[train], rows[test]) for train, test in folds])


class Pairwise(Evaluator):
    """Train on one corpus and test on another, for every ordered pair."""

    name = "pairwise"

    def splits(self, utterances: pd.DataFrame) -> Iterator[Split]:
        for train, test in itertools.permutations(_corpora(utterances), 2):
            yield _across(utterances, [train], test)


class Pooled(Evaluator):
    """Test on each corpus after training on all the others together."""

    name = "pooled"

    def splits(self, utterances: pd.DataFrame) -> Iterator[Split]:
        corpora = _corpora(utterances)
        for test in corpora if len(corpora) > 1 else ():
            yield _across(utterances, [corpus for corpus in corpora if corpus != test], test)


@hookimpl
def xcorpus_evaluators() -> list[Evaluator]:
    return [Within(), Pairwise(), Pooled()]


def _corpora(utterances: pd.DataFrame) -> list[str]:
    return list(utterances["corpus"].unique())


def _rows(utterances: pd.DataFrame, corpora: Sequence[str]) -> Rows:
    return utterances["corpus"].isin(corpora).to_numpy().nonzero()[0]


def _across(utterances: pd.DataFrame, train: Sequence[str], test: str) -> Split:
    return Split(tuple(train), test, [(_rows(utterances, train), _rows(utterances, [test]))])
