"""Folds that hold out whole speakers or corpora."""

from collections.abc import Callable

import numpy as np

from xcorpus.errors import XcError
from xcorpus.hooks.component import Ids, Rows


def speaker_folds(speakers: Ids, most: int) -> list[tuple[Rows, Rows]]:
    """Leave out each speaker in turn, or each of `most` groups of about equal numbers of clips.

    `speakers` has an id per clip. Each fold is the training rows, then the test rows.

    ```python
    folds = xcorpus.speaker_folds(np.array(["ann", "bo", "ann", "cy"]), 10)
    assert folds[0][1].tolist() == [0, 2]
    ```
    """
    if most < 2:
        raise XcError(f"There must be 2 or more folds, not {most}.")
    ids, first, speaker, sizes = np.unique(
        speakers, return_index=True, return_inverse=True, return_counts=True
    )
    if len(ids) < 2 or (ids.dtype.kind == "i" and ids[0] < 0):
        raise XcError(
            "Speaker-disjoint folds, as --tune uses, need an id for every training clip and two "
            "speakers on each training side, which within one corpus takes three."
        )
    group, loads = np.zeros(len(ids), np.intp), np.zeros(min(most, len(ids)))
    for at in np.lexsort((first, -sizes)):  # largest first, whatever the speakers are called
        group[at] = loads.argmin()
        loads[group[at]] += sizes[at]
    folds = (group[speaker] == number for number in range(len(loads)))
    return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in folds]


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
