"""Synthetic babble from the WORLD vocoder, with the prosody that is typical of an emotion."""

import warnings
from typing import NamedTuple

import numpy as np

from xcorpus import SAMPLE_RATE, Doubles

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "pkg_resources is deprecated")
    import pyworld

_STEP = 0.005  # seconds per frame
_HERTZ = np.linspace(0, SAMPLE_RATE / 2, 513)
_VOWELS = np.array(
    [(730, 1090, 2440), (530, 1840, 2480), (290, 2250, 3000), (550, 860, 2410), (320, 880, 2240)]
)
_BANDWIDTHS = (90, 110, 170, 250)
_FOURTH_FORMANT = 3500


class Manner(NamedTuple):
    """A way of speaking, as a change from neutral."""

    pitch: float
    """Semitones."""
    melody: float
    """Doublings of the pitch range."""
    level: float
    """Decibels."""
    tempo: float
    """Doublings of the syllable rate."""
    effort: float
    """Decibels per octave by which the spectrum flattens."""
    breath: float
    """Doublings of the noise in the voice."""


EMOTIONS = {
    "anger": Manner(pitch=4, melody=0.6, level=7, tempo=0.2, effort=3, breath=-0.3),
    "joy": Manner(pitch=6, melody=1, level=4, tempo=0.1, effort=1.2, breath=0),
    "neutral": Manner(pitch=0, melody=0, level=0, tempo=0, effort=0, breath=0),
    "sadness": Manner(pitch=-1.5, melody=-0.8, level=-5, tempo=-0.35, effort=-2, breath=1),
}
SPREAD = Manner(pitch=1.6, melody=0.35, level=2.2, tempo=0.12, effort=0.9, breath=0.4)
"""How much one take of an emotion differs from the next."""


class Voice(NamedTuple):
    """A speaker's own pitch in Hz, and the factor by which the vocal tract raises the formants."""

    pitch: float
    tract: float


def speak(voice: Voice, manner: Manner, random: np.random.Generator) -> Doubles:
    """Synthesise a few syllables, each a hiss and a vowel."""
    count = int(random.integers(5, 8))
    lengths = 0.2 / 2**manner.tempo * random.uniform(0.7, 1.3, count)
    edges = np.r_[0, np.cumsum(lengths)]
    time = np.arange(0, edges[-1], _STEP)
    syllable, phase = np.divmod(np.interp(time, edges, np.arange(count + 1)), 1)
    centres, voiced = edges[:-1] + 0.6 * lengths, phase > 0.25

    accents = random.normal(size=count)
    tune = 1.6 * 2**manner.melody * np.interp(time, centres, accents) - 2 * time / edges[-1]
    pitch = voice.pitch * 2 ** ((manner.pitch + tune) / 12)

    targets = np.c_[_VOWELS[random.integers(len(_VOWELS), size=count)], [_FOURTH_FORMANT] * count]
    vowel = np.ones((len(time), len(_HERTZ)))
    for target, bandwidth in zip(voice.tract * targets.T, _BANDWIDTHS, strict=True):
        formant = np.interp(time, centres, target)[:, None]
        vowel *= formant**4 / ((formant**2 - _HERTZ**2) ** 2 + (bandwidth * _HERTZ) ** 2)
    vowel *= 10 ** ((manner.effort - 4) * np.log2(1 + _HERTZ / 300) / 10)
    hiss = 1e-3 + np.exp(-(((_HERTZ - 5000 * voice.tract) / 1500) ** 2))
    shape = np.where(voiced[:, None], vowel / vowel.mean(axis=1, keepdims=True), 0.02 * hiss)
    decibels = manner.level - 36 + 2 * accents[syllable.astype(int)]
    power = 10 ** (decibels / 10) * (0.02 + np.sin(np.pi * phase) ** 2)

    noise = np.minimum(0.02 * 2**manner.breath * (1 + (_HERTZ / 1500) ** 2), 0.99)
    speech = pyworld.synthesize(
        np.where(voiced, pitch, 0.0),
        shape * power[:, None] + 1e-14,
        np.where(voiced[:, None], noise, 1.0),
        SAMPLE_RATE,
        _STEP * 1000,
    )
    return np.pad(speech, SAMPLE_RATE // 10)
