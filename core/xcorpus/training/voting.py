"""One-against-one voting, and the way between margins for pairs and scores for classes.

Margins have a column for each pair (0, 1), (0, 2), ..., (1, 2), ..., positive for the pair's first.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xcorpus.hooks.component import Doubles, Floats, Ids, Rows


class Answer(NamedTuple):
    """What a method makes of some clips."""

    labels: Ids
    margins: Floats
    """Clips × pairs of classes, positive for a pair's first."""
    trust: Floats
    """Each clip's weight, from 0 to 1, on its speaker's other clips against being judged alone."""

    @classmethod
    def of(cls, given: "Answer | Floats | Doubles") -> "Answer":
        """Take an answer as it is, or make one of clips × classes of scores or of ratings."""
        if isinstance(given, Answer):
            return given
        scores = np.asarray(given, float)
        trust = np.ones(len(scores), np.float32)
        if scores.ndim == 1:
            return cls(scores, np.zeros((len(scores), 0), np.float32), trust)
        margins = np.asarray(scores @ _signs(scores.shape[1]).T, np.float32)
        return cls(scores.argmax(axis=1), margins, trust)

    @property
    def scores(self) -> Floats:
        """Clips × classes: each class's mean margin. Those of scores are the scores, centred."""
        count = int(np.sqrt(2 * self.margins.shape[1])) + 1
        return np.asarray(self.margins @ _signs(count) / count, np.float32)


def vote(margins: Floats, n_classes: int) -> Rows:
    """Give each row's winning class from its margins, as clips × pairs of classes.

    Tied votes go to the larger summed margin, so the order of classes does not matter.
    """
    signs = _signs(n_classes)
    votes, sums = np.sign(margins) @ signs, margins @ signs
    sums[votes < votes.max(axis=1, keepdims=True)] = -np.inf
    return np.asarray(sums.argmax(axis=1))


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


@functools.cache
def _signs(n_classes: int) -> Doubles:
    first, second = np.triu_indices(n_classes, 1)
    return np.eye(n_classes)[first] - np.eye(n_classes)[second]
