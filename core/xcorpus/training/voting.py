"""One-against-one voting, and the way between margins for pairs and scores for classes.

Margins have a column for each pair (0, 1), (0, 2), ..., (1, 2), ..., positive for the pair's first.
"""

import functools
import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xcorpus.hooks.component import Floats, Rows


def vote(margins: Floats, n_classes: int) -> Rows:
    """Give each row's winning class from its margins, as clips × pairs of classes.

    Tied votes go to the larger summed margin, so the order of classes does not matter.
    """
    signs = _signs(n_classes)
    votes, sums = np.sign(margins) @ signs, margins @ signs
    sums[votes < votes.max(axis=1, keepdims=True)] = -np.inf
    winners: Rows = sums.argmax(axis=1)
    return winners


def pairs_among(n_classes: int, among: Sequence[int]) -> list[int]:
    """Give the columns of the pairs within some classes, which must be in rising order."""
    pairs = itertools.combinations(range(n_classes), 2)
    return [column for column, (a, b) in enumerate(pairs) if a in among and b in among]


def class_scores(margins: Floats, winners: Rows, n_classes: int) -> Floats:
    """Give clips × classes: the pairs won, plus the summed margin squeezed into ±1/3.

    Where the winner is another class than the vote's, the two exchange their scores.
    """
    signs = _signs(n_classes)
    sums = margins @ signs
    scores = (np.sign(margins) @ signs + n_classes - 1) / 2 + sums / (3 * (np.abs(sums) + 1))
    rows, best = np.arange(len(scores)), scores.argmax(axis=1)
    scores[rows, best], scores[rows, winners] = scores[rows, winners], scores[rows, best]
    return np.asarray(scores, np.float32)


def margins_of(scores: NDArray[np.floating]) -> Floats:
    """Give each pair's difference of scores, from clips × classes."""
    return np.asarray(scores @ _signs(scores.shape[1]).T, np.float32)


@functools.cache
def _signs(n_classes: int) -> NDArray[np.float64]:
    first, second = np.triu_indices(n_classes, 1)
    return np.eye(n_classes)[first] - np.eye(n_classes)[second]
