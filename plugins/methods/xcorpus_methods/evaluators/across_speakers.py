"""Within each corpus, every ordered pair, and each corpus against the rest pooled."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import xcorpus
from xcorpus import Evaluator, Rows, Split, Use, XcError, hookimpl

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
            folds = xcorpus.speaker_folds(
                people.factorize()[0], self._count(corpus, people.nunique())
            )
            yield Split((corpus,), corpus, [(rows[train], rows[test]) for train, test in folds])

    def describe_use(self, use: Use) -> str:
        ways: dict[str, list[str]] = {}
        for corpus, speakers in use.speakers.items():
            grouped = self._count(corpus, speakers) < speakers
            way = f"one of {self.groups} groups of speakers" if grouped else "one speaker"
            ways.setdefault(way, []).append(corpus)
        left = (
            f"{way} ({', '.join(names)})" if ways.keys() - {way} else way
            for way, names in ways.items()
        )
        return f"within each corpus, where each fold left out {' or '.join(left)}"

    def _count(self, corpus: str, speakers: int) -> int:
        return self.groups if speakers > self.most_speakers or corpus in self.grouped else speakers


class Pairwise(Evaluator):
    """Train on one corpus and test on another, for every ordered pair."""

    name = "pairwise"

    def splits(self, utterances: pd.DataFrame) -> Iterator[Split]:
        for train, test in itertools.permutations(_corpora(utterances), 2):
            yield _across(utterances, [train], test)

    def describe_use(self, use: Use) -> str:
        return "on each corpus and tested on each other one"


class Pooled(Evaluator):
    """Test on each corpus after training on all the others together."""

    name = "pooled"

    def splits(self, utterances: pd.DataFrame) -> Iterator[Split]:
        corpora = _corpora(utterances)
        for test in corpora if len(corpora) > 1 else ():
            yield _across(utterances, [corpus for corpus in corpora if corpus != test], test)

    def describe_use(self, use: Use) -> str:
        return "on all corpora but one, pooled, and tested on that one"


@hookimpl
def xcorpus_evaluators() -> list[Evaluator]:
    return [Within(), Pairwise(), Pooled()]


def _corpora(utterances: pd.DataFrame) -> list[str]:
    return list(utterances["corpus"].unique())


def _rows(utterances: pd.DataFrame, corpora: Sequence[str]) -> Rows:
    return utterances["corpus"].isin(corpora).to_numpy().nonzero()[0]


def _across(utterances: pd.DataFrame, train: Sequence[str], test: str) -> Split:
    return Split(tuple(train), test, [(_rows(utterances, train), _rows(utterances, [test]))])
