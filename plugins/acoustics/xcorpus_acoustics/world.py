"""Pitch from the WORLD vocoder: DIO, refined by StoneMask (Morise et al. 2016).

DIO follows the lowest harmonic that it finds, and a telephone line removes the fundamental of most
voices. The harmonics that are left still beat at that frequency, so DIO is then given the envelope.
"""

import warnings

import numpy as np
from numpy.typing import NDArray

from xcorpus import SAMPLE_RATE, Floats, Rows
from xcorpus_acoustics.compilation import kernel
from xcorpus_acoustics.frames import FRAME_RATE, STEP, blocks, checked_signal, frame_count
from xcorpus_acoustics.spectrum import FREQUENCIES, mean_spectrum

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message=".*pkg_resources")
    import pyworld

_Doubles = NDArray[np.float64]

_FLOOR, _CEILING = 60.0, 800.0
_REPEATS = 0.3
"""DIO finds a pitch in some noise. A frame's period must also recur with this correlation."""
_COMPARED = 320  # samples
_BLOCK = 1500  # frames: DIO's time and memory grow faster than its input
_MARGIN = 50  # frames of context on each side of a block

_BASS, _BASS_SHARE = 240.0, 0.06  # Hz, and a share of the power that telephone speech stays under
_LOW_HARMONICS, _DRIFT = 1000.0, 50.0  # Hz
_SAME_PITCH, _MOST_MISSED = 0.2, 0.2  # shares of F0, and of the voiced frames
_CONTINUES, _GLIDE = 0.6, 0.1  # a correlation, and the change of period from frame to frame


def world_pitch(signal: Floats, *, narrow_band: bool = True) -> Floats:
    """F0 in Hz at the centre of each 20 ms frame, searched from 60 to 800 Hz. Unvoiced is 0.

    With `narrow_band`, a voice whose fundamental was filtered out is tracked by its envelope.
    """
    signal = checked_signal(signal)  # pyworld crashes on NaN and on a handful of samples
    polarity = -1.0 if signal[(signal != 0).argmax()] < 0 else 1.0  # DIO is not quite symmetric
    pitch = np.empty(frame_count(signal), np.float32)
    for block in blocks(len(pitch), _BLOCK):
        first = max(block.start - _MARGIN, 0)
        piece = signal[first * STEP : (block.stop + _MARGIN) * STEP]
        samples = piece.astype(np.float64) * polarity
        centres = np.arange(block.start, block.stop) - first + 1
        rough = _repeating(_dio(samples, centres), samples, centres)
        if narrow_band and _lacks_bass(piece):
            beats = _beats(samples)
            heard = _repeating(_repeating(_dio(beats, centres), beats, centres), samples, centres)
            if _is_missed(heard, rough):
                _extend(samples, centres * STEP, heard)
                rough, samples = heard, samples + beats
        pitch[block] = pyworld.stonemask(samples, rough, centres / FRAME_RATE, SAMPLE_RATE)
    return pitch


def _dio(samples: _Doubles, centres: Rows) -> _Doubles:
    # DIO's voicing decision is better at a step of 5 ms than at 10
    rough, _ = pyworld.dio(samples, SAMPLE_RATE, _FLOOR, _CEILING, frame_period=5.0, speed=4)
    return np.asarray(rough[2 * centres])


def _repeating(pitch: _Doubles, samples: _Doubles, centres: Rows) -> _Doubles:
    """Unvoice the frames whose period does not recur in the samples."""
    repetition = np.zeros(len(pitch))
    _repetition(samples, centres * STEP, pitch / SAMPLE_RATE, repetition)
    return np.where(repetition < _REPEATS, 0, pitch)


def _lacks_bass(signal: Floats) -> bool:
    """Whether the fundamental may be gone. High voices lack bass too, so this only saves time."""
    power, audible = mean_spectrum(signal), FREQUENCIES > _FLOOR
    return bool(power[audible & (FREQUENCIES < _BASS)].sum() < _BASS_SHARE * power[audible].sum())


def _beats(samples: _Doubles) -> _Doubles:
    """The Hilbert envelope of the low harmonics, without its drift. Neighbours beat at F0."""
    size = (len(samples) // 2048 + 2) * 2048  # quick to transform, and the ends stay apart
    hertz = np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    low = np.fft.rfft(samples, size) / (1 + np.square((hertz / _LOW_HARMONICS) ** 2))
    envelope = np.abs(np.fft.ifft(2 * low, size))
    steady = 1 / (1 + np.square((hertz / _DRIFT) ** 2))
    return np.fft.irfft(np.fft.rfft(envelope) * (1 - steady))[: len(samples)]


def _is_missed(heard: _Doubles, rough: _Doubles) -> bool:
    """Whether the waveform's track lacks more of the envelope's pitch than on full-band speech."""
    missed = (heard > 0) & (np.abs(rough - heard) > _SAME_PITCH * heard)
    return bool(missed.sum() > _MOST_MISSED * np.count_nonzero(heard + rough))


@kernel
def _extend(samples: _Doubles, centres: Rows, pitch: _Doubles) -> None:
    """Carry each voiced run on, forwards and backwards, while a similar period recurs."""
    count = len(pitch)
    for step in (1, -1):
        for i in range(1, count):
            t = i if step == 1 else count - 1 - i
            if pitch[t] == 0 and pitch[t - step] > 0:
                period, best = SAMPLE_RATE / pitch[t - step], _CONTINUES
                shortest = max(period * (1 - _GLIDE), SAMPLE_RATE / _CEILING)
                longest = min(period * (1 + _GLIDE), SAMPLE_RATE / _FLOOR)
                for lag in range(int(shortest), int(longest) + 1):
                    correlation = _correlation(samples, centres[t], lag)
                    if correlation > best:
                        pitch[t], best = SAMPLE_RATE / lag, correlation


@kernel
def _repetition(samples: _Doubles, centres: Rows, frequencies: _Doubles, out: _Doubles) -> None:
    """Correlate the samples around each centre with those one period on. 0 Hz is passed over."""
    for t in range(len(centres)):
        if frequencies[t] > 0:
            out[t] = _correlation(samples, centres[t], int(1 / frequencies[t] + 0.5))


@kernel
def _correlation(samples: _Doubles, centre: int, lag: int) -> float:
    start = max(centre - (_COMPARED + lag) // 2, 0)
    x, y = samples[start:], samples[start + lag : start + lag + _COMPARED]
    xy = xx = yy = 0.0
    for i in range(len(y)):
        xy, xx, yy = xy + x[i] * y[i], xx + x[i] * x[i], yy + y[i] * y[i]
    return float(xy / (np.sqrt(xx * yy) + 1e-300))
