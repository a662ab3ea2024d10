"""Linear prediction of order 5: its error per frame, and a₁ to a₅ of 1 + Σ aₖ z⁻ᵏ."""

import numpy as np
from numpy.typing import NDArray

from xcorpus import Floats, Rows
from xcorpus_acoustics.dsp.linear_prediction import linear_prediction

NAMES = ("lp_gain", "lp1", "lp2", "lp3", "lp4", "lp5")


def compute(rows: Floats, lengths: Rows, out: NDArray[np.float64]) -> None:
    out[:] = linear_prediction(rows, lengths, order=5)
    out[:, 0] /= np.maximum(lengths, 1)
