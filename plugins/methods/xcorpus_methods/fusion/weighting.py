"""How much each feature set's margins count."""

from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from xcorpus import Doubles, Floats, Ids

_PRIOR = 0.1
"""The precision of a weak normal prior around even weights, which keeps a faultless fit finite."""


def even_weights(scores: Sequence[Floats]) -> Doubles:
    """Give the weights, with a sum of 1, under which all parts' scores have the same spread."""
    weights = 1 / _spreads(scores)
    return np.asarray(weights / weights.sum())


def fitted_weights(scores: Sequence[Floats], labels: Ids) -> Doubles:
    """Fit softmax(Σ weight × scores) to held-out clips, with every class counting equally.

    Each part's scores are clips × classes. No weight is negative, and their sum is 1.
    """
    spreads = _spreads(scores)
    scaled = np.stack(scores, axis=-1) / spreads
    counts = np.bincount(labels)
    importance = len(labels) / np.count_nonzero(counts) / counts[labels]
    of_truth = importance @ scaled[np.arange(len(labels)), labels]

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        logits, excess = scaled @ weights, weights - 1
        value = importance @ special.logsumexp(logits, axis=1) - of_truth @ weights
        expected = np.einsum("n,nc,ncp->p", importance, special.softmax(logits, axis=1), scaled)
        return value + _PRIOR * excess @ excess / 2, expected - of_truth + _PRIOR * excess

    bounds = [(0, None)] * len(scores)
    weights = optimize.minimize(loss, np.ones(len(scores)), jac=True, bounds=bounds).x / spreads
    return weights / weights.sum() if weights.any() else even_weights(scores)


def _spreads(scores: Sequence[Floats]) -> Doubles:
    return np.array(
        [np.std(part, dtype=np.float64) or 1.0 if part.size else 1.0 for part in scores]
    )
