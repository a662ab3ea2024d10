"""Pitch from the autocorrelation (Boersma 1993), which needs no energy at the fundamental.

In a narrow band one harmonic may outweigh the others, and the waveform then repeats at its
frequency too. The envelope does not: neighbouring harmonics beat at F0. So the two are averaged.
The thresholds and costs are Praat's standard ones, but for a higher cost of low octaves.
"""

import numpy as np

from xcorpus import SAMPLE_RATE, Doubles, Floats
from xcorpus_acoustics.descriptors.energy import envelope
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.frames import SHORT_FRAME, frame_count
from xcorpus_acoustics.dsp.spectrum import power_spectra

FLOOR, CEILING = 60.0, 800.0
"""Hz, between which F0 is sought."""

_WINDOW = np.hanning(802)[1:-1].astype(np.float32)  # three of the longest periods
_SIZE = 1024  # samples, to which `power_spectra` pads the window
_FINE = 2  # lags to a sample. With fewer, a high voice's peak reads lower than its multiples.
_LAG_RATE = _FINE * SAMPLE_RATE
_SHORTEST, _LONGEST = int(_LAG_RATE / CEILING), int(_LAG_RATE / FLOOR)
_TAPER = np.fft.irfft(np.abs(np.fft.rfft(_WINDOW, _SIZE)) ** 2, _FINE * _SIZE)[: _LONGEST + 2]
_AT_ONCE = 16  # frames
_CANDIDATES = 8  # in each frame. The first stands for unvoiced.
_VOICING, _SILENCE = 0.45, 0.03
_OCTAVE_COST, _JUMP_COST, _SWITCH_COST = 0.025, 0.35, 0.14
_LOW_HARMONICS, _DRIFT = 1000.0, 50.0  # Hz
_FLAT = 1e-3  # an envelope with less of the power, such as a pure tone's, counts for less


def autocorrelation_pitch(signal: Floats) -> Doubles:
    """F0 in Hz at the centre of each 20 ms frame. Unvoiced is 0."""
    hertz = np.zeros((frame_count(signal), _CANDIDATES))
    strengths = np.full(hertz.shape, -np.inf)
    padded = np.pad(signal - signal.mean(), (len(_WINDOW) - SHORT_FRAME) // 2)
    spectra = (power_spectra(samples, _WINDOW) for samples in (padded, _beats(padded)))
    for (block, waveform), (_, beats) in zip(*spectra, strict=True):
        total = waveform.sum(axis=0)
        power = waveform + beats * (total / (beats.sum(axis=0) + _FLAT * total + 1e-30))
        _best_peaks(_correlations(power), hertz[block], strengths[block])
    peaks = envelope(signal)
    quiet = 2 - peaks / (peaks.max() + 1e-30) * (1 + _VOICING) / _SILENCE
    strengths[:, 0] = _VOICING + np.maximum(quiet, 0)
    return _best_path(hertz, strengths)


def _correlations(power: Floats) -> Doubles:
    """Turn bins × frames into frames × lags, in pieces that stay in the cache."""
    out = np.empty((power.shape[1], len(_TAPER)), np.float32)
    wide = np.zeros((_AT_ONCE, _FINE * _SIZE // 2 + 1), np.complex128)  # NumPy pads without SIMD
    for start in range(0, len(out), _AT_ONCE):
        rows = power[:, start : start + _AT_ONCE].T
        wide.real[: len(rows), : len(power)] = rows
        out[start : start + _AT_ONCE] = np.fft.irfft(wide[: len(rows)])[:, : len(_TAPER)]
    return np.asarray(out / _TAPER, np.float64)


def _beats(signal: Floats) -> Floats:
    """The Hilbert envelope of the low harmonics, without its drift."""
    size = (len(signal) // 2048 + 2) * 2048  # quick to transform, and the ends stay apart
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    low = np.fft.rfft(signal, size) / (1 + np.square((hertz / _LOW_HARMONICS) ** 2))
    outline = np.fft.rfft(np.abs(np.fft.ifft(2 * low, size)))
    outline -= outline / (1 + np.square((hertz / _DRIFT) ** 2))
    return np.fft.irfft(outline)[: len(signal)].astype(np.float32)


@kernel
def _best_peaks(correlations: Doubles, hertz: Doubles, strengths: Doubles) -> None:
    """Keep each frame's strongest peaks, each at the vertex of its parabola."""
    for t in range(len(correlations)):
        r = correlations[t]
        strengths[t, :] = -np.inf
        for lag in range(_SHORTEST, _LONGEST + 1):
            if r[lag - 1] < r[lag] >= r[lag + 1] and r[lag] > _VOICING / 2 * r[0] > 0:
                slope = (r[lag + 1] - r[lag - 1]) / 2
                shift = slope / (2 * r[lag] - r[lag - 1] - r[lag + 1])
                height, f0 = (r[lag] + slope * shift / 2) / r[0], _LAG_RATE / (lag + shift)
                strength = min(height, 1 / height) - _OCTAVE_COST * np.log2(CEILING / f0)
                weakest = 1 + _place_of_least(strengths[t, 1:], 1.0)
                if strength > strengths[t, weakest]:
                    hertz[t, weakest], strengths[t, weakest] = f0, strength


@kernel
def _best_path(hertz: Doubles, totals: Doubles) -> Doubles:
    """Viterbi's search, which turns the candidates' strengths into `totals` in place."""
    before, pitch = np.zeros(hertz.shape, np.int64), np.zeros(len(hertz))
    octaves = np.log2(np.maximum(hertz, 1.0))
    for t in range(1, len(hertz)):
        for now in range(_CANDIDATES):
            best = -np.inf
            for then in range(_CANDIDATES):
                if now and then:
                    cost = _JUMP_COST * abs(octaves[t, now] - octaves[t - 1, then])
                else:
                    cost = _SWITCH_COST if now or then else 0.0
                if totals[t - 1, then] - cost > best:
                    best, before[t, now] = totals[t - 1, then] - cost, then
            totals[t, now] += best
    state = _place_of_least(totals[-1], -1.0)
    for t in range(len(hertz) - 1, -1, -1):
        pitch[t], state = hertz[t, state], before[t, state]
    return pitch


@kernel
def _place_of_least(values: Doubles, sign: float) -> int:
    place = 0
    for i in range(len(values)):
        if sign * values[i] < sign * values[place]:
            place = i
    return place
