"""Descriptors of the waveform in frames of 20 ms."""

import numpy as np

from xcorpus import Floats
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.frames import SHORT_FRAME, STEP, checked_signal, frame_count, frames


def rms_energy(signal: Floats) -> Floats:
    """The root of each frame's mean square, with no window. Full scale is 1."""
    framed = frames(checked_signal(signal))
    return np.asarray(np.sqrt(np.einsum("ti,ti->t", framed, framed) / SHORT_FRAME))


def envelope(signal: Floats) -> Floats:
    """Each frame's largest absolute sample."""
    signal = checked_signal(signal)
    peaks = np.empty(frame_count(signal), np.float32)
    _largest(signal, SHORT_FRAME, STEP, peaks)
    return peaks


def zero_crossing_rate(signal: Floats) -> Floats:
    """Changes of sign per sample. A zero counts as one unless its neighbours share a sign."""
    signal = checked_signal(signal)
    rate = np.empty(frame_count(signal), np.float32)
    _crossing_rate(signal, SHORT_FRAME, STEP, rate)
    return rate


@kernel
def _crossing_rate(signal: Floats, size: int, step: int, out: Floats) -> None:
    for t in range(len(out)):
        x = signal[t * step : t * step + size]
        count = 0
        for i in range(len(x) - 2):
            count += (x[i] * x[i + 1] < 0) | ((x[i + 1] == 0) & (x[i] * x[i + 2] <= 0))
        out[t] = count / size


@kernel
def _largest(signal: Floats, size: int, step: int, out: Floats) -> None:
    for t in range(len(out)):
        x, peak = signal[t * step : t * step + size], np.float32(0)
        for i in range(len(x)):
            peak = max(peak, abs(x[i]))
        out[t] = peak
