"""Mean and central moments, all divided by the number of frames. A Gaussian has kurtosis 3."""

import numpy as np
from numpy.typing import NDArray

from xcorpus import Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel

NAMES = ("mean", "stddev", "skewness", "kurtosis")


@kernel
def compute(rows: Floats, lengths: Rows, out: NDArray[np.float64]) -> None:
    for r in range(len(rows)):
        x, n = rows[r], lengths[r]
        if n == 0:
            continue
        total = second = third = fourth = 0.0
        for t in range(n):
            total += x[t]
        mean = total / n
        for t in range(n):
            d = x[t] - mean
            second += d * d
            third += d * d * d
            fourth += d * d * d * d
        variance = second / n
        out[r, 0] = mean
        if variance > 0:
            out[r, 1] = np.sqrt(variance)
            out[r, 2] = third / n / (variance * out[r, 1])
            out[r, 3] = fourth / n / (variance * variance)
