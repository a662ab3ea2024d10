"""Whether a sound is voiced, and its level."""

import numpy as np

from xcorpus import SAMPLE_RATE, Floats
from xcorpus_acoustics.descriptors.energy import rms_energy
from xcorpus_acoustics.descriptors.world import world_pitch
from xcorpus_acoustics.dsp.frames import FRAME_RATE, STEP

_LEAST_VOICED = 5  # frames without a break
_COMPARED = 512  # samples
_LEAST_REPETITION = 0.6  # the pitch tracker also finds a pitch in noise


def is_voiced(signal: Floats) -> bool:
    """Look for 50 ms of unbroken voicing, a second at a time and loudest first."""
    pieces = np.array_split(signal, max(1, round(len(signal) / SAMPLE_RATE)))
    loudest_first = sorted(pieces, key=lambda piece: -float(piece @ piece))
    return any(_has_voicing(piece, world_pitch(piece)) for piece in loudest_first)


def level(signal: Floats) -> Floats:
    """Give each frame's level in dB, over 50 ms."""
    width = FRAME_RATE // 20
    power = np.convolve(rms_energy(signal) ** 2, np.ones(width) / width, "valid")
    return np.asarray(10 * np.log10(np.pad(power, width // 2, "edge") + 1e-12), np.float32)


def _has_voicing(signal: Floats, hertz: Floats) -> bool:
    run = 0
    for frame, pitch in enumerate(hertz):
        repeats = pitch and _repeats(signal[frame * STEP :], round(SAMPLE_RATE / pitch))
        if (run := run + 1 if repeats else 0) == _LEAST_VOICED:
            return True
    return False


def _repeats(signal: Floats, period: int) -> bool:
    later = signal[period : period + _COMPARED]
    now = signal[: len(later)]
    return bool(now @ later > _LEAST_REPETITION * np.sqrt((now @ now) * (later @ later)))
