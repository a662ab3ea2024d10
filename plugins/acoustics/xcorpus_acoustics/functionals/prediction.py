"""Linear prediction of order 5: its error per frame, and a₁ to a₅ of 1 + Σ aₖ z⁻ᵏ."""

import numpy as np

from xcorpus import Doubles, Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.linear_prediction import predictors

NAMES = ("lp_gain", "lp1", "lp2", "lp3", "lp4", "lp5")


def compute(rows: Floats, lengths: Rows, out: Doubles) -> None:
    _autocorrelate(rows, lengths, out)
    out[:] = predictors(out)
    out[:, 0] /= np.maximum(lengths, 1)


@kernel
def _autocorrelate(rows: Floats, lengths: Rows, out: Doubles) -> None:
    x = np.empty(rows.shape[1])
    for r in range(len(rows)):
        for t in range(lengths[r]):
            x[t] = rows[r, t]
        for lag in range(out.shape[1]):
            total = 0.0
            for t in range(lengths[r] - lag):
                total += x[t] * x[np.uint64(t + lag)]
            out[r, lag] = total
