"""Statistics of a contour's prominent peaks and valleys, and of the slopes between them.

Times are in seconds. Three definitions are odd, and are kept because they are what openSMILE's
columns of the same meaning hold:

- `peak_distance_spread` is the RMS gap between the mean peak distance and the time of each rise
  after the first peak.
- A fall that runs into the contour's end enters `falling_slope_mean` with its sign reversed.
- The slope into the end is counted in the slopes' standard deviations, but adds no deviation.
"""

import numpy as np
from numpy.typing import NDArray

from xcorpus import Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.contours import padded
from xcorpus_acoustics.dsp.frames import FRAME_RATE

NAMES = (
    *("peak_distance_mean", "peak_distance_spread", "peak_range", "peak_range_share"),
    *("peak_mean", "peak_mean_above_mean", "peak_mean_over_mean", "valley_range_share"),
    *("rising_slope_mean", "rising_slope_stddev", "falling_slope_mean", "falling_slope_stddev"),
)

_PROMINENT = 0.1  # of the contour's range
_HIGHER = 1.05


def compute(rows: Floats, lengths: Rows, out: NDArray[np.float64]) -> None:
    means = rows.sum(axis=1, dtype=np.float64) / np.maximum(lengths, 1)  # the rest is zeros
    rows = padded(rows, lengths, rows[:, :1])
    spans = np.ptp(rows, axis=1)
    # Each row lists the frames of its turning points: as they are for peaks, negated for valleys.
    turns, counts = np.empty(rows.shape, np.intp), np.empty(len(rows), np.intp)
    _local_extremes(rows, lengths, turns, counts)
    _drop_low_peaks(rows, spans, turns, counts)
    _alternate(rows, spans, turns, counts)
    _heights(rows, spans, means, turns, counts, out)
    _distances(turns, counts, FRAME_RATE, out)
    _slopes(rows, lengths, turns, counts, FRAME_RATE, out)


@kernel
def _local_extremes(rows: Floats, lengths: Rows, turns: Rows, counts: Rows) -> None:
    """List the frames above, or below, both neighbours, except for two frames at each end."""
    for r in range(len(rows)):
        x, found, count = rows[r], turns[r], np.uint64(0)
        for t in range(lengths[r] - 4):
            a, b, c = x[t + 1], x[t + 2], x[t + 3]
            sign = np.int64((b > a) & (b > c)) - np.int64((b < a) & (b < c))
            found[count] = sign * (t + 2)
            count += np.uint64(sign != 0)
        counts[r] = count


@kernel
def _drop_low_peaks(rows: Floats, spans: Floats, turns: Rows, counts: Rows) -> None:
    """Keep the peaks that are a prominent step away from the turning point before them.

    A peak that is reached in smaller steps must stand out from the last steep valley. It then
    replaces the last peak if it is 5% higher, or else is kept if it is the first since that valley.
    """
    for r in range(len(rows)):
        x, found, step = rows[r], turns[r], _PROMINENT * spans[r]
        previous = valley = peak = x[0]
        last, first_since_valley = -1, False
        for i in range(counts[r]):
            value = x[abs(found[i])]
            steep = abs(value - previous) >= step
            previous = value
            if found[i] < 0:
                if steep:
                    valley, first_since_valley = value, True
                continue
            climbed = not steep and value - valley >= step
            higher = climbed and value > _HIGHER * peak
            if higher and last >= 0:
                found[last] = 0
            if steep or higher or (climbed and first_since_valley):
                last, peak, first_since_valley = i, value, False
            else:
                found[i] = 0


@kernel
def _alternate(rows: Floats, spans: Floats, turns: Rows, counts: Rows) -> None:
    """Drop valleys close under the last peak, then keep the best of neighbours of a kind."""
    for r in range(len(rows)):
        x, found, peak, kept = rows[r], turns[r], rows[r, 0], 0
        for i in range(counts[r]):
            turn, value = found[i], x[abs(found[i])]
            if turn > 0:
                peak = value
            elif turn == 0 or peak - value < _PROMINENT * spans[r]:
                continue
            if kept == 0 or found[kept - 1] * turn < 0:
                found[kept] = turn
                kept += 1
            elif turn * (value - x[abs(found[kept - 1])]) > 0:
                found[kept - 1] = turn
        counts[r] = kept


@kernel
def _heights(
    rows: Floats,
    spans: Floats,
    means: NDArray[np.float64],
    turns: Rows,
    counts: Rows,
    out: NDArray[np.float64],
) -> None:
    for r in range(len(rows)):
        for first in range(min(counts[r], 2)):  # every second turn is of one kind
            low = high = rows[r, abs(turns[r, first])]
            total, count = 0.0, 0
            for i in range(first, counts[r], 2):
                value = rows[r, abs(turns[r, i])]
                low, high, total, count = (
                    min(low, value),
                    max(high, value),
                    total + value,
                    count + 1,
                )
            if turns[r, first] > 0:
                out[r, 2], out[r, 3], out[r, 4] = high - low, (high - low) / spans[r], total / count
            else:
                out[r, 7] = (high - low) / spans[r]
        out[r, 5] = out[r, 4] - means[r]
        out[r, 6] = out[r, 4] / means[r] if means[r] != 0 else 0.0


@kernel
def _distances(turns: Rows, counts: Rows, rate: int, out: NDArray[np.float64]) -> None:
    for r in range(len(turns)):
        found = turns[r]
        first = 0 if counts[r] and found[0] > 0 else 1
        gaps = (counts[r] - 1 - first) // 2
        if gaps > 0:
            mean, squares = (found[first + 2 * gaps] - found[first]) / gaps, 0.0
            for i in range(first + 2, counts[r], 2):
                gap = found[i] + found[i - 1] - mean
                squares += gap * gap
            out[r, 0], out[r, 1] = mean / rate, np.sqrt(squares / gaps) / rate


@kernel
def _slopes(
    rows: Floats, lengths: Rows, turns: Rows, counts: Rows, rate: int, out: NDArray[np.float64]
) -> None:
    for r in range(len(rows)):
        x, found, n, end = rows[r], turns[r], counts[r], lengths[r] - 1
        for first in range(2 if n else 0):  # every second slope runs one way
            sign = 1 if (found[0] > 0) == (first == 0) else -1
            total = squares = last = 0.0
            inner = 0
            for i in range(first, n + 1, 2):
                start, stop = abs(found[i - 1]) if i else 0, abs(found[i]) if i < n else end
                slope = (np.float64(x[stop]) - x[start]) * rate / (stop - start)
                if i < n:
                    total, squares, inner = total + sign * slope, squares + slope * slope, inner + 1
                else:
                    last = slope
            count = (n - first) // 2 + 1
            mean = (total + last) / count
            deviations = squares - 2 * mean * total + inner * mean * mean
            out[r, 9 - sign] = mean
            out[r, 10 - sign] = np.sqrt(deviations / count) if deviations > 1e-12 * squares else 0.0
