"""Sharpens a rough pitch by its harmonics' instantaneous frequencies, as WORLD's StoneMask does.

StoneMask transforms each frame twice, and reads at most eight bins. Goertzel's recurrence gives
those bins alone, and so the same pitch in a fraction of the time.
"""

import numpy as np
from numpy.typing import NDArray

from xcorpus import Doubles, Rows
from xcorpus_acoustics.dsp.compilation import kernel

Pairs = NDArray[np.complex128]

_PERIODS = 3  # in a window
_HARMONICS = 6
_MOST_CHANGE = 0.2  # of the rough pitch


@kernel
def refined_pitch(samples: Doubles, rough: Doubles, centres: Rows, rate: int) -> Doubles:
    """Refine the F0 at each of the samples `centres`: Hz up to a twelfth of the rate, or 0."""
    pitch = rough.copy()
    for t in range(len(rough)):
        if rough[t] == 0:
            continue
        reach = int(_PERIODS / 2 * rate / rough[t] + 1)
        framed = _windowed(samples, centres[t] - 1, reach)
        first = _mean_fundamental(framed, rough[t], 2, rate)
        if 0 < first <= 2 * rough[t]:
            second = _mean_fundamental(framed, first, _HARMONICS, rate)
            if abs(second - rough[t]) <= _MOST_CHANGE * rough[t]:
                pitch[t] = second
    return pitch


@kernel
def _windowed(samples: Doubles, middle: int, reach: int) -> Pairs:
    """Pair the samples under a Blackman window with those under its falling slope."""
    size = 2 * reach + 1
    window, framed = np.zeros(size + 3), np.empty(size, np.complex128)
    turn, phase = np.exp(2j * np.pi / size), 1 + 0j
    for i in range(reach + 2):  # StoneMask's window peaks one sample after the middle
        height = 0.34 + 0.5 * phase.real + 0.16 * phase.real * phase.real
        window[np.uint64(reach + 2 - i)] = window[np.uint64(reach + 2 + i)] = height
        phase *= turn
    window[size + 1] = 0
    for i in range(size):
        sample = samples[np.uint64(min(max(middle - reach + i, 0), len(samples) - 1))]
        framed[i] = complex(sample * window[i + 1], sample * (window[i] - window[i + 2]) / 2)
    return framed


@kernel
def _mean_fundamental(framed: Pairs, f0: float, harmonics: int, rate: int) -> float:
    """Weigh the harmonics of `f0` by their amplitudes. Each is read at its nearest bin."""
    bins, angles = 4 << int(np.log2(len(framed))), np.empty(_HARMONICS)
    for k in range(_HARMONICS):
        angles[k] = 2 * np.pi / bins * min(int(f0 * bins / rate * (k + 1) + 0.5), bins // 2)
    hertz, multiples = 0.0, 1e-12
    for first in range(0, harmonics, 3):
        states = _resonate(framed, angles[first], angles[first + 1], angles[first + 2])
        for k in range(first, min(first + 3, harmonics)):
            (last, older), back = states[k - first], complex(np.cos(angles[k]), -np.sin(angles[k]))
            # Both transforms lack the same turn of phase, which cancels.
            value, slope = last.real - back * older.real, last.imag - back * older.imag
            power = value.real * value.real + value.imag * value.imag
            if power > 0:
                angle = angles[k] + (slope.imag * value.real - slope.real * value.imag) / power
                hertz += np.sqrt(power) * angle * rate / (2 * np.pi)
                multiples += np.sqrt(power) * (k + 1)
    return hertz / multiples


@kernel
def _resonate(
    framed: Pairs, low: float, middle: float, high: float
) -> tuple[tuple[complex, complex], ...]:
    """Give the last two states at three angles: at once, since each step waits for the last."""
    u, v, w = 2 * np.cos(low), 2 * np.cos(middle), 2 * np.cos(high)
    a = b = c = older_a = older_b = older_c = 0j
    for i in range(len(framed)):
        a, older_a = framed[i] - older_a + u * a, a
        b, older_b = framed[i] - older_b + v * b, b
        c, older_c = framed[i] - older_c + w * c, c
    return (a, older_a), (b, older_b), (c, older_c)
