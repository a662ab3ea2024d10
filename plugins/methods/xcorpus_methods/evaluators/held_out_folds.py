"""Folds within a training side."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from xcorpus import Ids, Problem, Rows, Separator, speaker_folds

_INNER_FOLDS = 5


def held_out_folds(
    speakers: Ids,
    corpora: Ids,
    labels: Ids,
    most: int,
    cleaned: Callable[[Rows, Rows], Rows] | None = None,
) -> list[tuple[Rows, Rows]]:
    """Leave out each corpus in turn, or else each of `most` groups of speakers.

    Every fold trains on every class; if neither way allows that, there are no folds. Labels of -1
    are no class. `cleaned` gives the training rows to keep, by default those of other speakers.
    """
    classes = np.unique(labels[labels >= 0])

    def of_others(train: Rows, test: Rows) -> Rows:
        return train[(speakers[train] < 0) | ~np.isin(speakers[train], speakers[test])]

    ways = [
        [(np.flatnonzero(corpora != c), np.flatnonzero(corpora == c)) for c in np.unique(corpora)]
    ]
    if 0 <= speakers.min() < speakers.max():
        ways.append(speaker_folds(speakers, most))
    for way in ways:
        folds = [((cleaned or of_others)(train, test), test) for train, test in way]
        if all(np.isin(classes, labels[train]).all() for train, _ in folds):
            return [(train, test) for train, test in folds if (labels[test] >= 0).any()]
    return []


def inner_folds(
    utterances: pd.DataFrame, train: Rows, problems: Sequence[Problem]
) -> list[tuple[Rows, Rows]]:
    """Give `held_out_folds` of a training side, without leaks, as rows of the whole table."""
    train = train[np.argsort(utterances["file"].to_numpy()[train], kind="stable")]
    speakers, corpora = (utterances[c].iloc[train].factorize()[0] for c in ("person", "corpus"))
    labels = max(problems, key=lambda problem: len(problem.classes.names)).codes[train]
    separator = Separator(utterances.iloc[train])
    folds = held_out_folds(
        speakers, corpora, labels, _INNER_FOLDS, lambda a, b: separator.separate(a, b).train
    )
    return [(np.sort(train[rows]), np.sort(train[others])) for rows, others in folds]
