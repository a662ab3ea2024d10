"""Pitch and voicing by subharmonic summation (Hermes 1988), in frames of 60 ms."""

import numpy as np
from numpy.typing import NDArray

from xcorpus import SAMPLE_RATE, Floats, Rows
from xcorpus_acoustics.compilation import kernel
from xcorpus_acoustics.frames import LONG_FRAME, checked_signal, frame_count
from xcorpus_acoustics.spectrum import power_spectra

_FLOOR, _CEILING = 52.0, 620.0
_CANDIDATES = 6
_VOICED = 0.7

_GAUSSIAN = np.exp(-0.5 * (np.linspace(-1, 1, LONG_FRAME) / 0.4) ** 2).astype(np.float32)
_BINS = np.fft.rfftfreq(1024, 1 / SAMPLE_RATE)
_GRID = np.linspace(np.log2(25), np.log2(8000), 513)
"""Where the spectrum is read and pitches are scored, in octaves above 1 Hz."""
_PER_OCTAVE = len(_GRID) / (_GRID[-1] - _GRID[0])
_SHIFTS = (_PER_OCTAVE * np.log2(np.arange(1, 16))).astype(np.intp)
_DECAY = (0.85 ** np.arange(15)).astype(np.float32)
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
COSTS = np.array([2, 4, 10, 2.5, 1.0, 4])


def subharmonic_pitch(signal: Floats) -> tuple[Floats, Floats]:
    """Give F0 (52 to 620 Hz, 0 when unvoiced) and voicing (0 to 1) for each frame of 60 ms.

    Voicing is 1 - (mean score of all pitches) / (score of the chosen pitch), and is mostly above
    0.7 in voiced speech. Neither depends on the signal's level. There are four frames fewer than
    of 20 ms, and frame `t` has its centre where frame `t + 2` of those has.
    """
    signal = checked_signal(signal)
    count = frame_count(signal, LONG_FRAME)
    octaves, strengths = np.zeros((2, count, _CANDIDATES), np.float32)
    plausible = np.empty(count, np.bool_)
    for block, power in power_spectra(signal, _GAUSSIAN):
        _keep_peaks(power)
        scores = np.empty((len(power), len(_GRID)), np.float32)
        _read_on_grid(power, _TAPS, _TAP_WEIGHTS, scores)
        _sum_harmonics(scores, _SHIFTS, _DECAY)
        _candidates(scores, _FIRST, _STOP, octaves[block], strengths[block], plausible[block])
    octaves *= np.float32(_GRID[1] - _GRID[0])
    octaves += np.float32(_GRID[0])
    path = np.empty(count, np.intp)
    _cheapest_path(octaves, strengths, _frame_costs(octaves, strengths), path, COSTS)
    voiced = path < _CANDIDATES
    chosen = np.arange(count), path * voiced
    return np.exp2(octaves[chosen]) * voiced, strengths[chosen] * (voiced | plausible)


def _frame_costs(octaves: Floats, strengths: Floats) -> Floats:
    """Frames × states: the cost of each candidate, then that of calling the frame unvoiced."""
    costs = np.empty((len(octaves), _CANDIDATES + 1), np.float32)
    unusual = np.interp(octaves, np.log2([52, 100, 350, 620]), [0.5, 0, 0, 1])
    costs[:, :-1] = (
        -COSTS[0] * np.log(strengths + 1e-9) + COSTS[1] * (strengths < _VOICED) + COSTS[4] * unusual
    )
    costs[:, -1] = COSTS[5] * (strengths[:, 0] >= _VOICED)
    return costs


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
def _sum_harmonics(spectra: Floats, shifts: Rows, decay: Floats) -> None:
    n = spectra.shape[1]
    padded = np.zeros(n + shifts[-1], np.float32)
    for t in range(len(spectra)):
        row = spectra[t]
        for i in range(n):
            padded[i] = row[i]
        for i in range(n):
            total = np.float32(0)
            for h in range(15):
                total += decay[h] * padded[np.uint64(i + shifts[h])]
            row[i] = total


@kernel
def _candidates(
    scores: Floats,
    first: int,
    stop: int,
    places: Floats,
    strengths: Floats,
    plausible: NDArray[np.bool_],
) -> None:
    """List the highest peaks from `first` to `stop`, best first, refined by a parabola.

    A frame is plausible if no peak outside that range is higher.
    """
    n = scores.shape[1]
    heights = np.zeros(n, np.float32)
    for t in range(len(scores)):
        s, total = scores[t], scores[t, 0] + scores[t, n - 1]
        for i in range(n - 2):
            total += s[i + 1]
            heights[i + 1] = s[i + 1] * np.float32((s[i + 1] > s[i]) & (s[i + 1] > s[i + 2]))
        plausible[t] = first <= _highest(heights) < stop
        for c in range(places.shape[1]):
            i = first + _highest(heights[first:stop])
            if heights[i] <= 0:
                break
            heights[i] = 0
            tilt = s[i - 1] - s[i + 1]
            shift = 0.5 * tilt / ((s[i - 1] - s[i]) + (s[i + 1] - s[i]))
            places[t, c] = i + min(max(shift, -0.5), 0.5)
            strengths[t, c] = max(1 - total / n / (s[i] - 0.25 * tilt * shift), 0.0)
            if strengths[t, 0] < _VOICED - 0.1:  # too weak for the others to matter
                break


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
def _cheapest_path(
    octaves: Floats, strengths: Floats, costs: Floats, path: Rows, P: Floats
) -> None:
    """Viterbi's search, which adds to the frames' costs those of jumps and of changes of voicing."""
    count, unvoiced = octaves.shape
    origins = np.zeros((count, unvoiced + 1), np.uint8)
    totals = np.zeros((2, unvoiced + 1))
    for t in range(count):
        old, new, before = totals[t & 1], totals[1 - (t & 1)], max(t - 1, 0)
        for j in range(unvoiced + 1):
            best = 1e30
            if j == unvoiced or strengths[t, j] > 0:
                for i in range(unvoiced + 1):
                    if i < unvoiced and j < unvoiced:
                        step = P[2] * abs(octaves[t, j] - octaves[before, i])
                    else:
                        step = P[3] * (i != j)
                    if old[i] + step < best:
                        best, origins[t, j] = old[i] + step, i
            new[j] = best + costs[t, j]
    state = unvoiced
    for j in range(unvoiced):
        if totals[count & 1, j] < totals[count & 1, state]:
            state = j
    for t in range(count - 1, -1, -1):
        path[t] = state
        state = np.int64(origins[t, state])
