"""Means other than the arithmetic one.

Flatness is the geometric mean of the nonzero absolute values over the mean of all absolute values.
"""

import numpy as np

from xcorpus import Doubles, Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.logarithm import log_magnitudes

NAMES = ("root_mean_square", "positive_mean", "flatness")


def compute(rows: Floats, lengths: Rows, out: Doubles) -> None:
    _means(rows, log_magnitudes(rows), lengths, out)


@kernel
def _means(rows: Floats, logs: Floats, lengths: Rows, out: Doubles) -> None:
    for r in range(len(rows)):
        x, log, n = rows[r], logs[r], lengths[r]
        squares = absolute = positive = log_sum = 0.0
        positives = nonzeros = 0
        for t in range(n):
            value = np.float64(x[t])
            squares += value * value
            absolute += abs(value)
            positive += max(value, 0.0)
            log_sum += log[t]
            positives += int(value > 0)
            nonzeros += int(value != 0)
        if nonzeros:
            out[r, 0] = np.sqrt(squares / n)
            out[r, 1] = positive / max(positives, 1)
            out[r, 2] = np.exp(log_sum / nonzeros) * n / absolute
