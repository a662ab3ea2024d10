"""Filter banks as matrix products that skip zero weights.

BLAS would multiply by the zeros, which are most of a bank, and its rounding may depend on how many
threads it has.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from xcorpus import Floats
from xcorpus_acoustics.dsp.compilation import kernel

Precision = TypeVar("Precision", np.float32, np.float64)


@kernel
def apply_bank(weights: NDArray[Precision], spectra: Floats) -> NDArray[Precision]:
    """(filters × bins) @ (bins × frames), summed in the precision of the weights."""
    out = np.zeros((len(weights), spectra.shape[1]), weights.dtype)
    for k in range(weights.shape[1]):
        for f in range(len(weights)):
            weight = weights[f, k]
            if weight != 0:
                for t in range(spectra.shape[1]):
                    out[f, t] += weight * spectra[k, t]
    return out
