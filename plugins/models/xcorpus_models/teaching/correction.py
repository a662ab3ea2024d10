"""Learns from a few labels what to add to another model's scores.

    logits = slope × the parent's scores + weights · features + intercepts

It is a logistic regression with Gaussian priors, fitted at the posterior's mode. It models the
class given the clip, so it does not matter by what rule on their features the clips were chosen.
While it is fitted, each speaker has an offset too, so that a voice is not mistaken for an emotion.
"""

from typing import NamedTuple

import numpy as np

from xcorpus import Doubles, Floats, Ids
from xcorpus_models.calibration import softmax
from xcorpus_models.teaching.space import Space

# The priors, in logits. They were chosen on the starter's training corpora.
WEIGHT_VARIANCE, INTERCEPT_VARIANCE, SPEAKER_VARIANCE = 60, 6, 12
_SLOPE, _SLOPE_DEVIATION = 1.5, 0.5  # on scores whose root mean square is 1


class Correction(NamedTuple):
    """Its classes are the parent's, and then any new ones."""

    mixing: Doubles
    """Classes × the parent's classes."""
    weights: Floats
    """Classes × features."""
    intercepts: Doubles

    def logits(self, features: Floats, scores: Floats | Doubles) -> Doubles:
        """Give clips × classes, from the clips' features and the parent's scores."""
        return np.asarray(scores @ self.mixing.T + features @ self.weights.T + self.intercepts)


class Examples(NamedTuple):
    """Labelled clips. The speaker -1 is unknown."""

    features: Floats
    scores: Doubles
    speakers: Ids
    labels: Ids

    def take(self, rows: Ids) -> "Examples":
        """Keep some clips."""
        return Examples(*(column[rows] for column in self))


class Learner(NamedTuple):
    """What a collection's clips tell without their labels."""

    space: Space
    mean_scores: Doubles
    score_scale: float

    @classmethod
    def of(cls, features: Floats, scores: Floats | Doubles, speakers: Ids) -> "Learner":
        """Take the clips' features, the parent's scores in any unit, and the speakers."""
        mean = scores.mean(axis=0, dtype=float)
        scale = np.sqrt((scores - mean).var(axis=1).mean())
        return cls(Space.of(features, speakers), mean, float(scale) or 1.0)

    def fit(self, examples: Examples, n_classes: int) -> Correction:
        """Find the most probable correction."""
        known = len(self.mean_scores)
        mixing = np.eye(n_classes, known) @ (np.eye(known) - 1 / known) / self.score_scale
        scores = (examples.scores - self.mean_scores) @ mixing.T
        points = self.space.place(examples.features)
        slope, weights, intercepts = _mode(points, scores, examples.speakers, examples.labels)
        weights, shift = self.space.planes(weights)
        intercepts += shift - slope * mixing @ self.mean_scores
        return Correction(slope * mixing, weights.astype(np.float32), intercepts)


def _mode(
    points: Floats, scores: Doubles, speakers: Ids, labels: Ids
) -> tuple[float, Doubles, Doubles]:
    """Give the slope, the weights and the intercepts. The search is in standard deviations."""
    from scipy import optimize, sparse

    (count, n_classes), axes = scores.shape, None
    if count < points.shape[1]:  # the weights lie in the span of the points
        axes = np.linalg.qr(points.T)[0]
        points = points @ axes
    names = np.where(speakers >= 0, speakers, -1 - np.arange(count))
    voices = np.unique(names, return_inverse=True)[1]
    offsets = sparse.eye_array(count, format="csr")[voices] * np.sqrt(SPEAKER_VARIANCE)
    design = np.column_stack([points, np.ones(count, np.float32)]).astype(float)
    deviations = np.sqrt([*[WEIGHT_VARIANCE] * points.shape[1], INTERCEPT_VARIANCE])
    design *= deviations
    truth, width = np.eye(n_classes)[labels], len(deviations)

    def loss(unknowns: Doubles) -> tuple[float, Doubles]:
        planes = unknowns[1:].reshape(-1, n_classes)
        slope = _SLOPE + _SLOPE_DEVIATION * unknowns[0]
        shares = softmax(slope * scores + design @ planes[:width] + offsets @ planes[width:])
        errors = shares - truth
        gradient = np.r_[
            _SLOPE_DEVIATION * (errors * scores).sum(),
            (design.T @ errors).ravel(),
            (offsets.T @ errors).ravel(),
        ]
        misfit = -np.log(shares[truth > 0] + 1e-300).sum()
        return misfit + unknowns @ unknowns / 2, gradient + unknowns

    start = np.zeros(1 + (width + count) * n_classes)
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x
    planes = best[1:].reshape(-1, n_classes)[:width].T * deviations
    weights = planes[:, :-1] if axes is None else planes[:, :-1] @ axes.T
    return _SLOPE + _SLOPE_DEVIATION * best[0], weights, planes[:, -1]
