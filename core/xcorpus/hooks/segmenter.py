"""The Segmenter hook: a recording becomes rows of the utterance table."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from xcorpus.hooks.component import Component, Floats
from xcorpus.hooks.corpus import MIX

if TYPE_CHECKING:
    from xcorpus.features.sets import FeatureSet
    from xcorpus.hooks.settings import Components

MADE_UP_SPEAKER = r"left|right|(?:channel|track|voice) \d+|track \d+ (?:left|right|channel \d+)"
"""Speakers named after a track, a voice or a channel. They are other people in each recording."""


def channel_name(channel: int, *, stereo: bool = True) -> str:
    """Name a channel, counted from 0, as a table's `channel` column does."""
    names = {MIX: "mix", 0: "left", 1: "right"} if stereo else {MIX: "mix"}
    return names.get(channel, f"channel {channel + 1}")


class Segment(NamedTuple):
    """A row. Times are seconds, and `channel` is a place in the recording's `channels`."""

    start: float
    end: float
    channel: int | None = None
    speaker: str | None = None
    columns: Mapping[str, Any] | None = None
    signal: Floats | None = None
    """Its 16 kHz audio, if that is at hand. Otherwise it is read from the recording."""
    features: Floats | None = None
    """Its vector of the recording's `features`, if that is at hand."""
    left_out: str | None = None
    """Why it cannot be used."""


class Recording(Protocol):
    """What a segmenter is given. `name` is its path if it is a file."""

    name: str
    channels: Sequence[str]
    features: FeatureSet
    components: Components
    notes: list[str]
    """What users should know of it. A segmenter may add to them."""

    def blocks(self) -> Iterator[Floats]:
        """Decode it as channels × samples at 16 kHz, some seconds at a time."""

    def described(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """Fill in `signal` and `features`, or else `left_out`. No features are computed twice."""

    def cut_by(self, segmenter: str) -> Iterator[Segment]:
        """Give another segmenter's segments, under the user's settings."""


class Segmenter(Component, Protocol):
    """Cuts a recording. Unless it `finds_speech`, each segment is checked for speech."""

    finds_speech: bool = False

    def segments(self, recording: Recording) -> Iterable[Segment]:
        """Yield each as soon as it is known, so that a long recording needs little memory."""
