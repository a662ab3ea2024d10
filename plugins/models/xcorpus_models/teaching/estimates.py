"""How far to trust a taught model: 95% intervals from the clips that were drawn at random."""

from typing import NamedTuple

import numpy as np
from scipy import special

from xcorpus import Doubles, Ids, Mask

FEWEST_CHECKS = 20

_Z = float(special.ndtri(0.975))


class Interval(NamedTuple):
    """A proportion, from 0 to 1."""

    value: float
    low: float
    high: float


def accuracy(right: Mask) -> Interval:
    """Give the share of checks that are right, with Wilson's interval."""
    count, share = len(right), float(right.mean())
    reach = _Z * (count * share * (1 - share) + _Z**2 / 4) ** 0.5
    low, high = ((count * share + _Z**2 / 2 + side * reach) / (count + _Z**2) for side in (-1, 1))
    return Interval(share, max(low, 0), min(high, 1))


def shares(labels: Ids, unlabelled: Doubles, errors: Doubles) -> list[Interval]:
    """Estimate each class's share of a collection, by prediction-powered inference.

    The `labels` count as they are. The other clips count by their probabilities, `unlabelled`,
    plus the mean of the checks' `errors`: their one-hot labels less their held-out probabilities.
    The interval is that of the errors' empirical likelihood, calibrated by Student's t.
    """
    checks, rest, total = len(errors), len(unlabelled), len(labels) + len(unlabelled)
    counts = np.bincount(labels, minlength=errors.shape[1]).astype(float)
    spread = 1 + checks / max(rest, 1)  # the other clips' mean error is a sample's too
    deviance = spread * special.stdtrit(checks - 1, 0.975) ** 2
    means = [
        (each.mean(), -_highest_mean(-each, deviance), _highest_mean(each, deviance))
        for each in errors.T
    ]
    corrected = unlabelled.sum(axis=0) + rest * np.transpose(means)
    values, low, high = counts + np.clip(corrected, 0, rest)
    values /= values.sum()
    each = zip(
        values, np.minimum(low / total, values), np.maximum(high / total, values), strict=True
    )
    return [Interval(*map(float, interval)) for interval in each]


def _highest_mean(errors: Doubles, deviance: float) -> float:
    """Give the highest mean of a distribution under which the errors have at most this deviance.

    It may put weight on the largest possible error, 1, which a good model's few checks often miss.
    The search is over the dual problem, which has one unknown.
    """
    from scipy import optimize

    slack = np.exp(-deviance / (2 * len(errors)))

    def bound(level: float) -> float:
        return float(level - slack * np.exp(np.log(level - errors).mean()))

    return float(optimize.minimize_scalar(bound, bounds=(1, 1 + len(errors))).fun)
