"""Synthetic signals whose pitch, formants and perturbation are known."""

import numpy as np
from scipy.signal import lfilter, resample

RATE = 16_000
FORMANTS = (700, 1300, 2500, 3500, 4600)
BANDWIDTHS = (110, 130, 160, 200, 250)
_TRACT_RATE = 11_000  # a vocal tract has five formants in this band


def vowel(f0=120.0, seconds=1.0, *, jitter=0.0, shimmer=0.0, hnr=60.0, formants=FORMANTS):
    """A pulse train through resonators, made at 8 × the rate so that periods are not rounded.

    Cycles vary at random, and are scaled to have exactly the given local jitter and shimmer.
    """
    random, fine = np.random.default_rng(0), 8 * _TRACT_RATE
    steps = random.uniform(-1, 1, (2, int(f0 * seconds * 1.2)))
    steps /= np.abs(np.diff(steps)).mean(axis=1, keepdims=True)
    pulses = np.rint(np.cumsum(1 + jitter * steps[0]) * fine / f0).astype(int)
    x = np.zeros(pulses[-1] + 1)
    x[pulses] = 1 + shimmer * steps[1]
    x = resample(x[: int(seconds * fine)], int(seconds * _TRACT_RATE))
    for frequency, bandwidth in zip(formants, BANDWIDTHS, strict=True):
        pole = np.exp((-np.pi * bandwidth + 2j * np.pi * frequency) / _TRACT_RATE)
        x = lfilter([1], [1, -2 * pole.real, abs(pole) ** 2], x)
    x = resample(lfilter([1], [1, -0.9], x), int(seconds * RATE))
    x = (x - x.mean()) / x.std()
    return (0.1 * (x + random.normal(0, 10 ** (-hnr / 20), len(x)))).astype(np.float32)


def noise(samples, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, samples).astype(np.float32)


def utterance():
    """Noise, a low vowel, digital silence with an offset, and a high vowel: 3 s."""
    return np.concatenate(
        [noise(8000) / 10, vowel(110, hnr=25), np.full(8000, 1e-4, np.float32), vowel(230, hnr=25)]
    )
