"""Groups one channel's speech by voice. A stretch is given as its `VoiceModel.sums`.

Pieces of speech first fall into groups that keep to themselves. A long recording has such a group
for each mood of a voice, so the groups that sound most alike are then merged.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xcorpus import Doubles, Floats, Ids

_PIECE = 18  # steps: long enough to show a voice, and short enough to hold one as a rule
_MOST_PIECES, _MOST_GROUPS = 200, 12
_NEIGHBOURS = 3  # places in a piece's list of nearest ones, over which its ties fall by 1/e
_CHANCE = 1  # pieces; a smaller group owes most of its distance from others to chance
_ROUNDS = 4  # of k-means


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


def leaks(pieces: Floats) -> Doubles:
    """Give the lowest eigenvalues of the normalised Laplacian of the pieces' neighbourhoods.

    There is one near 0 for each group whose pieces have their neighbours among themselves.
    """
    if len(pieces) == 1:
        return np.zeros(1)
    directions = _directions(pieces)
    distances = -directions @ directions.T
    np.fill_diagonal(distances, np.inf)
    ties = np.exp(-distances.argsort(axis=1).argsort(axis=1) / _NEIGHBOURS)
    np.fill_diagonal(ties, 0)
    ties += ties.T
    scales = ties.sum(axis=1) ** -0.5
    return 1 - np.linalg.eigvalsh(ties * np.outer(scales, scales))[::-1][:_MOST_GROUPS]


def levels(pieces: Floats, count: int) -> list[Level]:
    """Make at most so many groups, and merge the closest pair again and again, down to one."""
    groups, merged = _partition(_directions(pieces), min(count, len(pieces))), []
    while groups.max():
        centres, sizes = _unit(_centres(pieces, groups)), np.bincount(groups)
        pairs = np.transpose(np.triu_indices(len(centres), 1))
        cosines = centres[pairs].prod(axis=1).sum(axis=1)
        distances = (1 - cosines) / (1 + _CHANCE * (1 / sizes[pairs]).sum(axis=1))
        first, second = pairs[distances.argmin()]
        merged.append(Level(centres, distances.min()))
        groups = np.unique(np.where(groups == second, first, groups), return_inverse=True)[1]
    return [*merged, Level(_unit(_centres(pieces, groups)), np.inf)]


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


def _partition(directions: Floats, count: int) -> Ids:
    """Group by Ward's method on the leading components, and refine by k-means."""
    if count == 1:
        return np.zeros(len(directions), np.intp)
    from scipy.cluster.hierarchy import fcluster, linkage

    components = directions @ np.linalg.svd(directions, full_matrices=False)[2][:count].T
    groups: Ids = fcluster(linkage(components, "ward"), count, "maxclust") - 1
    for _ in range(_ROUNDS):
        centres = _centres(directions, groups)
        scores = directions @ centres.T - np.square(centres).sum(axis=1) / 2
        groups = np.unique(scores.argmax(axis=1), return_inverse=True)[1]
    return groups


def _centres(rows: Floats, groups: Ids) -> Floats:
    members = np.eye(groups.max() + 1, dtype=np.float32)[groups]
    return np.asarray(members.T @ rows / members.sum(axis=0)[:, None])
