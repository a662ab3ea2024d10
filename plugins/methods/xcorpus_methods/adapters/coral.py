"""Correlation alignment (Sun, Feng and Saenko, AAAI 2016), without a features × features matrix."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from xcorpus import Floats

_MOST_ROWS = 3000  # that a covariance is estimated from
_BLOCK = 1024


def aligned(train: Floats, test: Floats, regularization: float, rank: int, seed: int = 0) -> Floats:
    """Give (train - mean) · (C_train + λI)^-½ · (C_test + λI)^½ + mean.

    Each covariance C keeps its `rank` strongest directions.
    """
    steps = [
        _power(train, -0.5, regularization, rank, seed),
        _power(test, 0.5, regularization, rank, seed),
    ]
    mean = train.mean(axis=0, dtype=np.float64).astype(np.float32)
    out = np.empty(train.shape, np.float32)
    for at in range(0, len(train), _BLOCK):
        block = train[at : at + _BLOCK] - mean
        for directions, gains in steps:
            block += (block @ directions.T * gains) @ directions
        out[at : at + _BLOCK] = block + mean
    return out


def _power(
    rows: Floats, power: float, regularization: float, rank: int, seed: int
) -> tuple[Floats, Floats]:
    """Give V and g for which (C / λ + I)^power = I + Vᵀ · diag(g) · V."""
    sample = rows[np.sort(np.random.default_rng(seed).permutation(len(rows))[:_MOST_ROWS])]
    sample -= sample.mean(axis=0)
    _, lengths, directions = randomized_svd(
        sample, min(rank, *sample.shape), n_iter=2, random_state=seed
    )
    variances = lengths**2 / (len(sample) - 1)
    return directions, (variances / regularization + 1) ** power - 1
