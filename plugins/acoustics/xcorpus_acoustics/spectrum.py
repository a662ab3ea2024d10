"""Short-time power spectra, laid out as bins × frames.

In that layout every step from the window to the descriptors is a loop across frames, which the
compiler turns into SIMD. The FFT is one of those steps: library FFTs, which work frame by frame,
take about three times as long here.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from xcorpus import SAMPLE_RATE, Floats, Rows
from xcorpus_acoustics.compilation import kernel
from xcorpus_acoustics.frames import SHORT_FRAME, STEP, frame_count

HAMMING = np.hamming(SHORT_FRAME).astype(np.float32)
FREQUENCIES = np.fft.rfftfreq(512, 1 / SAMPLE_RATE)
"""Hz of each bin in the spectrum of a 20 ms frame."""

_WIDTH = 128  # frames whose spectra fit the processor's cache together
_LANES = 16  # floats in the widest SIMD register

# Once it has freed a block this large, glibc stops handing the working arrays' pages back to the
# system after every clip. Faulting them in again would take a tenth of the time.
np.empty(16 << 20, np.uint8)


def aligned(rows: int, width: int) -> Floats:
    """An empty array that starts on a cache line, so that no SIMD load straddles two."""
    spare = np.empty(rows * width + _LANES, np.float32)
    return np.ndarray((rows, width), np.float32, spare, -spare.ctypes.data % (4 * _LANES))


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


@cache
def _tables(size: int) -> tuple[Floats, Rows]:
    """exp(-2πik / size) as pairs, and the bit-reversed order in which `_fft` leaves its bins."""
    turns = np.exp(-2j * np.pi * np.arange(size) / size).astype(np.complex64)
    order = np.arange(size // 2).reshape([2] * (size.bit_length() - 2)).T.flatten()
    return turns.view(np.float32).reshape(size, 2), order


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
    """Radix-2 decimation in frequency, in place, on rows that are real and imaginary by turns."""
    half, stride = len(z) // 2, 1
    while half >= 2:
        for base in range(0, len(z), 2 * half):
            for j in range(0, half, 2):
                cos, sin = turns[j * stride, 0], turns[j * stride, 1]
                a, b, c, d = (
                    z[base + j],
                    z[base + j + 1],
                    z[base + j + half],
                    z[base + j + half + 1],
                )
                for t in range(z.shape[1]):
                    p, q, u, v = a[t], b[t], c[t], d[t]
                    a[t], b[t] = p + u, q + v
                    c[t], d[t] = (p - u) * cos - (q - v) * sin, (p - u) * sin + (q - v) * cos
        half, stride = half // 2, stride * 2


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
