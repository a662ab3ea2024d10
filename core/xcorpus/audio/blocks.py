"""What the decoders give, and its limits."""

from typing import Literal, NamedTuple

from xcorpus.errors import UnusableAudio
from xcorpus.hooks.component import Floats

LOWEST_RATE, HIGHEST_RATE = 1000, 768_000
MOST_CHANNELS = 64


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


def check_form(rate: float, channels: int) -> None:
    """Raise `UnusableAudio` beyond the limits."""
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise UnusableAudio(
            "unreadable",
            f"its rate is {rate:.0f} Hz, and the limits are {LOWEST_RATE} and {HIGHEST_RATE} Hz",
        )
    if channels > MOST_CHANNELS:
        raise UnusableAudio(
            "unreadable", f"it has {channels} channels, and the limit is {MOST_CHANNELS}"
        )
