"""Linear prediction by the autocorrelation method (Makhoul 1975)."""

import numpy as np
from numpy.typing import NDArray

from xcorpus import Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel


def linear_prediction(rows: Floats, lengths: Rows, order: int) -> NDArray[np.float64]:
    """For the first `lengths` values of each row: the summed squared error, then a₁, a₂, ...

    The error's filter is 1 + Σ aₖ z⁻ᵏ.
    """
    correlations = np.zeros((len(rows), order + 1))
    _autocorrelate(rows, lengths, correlations)
    return predictors(correlations)


def predictors(correlations: NDArray[np.float64]) -> NDArray[np.float64]:
    """Turn each row of autocorrelations, from lag 0 on, into the error, then a₁, a₂, ..."""
    out = np.zeros(correlations.shape)
    _levinson(correlations, out)
    return out


@kernel
def _autocorrelate(rows: Floats, lengths: Rows, out: NDArray[np.float64]) -> None:
    x = np.empty(rows.shape[1])
    for r in range(len(rows)):
        for t in range(lengths[r]):
            x[t] = rows[r, t]
        for lag in range(out.shape[1]):
            total = 0.0
            for t in range(lengths[r] - lag):
                total += x[t] * x[np.uint64(t + lag)]
            out[r, lag] = total


@kernel
def _levinson(correlations: NDArray[np.float64], out: NDArray[np.float64]) -> None:
    for r in range(len(out)):
        c, a, error = correlations[r], out[r], correlations[r, 0]
        for m in range(1, len(a)):
            if error <= 1e-14 * c[0]:  # nothing is left to predict
                break
            residual = c[m]
            for k in range(1, m):
                residual += a[k] * c[m - k]
            reflection = -residual / error
            for k in range(1, m // 2 + 1):
                a[k], a[m - k] = a[k] + reflection * a[m - k], a[m - k] + reflection * a[k]
            a[m] = reflection
            error *= 1 - reflection * reflection
        a[0] = max(error, 0.0)
