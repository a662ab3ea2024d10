"""Pitch and voicing by subharmonic summation (Hermes 1988), in frames of 60 ms."""

import numpy as np
from numpy.typing import NDArray

from xcorpus import SAMPLE_RATE, Floats, Rows
from xcorpus_acoustics.compilation import kernel
from xcorpus_acoustics.frames import LONG_FRAME, checked_signal, frame_count
from xcorpus_acoustics.spectrum import power_spectra

_FLOOR, _CEILING = 52.0, 620.0
_HARMONICS = 15
_VOICED = 0.7

_GAUSSIAN = np.exp(-0.5 * (np.linspace(-1, 1, LONG_FRAME) / 0.4) ** 2).astype(np.float32)
_BINS = np.fft.rfftfreq(1024, 1 / SAMPLE_RATE)
_GRID = np.linspace(np.log2(25), np.log2(8000), 513)
"""Where the spectrum is read and pitches are scored, in octaves above 1 Hz."""
_PER_OCTAVE = len(_GRID) / (_GRID[-1] - _GRID[0])
_SHIFTS = (_PER_OCTAVE * np.log2(np.arange(1, _HARMONICS + 1))).astype(np.intp)
_DECAY = (0.85 ** np.arange(_HARMONICS)).astype(np.float32)
_MEAN_SCORE = (np.arange(len(_GRID))[:, None] >= _SHIFTS) @ _DECAY / np.float32(len(_GRID))
"""Weights on the grid's spectrum that give the mean score of all pitches on the grid."""
_FIRST, _STOP = np.searchsorted(_GRID, np.log2([_FLOOR, _CEILING]))


def _interpolation() -> tuple[Rows, Floats]:
    """For each grid point, the first of four bins, and their weights in a cubic through them."""
    octaves = np.log2(np.maximum(_BINS, _BINS[1] / 2))
    first = np.clip(np.searchsorted(octaves, _GRID) - 2, 0, len(_BINS) - 4)
    nodes = octaves[first[:, None] + np.arange(4)] - _GRID[:, None]
    cubic = np.linalg.inv(nodes[:, :, None] ** np.arange(4))[:, 0]
    above_hum = (np.arange(len(_GRID)) + 2) / _PER_OCTAVE - np.log2(65 / 50)
    sensitivity = 0.5 + np.arctan(3 * above_hum) / np.pi
    return first, np.ascontiguousarray(cubic * sensitivity[:, None], np.float32)


_TAPS, _TAP_WEIGHTS = _interpolation()
# These preferences and the costs in `subharmonic_pitch` are fitted to openSMILE's F0 contours.
_PREFERENCE = np.exp(
    -np.interp(_GRID[: _STOP + 1], np.log2([_FLOOR, 62.5, 596, _CEILING]), [1, 0, 0, 1])
).astype(np.float32)
_SWITCH = 2.65


def subharmonic_pitch(signal: Floats) -> tuple[Floats, Floats]:
    """Give F0 (52 to 620 Hz, 0 when unvoiced) and voicing (0 to 1) for each frame of 60 ms.

    Voicing is 1 - (mean score of all pitches) / (score of the chosen pitch), and is mostly above
    0.7 in voiced speech. Neither depends on the signal's level. There are four frames fewer than
    of 20 ms, and frame `t` has its centre where frame `t + 2` of those has.
    """
    signal = checked_signal(signal)
    count = frame_count(signal, LONG_FRAME)
    found = np.zeros((3, count), np.float32)
    for block, power in power_spectra(signal, _GAUSSIAN):
        _keep_peaks(power)
        spectra = np.empty((len(power), len(_GRID)), np.float32)
        _read_on_grid(power, _TAPS, _TAP_WEIGHTS, spectra)
        scores = np.empty((len(power), _STOP + 1), np.float32)
        _sum_harmonics(spectra, _SHIFTS, _DECAY, scores)
        best = np.zeros((3, len(power)), np.float32)
        _best_peaks(scores, spectra @ _MEAN_SCORE, _FIRST, _PREFERENCE, best)
        found[:, block] = best
    place, strength, clearest = found

    preference = _PREFERENCE[np.rint(place).astype(np.intp)]
    voiced_cost = 10 * (strength < _VOICED) - 2 * np.log(strength * preference + 1e-9)
    unvoiced_cost = 1.25 + 4 * (clearest >= _VOICED)
    voiced = np.empty(count, np.bool_)
    _cheapest_states(voiced_cost - unvoiced_cost, _SWITCH, voiced)
    pitch = np.exp2(_GRID[0] + place * (_GRID[1] - _GRID[0])) * voiced
    return pitch.astype(np.float32), np.where(voiced, strength, clearest)


@kernel
def _keep_peaks(power: Floats) -> None:
    """Turn power into magnitude that is zero beyond two bins from any peak, smoothed 1-2-1."""
    n = power.shape[1]
    peak = np.zeros(n + 4, np.int32)
    kept = np.zeros(n + 2, np.float32)
    for t in range(len(power)):
        p = power[t]
        peak[2] = p[0] > p[1]
        for k in range(n - 2):
            peak[k + 3] = (p[k + 1] > p[k]) & (p[k + 1] >= p[k + 2])
        for k in range(n):
            near = peak[k] | peak[k + 1] | peak[k + 2] | peak[k + 3] | peak[k + 4]
            kept[k + 1] = np.sqrt(p[k]) * np.float32(near)
        for k in range(n):
            p[k] = (kept[k] + kept[k + 1] + kept[k + 1] + kept[k + 2]) * np.float32(0.25)


@kernel
def _read_on_grid(spectra: Floats, taps: Rows, weights: Floats, out: Floats) -> None:
    for t in range(len(spectra)):
        s, row = spectra[t], out[t]
        for i in range(len(taps)):
            total = np.float32(0)
            for j in range(4):
                total += weights[i, j] * s[np.uint64(taps[i] + j)]
            row[i] = total


@kernel
def _sum_harmonics(spectra: Floats, shifts: Rows, decay: Floats, out: Floats) -> None:
    n = spectra.shape[1]
    padded = np.zeros(n + shifts[-1], np.float32)
    for t in range(len(spectra)):
        spectrum, row = spectra[t], out[t]
        for i in range(n):
            padded[i] = spectrum[i]
        for i in range(len(row)):
            total = np.float32(0)
            for h in range(_HARMONICS):
                total += decay[h] * padded[np.uint64(i + shifts[h])]
            row[i] = total


@kernel
def _best_peaks(scores: Floats, means: Floats, first: int, preference: Floats, out: Floats) -> None:
    """Per frame: the place and strength of the preferred peak, and the highest peak's strength.

    Peaks are refined by a parabola, and their strength is 1 - mean / height. Those before `first`
    are too low to be a pitch: they are never preferred, and their strength is given as 0.
    """
    n, one = scores.shape[1], np.float32(1)
    shifts, strengths, merits = np.zeros((3, n), np.float32)
    for t in range(len(scores)):
        s, mean = scores[t], means[t]
        for i in range(n - 2):
            left, right = s[i + 1] - s[i], s[i + 1] - s[i + 2]
            is_peak = (left > 0) & (right > 0) & (s[i + 1] > mean) & (mean > 0)
            shift = np.float32(0.5) * (left - right) / (left + right if is_peak else one)
            height = s[i + 1] + np.float32(0.25) * (left - right) * shift
            shifts[i + 1], strengths[i + 1] = (
                shift,
                one - mean / height if is_peak else np.float32(0),
            )
        for i in range(n):
            merits[i] = strengths[i] * preference[i] + np.float32(strengths[i] >= _VOICED)
        preferred, highest = first + _highest(merits[first:]), _highest(strengths)
        if strengths[preferred] > 0:
            out[0, t], out[1, t] = preferred + shifts[preferred], strengths[preferred]
        if highest >= first:
            out[2, t] = strengths[highest]


@kernel
def _highest(values: Floats) -> int:
    """argmax, in two passes that use SIMD. Floats that are not negative order as their bits do."""
    bits = values.view(np.int32)
    top = np.int32(-(2**31))
    for i in range(len(bits)):
        top = max(top, bits[i])
    place = np.int32(len(bits))
    for i in range(len(bits)):
        place = min(place, np.int32(i) if bits[i] == top else np.int32(len(bits)))
    return int(place)


@kernel
def _cheapest_states(extra: NDArray[np.float64], switch: float, on: NDArray[np.bool_]) -> None:
    """Viterbi's search over two states, where being on costs `extra` and each change `switch`."""
    leads = np.empty(
        len(extra)
    )  # how much dearer the best path that ends on is than that ending off
    lead = 0.0
    for t in range(len(extra)):
        lead = leads[t] = extra[t] + min(max(lead, -switch), switch)
    bar = 0.0
    for t in range(len(extra) - 1, -1, -1):
        on[t] = leads[t] < bar
        bar = switch if on[t] else -switch
