"""Percentiles, interpolated linearly as NumPy's are, and the ranges between them."""

import numpy as np

from xcorpus import Doubles, Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel

NAMES = (
    *("min", "percentile1", "quartile1", "quartile2", "quartile3", "percentile99", "max"),
    *("range", "range_p1_p99", "range_q1_q3"),
    *("range_min_q1", "range_q1_q2", "range_q2_q3", "range_q3_max"),
)
_SHARES = (0.0, 0.01, 0.25, 0.5, 0.75, 0.99, 1.0)
_RANGES = ((0, 6), (1, 5), (2, 4), (0, 2), (2, 3), (3, 4), (4, 6))


def compute(rows: Floats, lengths: Rows, out: Doubles) -> None:
    ordered = _padded(rows, lengths)
    ordered.sort()
    _read_sorted(ordered, lengths, out)


@kernel
def _padded(rows: Floats, lengths: Rows) -> Floats:
    out = np.empty(rows.shape, np.float32)
    for r in range(len(rows)):
        for t in range(rows.shape[1]):
            out[r, t] = rows[r, t] if t < lengths[r] else np.float32(np.inf)
    return out


@kernel
def _read_sorted(rows: Floats, lengths: Rows, out: Doubles) -> None:
    for r in range(len(rows)):
        x, last = rows[r], lengths[r] - 1
        if last < 0:
            continue
        for i in range(len(_SHARES)):
            place = _SHARES[i] * last
            below = int(place)
            out[r, i] = x[below] + (place - below) * (x[min(below + 1, last)] - x[below])
        for i in range(len(_RANGES)):
            low, high = _RANGES[i]
            out[r, len(_SHARES) + i] = out[r, high] - out[r, low]
