"""Linear prediction by the autocorrelation method (Makhoul 1975)."""

import numpy as np

from xcorpus import Doubles
from xcorpus_acoustics.dsp.compilation import kernel


@kernel
def predictors(correlations: Doubles) -> Doubles:
    """Turn each row of autocorrelations, from lag 0 on, into the error, then a₁, a₂, ...

    The error is summed and squared, and its filter is 1 + Σ aₖ z⁻ᵏ. This is Levinson's recursion.
    """
    out = np.zeros(correlations.shape)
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
    return out
