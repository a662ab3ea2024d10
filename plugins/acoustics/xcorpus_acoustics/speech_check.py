"""Whether a sound is speech."""

from typing import Literal

import numpy as np

from xcorpus import SAMPLE_RATE, Floats
from xcorpus_acoustics.energy import rms_energy
from xcorpus_acoustics.frames import FRAME_RATE, STEP
from xcorpus_acoustics.world import world_pitch

_LEAST_VOICED = 5  # frames without a break
_COMPARED = 512  # samples
_LEAST_REPETITION = 0.6  # the pitch tracker also finds a pitch in noise
_LEAST_SWING = 4.0  # dB between loud and quiet frames: steady noise, hums and beeps have less
_LEAST_MELODY = 0.3  # semitones between the highest and lowest pitch
_WORD = 0.3 * SAMPLE_RATE  # a word that was cut this short need not swing


def why_not_speech(signal: Floats) -> Literal["unvoiced", "steady"] | None:
    """Give None for speech: 50 ms of unbroken voicing, a pitch that moves, and a level that swings.

    Noise and whispers are `unvoiced`, and hum and beeps `steady`. Music and sirens can pass. The
    signal is searched a second at a time, loudest first, since most clips have their speech there.
    """
    whitened = np.diff(signal, prepend=signal[:1])  # rumble alone makes the level swing
    swings = len(signal) < _WORD or np.ptp(np.percentile(level(whitened), [5, 95])) >= _LEAST_SWING
    pieces = np.array_split(signal, max(1, round(len(signal) / SAMPLE_RATE)))
    voiced, pitches = False, np.zeros(0, np.float32)
    for piece in sorted(pieces, key=lambda piece: -float(piece @ piece)):
        hertz = world_pitch(piece)
        voiced = voiced or _has_voicing(piece, hertz)
        pitches = np.concatenate([pitches, hertz[hertz > 0]])
        if voiced and not swings:
            break
        if voiced and np.ptp(12 * np.log2(np.percentile(pitches, [5, 95]))) >= _LEAST_MELODY:
            return None
    return "steady" if voiced else "unvoiced"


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
