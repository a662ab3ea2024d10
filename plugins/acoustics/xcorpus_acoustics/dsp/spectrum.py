"""Short-time power spectra, laid out as bins × frames.

In that layout every step from the window to the descriptors is a loop across frames, which the
compiler turns into SIMD. The FFT is one of those steps: library FFTs, which work frame by frame,
take over twice as long here.
"""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from xcorpus import SAMPLE_RATE, Floats, Rows
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.frames import SHORT_FRAME, STEP, frame_count

HAMMING = np.hamming(SHORT_FRAME).astype(np.float32)
FREQUENCIES = np.linspace(0, SAMPLE_RATE / 2, 257, dtype=np.float64)
"""Hz of each bin in the spectrum of a 20 ms frame."""

_WIDTH = 400  # frames at once: fewer spend longer on starting loops than they gain from the cache
_LANES = 16  # floats in the widest SIMD register

# Once it has freed a block this large, glibc stops handing the working arrays' pages back to the
# system after every clip. Faulting them in again would take a tenth of the time.
np.empty(16 << 20, np.uint8)


def aligned(rows: int, width: int) -> Floats:
    """An empty array that starts on a cache line, so that no SIMD load straddles two."""
    spare = np.empty(rows * width + _LANES, np.float32)
    return np.ndarray((rows, width), np.float32, spare, _to_next_line(spare))


def power_spectra(signal: Floats, window: Floats = HAMMING) -> Iterator[tuple[slice, Floats]]:
    """Yield runs of frames, each with its |FFT|² as bins × frames. Runs overlap by a frame or more.

    A frame is as long as `window`, and is padded with zeros to the next power of two.
    """
    count, size = frame_count(signal, len(window)), 1 << (len(window) - 1).bit_length()
    turns, order = _tables(size)
    for start in range(0, max(count - 1, 1), _WIDTH - 1):
        width = min(_WIDTH, -(-(count - start) // _LANES) * _LANES, count)
        start = min(start, count - width)
        samples = aligned(size, width)
        _window(signal[start * STEP :], window, STEP, samples)
        _fft(samples, turns)
        power = aligned(size // 2 + 1, width)
        _real_power(samples, turns, order, power)
        yield slice(start, start + width), power


def mean_spectrum(spectra: Iterable[tuple[slice, Floats]]) -> Floats:
    """Average `power_spectra` over the frames."""
    sums, done = [], 0
    for block, power in spectra:
        sums.append(power[:, done - block.start :].sum(axis=1))
        done = block.stop
    return np.asarray(np.sum(sums, axis=0) / done, np.float32)


@cache
def _tables(size: int) -> tuple[Floats, Rows]:
    """exp(-2πik / size) as pairs, and the bit-reversed order in which `_fft` leaves its bins."""
    turns = np.exp(-2j * np.pi * np.arange(size) / size).astype(np.complex64)
    order = np.arange(size // 2).reshape([2] * (size.bit_length() - 2)).T.flatten()
    return turns.view(np.float32).reshape(size, 2), order


@kernel
def _to_next_line(array: Floats) -> int:
    """Bytes from an array's start to a cache line's. Python takes ten times as long to ask."""
    return int(-np.int64(array.ctypes.data) % (4 * _LANES))


@kernel
def _window(signal: Floats, window: Floats, step: int, out: Floats) -> None:
    """out[i, t] = window[i] signal[step t + i], and 0 beyond the window."""
    width = out.shape[1]
    phase = np.empty(width + len(window) // step + 1, np.float32)
    for first in range(step):
        for t in range(width + (len(window) - 1 - first) // step):
            phase[t] = signal[np.uint64(t * step + first)]
        for i in range(first, len(window), step):
            weight, shift = window[i], i // step
            for t in range(width):
                out[i, t] = weight * phase[np.uint64(t + shift)]
    for i in range(len(window), len(out)):
        for t in range(width):
            out[i, t] = 0


@kernel
def _fft(z: Floats, turns: Floats) -> None:
    """Decimation in frequency, in place, on rows that are real and imaginary parts by turns."""
    span, stride = len(z), 1
    while span >= 8:
        quarter = span // 4
        for base in range(0, len(z), span):
            for j in range(0, quarter, 2):
                _radix4(z[base + j :], quarter, turns, j * stride)
        span, stride = quarter, stride * 4
    for base in range(0, len(z) if span == 4 else 0, 4):
        for row in range(base, base + 2):
            a, b = z[row], z[row + 2]
            for t in range(z.shape[1]):
                a[t], b[t] = a[t] + b[t], a[t] - b[t]


@kernel
def _radix4(z: Floats, quarter: int, turns: Floats, k: int) -> None:
    """One butterfly, whose middle outputs are swapped so that bins end in bit-reversed order."""
    ar, ai, br, bi = z[0], z[1], z[quarter], z[quarter + 1]
    cr, ci, dr, di = z[2 * quarter], z[2 * quarter + 1], z[3 * quarter], z[3 * quarter + 1]
    cos1, cos2, cos3 = turns[k, 0], turns[2 * k, 0], turns[3 * k, 0]
    sin1, sin2, sin3 = turns[k, 1], turns[2 * k, 1], turns[3 * k, 1]
    for t in range(z.shape[1]):
        er, ei, fr, fi = ar[t] + cr[t], ai[t] + ci[t], ar[t] - cr[t], ai[t] - ci[t]
        gr, gi, hr, hi = br[t] + dr[t], bi[t] + di[t], br[t] - dr[t], bi[t] - di[t]
        ar[t], ai[t] = er + gr, ei + gi
        br[t], bi[t] = (er - gr) * cos2 - (ei - gi) * sin2, (er - gr) * sin2 + (ei - gi) * cos2
        cr[t], ci[t] = (fr + hi) * cos1 - (fi - hr) * sin1, (fr + hi) * sin1 + (fi - hr) * cos1
        dr[t], di[t] = (fr - hi) * cos3 - (fi + hr) * sin3, (fr - hi) * sin3 + (fi + hr) * cos3


@kernel
def _real_power(z: Floats, turns: Floats, order: Rows, out: Floats) -> None:
    """A real signal's power, from the FFT of (its even samples + i × its odd samples)."""
    n = len(order)
    for k in range(n + 1):
        a, b = 2 * order[k & (n - 1)], 2 * order[(n - k) & (n - 1)]
        cos, sin = turns[k, 0], turns[k, 1]
        for t in range(z.shape[1]):
            p, q, u, v = z[a, t], z[a + 1, t], z[b, t], z[b + 1, t]
            real = (p + u) + (q + v) * cos + (p - u) * sin
            imaginary = (q - v) + (q + v) * sin - (p - u) * cos
            out[k, t] = np.float32(0.25) * (real * real + imaginary * imaginary)
