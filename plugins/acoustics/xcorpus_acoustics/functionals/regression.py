"""Least-squares line and parabola over the frame index, with their mean squared errors.

The centroid is Σ t x / Σ x over the number of frames. It has no bound where x changes sign.
"""

import numpy as np
from numpy.typing import NDArray

from xcorpus import Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel

NAMES = (
    *("line_slope", "line_offset", "line_error"),
    *("parabola_a", "parabola_b", "parabola_c", "parabola_error", "centroid"),
)


@kernel
def compute(rows: Floats, lengths: Rows, out: NDArray[np.float64]) -> None:
    """Project on 1, u and u² - spread, which are orthogonal when u is the centred index."""
    for r in range(len(rows)):
        x, n = rows[r], lengths[r]
        if n == 0:
            continue
        middle, spread = (n - 1) / 2, (n * n - 1) / 12
        total = linear = quadratic = squares = 0.0
        for t in range(n):
            total += x[t]
        mean = total / n
        for t in range(n):
            u, d = t - middle, x[t] - mean
            linear += u * d
            quadratic += (u * u - spread) * d
            squares += d * d
        slope = linear / (n * spread) if n > 1 else 0.0
        bend = quadratic / (n * spread * (n * n - 4) / 15) if n > 2 else 0.0
        out[r, 0], out[r, 1] = slope, mean - slope * middle
        out[r, 2] = max(squares - slope * linear, 0.0) / n
        out[r, 3], out[r, 4] = bend, slope - 2 * bend * middle
        out[r, 5] = out[r, 1] + bend * (middle * middle - spread)
        out[r, 6] = max(out[r, 2] - bend * quadratic / n, 0.0)
        out[r, 7] = (linear / total + middle) / n if total != 0 else 0.0
