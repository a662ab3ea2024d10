"""The Evaluator hook: what is trained on and what is tested."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypeAlias

from xcorpus.hooks.component import Component, Rows

if TYPE_CHECKING:
    import pandas as pd


Kind: TypeAlias = Literal["within", "pairwise", "pooled"]


class Split(NamedTuple):
    """One train and test setting, named by its corpora, and the folds that are pooled to score it.

    A fold is a pair of arrays of row positions, training rows first, as in scikit-learn.
    """

    train: tuple[str, ...]
    test: str
    folds: Sequence[tuple[Rows, Rows]]
    name: str = ""
    """Tells it from another split of the same corpora, as `dev` from `test`."""
    kind: Kind | None = None
    """By default `within` if both sides come from one corpus, or else by their number."""
    dev: Rows | None = None
    """Rows on which the classifier's parameters are chosen. They are not trained on."""
    as_published: bool = False
    """Whether it also runs with speakers on both sides, beside the speaker-disjoint score."""


class Evaluator(Component, Protocol):
    """Decides what is trained on and what is tested.

    ```python
    class Men(xcorpus.Evaluator):
        "Trains on each corpus's women and tests on its men."

        name = "men"

        def splits(self, utterances):
            for corpus, rows in utterances.groupby("corpus").indices.items():
                male = (utterances["gender"].iloc[rows] == "male").to_numpy()
                yield xcorpus.Split((corpus,), corpus, [(rows[~male], rows[male])], "men")
    ```
    """

    columns: Sequence[str] = ()
    """Corpora's further columns that it needs, such as a session. Name none that holds labels."""

    def splits(self, utterances: pd.DataFrame) -> Iterable[Split]:
        """Split the table, which has no labels. Its `person` column tells speakers apart."""
