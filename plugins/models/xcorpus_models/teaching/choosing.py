"""Which clips to ask about."""

import numpy as np

from xcorpus import Doubles, Floats, Ids, Mask, Rows
from xcorpus_models.teaching.correction import (
    INTERCEPT_VARIANCE,
    WEIGHT_VARIANCE,
    Corrector,
)
from xcorpus_models.teaching.estimates import FEWEST_CHECKS

FIRST_CHECK, CHECK_EVERY = 40, 3
"""After so many rows, one in so many is drawn at random."""

_NOISE = 36  # the variance, in logits, of what one label tells
_CANDIDATES, _AT_ONCE, _REMEMBERED = 1200, 100, 800  # clips
_MOST_RESERVED = 1000


def reserve(count: int, seed: int) -> tuple[Rows, Mask]:
    """Give the order in which a collection's clips become checks, and mark its first ones.

    Those are kept from the chooser. It takes the hard clips, so its leavings are no fair sample.
    """
    order = np.random.default_rng(seed).permutation(count)
    reserved = np.zeros(count, bool)
    reserved[order[: min(count // CHECK_EVERY, _MOST_RESERVED)]] = True
    return order, reserved


def check_places(rows: int, checks: int, more: int) -> Mask:
    """Mark which of `more` rows are checks, after so many rows and checks among them.

    Labels from elsewhere may have left checks owing. Those that estimates need then come first.
    """
    marks = np.zeros(more, bool)
    for at in range(more):
        due, beat = divmod(rows + at - FIRST_CHECK, CHECK_EVERY)
        marks[at] = due >= 0 and (beat == 0 or checks < min(due, FEWEST_CHECKS))
        checks += marks[at]
    return marks


def choose(
    corrector: Corrector,
    features: Floats,
    groups: Ids,
    shares: Doubles,
    *,
    asked: Rows,
    allowed: Mask,
    count: int,
    seed: int,
) -> Rows:
    """Pick allowed clips whose labels would most lower the variance of the doubtful clips' scores.

    `shares` are the present probabilities. A clip matters by how close its two likeliest classes
    are, and by how rare its likely classes are. One that is like those `asked` has less to tell.
    So has one that shares their `groups`, which are a speaker and a recording for each clip.
    """
    ordered = np.sort(shares, axis=1)
    doubt = 1 - ordered[:, -1] + ordered[:, -2] + 1e-6
    worth = doubt * (shares / (shares.mean(axis=0) + 1e-12)).sum(axis=1)
    random, allowed, picked = np.random.default_rng([seed, len(asked)]), allowed.copy(), asked[:0]
    while len(picked) < count and allowed.any():
        candidates, weights = _sample(worth * allowed, random)
        known = np.r_[asked, picked][-_REMEMBERED:]
        rows = np.r_[candidates, known]
        points = corrector.place(features[rows])
        covariance = WEIGHT_VARIANCE * (points @ points.T) + np.float32(INTERCEPT_VARIANCE)
        wanted = min(count - len(picked), _AT_ONCE, len(candidates))
        best = candidates[_greedy(covariance, groups[rows], weights, doubt[candidates], wanted)]
        picked, allowed[best] = np.r_[picked, best], False
    return picked


def _sample(worth: Doubles, random: np.random.Generator) -> tuple[Rows, Doubles]:
    """Draw candidates by their worth, and weight them to stand for all (priority sampling)."""
    priorities = worth / (1 - random.random(len(worth)))
    order = np.argsort(-priorities, kind="stable")[: np.count_nonzero(worth)]
    threshold = priorities[order[_CANDIDATES]] if len(order) > _CANDIDATES else 0
    return order[:_CANDIDATES], np.maximum(worth[order[:_CANDIDATES]], threshold)


def _greedy(
    covariance: Floats, groups: Ids, weights: Doubles, doubt: Doubles, count: int
) -> list[int]:
    """Condition a Gaussian process on the known clips, which come last, and then on each pick."""
    size, picks = len(weights), list[int]()
    noise = _NOISE * np.eye(len(covariance) - size, dtype=np.float32)
    told = np.linalg.solve(covariance[size:, size:] + noise, covariance[size:, :size])
    covariance = covariance[:size, :size] - covariance[:size, size:] @ told
    repeats = (groups[:size, None] == groups[size:]).sum(axis=(1, 2))
    for _ in range(count):
        gains = weights.astype("f4") @ np.square(covariance) / (covariance.diagonal() + _NOISE)
        gains = gains * doubt / np.sqrt(1 + repeats)
        gains[picks] = -1
        picks.append(pick := int(gains.argmax()))
        covariance -= np.outer(
            covariance[pick], covariance[pick] / (covariance[pick, pick] + _NOISE)
        )
        repeats += (groups[:size] == groups[pick]).sum(axis=1)
    return picks
