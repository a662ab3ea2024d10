"""Pitch and voicing by subharmonic summation (Hermes 1988), in frames of 60 ms."""

import numpy as np

from xcorpus import SAMPLE_RATE, Doubles, Floats, Mask, Rows
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.filter_bank import apply_bank
from xcorpus_acoustics.dsp.frames import LONG_FRAME, checked_signal, frame_count
from xcorpus_acoustics.dsp.spectrum import aligned, power_spectra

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
_MEAN_SCORE = (np.arange(len(_GRID))[None, :, None] >= _SHIFTS) @ _DECAY / np.float32(len(_GRID))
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
    peaks = np.zeros((3, count), np.float32)
    for block, power in power_spectra(signal, _GAUSSIAN):
        scratch = aligned(len(power) + 2, power.shape[1])
        _keep_peaks(power, scratch)
        spectra = scratch[: len(_GRID)]
        _read_on_grid(power, _TAPS, _TAP_WEIGHTS, spectra)
        scores = power[: _STOP + 1]
        _sum_harmonics(spectra, _SHIFTS, _DECAY, scores)
        best = np.zeros((3, power.shape[1]), np.float32)
        _best_peaks(scores, apply_bank(_MEAN_SCORE, spectra)[0], _FIRST, _PREFERENCE, best)
        peaks[:, block] = best
    place, strength, clearest = peaks

    preference = _PREFERENCE[np.rint(place).astype(np.intp)]
    voiced_cost = 10 * (strength < _VOICED) - 2 * np.log(strength * preference + 1e-9)
    unvoiced_cost = 1.25 + 4 * (clearest >= _VOICED)
    voiced = np.empty(count, np.bool_)
    _cheapest_states(voiced_cost - unvoiced_cost, _SWITCH, voiced)
    pitch = np.exp2(_GRID[0] + place * (_GRID[1] - _GRID[0])) * voiced
    return pitch.astype(np.float32), np.where(voiced, strength, clearest)


@kernel
def _keep_peaks(power: Floats, kept: Floats) -> None:
    """Turn power into magnitude that is zero beyond two bins from any peak, smoothed 1-2-1."""
    bins, width = power.shape
    peak = np.zeros((bins + 4, width), np.uint8)
    for t in range(width):
        kept[0, t] = kept[bins + 1, t] = 0
    for k in range(bins - 1):
        below = abs(k - 1)
        for t in range(width):
            peak[k + 2, t] = (power[k, t] > power[below, t]) & (power[k, t] >= power[k + 1, t])
    for k in range(bins):
        for t in range(width):
            near = peak[k, t] | peak[k + 1, t] | peak[k + 2, t] | peak[k + 3, t] | peak[k + 4, t]
            kept[k + 1, t] = np.sqrt(power[k, t]) * np.float32(near != 0)
    for k in range(bins):
        for t in range(width):
            total = kept[k, t] + kept[k + 2, t] + np.float32(2) * kept[k + 1, t]
            power[k, t] = total * np.float32(0.25)


@kernel
def _read_on_grid(spectra: Floats, taps: Rows, weights: Floats, out: Floats) -> None:
    for i in range(len(out)):
        s = spectra[taps[i] :]
        a, b, c, d = weights[i, 0], weights[i, 1], weights[i, 2], weights[i, 3]
        for t in range(out.shape[1]):
            out[i, t] = a * s[0, t] + b * s[1, t] + c * s[2, t] + d * s[3, t]


@kernel
def _sum_harmonics(spectra: Floats, shifts: Rows, decay: Floats, out: Floats) -> None:
    """out[i] = Σ decay[h] spectra[i + shifts[h]], as far as the spectra go, three terms a pass."""
    last = len(spectra) - 1
    for i in range(len(out)):
        for t in range(out.shape[1]):
            out[i, t] = 0
        for h in range(0, len(shifts), 3):
            j, k, m = i + shifts[h], i + shifts[h + 1], i + shifts[h + 2]
            a, b, c = decay[h] * (j <= last), decay[h + 1] * (k <= last), decay[h + 2] * (m <= last)
            x, y, z = spectra[min(j, last)], spectra[min(k, last)], spectra[min(m, last)]
            for t in range(out.shape[1]):
                out[i, t] += a * x[t] + b * y[t] + c * z[t]


@kernel
def _best_peaks(scores: Floats, means: Floats, first: int, preference: Floats, out: Floats) -> None:
    """Per frame: the place and strength of the preferred peak, and the highest peak's strength.

    Peaks are refined by a parabola, and their strength is 1 - mean / height. Those before `first`
    are too low to be a pitch: they are never preferred, and their strength is given as 0.
    """
    width, zero, one = len(means), np.float32(0), np.float32(1)
    merits, too_low = np.zeros(width, np.float32), np.zeros(width, np.float32)
    is_peak, peaks = np.empty(width, np.uint8), np.empty(width, np.uint64)
    for i in range(1, len(scores) - 1):
        for t in range(width):
            s, mean = scores[i, t], means[t]
            is_peak[t] = (s > scores[i - 1, t]) & (s > scores[i + 1, t]) & (s > mean) & (mean > 0)
        count = np.uint64(0)
        for t in range(width):  # peaks are rare, so listing them beats refining every score
            peaks[count] = t
            count += np.uint64(is_peak[t])
        for t in peaks[:count]:
            left, right = scores[i, t] - scores[i - 1, t], scores[i, t] - scores[i + 1, t]
            shift = np.float32(0.5) * (left - right) / (left + right)
            strength = one - means[t] / (scores[i, t] + np.float32(0.25) * (left - right) * shift)
            if i < first:
                too_low[t] = max(too_low[t], strength)
                continue
            out[2, t] = max(out[2, t], strength)
            merit = strength * preference[i] + np.float32(strength >= np.float32(_VOICED))
            if merit > merits[t]:
                merits[t], out[0, t], out[1, t] = merit, np.float32(i) + shift, strength
    for t in range(width):
        out[2, t] = out[2, t] if out[2, t] > too_low[t] else zero


@kernel
def _cheapest_states(extra: Doubles, switch: float, on: Mask) -> None:
    """Viterbi's search over two states, where being on costs `extra` and each change `switch`."""
    leads = np.empty(len(extra))  # how much dearer the best path is if it ends on, not off
    lead = 0.0
    for t in range(len(extra)):
        lead = leads[t] = extra[t] + min(max(lead, -switch), switch)
    bar = 0.0
    for t in range(len(extra) - 1, -1, -1):
        on[t] = leads[t] < bar
        bar = switch if on[t] else -switch
