"""The time grid: frame `t` starts at sample `160 t`, and only whole frames count."""

import numpy as np
from numpy.typing import NDArray

from xcorpus import SAMPLE_RATE, Floats, XcError
from xcorpus_acoustics.dsp.compilation import kernel, kernel_layout

STEP = 160
"""Samples from one frame to the next: 10 ms."""
FRAME_RATE = SAMPLE_RATE // STEP
SHORT_FRAME = 320
"""20 ms, for energy and spectrum."""
LONG_FRAME = 960
"""60 ms, for whatever needs several pitch periods."""

_SHORTEST = 1590  # 100 ms, less what a resampler may round away


def checked_signal(signal: Floats) -> Floats:
    """Refuse what no descriptor can describe, and give the rest the one layout kernels take."""
    signal = np.asarray(signal)
    if signal.dtype.kind != "f" or signal.ndim != 1 or len(signal) < _SHORTEST:
        raise XcError(
            f"Acoustic descriptors take 100 ms or more of 16 kHz mono float samples, not "
            f"{signal.dtype} of shape {signal.shape}. Get them from xcorpus.prepare_audio."
        )
    if not is_finite(signal := kernel_layout(signal)):
        raise XcError("The signal holds NaN or infinite samples. Repair it or leave it out.")
    return signal


def is_finite(values: Floats) -> bool:
    """Whether all values in a kernel's layout are. Kernels assume so, and must look at the bits."""
    return _has_no_full_exponent(values.reshape(-1).view(np.int32))


@kernel
def _has_no_full_exponent(bits: NDArray[np.int32]) -> bool:
    largest = np.int32(0)
    for i in range(len(bits)):
        largest = max(largest, np.int32(bits[i] & 0x7FFFFFFF))
    return bool(largest < 0x7F800000)


def frame_count(signal: Floats, size: int = SHORT_FRAME) -> int:
    """Count the whole frames of `size` samples."""
    return (len(signal) - size) // STEP + 1


def frames(signal: Floats, size: int = SHORT_FRAME) -> Floats:
    """View a `checked_signal` as frames × samples, without copying it."""
    shape = frame_count(signal, size), size
    return np.ndarray(shape, np.float32, signal, strides=(STEP * signal.itemsize, signal.itemsize))
