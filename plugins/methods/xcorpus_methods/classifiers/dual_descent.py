"""A linear SVM by dual coordinate descent, in time and memory proportional to the clips.

The method is that of Hsieh et al. (ICML 2008), on rows of a float32 matrix that is never copied.
That method has no free intercept, which would need Σ y·alpha = 0. Here the method of multipliers
enforces it: the intercept is the multiplier, so the solution is libsvm's. With a free
intercept the rows can be centred, without which a shared offset makes each step undo the last.
"""

import numpy as np

from xcorpus import Doubles, Floats, Mask, Rows, XcError
from xcorpus_acoustics import kernel

_TOLERANCE = 2e-4  # the most by which any clip's margin may miss its optimality condition
_MOST_PASSES = 5000  # in units of all rows


def solve(
    features: Floats, rows: Rows, positive: Mask, costs: Doubles, seed: int
) -> tuple[Doubles, float]:
    """Give the signed dual coefficients of the rows, and the intercept."""
    features = features.view()
    features.flags.writeable = False  # one array type, and so one compilation
    signs = np.where(positive, 1.0, -1.0)
    mean = _mean(features, rows)
    norms = _squared_norms(features, rows, mean)
    penalty = max(float(norms.mean()) / 100, 1e-12)
    alphas, weights = np.zeros(len(rows)), np.zeros(features.shape[1], np.float32)
    unit = float(costs.mean() * np.sqrt(len(rows))) / 10  # in which the imbalance is judged
    random = np.random.default_rng(seed)
    everyone = active = np.arange(len(rows))
    multiplier, visits, slack = 0.0, 0, np.inf
    while visits < _MOST_PASSES * len(rows):
        order = random.permutation(active)
        worst, slopes = _sweep(
            features, rows, mean, signs, costs, norms, order, alphas, weights, multiplier, penalty
        )
        imbalance = float(signs @ alphas)
        multiplier += penalty * imbalance
        visits += len(order)
        if max(worst, abs(imbalance) * max(penalty, 1 / unit)) < _TOLERANCE:
            if len(order) == len(rows):
                duals = signs * alphas  # less their mean, they give `weights` from uncentred rows
                shift = _to_the_middle(signs[order], alphas[order] / costs[order], slopes)
                return duals - duals.mean(), multiplier + shift - float(weights @ mean)
            active, slack = everyone, np.inf
            continue
        # Clips that press firmly against a bound will stay there: skip them until the last check.
        at_zero, at_cost = alphas[order] == 0, alphas[order] == costs[order]
        settled = (at_zero & (slopes > slack)) | (at_cost & (slopes < -slack))
        active, slack = order[~settled] if not settled.all() else everyone, worst
    raise XcError("The SVM did not converge. Try a smaller C, with --set svm.c=VALUE.")


def _to_the_middle(signs: Doubles, filled: Doubles, slopes: Doubles) -> float:
    """If every alpha is at a bound, a range of intercepts is optimal. libsvm takes its middle."""
    at_cost = filled > 1 - _TOLERANCE
    limits, is_upper = -signs * slopes, at_cost == (signs > 0)
    if not (at_cost | (filled < _TOLERANCE)).all() or is_upper.all() or not is_upper.any():
        return 0.0
    return float(limits[is_upper].min() + limits[~is_upper].max()) / 2


@kernel
def _mean(features: Floats, rows: Rows) -> Floats:
    total = np.zeros(features.shape[1])
    for row in rows:
        for j in range(len(total)):
            total[j] += features[row, j]
    return (total / len(rows)).astype(np.float32)


@kernel
def _squared_norms(features: Floats, rows: Rows, mean: Floats) -> Doubles:
    norms = np.zeros(len(rows))
    for at, row in enumerate(rows):
        x, total = features[row], np.float32(0)
        for j in range(len(x)):
            total += (x[j] - mean[j]) * (x[j] - mean[j])
        norms[at] = total
    return norms


@kernel
def _sweep(
    features: Floats, rows: Rows, mean: Floats, signs: Doubles, costs: Doubles, norms: Doubles,
    order: Rows, alphas: Doubles, weights: Floats, multiplier: float, penalty: float,
) -> tuple[float, Doubles]:  # fmt: skip
    """Optimise each alpha in turn. Gives the largest projected gradient, and every gradient."""
    imbalance, worst = 0.0, 0.0
    for i in range(len(alphas)):
        imbalance += signs[i] * alphas[i]
    slopes = np.empty(len(order))
    for at, i in enumerate(order):
        x, product = features[rows[i]], np.float32(0)
        for j in range(len(x)):
            product += (x[j] - mean[j]) * weights[j]
        slope = slopes[at] = signs[i] * (product + multiplier + penalty * imbalance) - 1
        if (alphas[i] == 0 and slope >= 0) or (alphas[i] == costs[i] and slope <= 0):
            continue
        worst = max(worst, abs(slope))
        moved = min(max(alphas[i] - slope / (norms[i] + penalty), 0.0), costs[i])
        change, alphas[i] = signs[i] * (moved - alphas[i]), moved
        imbalance += change
        for j in range(len(x)):
            weights[j] += np.float32(change) * (x[j] - mean[j])
    return worst, slopes
