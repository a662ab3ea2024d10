"""Short-time spectra."""

from collections.abc import Iterator

import numpy as np
import scipy.fft

from xcorpus import SAMPLE_RATE, Floats
from xcorpus_acoustics.compilation import kernel
from xcorpus_acoustics.frames import SHORT_FRAME, STEP, blocks, frame_count

HAMMING = np.hamming(SHORT_FRAME).astype(np.float32)
FREQUENCIES = np.fft.rfftfreq(512, 1 / SAMPLE_RATE)
"""Hz of each bin in the spectrum of a 20 ms frame."""


def power_spectra(signal: Floats, window: Floats = HAMMING) -> Iterator[tuple[slice, Floats]]:
    """Yield runs of frames, each with its |FFT|² as frames × bins.

    A frame is as long as `window`, and is padded with zeros to the next power of two.
    """
    size = 1 << (len(window) - 1).bit_length()
    for block in blocks(frame_count(signal, len(window))):
        windowed = np.empty((block.stop - block.start, size), np.float32)
        _apply_window(signal[block.start * STEP :], window, STEP, windowed)
        power = np.empty((len(windowed), size // 2 + 1), np.float32)
        _squared_modulus(scipy.fft.rfft(windowed).view(np.float32).ravel(), power.ravel())
        yield block, power


@kernel
def _apply_window(signal: Floats, window: Floats, step: int, out: Floats) -> None:
    for t in range(len(out)):
        frame, row = signal[t * step :], out[t]
        for i in range(len(window)):
            row[i] = frame[i] * window[i]
        padding = row[len(window) :]
        for i in range(len(padding)):
            padding[i] = 0


@kernel
def _squared_modulus(pairs: Floats, out: Floats) -> None:
    for i in range(len(out)):
        out[i] = pairs[2 * i] * pairs[2 * i] + pairs[2 * i + 1] * pairs[2 * i + 1]
