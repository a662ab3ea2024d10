"""Listens to one clip for faults. This is all that a worker of `xc inspect` imports."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import xcorpus_acoustics
from xcorpus import UnusableAudio, cues_of, examine_audio


class Segment(NamedTuple):
    """A file, or the seconds from `start` to `end` of it, and perhaps one channel."""

    file: str
    start: float | None
    end: float | None
    channel: int | None


class Examination(NamedTuple):
    """A clip's properties, and each fault's kind and detail. An unusable clip has only faults."""

    rate: int | None = None
    seconds: float | None = None
    fingerprint: str | None = None
    faults: tuple[tuple[str, str], ...] = ()
    speechless: bool = False
    cues: tuple[float, float, float] = (math.nan,) * 3


def examine_clips(segments: Sequence[Segment]) -> list[Examination]:
    """Decode and check each clip."""
    return [_examine(segment) for segment in segments]


def _examine(segment: Segment) -> Examination:
    try:
        found = examine_audio(*segment)
    except UnusableAudio as error:
        return Examination(faults=((error.fault, error.detail),))
    faults: list[tuple[str, str]] = [(flaw.kind, flaw.detail) for flaw in found.flaws]
    speech = xcorpus_acoustics.is_speech(found.speech)
    if not (speech or xcorpus_acoustics.is_voiced(found.speech)):
        faults.append(
            ("no voiced speech", "it sounds like noise, and an emotion found in it means little")
        )
    return Examination(
        found.rate,
        found.seconds,
        found.fingerprint,
        tuple(faults),
        not speech,
        cues_of(found.speech),
    )
