"""The Evaluator hook: what is trained on and what is tested."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from xcorpus.hooks.component import Component, Rows

if TYPE_CHECKING:
    import pandas as pd


class Split(NamedTuple):
    """One train and test setting, named by its corpora, and the folds that are pooled to score it.

    A fold is a pair of arrays of row positions, training rows first, as in scikit-learn.
    """

    train: tuple[str, ...]
    test: str
    folds: Sequence[tuple[Rows, Rows]]


class Evaluator(Component, Protocol):
    """Decides what is trained on and what is tested."""

    def splits(self, utterances: pd.DataFrame) -> Iterable[Split]:
        """Split the table. Its `person` column tells speakers apart across corpora."""
