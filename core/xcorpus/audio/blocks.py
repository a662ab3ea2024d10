"""What the decoders give."""

from typing import Literal, NamedTuple

from xcorpus.errors import UnusableAudio
from xcorpus.hooks.component import Floats

TOLERANCE = 0.1
"""Seconds by which a stated time may overshoot its recording."""


class AudioInfo(NamedTuple):
    """What a recording's header says."""

    rate: int
    channels: int
    seconds: float | None
    """None if only decoding all of it would tell."""
    dialogue: int | None = None
    """The centre channel of surround sound, counted from 0."""
    tracks: int = 1
    """How many audio tracks the file has. The default one is track 0."""


class Block(NamedTuple):
    """A stretch of a recording, as frames × channels with full scale at 1."""

    samples: Floats
    rate: int
    first: int
    """How many frames of the recording lie before it."""
    gap: Literal["", "damaged", "unsent"] = ""
    """Why it is silence in place of packets: they are damaged, or the file has none there."""


def cut_short(seconds: float) -> UnusableAudio:
    """Word the fault of a file that holds less than it states."""
    if not seconds:
        return UnusableAudio("unreadable", "no audio, incomplete file")
    return UnusableAudio("truncated", f"it ends after {seconds:.2f} s, before its header says")
