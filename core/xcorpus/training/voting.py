"""One-against-one voting."""

import itertools
from collections.abc import Sequence

import numpy as np

from xcorpus.hooks.component import Floats, Rows


def vote(margins: Floats, n_classes: int, among: Sequence[int] | None = None) -> Rows:
    """Give each row's winning class, of all or only `among` some.

    `margins` has a column for each pair (0, 1), (0, 2), ..., (1, 2), ..., positive for the pair's
    first class. Tied votes go to the larger summed margin, so the order of classes does not matter.
    """
    running = list(range(n_classes) if among is None else among)
    signs = np.zeros((margins.shape[1], len(running)))
    for column, (first, second) in enumerate(itertools.combinations(range(n_classes), 2)):
        if first in running and second in running:
            signs[column, [running.index(first), running.index(second)]] = 1, -1
    votes, sums = np.sign(margins) @ signs, margins @ signs
    sums[votes < votes.max(axis=1, keepdims=True)] = -np.inf
    winners: Rows = np.array(running, np.intp)[sums.argmax(axis=1)]
    return winners
