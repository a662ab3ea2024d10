"""Folds that somebody has published, from a column or from EmoBox's files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import xcorpus
from xcorpus import Evaluator, Rows, Split, Use, XcError

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Folds(Evaluator):
    """Each corpus's published folds, from a column or from EmoBox's files.

    `emobox` lists folders such as `EmoBox/data/emodb`. With `as_published`, the folds also run
    with their speakers on both sides.
    """

    name = "folds"
    column: str = "fold"
    emobox: tuple[str, ...] = ()
    as_published: bool = False

    def __post_init__(self) -> None:
        self.emobox = tuple(str(Path(folder).expanduser().resolve()) for folder in self.emobox)

    @property
    def columns(self) -> tuple[str]:  # type: ignore[override]
        return (self.column,)

    @property
    def version(self) -> str:
        """A digest of the fold files, by which a repeated run notices that they have changed."""
        from xcorpus_methods.evaluators.emobox import digest

        return digest(self.emobox)

    def splits(self, utterances: pd.DataFrame) -> Iterator[Split]:
        from xcorpus_methods.evaluators.emobox import read_folds

        from_files = read_folds(self.emobox, utterances)
        for corpus in utterances["corpus"].unique():
            listed = from_files.get(corpus)
            folds = listed.folds if listed else self._of_column(utterances, corpus)
            tested = [row for _, test in folds.values() for row in test.tolist()]
            on_dev = list(folds) == ["dev"]
            named = {f"{self.name} dev" if on_dev else self.name: list(folds.values())}
            if len(set(tested)) < len(tested):  # repeated draws, which cannot be pooled
                named = {f"fold {name}": [fold] for name, fold in folds.items()}
            for name, pooled in named.items():
                yield Split((corpus,), corpus, pooled, name, as_published=self.as_published)

    def describe_use(self, use: Use) -> str:
        column = f"the folds of the column “{self.column}”"
        origin = "EmoBox's folds" if self.emobox else column
        if 0 < len(self.emobox) < len(use.speakers):
            origin += f" or else {column}"
        words = f"within each corpus on {origin}, without the training clips of test speakers"
        if self.as_published:
            words += " and, beside that, as published, with any speakers on both sides"
        return words

    def unused(self, utterances: pd.DataFrame) -> Iterator[str]:
        """Count each corpus's clips that no fold has on either side."""
        import numpy as np

        is_used = np.zeros(len(utterances), bool)
        for split in self.splits(utterances):
            for train, test in split.folds:
                is_used[train] = is_used[test] = True
        for corpus, count in utterances["corpus"][~is_used].value_counts(sort=False).items():
            if count:
                yield (
                    f"{corpus}: the published folds neither train nor test on {count} of its "
                    "clips, whose fold is empty or is another part, such as validation."
                )

    def _of_column(self, utterances: pd.DataFrame, corpus: str) -> dict[str, tuple[Rows, Rows]]:
        rows = (utterances["corpus"] == corpus).to_numpy().nonzero()[0]
        cells = utterances.reindex(columns=[xcorpus.column_called(utterances, self.column)])
        values = cells.iloc[rows, 0].dropna().astype(str).str.strip().str.removesuffix(".0")
        rows = rows[cells.iloc[rows, 0].notna()]
        if values.nunique() < 2:
            raise XcError(
                f"{corpus} has no column '{self.column}' with two or more folds. Name its column "
                "with --set folds.column=NAME, or EmoBox's folder with --set folds.emobox=FOLDER."
            )
        parts = values.map(xcorpus.partition_name).to_numpy()
        if (parts == "train").any():
            tested = next((name for name in ("test", "dev") if (parts == name).any()), None)
            if tested is None:
                raise XcError(
                    f"{corpus}'s column '{self.column}' has train, but neither test nor dev. "
                    "Rename the part to test on, or use --evaluator official."
                )
            return {tested: (rows[parts == "train"], rows[parts == tested])}
        held = {name: (values == name).to_numpy() for name in sorted(values.unique())}
        return {name: (rows[~test], rows[test]) for name, test in held.items()}
