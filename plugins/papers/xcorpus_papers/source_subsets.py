"""The evaluator that asks whether more source corpora help."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from xcorpus import Evaluator, Split, Use, XcError, hookimpl

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Sources(Evaluator):
    """Test on each corpus after training on one, two and up to all of the others.

    Of each size it takes the runs of neighbours in a ring of the sources, sorted by name, so that
    every source is used equally often. `every` takes all subsets.
    """

    name = "sources"
    every: bool = False

    def splits(self, utterances: pd.DataFrame) -> Iterator[Split]:
        corpus = utterances["corpus"]
        if corpus.nunique() < 3:
            raise XcError("--evaluator sources needs three or more corpora. For two, use pairwise.")
        for test in corpus.unique():
            tested = (corpus == test).to_numpy().nonzero()[0]
            for train in self._subsets(sorted(set(corpus) - {test})):
                yield Split(train, test, [(corpus.isin(train).to_numpy().nonzero()[0], tested)])

    def describe_use(self, use: Use) -> str:
        which = "every subset" if self.every else "subsets that used each source equally often"
        return f"on one, two and up to all of the other corpora ({which}) and tested on each corpus"

    def _subsets(self, sources: Sequence[str]) -> Iterator[tuple[str, ...]]:
        ring = [*sources, *sources]
        for size in range(1, len(sources) + 1):
            if self.every or size == len(sources):
                yield from itertools.combinations(sources, size)
            else:
                yield from (tuple(ring[at : at + size]) for at in range(len(sources)))


@hookimpl
def xcorpus_evaluators() -> list[Evaluator]:
    return [Sources()]
