"""Whisper's input: a log-mel spectrogram of 25 ms frames, 10 ms apart (Radford et al. 2023)."""

import functools

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xcorpus import SAMPLE_RATE, Floats

HOP = 160
_FRAME = 400
_HANN = np.hanning(_FRAME + 1)[:-1].astype(np.float32)
_RANGE = 8  # bels below the loudest value that are kept


def log_mel(signal: Floats, bands: int) -> Floats:
    """Give frames × bands, scaled to about ±1."""
    frames = sliding_window_view(np.pad(signal, _FRAME // 2, "reflect"), _FRAME)[::HOP][:-1]
    spectrum = np.fft.rfft(frames * _HANN, norm="ortho")
    power = np.square(spectrum.real) + np.square(spectrum.imag)
    bels = np.log10(np.maximum(power @ _filters(bands), 1e-10))
    return np.asarray((np.maximum(bels, bels.max() - _RANGE) + 4) / 4, np.float32)


@functools.cache
def _filters(bands: int) -> Floats:
    """Slaney's triangles of equal area: evenly spaced up to 1 kHz, and logarithmically above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE)[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    return np.asarray(triangles * 2 / (high - low) * _FRAME, np.float32)
