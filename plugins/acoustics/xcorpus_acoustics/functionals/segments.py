"""Lengths, in seconds, of the segments between a contour's crossings of a level.

The contour is averaged over each frame and the two before it. `quarter_*` cuts it at 25% of its
range, and `outer_*` at 25% and at 75%. A segment is longer than max(2, frames // 100 - 1) frames:
earlier crossings are passed over. What follows the last crossing is not a segment.
"""

import numpy as np
from numpy.typing import NDArray

from xcorpus import Doubles, Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.contours import extremes
from xcorpus_acoustics.dsp.frames import FRAME_RATE

NAMES = tuple(
    f"{levels}_segment_{statistic}"
    for levels in ("quarter", "outer")
    for statistic in ("mean", "max", "min", "stddev")
)


def compute(rows: Floats, lengths: Rows, out: Doubles) -> None:
    crossings = np.zeros(rows.shape, np.uint8)
    _mark_crossings(rows, extremes(rows, lengths), crossings)
    _measure(crossings, lengths, out)
    out /= FRAME_RATE


@kernel
def _mark_crossings(rows: Floats, ends: Floats, out: NDArray[np.uint8]) -> None:
    """Set bit 0 where the average crosses 25% of the range, and bit 1 where it crosses 75%."""
    n = rows.shape[1]
    average = np.zeros(n + 1)  # it starts from zero
    for r in range(len(rows)):
        x, marks, span = rows[r], out[r], np.float64(ends[r, 1]) - ends[r, 0]
        if span == 0:
            continue
        average[1], average[2] = x[0], (np.float64(x[0]) + x[1]) / 2  # a span takes two frames
        for t in range(n - 2):
            average[t + 3] = (np.float64(x[t]) + x[t + 1] + x[t + 2]) * (1 / 3)
        low, high = ends[r, 0] + 0.25 * span, ends[r, 0] + 0.75 * span
        for t in range(n):
            old, new = average[t], average[t + 1]
            marks[t] = ((old > low) != (new > low)) + 2 * ((old > high) != (new > high))


@kernel
def _measure(crossings: NDArray[np.uint8], lengths: Rows, out: Doubles) -> None:
    places = np.empty(crossings.shape[1] + 1, np.int64)
    for r in range(len(crossings)):
        marks, marked = crossings[r], np.uint64(0)
        for t in range(lengths[r]):
            places[marked] = t
            marked += np.uint64(marks[t] != 0)
        too_short = max(2, lengths[r] // 100 - 1)
        for kind in range(2):
            start, count, total, squares, most, least = -(too_short // 2), 0, 0, 0, 0, 2**62
            for i in range(np.int64(marked)):
                length = places[i] - start
                if length > too_short and (kind or marks[places[i]] & 1):
                    start, count = places[i], count + 1
                    total, squares = total + length, squares + length * length
                    most, least = max(most, length), min(least, length)
            if count:
                result = out[r, 4 * kind :]
                result[0], result[1], result[2] = total / count, most, least
                result[3] = np.sqrt(np.float64(squares * count - total * total)) / count
