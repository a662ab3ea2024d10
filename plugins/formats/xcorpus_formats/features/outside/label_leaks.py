"""Finds labels among features by their values, whatever their columns are called."""

import numpy as np
import pandas as pd

from xcorpus import RATINGS, Doubles, Floats, Mask, Rows

_SAMPLE = 2000  # clips, which are enough to tell
_LEAST_PER_CLASS = 3  # on average; with fewer, a feature may follow the classes by chance
_MOST_MISSES = 0.15  # a copy from another release of the labels differs in a few clips
_SAME = 0.9999  # the correlation of a rating with itself, rescaled and rounded


def columns_of_labels(matrix: Floats, utterances: pd.DataFrame) -> Rows:
    """Give the columns that, in some corpus, all but repeat the class, a rating or votes."""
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
    """Mark columns whose exact value the class tells, with far fewer misses than a constant has.

    A measurement differs from clip to clip however well it parts the classes, so it never counts.
    """
    groups = [values[classes == number] for number in np.unique(classes)]
    if not groups or len(values) < _LEAST_PER_CLASS * len(groups):
        return False
    typical = np.array([np.partition(g, len(g) // 2, axis=0)[len(g) // 2] for g in groups])
    misses = (values != typical[classes]).sum(axis=0)
    by_constant = np.min([(values != constant).sum(axis=0) for constant in typical], axis=0)
    return np.asarray(misses < _MOST_MISSES * by_constant)


def _repeat(values: Floats, ratings: Floats) -> Mask | bool:
    """Mark columns that are the ratings on another scale, but for a few clips."""
    if len(ratings) < 2 * _LEAST_PER_CLASS:
        return False
    alike = _correlations(values, ratings)
    for column in np.flatnonzero(alike > 0.5):
        line = np.polynomial.Polynomial.fit(ratings, values[:, column], 1)
        nearest = np.argsort(np.abs(line(ratings) - values[:, column]))
        kept = nearest[: len(nearest) - int(_MOST_MISSES * len(nearest) / 2)]
        alike[column] = max(
            alike[column], *_correlations(values[kept, column, None], ratings[kept])
        )
    return np.asarray(alike > _SAME)


def _correlations(values: Floats, ratings: Floats) -> Doubles:
    columns, rating = (x - x.mean(axis=0, dtype=np.float64) for x in (values, ratings))
    lengths = np.linalg.norm(columns, axis=0) * np.linalg.norm(rating)
    return np.asarray(np.abs(rating @ columns) / np.where(lengths > 0, lengths, np.inf))
