"""What evaluators must do. A check's docstring is what users see."""

import numpy as np
import pandas as pd

from xcorpus.evaluation.plan import proposed_splits
from xcorpus.hooks.evaluator import Evaluator
from xcorpus.testing.examples import example_utterances


def keeps_speakers_apart(evaluator: Evaluator) -> None:
    """No speaker is on both sides of a fold."""
    table = _table(evaluator)
    for split in proposed_splits(evaluator, table):
        for train, test in split.folds:
            if both := set(table["person"].iloc[train]) & set(table["person"].iloc[test]):
                raise AssertionError(
                    f"The speaker {min(both)} is on both sides when testing on {split.test}. "
                    "Split by the column `person`."
                )


def names_its_splits_truly(evaluator: Evaluator) -> None:
    """Its folds have two sides, from the corpora that it names, and test no clip twice."""
    table = _table(evaluator)
    if not (splits := list(proposed_splits(evaluator, table))):
        raise AssertionError("It made no split of three corpora with six speakers each.")
    for split in splits:
        tested = [row for _, test in split.folds for row in table.index[test]]
        if not tested or len(set(tested)) < len(tested):
            raise AssertionError(f"It tests no clip of {split.test}, or one twice.")
        for fold in split.folds:
            for rows, named in zip(fold, (split.train, (split.test,)), strict=True):
                if not (found := set(table["corpus"].iloc[rows])) or not found <= set(named):
                    raise AssertionError(f"A side named {named} has rows of {found or 'nothing'}.")


def repeats_its_splits(evaluator: Evaluator) -> None:
    """Its splits need no labels, and are the same each time."""
    first, second = (
        [[list(rows) for fold in split.folds for rows in fold] for split in splits]
        for splits in (proposed_splits(evaluator, _table(evaluator)) for _ in range(2))
    )
    if first != second:
        raise AssertionError("They changed. Seed any randomness.")


EVALUATOR = (keeps_speakers_apart, names_its_splits_truly, repeats_its_splits)


def _table(evaluator: Evaluator) -> pd.DataFrame:
    """The columns that it declares put the speakers into three groups."""
    table = example_utterances()
    groups = (table["speaker"].astype(int) % 3 + 1).astype(str)
    lacking = {name.lower() for name in np.ravel(evaluator.columns)} - set(table)
    return table.assign(**dict.fromkeys(lacking, groups))
