"""Finds the classes among z-scored clips whose class shares are unknown.

Z-scoring subtracts each speaker's mean, which holds that speaker's mix of emotions. So clip i of
class k is modelled as

    x_i = c_k - (the mean of c over the speaker's clips) + spherical Gaussian noise,

where the class centres c_k lie near `scale` times the training classes' means g_k. The shares,
centres, scale and noise are fitted by expectation maximisation. A large class alone cannot be told
from a shifted one; it is the other classes' directions from it that say which it is.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from xcorpus import Doubles

_PRIOR = 0.1
"""The training classes count as this many clips per test clip, for the shares and the centres.
It is a share, not a count, since more clips do not make a corpus more like the model."""

_LEAST_SCALE = 0.05
_MOST_ROUNDS = 100
_SETTLED = 1e-4


class Mixture(NamedTuple):
    """A fit: each clip's probability of each class, and how far apart the classes lie."""

    fit: float
    memberships: Doubles
    scale: float


def fit_mixture(
    points: Doubles, means: Doubles, by_speaker: Callable[[Doubles], Doubles]
) -> Mixture:
    """Fit from even shares and from each class as a large majority, and keep the likeliest.

    `by_speaker` replaces each row with its speaker's mean row.
    """
    points, means = points - by_speaker(points), means - means.mean(axis=0)
    even = np.full(len(means), 1 / len(means))
    fits = []
    for shares in (even, *(0.75 * np.eye(len(means)) + 0.25 * even)):
        distances = _squared_distances(points + shares @ means, means)
        start = softmax(np.log(shares) - distances / (2 * points.var(axis=0).mean()), axis=1)
        fits.append(_climb(points, means, by_speaker, start))
    return max(fits, key=lambda mixture: mixture.fit)


def _climb(
    points: Doubles, means: Doubles, by_speaker: Callable[[Doubles], Doubles], members: Doubles
) -> Mixture:
    (n, dimensions), k = points.shape, len(means)
    prior = _PRIOR * n / k
    scale = float(np.sqrt(points.var(axis=0).sum() / means.var(axis=0).sum()))
    for _ in range(_MOST_ROUNDS):
        sizes, mixes = members.sum(axis=0), by_speaker(members)
        log_shares = np.log((sizes + prior + 1) / (n + k * (prior + 1)))
        # Least squares for the centres, where a clip's row is its class less its speaker's mix.
        normal = np.diag(sizes + prior) - members.T @ mixes - mixes.T @ members + mixes.T @ mixes
        centres = np.linalg.solve(normal, (members - mixes).T @ points + prior * scale * means)
        scale = max(float(np.vdot(centres, means) / np.vdot(means, means)), _LEAST_SCALE)

        distances = _squared_distances(points + mixes @ centres, centres)
        strain = prior * np.square(centres - scale * means).sum()
        noise = (np.vdot(members, distances) + strain) / (n * dimensions)
        noise = max(noise, 1e-9 * points.var())
        joint = log_shares - distances / (2 * noise) - dimensions / 2 * np.log(noise)
        members, before = softmax(joint, axis=1), members
        if np.abs(members - before).max() < _SETTLED:
            break
    likelihood = np.logaddexp.reduce(joint, axis=1).sum()
    fit = likelihood + (prior + 1) * log_shares.sum() - strain / (2 * noise)
    return Mixture(float(fit), members, scale)


def _squared_distances(points: Doubles, centres: Doubles) -> Doubles:
    lengths = np.square(points).sum(axis=1, keepdims=True) + np.square(centres).sum(axis=1)
    return np.asarray(lengths - 2 * points @ centres.T)
