"""Relabels each test clip from the other test clips' labels, starting from the classifier's.

Scores live in a space with a corner for each class. A kernel ridge regression on the test clips
learns only what the classifier's scores lack to reach their labels' corners, so a class with few
test clips falls back on the classifier. It predicts each clip without that clip's own label, which
would merely confirm itself. Linear discriminant analysis of the corrected scores gives new labels.
"""

import numpy as np
from scipy import linalg

from xcorpus import Doubles, Floats, Guide, Ids, Rows

FEWEST_PER_CLASS = 5
"""Test clips. With fewer, the classifier's labels stand."""

MOST_TEACHERS = 3000
"""Test clips in the regression. Above this a sample teaches the rest."""

_BLOCK = 1024


def relabel(
    features: Floats, guide: Guide, penalty: float, rounds: int, seed: int, size_weight: float
) -> Ids:
    """Give each row one of the guide's classes.

    `size_weight` is that of a class's predicted size, as its prior. At 0 a large class frays, and
    well above 1 small ones starve.
    """
    first = guide.predict(features)
    k = len(guide.classes)
    if k < 2 or len(features) < FEWEST_PER_CLASS * k:
        return first
    labels = np.searchsorted(guide.classes, first)
    scores, corners = corner_scores(features, guide)

    order = np.random.default_rng(seed).permutation(len(features))
    teachers, pupils = np.sort(order[:MOST_TEACHERS]), order[MOST_TEACHERS:]
    taught = features[teachers]
    products = (taught @ taught.T).astype(np.float64)
    unit = products.diagonal().mean() or 1.0
    inverse = np.linalg.inv(products / unit + 1 + penalty * np.eye(len(teachers)))

    for _ in range(rounds):
        before = labels[teachers]
        lacking = corners[before] - scores[teachers]
        duals = inverse @ lacking
        left_out = corners[before] - duals / inverse.diagonal()[:, None]
        planes, offsets = _discriminant(left_out, before, corners, size_weight)
        labels[teachers] = (left_out @ planes + offsets).argmax(axis=1)
        if (labels[teachers] == before).all():
            break

    weights = taught.T @ (duals / unit).astype(np.float32)
    for at in range(0, len(pupils), _BLOCK):
        rows = pupils[at : at + _BLOCK]
        corrected = scores[rows] + features[rows] @ weights + duals.sum(axis=0)
        labels[rows] = (corrected @ planes + offsets).argmax(axis=1)
    return np.asarray(guide.classes[labels])


def corner_scores(features: Floats, guide: Guide) -> tuple[Doubles, Doubles]:
    """Map the margins so that each training class's mean falls on its corner. Give both."""
    corners = linalg.null_space(np.ones((1, len(guide.classes))))
    if guide.margins is None:  # the classifier then gives only the first labels
        return np.zeros((len(features), corners.shape[1])), corners
    means = guide.margins(guide.means).astype(np.float64)
    centre = means.mean(axis=0)
    mapping = np.linalg.lstsq(means - centre, corners, rcond=1e-4)[0]
    return np.asarray((guide.margins(features) - centre) @ mapping), corners


def _discriminant(
    scores: Doubles, labels: Rows, corners: Doubles, size_weight: float
) -> tuple[Doubles, Doubles]:
    """Fit a Gaussian per class, with one covariance. A class without clips sits at its corner."""
    members = np.eye(len(corners))[labels]
    sizes = members.sum(axis=0) + 1
    centres = (members.T @ scores + corners) / sizes[:, None]
    residuals = scores - centres[labels]
    covariance = residuals.T @ residuals / len(scores) + 1e-4 * np.eye(scores.shape[1])
    planes = np.linalg.solve(covariance, centres.T).astype(np.float64)
    return planes, size_weight * np.log(sizes) - (centres.T * planes).sum(axis=0) / 2
