"""Pitch by the WORLD vocoder's method: DIO, refined by StoneMask (Morise et al. 2016).

DIO follows the lowest harmonic that it finds, and a telephone line removes the fundamental of most
voices. The waveform still repeats at that frequency, so there the autocorrelation takes over.
"""

import numpy as np

from xcorpus import SAMPLE_RATE, Doubles, Floats, Rows
from xcorpus_acoustics.descriptors.intervals import interval_pitch
from xcorpus_acoustics.descriptors.periodicity import FLOOR, autocorrelation_pitch
from xcorpus_acoustics.descriptors.refinement import refined_pitch
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.frames import STEP, checked_signal, frame_count
from xcorpus_acoustics.dsp.spectrum import FREQUENCIES, mean_spectrum, power_spectra

_REPEATS = 0.3
"""DIO finds a pitch in some noise. A frame's period must also recur with this correlation."""
_COMPARED = 320  # samples
_BLOCK = 1500  # frames at once
_MARGIN = 50  # frames of context on each side of a block
_BASS, _BASS_SHARE = 240.0, 0.06  # Hz, and a share of the power that telephone speech stays under
_HUM = 70  # Hz
_SAME_PITCH, _MOST_MISSED = 0.2, 0.2  # shares of F0, and of the voiced frames


def world_pitch(signal: Floats, *, narrow_band: bool = True) -> Floats:
    """F0 in Hz at the centre of each 20 ms frame, searched from 60 to 800 Hz. Unvoiced is 0.

    With `narrow_band`, a voice whose fundamental was filtered out is tracked by autocorrelation.
    """
    signal = checked_signal(signal)
    polarity = -1.0 if signal[(signal != 0).argmax()] < 0 else 1.0  # DIO is not quite symmetric
    pitch = np.empty(frame_count(signal), np.float32)
    for start in range(0, len(pitch), _BLOCK):
        block = slice(start, min(start + _BLOCK, len(pitch)))
        first = max(block.start - _MARGIN, 0)
        piece = signal[first * STEP : (block.stop + _MARGIN) * STEP]
        samples = piece.astype(np.float64) * polarity
        centres = np.arange(block.start, block.stop) - first + 1
        # DIO's voicing decision is better at a step of 5 ms than at 10
        rough = interval_pitch(samples)[2 * centres]
        lags = (1 / (np.maximum(rough, 1) / SAMPLE_RATE) + 0.5).astype(np.intp) * (rough > 0)
        starts = np.maximum(centres * STEP - (_COMPARED + lags) // 2, 0)
        rough[repetition(samples, starts, lags, _COMPARED) < _REPEATS] = 0
        pitch[block] = refined_pitch(samples, rough, centres * STEP, SAMPLE_RATE)
        if narrow_band and (_lacks_bass(voice := _without_hum(piece)) or _hums(pitch[block])):
            heard = autocorrelation_pitch(voice)[centres - 1]
            if _misses(pitch[block], heard):
                pitch[block] = heard
    return pitch


def _without_hum(signal: Floats) -> Floats:
    """Remove what lies at or below the mains frequency, which would pass for a voice's bass."""
    size = 1 << (len(signal) - 1).bit_length()
    spectrum = np.fft.rfft(signal, size)
    spectrum[: int(_HUM * size / SAMPLE_RATE)] = 0
    return np.asarray(np.fft.irfft(spectrum, size)[: len(signal)], np.float32)


def _lacks_bass(signal: Floats) -> bool:
    """Whether the fundamental may be gone. High voices lack bass too, so this does not decide."""
    power, audible = mean_spectrum(power_spectra(signal)), FREQUENCIES > FLOOR
    return bool(power[audible & (FREQUENCIES < _BASS)].sum() < _BASS_SHARE * power[audible].sum())


def _hums(pitch: Floats) -> bool:
    """Whether it is often as low as the mains, which DIO prefers to a voice above it."""
    return bool(np.sum((pitch > 0) & (pitch < _HUM)) > _MOST_MISSED * np.count_nonzero(pitch))


def _misses(pitch: Floats, heard: Doubles) -> bool:
    """Whether `pitch` is absent or elsewhere in more voiced frames than on full-band speech."""
    missed = (heard > 0) & (np.abs(pitch - heard) > _SAME_PITCH * heard)
    return bool(missed.sum() > _MOST_MISSED * np.count_nonzero(heard))


@kernel
def repetition(samples: Doubles, starts: Rows, lags: Rows, size: int) -> Doubles:
    """Correlate `size` samples from each start with those a lag later. A lag of 0 gives 0."""
    out = np.zeros(len(starts))
    for t in range(len(starts)):
        if lags[t]:
            x, y = samples[starts[t] :], samples[starts[t] + lags[t] :][:size]
            xy = xx = yy = 0.0
            for i in range(len(y)):
                xy, xx, yy = xy + x[i] * y[i], xx + x[i] * x[i], yy + y[i] * y[i]
            out[t] = xy / (np.sqrt(xx * yy) + 1e-300)
    return out
