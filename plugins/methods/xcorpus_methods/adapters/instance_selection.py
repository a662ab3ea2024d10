"""Chooses the training clips that most resemble test clips."""

import math

import numpy as np
from sklearn.preprocessing import normalize

from xcorpus import Floats, Ids, Rows

_MOST_TEST_ROWS = 3000  # that training clips are compared with
_BLOCK = 1024


def nearest_rows(train: Floats, labels: Ids, test: Floats, keep: float, seed: int = 0) -> Rows:
    """Keep that share of each class, by cosine to the nearest test clip.

    The nearest clip, unlike the test side's mean or density, does not favour its largest class.
    """
    sample = normalize(test[np.random.default_rng(seed).permutation(len(test))[:_MOST_TEST_ROWS]])
    likeness = np.concatenate(
        [
            (normalize(train[at : at + _BLOCK]) @ sample.T).max(axis=1)
            for at in range(0, len(train), _BLOCK)
        ]
    )
    ranked = np.argsort(-likeness, kind="stable")
    classes = [ranked[labels[ranked] == label] for label in np.unique(labels)]
    return np.sort(np.concatenate([rows[: math.ceil(keep * len(rows))] for rows in classes]))
