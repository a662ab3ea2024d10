"""A rough pitch from the intervals between a waveform's events: DIO (Morise et al. 2009).

If a low-pass filter leaves only the fundamental, its falls, rises, peaks and dips all recur at one
interval. Of eight filters, the one whose four intervals agree best gives the pitch.

The values are those of WORLD's DIO at speed 4, with a frame every 5 ms. The filters are short, so
they are applied directly, which is several times as fast as WORLD's 26 transforms.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from xcorpus import Doubles, Rows
from xcorpus_acoustics.descriptors.periodicity import CEILING, FLOOR
from xcorpus_acoustics.dsp.compilation import kernel

_THINNING, _RATE = 4, 4000  # from 16 kHz
_STEP = 20  # samples from frame to frame, at that rate
_MIRRORED = 9  # samples at each end, for the Chebyshev filter before thinning
_POLES = (1.4499664446880227, -0.98943497080950582, 0.24578252340690215)
_GAIN = 0.036710750339322612

_REACH = 80  # samples to each side, of the filter that cuts below 50 Hz
_HANN = np.hanning(2 * _REACH + 3)[1:-1]
_LOW_CUT = (np.arange(len(_HANN)) == _REACH) - _HANN / _HANN.sum()
_TOPS = FLOOR * 2 ** (np.arange(1, 9) / 2)  # Hz. Each filter serves the octave below its top.
_NUTTALL = np.array([0.355768, -0.487396, 0.144232, -0.012604])
_LOW_PASSES = [
    np.cos(np.outer(np.linspace(0, 2 * np.pi, 4 * round(_RATE / top / 2)), range(4))) @ _NUTTALL
    for top in _TOPS
]
_BREAK = 0.1  # of the pitch, from one frame to the next
_SHORTEST = 7  # frames, of a voiced stretch


def interval_pitch(samples: Doubles) -> Doubles:
    """F0 in Hz at every 80th of 100 ms or more of 16 kHz samples. Unvoiced is 0."""
    thin = _thinned(samples)
    size = 1 << (len(thin) + len(_LOW_CUT) + len(_LOW_PASSES[0])).bit_length()
    cut = _filtered(np.pad(thin - thin.mean(), 2 * _REACH), _LOW_CUT)  # starts `_REACH` early
    waves, gains = _highest_bins(size)
    real, imaginary, last = waves[:, : len(cut)] @ cut
    candidates, errors = np.zeros((2, len(_TOPS), len(samples) // (_THINNING * _STEP) + 1))
    for band, (top, taps) in enumerate(zip(_TOPS, _LOW_PASSES, strict=True)):
        first = _REACH + len(taps) // 2
        wave = _filtered(cut[first + 1 - len(taps) : first + len(thin)], taps)
        _add_ripple(wave, waves, first, complex(real, -imaginary) * gains[band] / size, last)
        _agreement(wave, max(top / 2, FLOOR), min(top, CEILING), candidates[band], errors[band])
    return _mended(candidates[errors.argmin(axis=0), np.arange(errors.shape[1])], candidates)


@functools.cache
def _highest_bins(size: int) -> tuple[Doubles, list[complex]]:
    """Give the last bin but one's cosine and sine, the last's cosine, and the filters' gains."""
    times = np.arange(size) - _REACH
    wave = np.exp(2j * np.pi * ((size // 2 - 1) * times % size) / size)
    gains = [wave[_REACH:][: len(taps)].conj() @ taps for taps in _LOW_PASSES]
    return np.array([wave.real, wave.imag, (-1.0) ** times]), gains


@kernel
def _add_ripple(wave: Doubles, waves: Doubles, first: int, below: complex, last: float) -> None:
    """WORLD sets both of its two highest bins to a product of them, which leaves a faint ripple.

    It is all that digital silence holds, and there it keeps rounding errors from making events.
    """
    change, cosine, sine, signs = 2 * below * (last - 1), waves[0], waves[1], waves[2]
    for i in range(len(wave)):
        n = np.uint64(first + i)
        wave[i] += change.real * cosine[n] - change.imag * sine[n] + below.real * last * signs[n]


@kernel
def _thinned(samples: Doubles) -> Doubles:
    """Filter forwards and backwards, and keep every fourth sample."""
    count = len(samples)
    x = np.empty(count + 2 * _MIRRORED)
    for i in range(count):
        x[_MIRRORED + i] = samples[i]
    for i in range(1, _MIRRORED + 1):
        x[_MIRRORED - i] = 2 * samples[0] - samples[i]
        x[_MIRRORED + count - 1 + i] = 2 * samples[-1] - samples[-1 - i]
    for start, way in ((0, 1), (len(x) - 1, -1)):
        a = b = c = 0.0
        for i in range(len(x)):
            at = np.uint64(start + way * i)
            new = x[at] + _POLES[2] * c + _POLES[1] * b + _POLES[0] * a
            x[at], a, b, c = _GAIN * (new + c + 3 * (a + b)), new, a, b
    thin = np.empty(count // _THINNING + 1)
    for i in range(len(thin)):
        thin[i] = x[_MIRRORED + (count - 1) % _THINNING + _THINNING * i]
    return thin


@kernel
def _filtered(x: Doubles, taps: Doubles) -> Doubles:
    """Apply symmetric taps wherever they fit: four a pass, over pieces that stay in the cache."""
    out = np.zeros(len(x) - len(taps) + 1)
    for start in range(0, len(out), 1024):
        piece = out[start : start + 1024]
        for k in range(0, len(taps) - 3, 4):
            a, b, c, d, y = taps[k], taps[k + 1], taps[k + 2], taps[k + 3], x[start + k :]
            for i in range(len(piece)):
                piece[i] += a * y[i] + b * y[i + 1] + c * y[i + 2] + d * y[i + 3]
        for k in range(len(taps) // 4 * 4, len(taps)):
            a, y = taps[k], x[start + k :]
            for i in range(len(piece)):
                piece[i] += a * y[i]
    return out


@kernel
def _agreement(wave: Doubles, low: float, high: float, pitch: Doubles, errors: Doubles) -> None:
    """Give each frame the mean of its four rates, if in range, and their relative scatter."""
    rates, slope = np.zeros((4, len(pitch))), np.empty(len(wave) - 1)
    for i in range(len(slope)):
        slope[i] = wave[i + 1] - wave[i]
    _crossing_rates(wave, rates[:2])
    _crossing_rates(slope, rates[2:])
    for t in range(len(pitch)):
        mean, squares = (rates[0, t] + rates[1, t] + rates[2, t] + rates[3, t]) / 4, 0.0
        for kind in range(4):
            squares += (rates[kind, t] - mean) * (rates[kind, t] - mean)
        pitch[t], errors[t] = (
            (mean, squares / (mean * mean)) if low <= mean <= high else (0.0, 1e30)
        )


@kernel
def _crossing_rates(x: Doubles, rates: Doubles) -> None:
    """Interpolate the rate of the falls through zero, and of the rises. Too few give a huge one."""
    marks, places = np.empty(len(x) - 1, np.int8), np.empty(len(x), np.int32)
    for i in range(len(marks)):
        marks[i] = (x[i] != 0) & (x[i] * x[i + 1] <= 0)
    found = np.uint64(0)
    for i in range(len(marks)):
        places[found] = i
        found += np.uint64(marks[i])
    events = np.empty(len(x))
    for kind in range(2):
        count = 0
        for i in places[:found]:
            if (x[i] > 0) == (kind == 0):
                events[count] = i + 1 - x[i] / (x[i + 1] - x[i])
                count += 1
        k = 0
        for t in range(rates.shape[1]):
            if count < 4:
                rates[kind, t] = 1e30
                continue
            while k < count - 3 and events[k + 1] + events[k + 2] <= 2 * _STEP * t:
                k += 1
            a, b, c = events[k], events[k + 1], events[k + 2]
            share = (2 * _STEP * t - (a + b)) / (c - a)
            rates[kind, t] = _RATE * ((1 - share) / (b - a) + share / (c - b))


def _mended(best: Doubles, candidates: Doubles) -> Doubles:
    """Keep the stretches without a break, and lengthen each by the candidates that continue it."""
    best[:_SHORTEST] = best[-_SHORTEST:] = 0
    steady = np.abs(np.diff(best, prepend=0)) < _BREAK * best
    kept = np.convolve(steady, np.ones(_SHORTEST), "same") == _SHORTEST
    pitch = best * kept
    _continue(pitch, candidates, _ends(kept, len(kept) - 1))
    pitch = pitch[::-1].copy()
    _continue(pitch, candidates[:, ::-1].copy(), _ends(kept[::-1], len(kept) - 2))
    return np.asarray(pitch[::-1])


def _ends(kept: NDArray[np.bool_], last: int) -> Rows:
    return np.append(np.flatnonzero(kept[:-1] > kept[1:]), last)


@kernel
def _continue(pitch: Doubles, candidates: Doubles, ends: Rows) -> None:
    for stretch in range(len(ends) - 1):
        for t in range(ends[stretch] + 1, ends[stretch + 1] + 1):
            expected, nearest = (3 * pitch[t - 1] - pitch[t - 2]) / 2, candidates[0, t]
            for band in range(1, len(candidates)):
                if abs(candidates[band, t] - expected) < abs(nearest - expected):
                    nearest = candidates[band, t]
            pitch[t] = nearest if abs(nearest - expected) <= _BREAK * expected else 0.0
            if pitch[t] == 0:
                break
