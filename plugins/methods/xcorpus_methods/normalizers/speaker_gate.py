"""Judges from margins alone whether a speaker's clips show several emotions.

Z-scoring a speaker helps if they do, and removes the emotion if they do not. Three signs must
agree: the speaker's margins vary more than those of one class do, most of the variation in the test
set lies within speakers, and their clips are not nearly all given one class when judged alone.
"""

import numpy as np

from xcorpus import Doubles, Floats, Ids, Rows, vote

_FULL_SPREAD = 0.4
"""Of the classes' spread in training. It is less than 1, as margins shrink on a new corpus."""

_WITHIN_SHARES = (0.3, 0.6)
"""Of the lone margins' variance that lies within a speaker: for no trust, and for full trust."""

_OFFSET_SHARES = (0.6, 0.75)
"""Of the lone margins' squares that their mean makes up: as with a large class, and with one."""

_AGREEMENTS = (0.8, 0.95)
"""Of a speaker's clips that get one class when judged alone: for full trust, and for none."""

_TINY = 1e-12


def spreads(margins: Floats, speakers: Ids, labels: Ids) -> Floats:
    """Give the variance of a speaker's margins within a class, and what their classes add to it."""
    cells = np.unique([speakers, labels], axis=1, return_inverse=True)[1].reshape(-1)
    within, total = (_pooled(*_squares(margins, groups)[:2]) for groups in (cells, speakers))
    return np.array([within, max(total - within, _TINY)], np.float32)


def trust(
    gauged: Floats, margins: Floats, lone_margins: Floats, speakers: Ids, shrinkage: float
) -> Floats:
    """Give each clip the weight of its speaker's z-scores. A speaker with one clip gets 0."""
    speakers = np.unique(speakers, return_inverse=True)[1]
    within, between = gauged.astype(float)
    varied = (_variances(margins, speakers) - within) / between / _FULL_SPREAD

    own, centres = _variances(lone_margins, speakers), _squares(lone_margins, speakers)[2]
    apart = centres[speakers].var(axis=0).sum() + _lean(lone_margins, len(own))
    share = own / (own + apart + _TINY)
    others = np.bincount(speakers) - 1
    count = int(np.sqrt(2 * margins.shape[1])) + 1
    votes = np.bincount(speakers * count + vote(lone_margins, count), minlength=len(others) * count)
    agreement = votes.reshape(-1, count).max(axis=1) / (others + 1)
    weights = varied.clip(0, 1) * np.interp(share, _WITHIN_SHARES, (0, 1))
    weights *= np.interp(agreement, _AGREEMENTS, (1, 0))
    return np.asarray((weights * others / (others + shrinkage + _TINY))[speakers], np.float32)


def _lean(margins: Floats, n_speakers: int) -> float:
    """Give the squared size of the mean margins, as far as it may be the speakers' emotion.

    A single speaker, or a group that shares an emotion, differs from no other test speaker. They
    differ from the training speakers, whose margins lie around zero.
    """
    offset, spread = np.square(margins.mean(axis=0)).sum(), margins.var(axis=0).sum()
    shared = np.interp(offset / (offset + spread + _TINY), _OFFSET_SHARES, (0, 1))
    return float(offset * max(1 / n_speakers, shared))


def _squares(margins: Floats, groups: Rows) -> tuple[Doubles, Doubles, Doubles]:
    """Give each group's squared distances from its mean, their degrees of freedom, and the mean."""
    sizes = np.bincount(groups)
    sums = np.column_stack([np.bincount(groups, column) for column in margins.T])
    centres = sums / np.maximum(sizes, 1)[:, None]
    squares = np.bincount(groups, np.square(margins - centres[groups]).sum(axis=1))
    return np.asarray(squares, float), np.maximum(sizes - 1.0, 0), centres


def _pooled(squares: Doubles, freedom: Doubles) -> float:
    return float(squares.sum() / max(freedom.sum(), 1))


def _variances(margins: Floats, speakers: Rows) -> Doubles:
    squares, freedom, _ = _squares(margins, speakers)
    return np.asarray(squares / np.maximum(freedom, 1))
