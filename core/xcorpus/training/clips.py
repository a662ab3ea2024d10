"""Clips as methods get them: without labels, and in an order that owes nothing to their table.

Tables are often sorted by class, so their order would leak. A hash of the features replaces it.
"""

import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import xxhash

from xcorpus.errors import XcError, blaming
from xcorpus.hooks.component import Floats, Ids, Mask, Rows
from xcorpus.hooks.normalizer import Normalizer, Side
from xcorpus.hooks.others import Rating
from xcorpus.system.matrices import gathered, stacked


class _Facts(NamedTuple):
    speakers: Ids
    corpora: Ids
    copies: Ids
    originals: Ids


@dataclass(frozen=True, eq=False)
class _Pool:
    """All clips of a split, and what has been computed from them for any fold."""

    matrix: Floats
    places: Rows
    """Each clip's row of the matrix."""
    facts: _Facts
    computed: dict[object, Any] = field(default_factory=dict, init=False)
    lock: Any = field(default_factory=threading.RLock, init=False)

    def once(self, key: object, compute: Callable[[], Any]) -> Any:
        with self.lock:
            if key not in self.computed:
                self.computed[key] = compute()
            return self.computed[key]


@dataclass(frozen=True, eq=False)
class Clips:
    """Some clips of a split. Their features are copied out only when they are asked for."""

    _pool: _Pool
    _rows: Rows
    _whole: Rows | None = None
    _reused: Rows | None = None
    widths: tuple[int, ...] = ()
    """The number of features in each of the sets that stand side by side."""
    weights: Floats | None = None
    """Factors on standardised features, under which those sets count equally."""
    seed: int = 0
    classes: Sequence[str] = ()
    """On the training side, the name of each class."""
    rating: Rating | None = None
    """If the labels are ratings, which."""
    parameters: Mapping[str, Any] | None = None
    """Of the classifier, if they have been chosen already."""

    @classmethod
    def of(cls, side: Side, rows: Rows | None = None, copies: Sequence[Floats] = ()) -> "Clips":
        """Take some rows, or all. Each of the `copies` has those rows under `--augment`."""
        rows = np.arange(len(side.features)) if rows is None else rows
        matrix, places, count = np.asarray(side.features, np.float32), rows, len(rows)
        if copies:
            matrix = stacked([gathered(matrix, rows), *copies])
            places = np.arange(len(matrix))
        hashes = (xxhash.xxh3_64_intdigest(matrix[place].tobytes()) for place in places)
        order = np.argsort(np.fromiter(hashes, np.uint64, len(places)), kind="stable")
        positions, given = order.argsort()[:count], rows[order % count]
        speakers = _renumbered(side.speakers[given])
        facts = _Facts(speakers, side.corpora[given], order // count, positions[order % count])
        return cls(_Pool(matrix, places[order], facts), positions)

    def __len__(self) -> int:
        return len(self._rows)

    @functools.cached_property
    def features(self) -> Floats:
        """Clips × features, read-only."""
        places, matrix = self._pool.places[self._rows], self._pool.matrix
        in_a_row = len(places) and (np.diff(places) == 1).all()
        features: Floats = matrix[places[0] : places[-1] + 1] if in_a_row else self.copy()
        features.flags.writeable = False
        return features

    def copy(self) -> Floats:
        """Give the features as a new matrix, which may be changed."""
        return np.asarray(gathered(*self.in_matrix()))

    @property
    def speakers(self) -> Ids:
        """A number for each clip's speaker, or -1 if that is unknown."""
        return self._pool.facts.speakers[self._rows]

    @property
    def corpora(self) -> Ids:
        """A number for each clip's corpus."""
        return self._pool.facts.corpora[self._rows]

    @property
    def copies(self) -> Ids:
        """0 for a clip as it was recorded, and from 1 for its copies under `--augment`."""
        return self._pool.facts.copies[self._rows]

    @property
    def originals(self) -> Ids:
        """A number that each clip shares with its copies."""
        return self._pool.facts.originals[self._rows]

    @property
    def side(self) -> Side:
        """The features, speakers and corpora."""
        return Side(self.features, self.speakers, self.corpora)

    def take(self, rows: Rows | Mask) -> "Clips":
        """Keep some clips, given by position or as a mask."""
        return replace(self, _rows=self._rows[rows])

    def with_features(self, features: Floats) -> "Clips":
        """Give the same clips other features, of any width."""
        if len(features) != len(self):
            raise ValueError(f"{len(features)} rows of features for {len(self)} clips")
        facts, rows = _Facts(*(f[self._rows] for f in self._pool.facts)), np.arange(len(self))
        pool = _Pool(np.asarray(features, np.float32), rows, facts)
        clips = replace(self, _pool=pool, _rows=rows, _whole=None, _reused=None)
        same_width = pool.matrix.shape[1] == self._pool.matrix.shape[1]
        return clips if same_width else replace(clips, widths=(), weights=None)

    def parts(self) -> list["Clips"]:
        """Give the clips once for each feature set, with its columns alone."""
        pool, stops = self._pool, np.cumsum(self.widths)[:-1]
        blocks = np.split(pool.matrix, stops, axis=1)
        pools = pool.once("parts", lambda: [replace(pool, matrix=block) for block in blocks])
        return [replace(self, _pool=part, widths=(), weights=None) for part in pools]

    def normalized(self, normalizer: Normalizer) -> "Clips":
        """Give the clips as they are after normalising all clips of the split, which is done once.

        Training and test clips go together, and each degraded copy of them apart.
        """

        def block(clips: Clips) -> Floats:
            given = clips.copy()
            with blaming("normaliser", normalizer.name):
                values = normalizer.overwrite(given, clips.speakers, clips.corpora)
                values = np.require(values, np.float32, ["C", "W"])
            if values.shape != given.shape or not np.isfinite([values.min(), values.max()]).all():
                raise XcError(
                    f"The normaliser '{normalizer.name}' must return finite values of the shape "
                    "that it was given."
                )
            if self.weights is not None and normalizer.standardizes:
                values *= self.weights
            return values

        def compute() -> _Pool:
            everyone = replace(self, _rows=np.arange(len(self._pool.places)))
            groups = [np.flatnonzero(everyone.copies == n) for n in np.unique(everyone.copies)]
            matrix = stacked([block(everyone.take(rows)) for rows in groups])
            return _Pool(matrix, np.concatenate(groups).argsort(), self._pool.facts)

        return replace(self, _pool=self._pool.once(repr(normalizer), compute))

    def in_matrix(self, *, whole: bool = False) -> tuple[Floats, Rows]:
        """Give a matrix and the clips' rows in it, without a copy.

        With `whole`, the rows include the training side's clips that have no class.
        """
        rows = self._whole if whole and self._whole is not None else self._rows
        return self._pool.matrix, self._pool.places[rows]

    def reused(self, rows: Rows | Mask | None = None) -> "Clips":
        """Say that several fits will train on these clips, or on some rows of them."""
        if self._reused is not None and rows is None:
            return self
        return replace(self, _reused=np.unique(self._rows if rows is None else self._rows[rows]))

    def gram(self, largest: int) -> Floats | None:
        """Give the clips' dot products, if they are among no more than so many reused ones."""
        shared = self._reused
        if shared is None or len(shared) > largest or not np.isin(self._rows, shared).all():
            return None

        def compute() -> Floats:
            for key in [key for key in self._pool.computed if isinstance(key, bytes)]:
                del self._pool.computed[key]
            features = replace(self, _rows=shared).features
            return features @ features.T

        places = np.searchsorted(shared, self._rows)
        return np.asarray(self._pool.once(shared.tobytes(), compute)[np.ix_(places, places)])

    def _sorted(self) -> tuple["Clips", Rows]:
        """Put the clips in the hashes' order, and give their former positions."""
        order = np.argsort(self._rows, kind="stable")
        return self.take(order), order

    def _with_copies(self) -> "Clips":
        """Repeat the clips for each copy."""
        copies, originals = self._pool.facts.copies, self._pool.facts.originals
        siblings = np.zeros((copies.max() + 1, len(copies)), np.intp)
        siblings[copies, originals] = np.arange(len(copies))
        return replace(self, _rows=siblings[:, self._rows].ravel())


def _renumbered(speakers: Ids) -> Ids:
    """Deal the speakers' numbers out anew by first appearance. -1 stays."""
    known, renumbered = speakers >= 0, speakers.copy()
    numbers, first, speaker = np.unique(speakers[known], return_index=True, return_inverse=True)
    renumbered[known] = numbers[first.argsort().argsort()][speaker]
    return renumbered
