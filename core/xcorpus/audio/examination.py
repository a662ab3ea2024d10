"""Reads one clip, and gives everything that is known of it before features."""

from pathlib import Path
from typing import NamedTuple

from xcorpus.audio.decoding import decode
from xcorpus.audio.fingerprints import fingerprint
from xcorpus.audio.flaws import Flaw, flaws_of
from xcorpus.audio.preparation import prepare_decoded, strongest_channel, without_pauses
from xcorpus.hooks.component import Floats


class Examined(NamedTuple):
    """A usable clip."""

    signal: Floats
    """At 16 kHz, with its pauses."""
    speech: Floats
    """The same without the silence or room noise at its ends."""
    rate: int
    """The file's own, and `seconds` is the length there."""
    seconds: float
    flaws: list[Flaw]
    fingerprint: str
    """For `recordings`."""


def examine_audio(file: str, start: float | None = None, end: float | None = None) -> Examined:
    """Decode, prepare and check a file or a segment, as extraction does. Raises `UnusableAudio`."""
    decoded = decode(Path(file), start, end)
    signal, channel = prepare_decoded(decoded), strongest_channel(decoded.samples)
    speech = without_pauses(signal)
    flaws = flaws_of(channel, decoded.rate, speech)
    seconds = len(channel) / decoded.rate
    return Examined(signal, speech, decoded.rate, seconds, flaws, fingerprint(speech))
