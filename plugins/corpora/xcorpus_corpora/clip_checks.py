"""Listens to one clip for faults. This is all that a worker of `xc inspect` imports."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import xcorpus_acoustics as acoustics
from xcorpus import (
    MOST_CLIPPED,
    SAMPLE_RATE,
    Floats,
    UnusableAudio,
    decode,
    fingerprint,
    prepare_audio,
    strongest_channel,
)

STEEPEST_DROP = 35.0
"""Decibels by which the band from 4.5 to 7.5 kHz may lie below that from 2 to 3.5 kHz."""

SHORTEST_VOICING = 5
"""Periodic frames of 10 ms in a row."""

_FRAME = 512


class Segment(NamedTuple):
    """A file, or the seconds from `start` to `end` of it."""

    file: str
    start: float | None
    end: float | None


class Examination(NamedTuple):
    """A clip's properties, and each fault's kind and detail. Unusable clips have no `recording`."""

    rate: int | None = None
    seconds: float | None = None
    recording: str | None = None
    faults: tuple[tuple[str, str], ...] = ()


def examine_clips(segments: Sequence[Segment]) -> list[Examination]:
    """Decode and check each clip."""
    return [_examine(segment) for segment in segments]


def clipped_share(samples: Floats) -> float:
    """Give the share of samples at full scale, or in a flat top at the clip's own extremes."""
    at_limit = np.abs(samples) >= 0.999
    extreme = (samples == samples.max()) | (samples == samples.min())
    flat = extreme[1:-1] & (samples[:-2] == samples[1:-1]) & (samples[2:] == samples[1:-1])
    flat &= samples[1:-1] != 0  # padding, in a clip whose offset keeps it to one side of zero
    for shift in range(3):
        at_limit[shift : shift + len(flat)] |= flat
    return float(at_limit.mean())


def upper_band_drop(signal: Floats) -> float:
    """Give the decibels by which the mean spectrum falls from 2–3.5 kHz to 4.5–7.5 kHz."""
    frames = signal[: len(signal) // _FRAME * _FRAME].reshape(-1, _FRAME)
    power = (np.abs(np.fft.rfft(frames * np.hanning(_FRAME).astype(np.float32))) ** 2).mean(axis=0)
    hertz = np.fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE)
    lower, upper = (
        float(power[(hertz >= low) & (hertz <= high)].mean()) + 1e-30
        for low, high in ((2000, 3500), (4500, 7500))
    )
    return float(10 * np.log10(lower / upper))


def has_voicing(signal: Floats) -> bool:
    """Look for voiced speech a second at a time, loudest first, since most clips have it there."""
    pieces = np.array_split(signal, max(1, round(len(signal) / SAMPLE_RATE)))
    for piece in sorted(pieces, key=lambda piece: -float(piece @ piece)):
        run = 0
        for frame, pitch in enumerate(acoustics.world_pitch(piece)):
            onward = piece[frame * SAMPLE_RATE // acoustics.FRAME_RATE :]
            run = run + 1 if pitch and _repeats(onward, round(SAMPLE_RATE / pitch)) else 0
            if run == SHORTEST_VOICING:
                return True
    return False


def _repeats(signal: Floats, period: int) -> bool:
    """Whether the start recurs a period later. The pitch tracker also finds a pitch in noise."""
    later = signal[period : period + _FRAME]
    now = signal[: len(later)]
    return bool(now @ later > 0.6 * np.sqrt((now @ now) * (later @ later)))


def _examine(segment: Segment) -> Examination:
    found = Examination()
    try:
        samples, rate, truncated = decode(Path(segment.file), segment.start, segment.end)
        found = Examination(rate, len(samples) / rate)
        if truncated:
            detail = f"it ends after {found.seconds:.2f} s, before its header says"
            return found._replace(faults=(("truncated", detail),))
        signal = prepare_audio(samples, rate)
    except UnusableAudio as error:
        return found._replace(faults=((error.fault, error.detail),))
    faults = tuple(_flaws(strongest_channel(samples), rate, signal))
    return found._replace(recording=fingerprint(signal), faults=faults)


def _flaws(samples: Floats, rate: int, signal: Floats) -> Iterator[tuple[str, str]]:
    if (share := clipped_share(samples)) > MOST_CLIPPED:
        yield "clipped", f"clipping in {share:.1%} of the samples"
    if rate < SAMPLE_RATE:
        yield "narrow band", f"at {rate} Hz, the band above {rate / 2000:g} kHz is missing"
    elif upper_band_drop(signal) > STEEPEST_DROP:
        yield "narrow band", "the band above 4 kHz is missing, as in telephone speech"
    if not has_voicing(signal):
        yield "no voiced speech", "noise or whispering; an emotion found in it means little"
