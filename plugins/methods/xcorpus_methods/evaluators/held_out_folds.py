"""Folds within a training side."""

from collections.abc import Callable

import numpy as np

from xcorpus import Ids, Rows, speaker_folds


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
