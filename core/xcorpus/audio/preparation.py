"""The one place where audio becomes the 16 kHz mono signal that every extractor sees."""

from os import PathLike
from pathlib import Path

import numpy as np
import soxr
import xxhash
from numpy.typing import ArrayLike

from xcorpus.audio.decoding import decode
from xcorpus.errors import UnusableAudio, XcError
from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import SAMPLE_RATE

VERSION = 1
"""Part of every cache key. Raise it when any file would give another signal."""

SHORTEST_CLIP = 0.1
"""Seconds."""

MOST_CLIPPED = 0.005
"""The share of samples that may sit at the limit before users are told."""

_LOUDEST = 32.0  # float files may pass full scale, but not by 30 dB: those hold integer values
_MOST_CHANNELS = 64


def load_audio(
    file: str | PathLike[str], start: float | None = None, end: float | None = None
) -> Floats:
    """Read a file, or the seconds from `start` to `end`, and prepare it as `prepare_audio` does."""
    return load_with_flaws(file, start, end)[0]


def load_with_flaws(
    file: str | PathLike[str], start: float | None, end: float | None
) -> tuple[Floats, list[str]]:
    """Load as `load_audio` does, and say what in the file will colour its features."""
    try:
        samples, rate, truncated = decode(Path(file), start, end)
        if truncated:
            raise UnusableAudio("unreadable", "truncated: it ends before its header says")
        signal = prepare_audio(samples, rate)
    except UnusableAudio as error:
        raise UnusableAudio(error.fault, error.detail, str(file)) from error
    flaws = []
    if rate < SAMPLE_RATE:
        flaws.append(f"lack the band above {rate / 2000:g} kHz")
    if np.count_nonzero(np.abs(samples) >= 0.999) > MOST_CLIPPED * samples.size:
        flaws.append("are clipped")
    return signal, flaws


def prepare_audio(samples: ArrayLike, rate: int) -> Floats:
    """Turn float samples (frames, or frames × channels) into the signal that extractors take.

    Takes the strongest channel, since a mean would be weakened by a dead channel and cancelled by
    an inverted one; cuts exact zeros from both ends; removes the DC offset; resamples to 16 kHz.
    """
    array = np.asarray(samples)
    if array.dtype.kind != "f":
        raise XcError(
            f"Samples must be floats with full scale at 1, not {array.dtype}. "
            "Divide 16-bit samples by 32768."
        )
    if array.ndim not in (1, 2) or (array.ndim == 2 and array.shape[1] > _MOST_CHANNELS):
        raise XcError(f"Samples must be frames or frames × channels, not of shape {array.shape}.")
    if not array.size:
        raise UnusableAudio("unreadable", "no audio")
    peak = max(array.max(), -array.min())
    if not np.isfinite(peak):
        raise UnusableAudio("unreadable", "holds NaN or infinite samples")
    if peak > _LOUDEST:
        raise UnusableAudio("unreadable", f"samples reach {peak:.0f}, but full scale is 1")

    signal = strongest_channel(array.astype(np.float32, copy=False))
    _check_duration(len(signal) / rate)
    sounding = signal != 0
    signal = signal[sounding.argmax() : len(signal) - sounding[::-1].argmax()]
    if signal.min() == signal.max():
        raise UnusableAudio("silent", "every sample is the same")
    _check_duration(len(signal) / rate)
    signal = signal - np.float32(signal.mean(dtype=np.float64))
    if rate != SAMPLE_RATE:
        signal = soxr.resample(signal, rate, SAMPLE_RATE)
    return np.ascontiguousarray(signal, dtype=np.float32)


def strongest_channel(samples: Floats) -> Floats:
    """Pick the channel that varies most, the first among equals."""
    if samples.ndim == 1 or samples.shape[1] == 1:
        return samples.reshape(-1)
    return samples[:, np.argmax([channel.var(dtype=np.float64) for channel in samples.T])]


def fingerprint(signal: Floats) -> str:
    """Identify a prepared signal, whatever its container, channels, padding and polarity."""
    polarity = np.sign(signal[(signal != 0).argmax()])
    return xxhash.xxh3_128_hexdigest((signal * polarity + np.float32(0)).data)


def _check_duration(seconds: float) -> None:
    if seconds < SHORTEST_CLIP:
        raise UnusableAudio(
            "too short", f"{seconds * 1000:.0f} ms, and the least is {SHORTEST_CLIP * 1000:.0f} ms"
        )
