"""The time grid: frame `t` starts at sample `160 t`, and only whole frames count."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from xcorpus import SAMPLE_RATE, Floats, XcError
from xcorpus_acoustics.dsp.compilation import kernel_layout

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
    if not np.isfinite(signal).all():
        raise XcError("The signal holds NaN or infinite samples. Repair it or leave it out.")
    return kernel_layout(signal)


def frame_count(signal: Floats, size: int = SHORT_FRAME) -> int:
    """Count the whole frames of `size` samples."""
    return (len(signal) - size) // STEP + 1


def frames(signal: Floats, size: int = SHORT_FRAME) -> Floats:
    """View a signal as frames × samples, without copying it."""
    stride = signal.strides[0]
    shape = frame_count(signal, size), size
    return as_strided(signal, shape, (STEP * stride, stride), writeable=False)
