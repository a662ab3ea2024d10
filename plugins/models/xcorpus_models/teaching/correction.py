"""Learns from a few labels what to add to another model's scores.

    logits = slope × the parent's scores + weights · features + intercepts

It is a logistic regression with Gaussian priors, fitted at the posterior's mode. It models the
class given the clip, so it does not matter by what rule on their features the clips were chosen.
While it is fitted, each speaker has an offset too, so that a voice is not mistaken for an emotion.

The prior's centre moves, by the labels' `departure`, from the parent's own answer to its scores
standardised on the collection. Those are free of its bias, but take all classes to be as common.
"""

from typing import NamedTuple

import numpy as np

from xcorpus import Doubles, Floats, Ids
from xcorpus_models.calibration import softmax

# The priors, in logits. They were chosen on the starter's training corpora.
WEIGHT_VARIANCE, INTERCEPT_VARIANCE, _SPEAKER_VARIANCE = 60, 6, 6
_SLOPE, _SLOPE_DEVIATION = 1.5, 0.5  # on scores whose root mean square is 1
_SHARPENING = 1.25
"""The priors shrink the evidence, which would let the commonest class win too often."""
_LEAST_RELEVANCE = 0.5  # beside the mean feature's 1
_SLIP = 0.1
"""Is added to each label's likelihood, which bounds what a wrong one can do."""
_SAMPLE = 4096  # clips
_HALFWAY = 4  # labels outside the commonest class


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
        return Examples._make(column[rows] for column in self)


def departure(labels: Ids) -> float:
    """Say, from 0 to 1, how far these labels may take a model from its parent.

    Labels of one class tell how common it is, but not what parts it from the others.
    """
    contrasting = len(labels) - np.bincount(labels, minlength=1).max()
    return float(1 - 0.5 ** (contrasting / _HALFWAY) ** 2)


class Corrector(NamedTuple):
    """What a collection's clips tell without their labels."""

    mean: Floats
    factors: Floats
    """On centred features. They bring a clip's mean squared length to 1."""
    sample: Floats
    scores: Doubles
    """The parent's, for the `sample` of clips."""

    @classmethod
    def of(cls, features: Floats, scores: Floats | Doubles) -> "Corrector":
        """Take the clips' features, and the parent's scores in any unit.

        A standardised feature counts by how much of it those scores explain, as one that follows
        them is likelier to carry emotion.
        """
        rows = np.sort(np.random.default_rng(0).permutation(len(features))[:_SAMPLE])
        sample, scores = features[rows], scores[rows] - scores[rows].mean(axis=1, keepdims=True)
        mean, spread = sample.mean(axis=0, dtype=float), sample.std(axis=0, dtype=float)
        varies = spread > 1e-5 * np.abs(mean)
        factors = varies / np.where(varies, spread, 1)
        axes = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)[0][:, :-1]
        explained = np.square(axes.T.astype("f4") @ (sample - mean.astype("f4")) * factors).sum(0)
        relevance = varies * (explained / (explained.mean() or 1) + _LEAST_RELEVANCE)
        factors *= np.sqrt(relevance / (relevance.sum() or 1))
        return cls(mean.astype("f4"), factors.astype("f4"), sample, scores.astype(float))

    def place(self, features: Floats) -> Floats:
        """Give the coordinates in which clips are compared."""
        return (features - self.mean) * self.factors

    def fit(
        self, examples: Examples, n_classes: int, room: float = 1, priors: Doubles | None = None
    ) -> tuple[Correction, Doubles]:
        """Give the most probable correction, for equal priors, and the collection's class shares.

        Those are the mean probabilities of its clips, and so not the shares among the labels.
        `room` scales the prior variance of the weights and the intercepts. Given the parent's
        `priors`, its scores are log-odds, and both results tend to the parent's as labels get few.
        """
        usual, known = self.scores.mean(axis=0), self.scores.shape[1]
        away = 1 if priors is None else departure(examples.labels)
        scale = np.sqrt((self.scores - usual).var(axis=1).mean()) or 1
        centring = np.eye(n_classes, known) @ (np.eye(known) - 1 / known)
        parent = np.ones(n_classes)
        if priors is not None:  # a new class starts as the rarest
            parent = np.maximum(np.r_[priors, [priors.min()] * (n_classes - known)], 1e-9)
        staying = (1 - away) * (examples.scores @ centring.T + np.log(parent))
        moving = away * centring / scale
        slope, weights, intercepts = _mode(
            self.place(examples.features) * away**0.25,
            (examples.scores - usual) @ moving.T,
            staying,
            examples,
            room,
        )
        weights = weights * self.factors * away**0.25
        intercepts += (1 - away) * np.log(parent) - weights @ self.mean - slope * moving @ usual
        mixing = (1 - away) * centring + slope * moving
        fitted = Correction(mixing, weights.astype(np.float32), intercepts)
        untaught = _shares(self.scores @ centring.T + np.log(parent))
        shares = _shares(fitted.logits(self.sample, self.scores))
        shares *= (parent / untaught) ** (1 - away)
        shares /= shares.sum()
        equal = fitted._replace(intercepts=intercepts - np.log(shares))
        return Correction._make(_SHARPENING**away * part for part in equal), shares


def _shares(logits: Doubles) -> Doubles:
    counts = softmax(logits).sum(axis=0) + 0.5
    return np.asarray(counts / counts.sum())


def _mode(
    points: Floats, scores: Doubles, fixed: Doubles, examples: Examples, room: float
) -> tuple[float, Doubles, Doubles]:
    """Give the slope on `scores`, the weights and the intercepts that add to the `fixed` logits.

    The search is in standard deviations.
    """
    from scipy import optimize, sparse

    speakers, labels = examples.speakers, examples.labels
    (count, n_classes), axes = scores.shape, None
    if count < points.shape[1]:  # the weights lie in the span of the points
        axes = np.linalg.qr(points.T)[0]
        points = points @ axes
    names, voices = np.unique(
        np.where(speakers >= 0, speakers, -1 - np.arange(count)), return_inverse=True
    )
    offsets = sparse.eye_array(count, format="csr")[voices, : len(names)] * np.sqrt(
        _SPEAKER_VARIANCE
    )
    by_voice = offsets.T
    design = np.column_stack([points, np.ones(count, np.float32)]).astype(float)
    deviations = np.sqrt(room * np.r_[[WEIGHT_VARIANCE] * points.shape[1], INTERCEPT_VARIANCE])
    design *= deviations
    truth, width = np.eye(n_classes)[labels], len(deviations)

    def loss(unknowns: Doubles) -> tuple[float, Doubles]:
        planes = unknowns[1:].reshape(-1, n_classes)
        slope = _SLOPE + _SLOPE_DEVIATION * unknowns[0]
        learnt = slope * scores + design @ planes[:width] + offsets @ planes[width:]
        shares = softmax(fixed + learnt)
        right = shares[truth > 0]
        errors = (shares - truth) * (right / (right + _SLIP))[:, None]
        gradient = np.r_[
            _SLOPE_DEVIATION * (errors * scores).sum(),
            (design.T @ errors).ravel(),
            (by_voice @ errors).ravel(),
        ]
        misfit = -np.log(right + _SLIP).sum()
        return misfit + unknowns @ unknowns / 2, gradient + unknowns

    start = np.zeros(1 + (width + len(names)) * n_classes)
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B").x
    planes = best[1:].reshape(-1, n_classes)[:width].T * deviations
    weights = planes[:, :-1] if axes is None else planes[:, :-1] @ axes.T
    return _SLOPE + _SLOPE_DEVIATION * best[0], weights, planes[:, -1]
