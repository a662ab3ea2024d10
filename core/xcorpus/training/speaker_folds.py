"""Folds that hold out whole speakers."""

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
