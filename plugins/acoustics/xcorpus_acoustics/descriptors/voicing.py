"""Whether a sound is voiced, and its level."""

import numpy as np

from xcorpus import SAMPLE_RATE, Floats
from xcorpus_acoustics.descriptors.energy import rms_energy
from xcorpus_acoustics.descriptors.world import repetition, world_pitch
from xcorpus_acoustics.dsp.frames import FRAME_RATE, STEP

_LEAST_VOICED = 5  # frames without a break
_COMPARED = 512  # samples
_LEAST_REPETITION = 0.6  # the pitch tracker also finds a pitch in noise


def is_voiced(signal: Floats) -> bool:
    """Look for 50 ms of unbroken voicing, a second at a time and loudest first."""
    pieces = np.array_split(signal, max(1, round(len(signal) / SAMPLE_RATE)))
    loudest_first = sorted(pieces, key=lambda piece: -float(piece @ piece))
    return any(_has_voicing(piece) for piece in loudest_first)


def level(signal: Floats) -> Floats:
    """Give each frame's level in dB, over 50 ms."""
    width = FRAME_RATE // 20
    power = np.convolve(rms_energy(signal) ** 2, np.ones(width) / width, "valid")
    return np.asarray(10 * np.log10(np.pad(power, width // 2, "edge") + 1e-12), np.float32)


def _has_voicing(signal: Floats) -> bool:
    hertz = world_pitch(signal)
    lags = np.rint(SAMPLE_RATE / np.where(hertz > 0, hertz, np.inf)).astype(np.intp)
    alike = repetition(signal.astype(np.float64), np.arange(len(lags)) * STEP, lags, _COMPARED)
    return bool(_LEAST_VOICED in np.convolve(alike > _LEAST_REPETITION, [1] * _LEAST_VOICED))
