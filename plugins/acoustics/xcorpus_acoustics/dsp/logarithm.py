"""A float32 logarithm in SIMD. NumPy's take three to six times as long without AVX-512."""

import numpy as np

from xcorpus import Floats
from xcorpus_acoustics.dsp.compilation import kernel

_LEAST = np.finfo(np.float32).tiny
_ROOT_HALF = np.float32(0.5**0.5).view(np.int32)


@kernel
def log_magnitudes(rows: Floats) -> Floats:
    """Give ln |x|. Zeros give 0, so that they drop out of a sum, and subnormals count as 2⁻¹²⁶.

    With x = 2ⁿ m and m within a factor √2 of 1, ln x = n ln 2 + 2 artanh((m - 1) / (m + 1)).
    """
    f, values, out = np.float32, rows.ravel(), np.empty(rows.size, np.float32)
    for i in range(len(values)):
        x = abs(values[i])
        bits = f(max(x, _LEAST)).view(np.int32)
        n = np.int32(np.int32(bits - _ROOT_HALF) >> 23)
        m = np.int32(bits - (n << 23)).view(np.float32)
        s = (m - f(1)) / (m + f(1))
        z = s * s
        series = s * (f(2) + z * (f(2 / 3) + z * (f(2 / 5) + z * (f(2 / 7) + z * f(2 / 9)))))
        out[i] = f(n) * f(0.6931471805599453) + series if x > 0 else f(0)
    return out.reshape(rows.shape)
