"""Describes who is speaking, by one layer of spectral patterns and a linear map.

Each frame is described by itself. So the voiceprint of any part of a stretch is a sum over its
frames, and trying a cut costs nothing.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xcorpus import SAMPLE_RATE, Floats

STORED = Path(__file__).with_name("voices.npz")

_WINDOW, _HOP, _FFT, _BANDS = 400, 160, 512, 80
_TELEPHONE = slice(10, 55)  # the bands that any line carries
_PAUSE = 10 ** (-35 / 10)  # a frame 35 dB below its stretch's loudest is a pause
_FRAMES = 8  # of 20 ms, in a step

STEP = 2 * _HOP * _FRAMES
"""Samples between two places where a voice can change."""


class VoiceModel(NamedTuple):
    """What was fitted. A map has its intercepts as the last row."""

    patterns: Floats
    """From a frame's bands to how well it matches each pattern, which spans only a few."""
    projection: Floats
    """From `activations` to a voiceprint, in which voices differ most and emotions least."""
    counting: Floats = np.zeros(0, np.float32)
    """From `grouping.cues` to the log odds of each number of voices."""
    change_cost: float = 0
    """What a change of voice inside a stretch must gain."""

    def sums(self, spectra: Floats) -> Floats:
        """Give each step's sum of voiceprints, and its frames of speech as the last column."""
        summed = activations(spectra, self.patterns)
        return np.hstack([summed @ self.projection, summed[:, -1:]])


@functools.cache
def stored_model() -> VoiceModel:
    """Load the model that comes with xcorpus."""
    with np.load(STORED, allow_pickle=False) as arrays:
        stored = [arrays[name].astype(np.float32) for name in VoiceModel._fields]
    return VoiceModel._make(each if each.ndim else float(each) for each in stored)


def spectra_of(signal: Floats) -> Floats:
    """Give each frame's log-mel shape, whatever its level, and a 1. A pause has only zeros."""
    emphasised = signal - np.float32(0.97) * np.r_[np.float32(0), signal[:-1]]
    emphasised /= max(float(signal.std()), 1e-30)
    padded = np.pad(emphasised, (0, -len(signal) % STEP + _WINDOW - _HOP))
    taper = np.hanning(_WINDOW).astype(np.float32)
    spectrum = np.fft.rfft(sliding_window_view(padded, _WINDOW)[::_HOP] * taper, _FFT)
    bands = (np.square(spectrum.real) + np.square(spectrum.imag)) @ _mel_filters()
    logs = np.log(bands + 1e-6).reshape(-1, 2, _BANDS).mean(axis=1)
    powers = np.exp(logs).sum(axis=1, keepdims=True)
    shapes = np.hstack([logs - logs[:, _TELEPHONE].mean(axis=1)[:, None], np.ones_like(powers)])
    return np.asarray(shapes * (powers >= _PAUSE * powers.max()), np.float32)


def activations(spectra: Floats, patterns: Floats) -> Floats:
    """Give each step's sums of the rectified matches with the patterns, and of the spectra."""
    matches = spectra @ patterns
    np.maximum(matches, 0, out=matches)
    parts = (part.reshape(-1, _FRAMES, part.shape[1]).sum(axis=1) for part in (matches, spectra))
    return np.hstack(list(parts))


@functools.cache
def _mel_filters() -> Floats:
    mels = np.log1p(np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE) / 700)
    edges = np.linspace(np.log1p(20 / 700), mels[-1], _BANDS + 2)
    triangles = [np.interp(mels, edges[at : at + 3], [0, 1, 0]) for at in range(_BANDS)]
    return np.array(triangles, np.float32).T
