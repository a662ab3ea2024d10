"""From a vote among pairs of classes to probabilities for equal class priors."""

import itertools

import numpy as np

from xcorpus import Doubles, Floats, Rows

_BLOCK = 1 << 15  # values, which stay in the processor's cache
FARTHEST = 16  # so that a few wild features do not decide a clip's novelty
WIDEST = 5  # lead in logits: odds of about 150 to 1
_LEAST_BONUS = 1e-3  # keeps the winner strictly the most probable, even after rounding


def evidence(margins: Floats, winners: Rows, n_classes: int) -> Doubles:
    """Give rows × classes × 2: how far each class trails, and whether it won.

    A class trails by its worst margin against any other. If margins were differences of logits,
    that would be its logit minus the largest. The winner trails by 0, even when votes go round in
    a circle or an adapter overruled them.
    """
    trailing = np.zeros((len(margins), n_classes))
    for column, (first, second) in enumerate(itertools.combinations(range(n_classes), 2)):
        trailing[:, first] = np.minimum(trailing[:, first], margins[:, column])
        trailing[:, second] = np.minimum(trailing[:, second], -margins[:, column])
    won = np.eye(n_classes)[winners]
    return np.stack([trailing * (1 - won), won], axis=2)


def calibrate(held_out: Doubles, labels: Rows, kept: float = 1.0) -> Doubles:
    """Find the two factors that make `probabilities` most likely, with classes weighted equally.

    As in Platt's scaling, a class of n clips is taken to be right with probability
    (n + 1) / (n + classes), so that a few faultless predictions do not yield certainty. Only
    the share `kept` of the clips is taken to be judged as well as these, and the rest at chance.
    """
    from scipy import optimize, special

    n_classes = held_out.shape[1]
    sizes = np.bincount(labels)[labels, None]
    right = (np.eye(n_classes)[labels] * sizes + 1) / (sizes + n_classes)
    targets = (kept * right + (1 - kept) / n_classes) / sizes

    def loss(factors: Doubles) -> float:
        return -float((targets * special.log_softmax(held_out @ factors, axis=1)).sum())

    best = optimize.minimize(loss, [1.0, 0.1], bounds=[(0, None), (_LEAST_BONUS, None)])
    return np.asarray(best.x)


def probabilities(found: Doubles, factors: Doubles, familiar: Doubles | None = None) -> Doubles:
    """Turn `evidence` into probabilities, with two factors for all clips or for each.

    Odd audio can give huge margins, so a lead is limited before its `familiarity` scales it.
    """
    logits = (found * factors[..., None, :]).sum(axis=2)
    if familiar is not None:
        logits = np.maximum(logits - logits.max(axis=1, keepdims=True), -WIDEST) * familiar[:, None]
    return softmax(logits)


def softmax(logits: Doubles) -> Doubles:
    """Turn rows of logits into probabilities, without importing SciPy."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def novelty(features: Floats, scaling: Doubles) -> Doubles:
    """Give each clip's mean squared z-score by the training clips' means and variances."""
    mean, variance = scaling
    found, step, variance = np.zeros(len(features)), 1 + _BLOCK // len(mean), variance + 1e-12
    for at in range(0, len(features), step):
        squares = features[at : at + step] - mean
        squares *= squares
        squares /= variance
        found[at : at + step] = np.minimum(squares, FARTHEST, out=squares).mean(axis=1)
    return found


def familiarity(features: Floats, scaling: Doubles, usual: float) -> Doubles:
    """Give a factor for each clip's evidence. It falls from 1 as novelty passes the usual."""
    return np.asarray(usual / np.maximum(novelty(features, scaling), usual))
