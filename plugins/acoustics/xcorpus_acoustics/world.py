"""Pitch from the WORLD vocoder: DIO, refined by StoneMask (Morise et al. 2016)."""

import warnings

import numpy as np
from numpy.typing import NDArray

from xcorpus import SAMPLE_RATE, Floats, Rows
from xcorpus_acoustics.compilation import kernel
from xcorpus_acoustics.frames import FRAME_RATE, STEP, blocks, checked_signal, frame_count

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message=".*pkg_resources")
    import pyworld

_FLOOR, _CEILING = 60.0, 800.0
_REPEATS = 0.3
"""DIO finds a pitch in some noise. A frame's period must also recur with this correlation."""
_COMPARED = 320  # samples
_BLOCK = 1500  # frames: DIO's time and memory grow faster than its input
_MARGIN = 50  # frames of context on each side of a block


def world_pitch(signal: Floats) -> Floats:
    """F0 in Hz at the centre of each 20 ms frame, searched from 60 to 800 Hz. Unvoiced is 0."""
    signal = checked_signal(signal)  # pyworld crashes on NaN and on a handful of samples
    polarity = -1.0 if signal[(signal != 0).argmax()] < 0 else 1.0  # DIO is not quite symmetric
    pitch = np.empty(frame_count(signal), np.float32)
    for block in blocks(len(pitch), _BLOCK):
        first = max(block.start - _MARGIN, 0)
        samples = signal[first * STEP : (block.stop + _MARGIN) * STEP].astype(np.float64) * polarity
        # DIO's voicing decision is better at a step of 5 ms than at 10
        rough, _ = pyworld.dio(samples, SAMPLE_RATE, _FLOOR, _CEILING, frame_period=5.0, speed=4)
        centres = np.arange(block.start, block.stop) - first + 1
        rough = rough[2 * centres]
        repetition = np.zeros(len(rough))
        _repetition(samples, centres * STEP, rough / SAMPLE_RATE, repetition)
        rough[repetition < _REPEATS] = 0
        pitch[block] = pyworld.stonemask(samples, rough, centres / FRAME_RATE, SAMPLE_RATE)
    return pitch


@kernel
def _repetition(
    samples: NDArray[np.float64],
    centres: Rows,
    frequencies: NDArray[np.float64],
    out: NDArray[np.float64],
) -> None:
    """Correlate the samples around each centre with those one period on. 0 Hz is passed over."""
    for t in range(len(centres)):
        if frequencies[t] > 0:
            lag = int(1 / frequencies[t] + 0.5)
            start = max(centres[t] - (_COMPARED + lag) // 2, 0)
            x, y = samples[start:], samples[start + lag : start + lag + _COMPARED]
            xy = xx = yy = 0.0
            for i in range(len(y)):
                xy, xx, yy = xy + x[i] * y[i], xx + x[i] * x[i], yy + y[i] * y[i]
            out[t] = xy / (np.sqrt(xx * yy) + 1e-300)
