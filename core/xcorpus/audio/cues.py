"""Three facts of a recording that say little of emotion, but can give a class away."""

import numpy as np

from xcorpus.audio.fingerprints import folded_spectra
from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import SAMPLE_RATE

CUES = ("length", "bandwidth", "noise_floor")
"""Columns of the utterance table: seconds of speech, hertz, and decibels below full scale."""

_BLOCK = SAMPLE_RATE // 50
HERTZ, _BAND = 5, 250  # between the values of a spectrum, and in a band
_EDGE = 1e-4  # of the median band's power below 3.5 kHz


def cues_of(signal: Floats, power: Floats | None = None) -> tuple[float, float, float]:
    """Give the `CUES` of 16 kHz audio of 100 ms or more, whose `Examined.power` may be at hand."""
    power = folded_spectra([signal], HERTZ)[0] ** 2 if power is None else power
    bands = power[:-1].reshape(-1, _BAND // HERTZ).mean(axis=1)
    heard = np.flatnonzero(bands >= _EDGE * np.sort(bands[: 3500 // _BAND])[1750 // _BAND])
    blocks = signal[: len(signal) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    levels = np.sort(np.einsum("ij,ij->i", blocks, blocks)) / _BLOCK
    floor = 10 * np.log10(levels[len(levels) // 20] + 1e-10)
    return len(signal) / SAMPLE_RATE, float(_BAND * (heard[-1] + 1)), round(float(floor), 2)
