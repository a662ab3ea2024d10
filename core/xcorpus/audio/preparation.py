"""The one place where audio becomes the 16 kHz mono signal that every extractor sees."""

import numbers
from os import PathLike

import numpy as np
import soxr
from numpy.typing import ArrayLike

from xcorpus.audio.blocks import MOST_CHANNELS, check_form
from xcorpus.audio.channels import ChannelMeter
from xcorpus.audio.decoding import decoder_for
from xcorpus.audio.speech import speech_span
from xcorpus.audio.streaming import naming
from xcorpus.errors import UnusableAudio, XcError
from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import SAMPLE_RATE
from xcorpus.system.argument_types import typed

VERSION = 3
"""Part of every cache key. Raise it when any file would give another signal."""

SHORTEST_CLIP = 0.1
"""Seconds."""

_LOUDEST = 32.0  # float files may pass full scale, but not by 30 dB: those hold integer values


@typed
def load_audio(
    file: str | PathLike[str],
    start: float | None = None,
    end: float | None = None,
    *,
    channel: int | None = None,
    keep_pauses: bool = False,
) -> Floats:
    """Read a file, or the seconds from `start` to `end`, and prepare it as `prepare_audio` does.

    `channel` counts from 0, and `MIX` is the mean of all. By default surround sound gives its
    dialogue channel, and anything else its strongest. The channels of further tracks follow those
    of the default track.
    """
    with naming(file):
        samples, rate, _ = decoder_for(file).clip(file, start, end, channel)
        return prepare_audio(samples, rate, keep_pauses=keep_pauses)


def prepare_audio(samples: ArrayLike, rate: float, *, keep_pauses: bool = False) -> Floats:
    """Turn float samples (frames, or frames × channels) into the signal that extractors take.

    Takes the strongest channel, unless the channels hold different voices, which is an error; cuts
    exact zeros from both ends; removes the DC offset; resamples to 16 kHz; and unless
    `keep_pauses`, cuts the silence or room noise before and after the speech.
    """
    if not isinstance(rate, numbers.Real) or not rate > 0:
        raise XcError(f"The rate must be a number of hertz, not {rate!r:.60}.")
    array = checked_samples(samples)
    check_form(rate, array.shape[1])
    if not array.size:
        raise UnusableAudio("unreadable", "no audio")
    peak = max(array.max(), -array.min())
    if not np.isfinite(peak):
        raise UnusableAudio("unreadable", "holds NaN or infinite samples")
    if peak > _LOUDEST:
        raise UnusableAudio("unreadable", f"samples reach {peak:.0f}, but full scale is 1")

    signal = _one_channel(array.astype(np.float32, copy=False), rate)
    _check_duration(len(signal) / rate)
    signal = _unpadded(signal)
    if signal[0] == signal[-1] and signal.min() == signal.max():
        raise UnusableAudio("silent", "every sample is the same")
    _check_duration(len(signal) / rate)
    signal = signal - np.float32(signal.mean(dtype=np.float64))
    signal = _resampled(signal, rate)
    return signal if keep_pauses else without_pauses(signal)


def prepare_as_saved(samples: ArrayLike, rate: float, *, keep_pauses: bool = False) -> Floats:
    """Do what `prepare_audio` does, but leave the DC offset in, and with the pauses the padding."""
    signal = prepare_audio(samples, rate, keep_pauses=True)
    channel = _one_channel(np.asarray(samples, np.float32), rate)
    if keep_pauses:
        return _resampled(channel, rate)
    offset = np.float32(_unpadded(channel).mean(dtype=np.float64))
    return signal[speech_span(signal, round(SHORTEST_CLIP * SAMPLE_RATE))] + offset


def checked_samples(samples: ArrayLike) -> Floats:
    """Give float samples as frames × channels, or raise `XcError` for anything else."""
    array = np.asarray(samples)
    if array.dtype.kind != "f":
        raise XcError(
            f"Samples must be floats with full scale at 1, not {array.dtype}. "
            "Divide 16-bit samples by 32768."
        )
    if array.ndim not in (1, 2) or (array.ndim == 2 and array.shape[1] > MOST_CHANNELS):
        raise XcError(f"Samples must be frames or frames × channels, not of shape {array.shape}.")
    return array[:, None] if array.ndim == 1 else array


def without_pauses(signal: Floats) -> Floats:
    """Cut a prepared signal's ends. The DC offset is then that of the speech alone."""
    speech = signal[speech_span(signal, round(SHORTEST_CLIP * SAMPLE_RATE))]
    return speech - np.float32(speech.mean(dtype=np.float64))


def _unpadded(signal: Floats) -> Floats:
    sounding = (signal != 0).tobytes()
    return signal[max(sounding.find(1), 0) : sounding.rfind(1) + 1 or None]


def _resampled(signal: Floats, rate: float) -> Floats:
    if rate != SAMPLE_RATE:
        signal = soxr.resample(signal, rate, SAMPLE_RATE)
    return np.ascontiguousarray(signal, dtype=np.float32)


def _one_channel(samples: Floats, rate: float) -> Floats:
    if samples.ndim == 1 or samples.shape[1] == 1:
        return samples.reshape(-1)
    meter = ChannelMeter(rate, samples.shape[1])
    meter.add(samples)
    return samples[:, meter.choose().channel]


def _check_duration(seconds: float) -> None:
    if seconds < SHORTEST_CLIP:
        raise UnusableAudio(
            "too short", f"{seconds * 1000:.0f} ms, and the least is {SHORTEST_CLIP * 1000:.0f} ms"
        )
