"""Statistics of a contour's prominent peaks and valleys, and of the slopes between them.

Times are in seconds. Three definitions are odd, and are kept because they are what openSMILE's
columns of the same meaning hold:

- `peak_distance_spread` is the RMS gap between the mean peak distance and the time of each rise
  after the first peak.
- A fall that runs into the contour's end enters `falling_slope_mean` with its sign reversed.
- The slope into the end is counted in the slopes' standard deviations, but adds no deviation.
"""

import numpy as np

from xcorpus import Doubles, Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.contours import extremes
from xcorpus_acoustics.dsp.frames import FRAME_RATE

NAMES = (
    *("peak_distance_mean", "peak_distance_spread", "peak_range", "peak_range_share"),
    *("peak_mean", "peak_mean_above_mean", "peak_mean_over_mean", "valley_range_share"),
    *("rising_slope_mean", "rising_slope_stddev", "falling_slope_mean", "falling_slope_stddev"),
)

_PROMINENT = 0.1  # of the contour's range
_HIGHER = 1.05


def compute(rows: Floats, lengths: Rows, out: Doubles) -> None:
    _describe(rows, lengths, extremes(rows, lengths), FRAME_RATE, out)


@kernel
def _describe(rows: Floats, lengths: Rows, ends: Floats, rate: int, out: Doubles) -> None:
    """`turns` lists the frames of turning points: as they are for peaks, negated for valleys."""
    room = np.empty(rows.shape[1], np.intp)
    for r in range(len(rows)):
        x, span, total = rows[r, : lengths[r]], ends[r, 1] - ends[r, 0], 0.0
        for t in range(len(x)):
            total += x[t]
        step, mean = _PROMINENT * span, total / max(len(x), 1)
        turns = room[: _local_extremes(x, room)]
        if len(turns):
            _drop_low_peaks(x, step, turns)
            turns = turns[: _alternate(x, step, turns)]
        if len(turns):
            _heights(x, span, turns, out[r])
            _distances(turns, rate, out[r])
            _slopes(x, turns, rate, out[r])
        out[r, 5] = out[r, 4] - mean
        out[r, 6] = out[r, 4] / mean if mean != 0 else 0.0


@kernel
def _local_extremes(x: Floats, turns: Rows) -> int:
    """List the frames above, or below, both neighbours, except for two frames at each end."""
    count = np.uint64(0)
    for t in range(len(x) - 4):
        a, b, c = x[t + 1], x[t + 2], x[t + 3]
        sign = np.int64((b > a) & (b > c)) - np.int64((b < a) & (b < c))
        turns[count] = sign * (t + 2)
        count += np.uint64(sign != 0)
    return int(np.int64(count))


@kernel
def _drop_low_peaks(x: Floats, step: float, turns: Rows) -> None:
    """Keep the peaks that are a prominent step away from the turning point before them.

    A peak that is reached in smaller steps must stand out from the last steep valley. It then
    replaces the last peak if it is 5% higher, or else is kept if it is the first since that valley.
    """
    previous = valley = peak = x[0]
    last, first_since_valley = -1, False
    for i in range(len(turns)):
        value = x[abs(turns[i])]
        steep = abs(value - previous) >= step
        previous = value
        if turns[i] < 0:
            if steep:
                valley, first_since_valley = value, True
            continue
        climbed = not steep and value - valley >= step
        higher = climbed and value > _HIGHER * peak
        if higher and last >= 0:
            turns[last] = 0
        if steep or higher or (climbed and first_since_valley):
            last, peak, first_since_valley = i, value, False
        else:
            turns[i] = 0


@kernel
def _alternate(x: Floats, step: float, turns: Rows) -> int:
    """Drop valleys close under the last peak, then keep the best of neighbours of a kind."""
    peak, kept = x[0], 0
    for turn in turns:
        value = x[abs(turn)]
        if turn > 0:
            peak = value
        elif turn == 0 or peak - value < step:
            continue
        if kept == 0 or turns[kept - 1] * turn < 0:
            turns[kept] = turn
            kept += 1
        elif turn * (value - x[abs(turns[kept - 1])]) > 0:
            turns[kept - 1] = turn
    return kept


@kernel
def _heights(x: Floats, span: float, turns: Rows, out: Doubles) -> None:
    for first in range(min(len(turns), 2)):  # every second turn is of one kind
        low = high = x[abs(turns[first])]
        total, count = 0.0, (len(turns) - first + 1) // 2
        for i in range(first, len(turns), 2):
            value = x[abs(turns[i])]
            low, high, total = min(low, value), max(high, value), total + value
        if turns[first] > 0:
            out[2], out[3], out[4] = high - low, (high - low) / span, total / count
        else:
            out[7] = (high - low) / span


@kernel
def _distances(turns: Rows, rate: int, out: Doubles) -> None:
    first = 0 if turns[0] > 0 else 1
    gaps = (len(turns) - 1 - first) // 2
    if gaps > 0:
        mean, squares = (turns[first + 2 * gaps] - turns[first]) / gaps, 0.0
        for i in range(first + 2, len(turns), 2):
            gap = turns[i] + turns[i - 1] - mean
            squares += gap * gap
        out[0], out[1] = mean / rate, np.sqrt(squares / gaps) / rate


@kernel
def _slopes(x: Floats, turns: Rows, rate: int, out: Doubles) -> None:
    n = len(turns)
    for first in range(2):  # every second slope runs one way
        sign = 1 if (turns[0] > 0) == (first == 0) else -1
        total = squares = last = 0.0
        inner = 0
        for i in range(first, n + 1, 2):
            start, stop = abs(turns[i - 1]) if i else 0, abs(turns[i]) if i < n else len(x) - 1
            slope = (np.float64(x[stop]) - x[start]) * rate / (stop - start)
            if i < n:
                total, squares, inner = total + sign * slope, squares + slope * slope, inner + 1
            else:
                last = slope
        count = (n - first) // 2 + 1
        mean = (total + last) / count
        deviations = squares - 2 * mean * total + inner * mean * mean
        out[9 - sign] = mean
        out[10 - sign] = np.sqrt(deviations / count) if deviations > 1e-12 * squares else 0.0
