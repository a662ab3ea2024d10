"""Where the extremes lie, and the shares of time spent above levels, rising or curving.

A position is the first such frame's index over the number of frames. A level is a percentage of
the way from minimum to maximum, and a frame on it counts as below. Curving left is accelerating.
"""

import numpy as np

from xcorpus import Doubles, Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.contours import extremes

_LEVELS = (0.25, 0.5, 0.75, 0.9)

NAMES = (
    *("min_position", "max_position"),
    *(f"time_{side}{level * 100:.0f}" for level in _LEVELS for side in ("above", "below")),
    *("time_rising", "time_falling", "time_curving_left", "time_curving_right"),
)


def compute(rows: Floats, lengths: Rows, out: Doubles) -> None:
    _shares(rows, lengths, extremes(rows, lengths), out)


@kernel
def _shares(rows: Floats, lengths: Rows, ends: Floats, out: Doubles) -> None:
    for r in range(len(rows)):
        x, n = rows[r], lengths[r]
        if n == 0:
            continue
        low, high, lowest, highest = ends[r, 0], ends[r, 1], n, n
        for t in range(n):
            lowest = min(lowest, t if x[t] == low else n)
            highest = min(highest, t if x[t] == high else n)
        out[r, 0], out[r, 1] = lowest / n, highest / n
        for i in range(len(_LEVELS)):
            level = low + _LEVELS[i] * (high - low)
            above = 0
            for t in range(n):
                above += x[t] > level
            out[r, 2 + 2 * i], out[r, 3 + 2 * i] = above / n, (n - above) / n
        rising = falling = left = right = 0
        for t in range(n - 1):
            rising += x[t + 1] > x[t]
            falling += x[t + 1] < x[t]
        for t in range(n - 2):
            bend = np.float64(x[t]) + x[t + 2] - 2.0 * x[t + 1]
            left += bend > 0
            right += bend < 0
        out[r, 10], out[r, 11] = rising / max(n - 1, 1), falling / max(n - 1, 1)
        out[r, 12], out[r, 13] = left / max(n - 2, 1), right / max(n - 2, 1)
