"""Formants: the poles of a linear predictor fitted to the spectrum below 5,500 Hz.

Selective linear prediction (Makhoul 1975) takes the autocorrelation from that part of the power
spectrum alone, which does the job of resampling to 11 kHz. As in Praat, ten poles give five
formants, and pre-emphasis starts at 50 Hz.

Telephone speech ends at 3,400 to 4,000 Hz. Ten poles would crowd into what is left and be counted
as formants, so it gets seven below 3,850 Hz, which is as many for each hertz.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcorpus import SAMPLE_RATE, Doubles, Floats
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.filter_bank import apply_bank
from xcorpus_acoustics.dsp.frames import SHORT_FRAME, checked_signal, frame_count
from xcorpus_acoustics.dsp.linear_prediction import predictors
from xcorpus_acoustics.dsp.spectrum import FREQUENCIES, mean_spectrum, power_spectra

_COUNT = 5
_HERTZ_PER_POLE = 550.0
_POLES, _NARROW_POLES = 10, 7
_TREBLE, _MIDDLE = (4700, 5500), (2000, 3200)  # Hz
_EMPTY = 1e-3  # treble ÷ middle: over -20 dB in full-band speech, and under -50 on the telephone
_EDGE = 50.0  # Hz: a pole this close to either end shapes the slope and is no formant
_EMPHASIS = np.float32(np.exp(-2 * np.pi * 50 / SAMPLE_RATE))
_WINDOW = np.hanning(482)[1:-1].astype(np.float32)  # 30 ms


@cache
def _cosines(poles: int) -> Doubles:
    """Lags × bins: the inverse Fourier transform of the band, by the trapezoid rule."""
    ceiling = poles * _HERTZ_PER_POLE
    angles = np.pi * FREQUENCIES[ceiling >= FREQUENCIES] / ceiling
    cosines = np.cos(np.arange(poles + 1)[:, None] * angles)
    cosines[:, [0, -1]] /= 2
    return np.asarray(cosines / (len(angles) - 1) / (_WINDOW**2).sum())


class Formants(NamedTuple):
    """Each is 5 formants × frames, lowest first, and 0 for those that a frame lacks."""

    frequency: Floats
    """Hz."""
    bandwidth: Floats
    """Hz."""
    amplitude: Floats
    """The pre-emphasised envelope's level there, in dB re white noise of variance 1."""


def lpc_formants(signal: Floats, *, narrow_band: bool = True) -> Formants:
    """Find the formants in a 30 ms Hann window around the centre of each 20 ms frame.

    With `narrow_band`, a signal with nothing above the telephone band has only the first three.
    """
    signal = checked_signal(signal)
    margin = (len(_WINDOW) - SHORT_FRAME) // 2
    emphasised = np.zeros(len(signal) + 2 * margin, np.float32)
    np.subtract(signal[1:], _EMPHASIS * signal[:-1], out=emphasised[margin + 1 : -margin])
    spectra = list(power_spectra(emphasised, _WINDOW))
    narrow = narrow_band and _lacks_treble(mean_spectrum(spectra))
    cosines = _cosines(_NARROW_POLES if narrow else _POLES)
    out = np.empty((3, _COUNT, frame_count(signal)), np.float32)
    for block, power in spectra:
        correlations = apply_bank(cosines, power).T.copy()
        correlations[:, 0] *= 1 + 1e-9  # a floor, for bands that hold nothing
        out[:, :, block] = _describe(predictors(correlations))
    return Formants(*out)


def _lacks_treble(power: Floats) -> bool:
    treble, middle = (power[slice(*FREQUENCIES.searchsorted(b))].mean() for b in (_TREBLE, _MIDDLE))
    return bool(treble < _EMPTY * middle)


def _describe(models: Doubles) -> Floats:
    """Turn frames × (error, a₁, a₂, ...) into (frequency, bandwidth, amplitude) × 5 × frames."""
    poles = np.zeros((len(models), models.shape[1] - 1), np.complex128)
    ceiling = poles.shape[1] * _HERTZ_PER_POLE
    _find_poles(models, poles)
    hertz = np.angle(poles) * (ceiling / np.pi)
    is_formant = (hertz > _EDGE) & (hertz < ceiling - _EDGE)
    order = np.where(is_formant, hertz, np.inf).argsort()
    lowest = np.arange(len(poles))[:, None], order[:, :_COUNT]
    chosen = np.where(is_formant[lowest], poles[lowest], 1)
    radii = np.abs(chosen)
    on_circle = chosen / radii
    response = np.ones_like(chosen)
    for coefficients in models.T[1:]:
        response = response * on_circle + coefficients[:, None]
    levels = 10 * np.log10(models[:, :1] / (np.abs(response) ** 2 + 1e-30) + 1e-30)
    bandwidths = np.abs(np.log(radii)) * (2 * ceiling / np.pi)
    table = np.array([hertz[lowest], bandwidths, levels]) * is_formant[lowest]
    return np.asarray(table.transpose(0, 2, 1), np.float32)


@kernel
def _find_poles(models: Doubles, poles: NDArray[np.complex128]) -> None:
    """Aberth's iteration on zⁿ + a₁ zⁿ⁻¹ + ..., starting from the poles of the frame before."""
    n = poles.shape[1]
    for t in range(len(models)):
        a, z = models[t], poles[t]
        if a[0] <= 0:
            continue
        warm = t > 0 and models[t - 1, 0] > 0
        for i in range(n):  # a little askew, since a conjugate pair could never become real
            angle = 2 * np.pi * (i + 0.4) / n
            z[i] = poles[t - 1, i] * (1 + 0.01j) if warm else complex(np.cos(angle), np.sin(angle))
        unsettled = (1 << n) - 1
        for _ in range(100):
            for i in range(n):
                if unsettled >> i & 1:
                    step = _aberth_step(a, z, i)
                    z[i] -= step
                    if step.real * step.real + step.imag * step.imag < 1e-10:
                        unsettled ^= 1 << i
            if not unsettled:
                break


@kernel
def _aberth_step(a: Doubles, z: NDArray[np.complex128], i: int) -> complex:
    value, slope, repulsion = 1 + 0j, 0j, 0j
    for k in range(len(z)):
        slope = slope * z[i] + value
        value = value * z[i] + a[k + 1]
        gap = z[i] - z[k]
        scale = 1 / (gap.real * gap.real + gap.imag * gap.imag + 1e-100)
        repulsion += complex(gap.real * scale, -gap.imag * scale)
    below = slope - value * repulsion
    scale = 1 / (below.real * below.real + below.imag * below.imag + 1e-100)
    return value * below.conjugate() * scale
