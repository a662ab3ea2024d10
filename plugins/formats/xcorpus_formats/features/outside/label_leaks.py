"""Finds labels among features by their values, whatever their columns are called."""

import numpy as np
import pandas as pd

from xcorpus import RATINGS, Floats, Mask, Rows

_SAMPLE = 2000  # clips, which are enough to tell
_LEAST_PER_CLASS = 3  # on average; with fewer, a feature may follow the classes by chance
_SAME = 0.9999  # the correlation of a rating with itself, rescaled and rounded


def columns_of_labels(matrix: Floats, utterances: pd.DataFrame) -> Rows:
    """Give the columns that, in some corpus, follow from the class or repeat a rating or votes."""
    leaking = np.zeros(matrix.shape[1], bool)
    rated = [name for name in utterances if name in RATINGS or str(name).startswith("votes_")]
    for rows in utterances.groupby("corpus").indices.values():
        rows = np.random.default_rng(0).permutation(rows)[:_SAMPLE]
        clips, values = utterances.iloc[rows], matrix[rows]
        for _, labels in clips.filter(["label", "emotion", "arousal", "valence"]).items():
            known = labels.notna().to_numpy()
            leaking |= _follow_classes(values[known], labels[known].factorize()[0])
        for _, ratings in clips[rated].astype(float).items():
            known = ratings.notna().to_numpy()
            leaking |= _repeat(values[known], ratings[known].to_numpy(np.float32))
    return np.flatnonzero(leaking)


def _follow_classes(values: Floats, classes: Rows) -> Mask | bool:
    typical = values[np.unique(classes, return_index=True)[1]]
    if not len(values) or len(values) < _LEAST_PER_CLASS * len(typical):
        return False
    return np.asarray((values == typical[classes]).all(axis=0) & (np.ptp(typical, axis=0) > 0))


def _repeat(values: Floats, ratings: Floats) -> Mask | bool:
    if len(ratings) < 2 * _LEAST_PER_CLASS:
        return False
    columns, rating = (x - x.mean(axis=0, dtype=np.float64) for x in (values, ratings))
    lengths = np.linalg.norm(columns, axis=0) * np.linalg.norm(rating)
    return np.asarray(np.abs(rating @ columns) > _SAME * lengths)
