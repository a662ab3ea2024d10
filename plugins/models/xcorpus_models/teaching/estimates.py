"""How far to trust a taught model: 95% intervals from the clips that were drawn at random."""

from typing import NamedTuple

import numpy as np
from scipy import special

from xcorpus import Doubles, Ids, Mask

FEWEST_CHECKS = 20

_Z = float(special.ndtri(0.975))
_LEAST_SQUARES = 0.025
"""Is added to the squared errors, since few checks often hold no error for a rare class."""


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
    """
    checks, rest, total = len(errors), len(unlabelled), len(labels) + len(unlabelled)
    counts = np.bincount(labels, minlength=errors.shape[1]).astype(float)
    centres = counts + unlabelled.sum(axis=0) + rest * errors.mean(axis=0)
    variances = (checks * errors.var(axis=0) + _LEAST_SQUARES) / (checks - 1)
    reach = special.stdtrit(checks - 1, 0.975) * np.sqrt(variances * (rest**2 / checks + rest))
    values, low, high = (
        np.clip(ends, counts, counts + rest) for ends in (centres, centres - reach, centres + reach)
    )
    values /= values.sum()
    each = zip(
        values, np.minimum(low / total, values), np.maximum(high / total, values), strict=True
    )
    return [Interval(*map(float, interval)) for interval in each]
