"""Groups one channel's speech by voice. A stretch is given as its `VoiceModel.sums`.

Pieces of speech first fall into more groups than there are voices, so that neither a mood nor a
person who says little is lost among the rest. The groups that sound most alike are then merged, and
a fitted model says where to stop.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xcorpus import Doubles, Floats, Ids

_PIECE = 18  # steps: long enough to show a voice, and short enough to hold one as a rule
_MOST_PIECES, _GROUPS = 200, 12
_WIDE, _NEAR, _NEAREST = 1 / 3, 1 / 20, 3  # reaches: shares of all pieces, and the least in pieces
_TIGHT = 0.28  # the leak up to which a group keeps to itself at the near reach
_CHANCE = 1  # pieces; a smaller group owes most of its distance from others to chance
_ROUNDS = 4  # of k-means

MOST_GUESSED = 8
"""The most voices that are found on a channel without being told."""


class Level(NamedTuple):
    """Some voices as unit vectors, and how far apart the closest two are."""

    centres: Floats
    distance: float


def pieces_of(stretches: Sequence[Floats]) -> Floats:
    """Give the mean voiceprints of pieces of about three seconds, or of a sample of them."""
    sums = np.array(
        [
            piece.sum(axis=0)
            for steps in stretches
            for piece in np.array_split(steps, max(1, round(len(steps) / _PIECE)))
        ]
    )
    sums = sums[sums[:, -1] > 0]
    drawn = np.random.default_rng(0).permutation(len(sums))[:_MOST_PIECES]
    return means_of(sums[np.sort(drawn)])


def means_of(sums: Floats) -> Floats:
    """Divide each row by its last column."""
    return sums[:, :-1] / sums[:, -1:]


def levels(pieces: Floats, count: int = 1) -> list[Level]:
    """Make many groups, or `count` if that is more, and merge the closest pair down to one."""
    points, merged = _unit(pieces), []
    groups = _refined(points, _partition(points, max(count, _GROUPS)))
    while groups.max():
        centres, sizes = _unit(_centres(points, groups)), np.bincount(groups)
        pairs = np.transpose(np.triu_indices(len(centres), 1))
        cosines = centres[pairs].prod(axis=1).sum(axis=1)
        distances = (1 - cosines) / (1 + _CHANCE * (1 / sizes[pairs]).sum(axis=1))
        first, second = pairs[distances.argmin()]
        merged.append(Level(_unit(_centres(points, _refined(points, groups))), distances.min()))
        groups = np.unique(np.where(groups == second, first, groups), return_inverse=True)[1]
    return [*merged, Level(_unit(_centres(points, groups)), np.inf)]


def cues(pieces: Floats, ladder: Sequence[Level]) -> Doubles:
    """Give a row for one voice, two voices and so on, whose weighted sum is that number's score.

    Each further voice pays for its wide leak, for not being tight, and for what all pieces share,
    since different people average out. Then come the closest voices' distance, the same with one
    voice more, and the number itself. Reaches grow with the recording, or each mood would be tight.
    """
    rows = np.zeros((len(ladder), 5))
    if len(ladder) > 1:
        reaches = _WIDE * len(pieces), max(_NEAR * len(pieces), _NEAREST)
        wide, near = (leaks(pieces, reach)[1 : len(ladder)] for reach in reaches)
        shared = np.full_like(wide, np.log(np.square(pieces.mean(axis=0)).sum()))
        rows[1:, :3] = np.cumsum([wide, near > _TIGHT, shared], axis=1).T
        distances = np.log([max(level.distance, 1e-3) for level in ladder[-2::-1]])
        rows[1:, 3], rows[:, 4] = distances, np.r_[distances, distances[-1]]
    return np.hstack([rows, np.eye(len(rows), MOST_GUESSED)])[:MOST_GUESSED]


def leaks(pieces: Floats, reach: float) -> Doubles:
    """Give the eigenvalues of the normalised Laplacian of the pieces' neighbourhoods, rising.

    There is a low one for each group whose pieces have their neighbours among themselves. A
    piece's ties fall by 1/e over `reach` places in its list of nearest ones.
    """
    directions = _directions(_unit(pieces))
    distances = -directions @ directions.T
    np.fill_diagonal(distances, np.inf)
    ties = np.exp(-distances.argsort(axis=1).argsort(axis=1) / reach)
    np.fill_diagonal(ties, 0)
    ties += ties.T
    scales = ties.sum(axis=1) ** -0.5
    return 1 - np.linalg.eigvalsh(ties * np.outer(scales, scales))[::-1]


def likeness(steps: Floats, centres: Floats) -> Floats:
    """Give steps × voices of evidence, which adds up over time."""
    return steps[:, :-1] @ centres.T


def voices_over_time(steps: Floats, centres: Floats, change_cost: float) -> Ids:
    """Give each step of a stretch its voice, on the best path that pays for each change."""
    best = likeness(steps, centres).astype(float)
    for before, now in itertools.pairwise(best):
        now += np.maximum(before, before.max() - change_cost)
    path = [best[-1].argmax()]
    for before in best[-2::-1]:
        path.append(path[-1] if before[path[-1]] >= before.max() - change_cost else before.argmax())
    return np.array(path[::-1])


def _directions(pieces: Floats) -> Floats:
    """Take out what the room and the line add to all, and keep outliers from weighing more."""
    return _unit(pieces - pieces.mean(axis=0))


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6))


def _partition(points: Floats, count: int) -> Ids:
    """Make at most so many groups by Ward's method."""
    if len(points) == 1:
        return np.zeros(1, np.intp)
    from scipy.cluster.hierarchy import fcluster, linkage

    return np.asarray(fcluster(linkage(_directions(points), "ward"), count, "maxclust") - 1)


def _refined(points: Floats, groups: Ids) -> Ids:
    """Do k-means, but empty no group."""
    for _ in range(_ROUNDS):
        centres = _centres(points, groups)
        nearest = (points @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)
        if len(set(nearest)) == len(centres):
            groups = nearest
    return groups


def _centres(rows: Floats, groups: Ids) -> Floats:
    members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
    return np.asarray(members.T @ rows / members.sum(axis=0)[:, None])
