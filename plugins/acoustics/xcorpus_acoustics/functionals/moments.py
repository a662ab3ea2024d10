"""Moments of a contour's values, and of its course: the least-squares line and parabola.

Central moments are divided by the number of frames, and a Gaussian has kurtosis 3. The fits are
over the frame index, and their errors are mean squares. The centroid is Σ t x / Σ x over the number
of frames. It has no bound where x changes sign.
"""

import numpy as np

from xcorpus import Doubles, Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel

NAMES = (
    *("line_slope", "line_offset", "line_error"),
    *("parabola_a", "parabola_b", "parabola_c", "parabola_error", "centroid"),
    *("mean", "stddev", "skewness", "kurtosis"),
)


@kernel
def compute(rows: Floats, lengths: Rows, out: Doubles) -> None:
    """The fits project on 1, u and u² - spread, which are orthogonal if u is the centred index."""
    for r in range(len(rows)):
        x, n = rows[r], lengths[r]
        if n == 0:
            continue
        middle, spread = (n - 1) / 2, (n * n - 1) / 12
        total = linear = quadratic = second = third = fourth = 0.0
        for t in range(n):
            total += x[t]
        mean = total / n
        for t in range(n):
            u, d = t - middle, x[t] - mean
            linear += u * d
            quadratic += (u * u - spread) * d
            second += d * d
            third += d * d * d
            fourth += d * d * d * d
        slope = linear / (n * spread) if n > 1 else 0.0
        bend = quadratic / (n * spread * (n * n - 4) / 15) if n > 2 else 0.0
        out[r, 0], out[r, 1] = slope, mean - slope * middle
        out[r, 2] = max(second - slope * linear, 0.0) / n
        out[r, 3], out[r, 4] = bend, slope - 2 * bend * middle
        out[r, 5] = out[r, 1] + bend * (middle * middle - spread)
        out[r, 6] = max(out[r, 2] - bend * quadratic / n, 0.0)
        out[r, 7] = (linear / total + middle) / n if total != 0 else 0.0
        out[r, 8], variance = mean, second / n
        if variance > 0:
            out[r, 9] = np.sqrt(variance)
            out[r, 10] = third / n / (variance * out[r, 9])
            out[r, 11] = fourth / n / (variance * variance)
