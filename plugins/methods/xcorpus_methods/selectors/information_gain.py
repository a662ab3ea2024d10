"""Information gain of numeric features, each cut into intervals by the MDL rule.

An interval of n clips is cut where the class entropy falls most, if the gain in bits exceeds
(log2(candidate cuts) + log2(3^k - 2) - k·H + k₁·H₁ + k₂·H₂) / n, where k counts the classes present
and H is their entropy, in the whole and in the two halves (Fayyad and Irani 1993). The halves are
then cut in turn. A feature's information gain is the sum of its cuts' gains, weighted by size.

All open intervals of all columns are handled together, one depth at a time. Entropies are kept in
fixed point, so that equal gains are exactly equal and ties break the same way every time.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xcorpus import Doubles, Mask

_Whole: TypeAlias = NDArray[np.int64]

_BIT = 2.0**32
_CELLS_AT_ONCE = 2**16


class _Intervals(NamedTuple):
    column: _Whole
    start: _Whole
    stop: _Whole


def information_gain(features: ArrayLike, labels: ArrayLike) -> Doubles:
    """Give each column's information gain about the labels, in bits."""
    matrix = np.asarray(features)
    classes, codes = np.unique(np.asarray(labels), return_inverse=True)
    counts = np.arange(len(codes) + 1)
    n_log_n = np.round(counts * np.log2(np.maximum(counts, 1)) * _BIT).astype(np.int64)
    step = max(1, _CELLS_AT_ONCE // len(codes))
    gains = [
        _SortedColumns(matrix[:, at : at + step], codes, len(classes), n_log_n).gains()
        for at in range(0, matrix.shape[1], step)
    ]
    return np.concatenate(gains) / (_BIT * len(codes))


class _SortedColumns:
    def __init__(self, block: NDArray[np.floating], codes: _Whole, k: int, n_log_n: _Whole) -> None:
        columns = np.ascontiguousarray(block.T)
        order = columns.argsort(axis=1)
        values = np.take_along_axis(columns, order, axis=1)
        self._n_log_n = n_log_n
        self._labels = codes[order]
        self._can_cut = np.diff(values, axis=1, append=values[:, -1:]) > 0
        self._before = np.zeros((len(columns), len(codes) + 1, k), np.int32)
        np.cumsum(np.eye(k, dtype=np.int32)[self._labels], axis=1, out=self._before[:, 1:])
        self._rank = np.take_along_axis(self._before[:, :-1], self._labels[..., None], axis=2)

    def gains(self) -> _Whole:
        width, n = self._labels.shape
        total = np.zeros(width, np.int64)
        open_ = _Intervals(np.arange(width), np.zeros(width, np.int64), np.full(width, n))
        while len(open_.column):
            cut, candidates = self._best_cuts(open_)
            gain, worthwhile = self._judge(open_, cut, candidates)
            column, start, stop, cut = (part[worthwhile] for part in (*open_, cut))
            np.add.at(total, column, gain[worthwhile])
            open_ = _Intervals(np.tile(column, 2), np.r_[start, cut], np.r_[cut, stop])
        return total

    def _best_cuts(self, intervals: _Intervals) -> tuple[_Whole, _Whole]:
        """Give each interval's first cut of least entropy, and its number of candidate cuts."""
        column, start, stop = intervals
        table, n, k = self._n_log_n, self._labels.shape[1], self._before.shape[2]
        sizes = stop - start
        firsts = np.cumsum(sizes) - sizes
        owner = np.repeat(np.arange(len(sizes)), sizes)
        on_left = np.arange(len(owner)) - firsts[owner] + 1
        cell = (column * n + start - 1)[owner] + on_left
        own_class = owner * k + self._labels.take(cell)
        left = self._rank.take(cell) - self._before[column, start].take(own_class)
        right = self._before[column, stop].take(own_class) - self._rank.take(cell)
        # Moving one clip to the left changes only its own class's terms. Over a whole interval
        # the changes cancel exactly, so one running sum serves all intervals.
        purity = np.cumsum(table[left + 1] - table[left] + table[right - 1] - table[right])
        on_right = sizes[owner] - on_left
        allowed = self._can_cut.take(cell) & (on_right > 0)
        cost = np.where(allowed, table[on_left] + table[on_right] - purity, np.iinfo(np.int64).max)
        best = cost == np.minimum.reduceat(cost, firsts)[owner]
        cut = start + np.minimum.reduceat(np.where(best, on_left, n), firsts)
        return cut, np.add.reduceat(allowed.astype(np.int64), firsts)

    def _judge(self, intervals: _Intervals, cut: _Whole, candidates: _Whole) -> tuple[_Whole, Mask]:
        """Give each cut's gain times its interval's size, and whether the MDL rule accepts it."""
        low, middle, high = (
            self._before[intervals.column, at] for at in (intervals.start, cut, intervals.stop)
        )
        counts = np.stack([high - low, middle - low, high - middle])
        sizes, present = counts.sum(axis=2), (counts > 0).sum(axis=2)
        bits = self._n_log_n[sizes] - self._n_log_n[counts].sum(axis=2)
        gain = bits[0] - bits[1] - bits[2]
        spread = present * bits / (_BIT * np.maximum(sizes, 1))
        price = np.log2(np.maximum(candidates, 1) * (3.0 ** present[0] - 2))
        price += spread[1] + spread[2] - spread[0]
        return gain, (candidates > 0) & (gain > 0) & (gain / _BIT > price)
