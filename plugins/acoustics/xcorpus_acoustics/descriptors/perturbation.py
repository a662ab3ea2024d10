"""Jitter, shimmer and harmonics-to-noise ratio, from glottal cycles matched by their waveform."""

from typing import NamedTuple

import numpy as np

from xcorpus import SAMPLE_RATE, Doubles, Floats, Rows, XcError
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.frames import STEP, checked_signal, frame_count

_LOWEST, _HIGHEST = 20, 2000  # Hz
_SEARCH = 0.25
"""How far a cycle's length may be from the pitch's period, as a share of it."""
_ALIKE = 0.5
"""The correlation with its successor above which a cycle's length is trusted."""
_LEAD = 0.25
"""The share of a cycle that comes before its largest sample."""


class Perturbation(NamedTuple):
    """Contours that are 0 in unvoiced frames, and until a run's first measurement."""

    jitter: Floats
    """|T[i] - T[i-1]| / T, for cycle lengths T: Praat's local jitter, as a fraction."""
    jitter_ddp: Floats
    """|T[i] - 2 T[i-1] + T[i-2]| / T."""
    shimmer: Floats
    """|A[i+1] - A[i]| / A, for peak-to-peak amplitudes A."""
    hnr: Floats
    """10 log₁₀(r / (1 - r)) dB, for the correlation r between cycles (Boersma 1993): -10 to 60."""
    mean_cycle_hnr: Floats
    """The energy of the frame's mean cycle over that of the cycles' differences from it, in dB."""


def cycle_perturbation(signal: Floats, pitch: Floats) -> Perturbation:
    """Measure the cycles that start within each frame's first 10 ms, given its F0 in Hz or 0.

    A voiced frame in which no cycle could be measured repeats the frame before.
    """
    signal, pitch = checked_signal(signal), np.asarray(pitch)
    voiced = (pitch >= _LOWEST) & (pitch <= _HIGHEST)
    if pitch.ndim != 1 or not 0 < len(pitch) <= frame_count(signal) or pitch[~voiced].any():
        raise XcError(
            f"A pitch contour holds, for each frame, 0 or {_LOWEST} to {_HIGHEST} Hz. "
            "Get it from world_pitch or subharmonic_pitch, on the same signal."
        )
    periods = voiced * (SAMPLE_RATE / np.maximum(pitch, _LOWEST, dtype=np.float64))
    sums, counts = np.zeros((2, 5, len(pitch)))
    _follow_cycles(signal, periods, STEP, int(periods.max()), sums, counts)
    jitter, ddp, shimmer, correlation, mean_cycle_hnr = _held_means(sums, counts, periods)
    r = np.minimum(np.maximum(correlation, 1 / 11, dtype=np.float64), 1 - 1e-6)
    hnr = 10 * np.log10(r / (1 - r)) * (correlation != 0)
    return Perturbation(jitter, ddp, shimmer, hnr.astype(np.float32), mean_cycle_hnr)


@kernel
def _follow_cycles(
    signal: Floats, periods: Doubles, step: int, longest: int, sums: Doubles, counts: Doubles
) -> None:
    """Step from cycle to cycle, adding each measure to its frame, with correlation for `hnr`."""
    work = np.empty((3, longest + 8), np.float32)
    starts = np.empty(step + 1, np.int64)
    place, last, older = 0.0, 0.0, 0.0  # `last` and `older` are cycle lengths, or 0 if unknown
    for t in range(len(periods)):
        period, size = periods[t], int(periods[t] + 0.5)
        if period == 0:
            place, last, older = (t + 1.0) * step, 0.0, 0.0
        cycles = 0
        while place < (t + 1) * step and place + 3.5 * period + 8 < len(signal):
            if last == 0:
                first = int(place) + int(_LEAD * size)
                place += _loudest(signal[first : first + size])
            x = signal[int(place) :]
            length, correlation = _match(x, period, work)
            starts[cycles], starts[cycles + 1] = int(place), int(place) + int(length + 0.5)
            cycles += 1
            sums[3, t] += correlation
            counts[3, t] += 1
            if correlation > _ALIKE:
                this, following = _swing(x, size), _swing(x[int(length + 0.5) :], size)
                sums[2, t] += 2 * abs(following - this) / (following + this)
                counts[2, t] += 1
                if last:
                    sums[0, t] += 2 * abs(length - last) / (length + last)
                    counts[0, t] += 1
                if last and older:
                    sums[1, t] += 3 * abs(length - 2 * last + older) / (length + last + older)
                    counts[1, t] += 1
                place, last, older = place + length, length, last
            else:
                place, last, older = place + period / 2, 0.0, 0.0
        if cycles:
            sums[4, t] = _mean_cycle_ratio(signal, starts[: cycles + 1], work[0, :size])
            counts[4, t] = 1


@kernel
def _mean_cycle_ratio(signal: Floats, starts: Rows, total: Floats) -> float:
    energy = harmonic = 0.0
    for i in range(len(total)):
        total[i] = 0
    for start in starts:
        cycle = signal[start:]
        for i in range(len(total)):
            total[i] += cycle[i]
            energy += np.float64(cycle[i]) * cycle[i]
    for i in range(len(total)):
        harmonic += np.float64(total[i]) * total[i]
    share = min(max(harmonic / len(starts) / (energy + 1e-300), 1e-6), 1 - 1e-6)
    return float(10 * np.log10(share / (1 - share)))


@kernel
def _match(x: Floats, period: float, work: Floats) -> tuple[float, float]:
    """Find the lag near `period` at which the cycle that starts `x` recurs, and its correlation."""
    size, shortest = int(period + 0.5), int(period * (1 - _SEARCH))
    lags = int(period * (1 + _SEARCH)) + 2 - shortest
    cycle, scores, energies, later = work[0], work[1], work[2], x[shortest:]
    total = later_total = later_squares = squares = 0.0
    for i in range(size):
        total += x[i]
        later_total += later[i]
        later_squares += np.float64(later[i]) * later[i]
    for i in range(size):
        cycle[i] = x[i] - np.float32(total / size)
        squares += np.float64(cycle[i]) * cycle[i]
    _slide(cycle[:size], later, scores[: lags + 3])
    for lag in range(lags):
        energies[lag] = later_squares - later_total * later_total * (1 / size)
        leaving, entering = np.float64(later[lag]), np.float64(later[lag + size])
        later_total += entering - leaving
        later_squares += entering * entering - leaving * leaving
    for lag in range(lags):  # a stretch 60 dB weaker is no recurrence, and may be rounding error
        scores[lag] /= np.sqrt(max(energies[lag], 1e-6 * squares) * squares) + 1e-30
    length, height = period, 0.0
    for lag in range(1, lags - 1):
        a, b, c = np.float64(scores[lag - 1]), np.float64(scores[lag]), np.float64(scores[lag + 1])
        if b > height and b > a and b >= c:
            shift = 0.5 * (a - c) / ((a - b) + (c - b))
            length, height = shortest + lag + shift, b - 0.25 * (a - c) * shift
    return length, max(height, 1e-3)


@kernel
def _slide(cycle: Floats, x: Floats, out: Floats) -> None:
    """out[lag] = Σ cycle[i] x[lag + i], for as many lags as fill whole groups of four."""
    for lag in range(0, len(out) - 3, 4):
        y = x[lag:]
        a = b = c = d = np.float32(0)
        for i in range(len(cycle)):
            a += cycle[i] * y[i]
            b += cycle[i] * y[i + 1]
            c += cycle[i] * y[i + 2]
            d += cycle[i] * y[i + 3]
        out[lag], out[lag + 1], out[lag + 2], out[lag + 3] = a, b, c, d


@kernel
def _loudest(x: Floats) -> int:
    best, height = 0, abs(x[0])
    for i in range(len(x)):
        if abs(x[i]) > height:
            best, height = i, abs(x[i])
    return best


@kernel
def _swing(x: Floats, size: int) -> float:
    low = high = x[0]
    for i in range(size):
        low, high = min(low, x[i]), max(high, x[i])
    return float(high - low)


@kernel
def _held_means(sums: Doubles, counts: Doubles, periods: Doubles) -> Floats:
    out = np.empty(sums.shape, np.float32)
    for k in range(len(sums)):
        held = 0.0
        for t in range(len(periods)):
            if periods[t] == 0:
                held = 0.0
            elif counts[k, t]:
                held = sums[k, t] / counts[k, t]
            out[k, t] = held
    return out
