"""One recording, wherever it is: in a file, in bytes, in a file object or in an array."""

import io
import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import xcorpus
from xcorpus import AudioInfo, Block, Floats, UnusableAudio, XcError
from xcorpus_recordings.stretches import is_call, stretches

LONGEST_FILE, LONGEST_ROW = 10, 30
"""Seconds. A longer file gets a timeline by default, and so does a table's longer row."""

_BLOCK = 1 << 18  # frames
_ONE_SOUND = 0.9  # correlation of the channels, above which no search for voices is needed
_LOWEST_RATE = 2000
_MOST_LANES = 64


class Lane(NamedTuple):
    """A channel of a track, both counted from 0."""

    track: int
    channel: int
    name: str | None
    """As a table's `channel` column names it. None if the file has no other."""
    voice: str
    """What its speaker is called in a call."""


@dataclass(frozen=True)
class Sound:
    """A name to show, and a path, a file's bytes, or frames × channels with their rate."""

    name: str
    source: str | bytes | Floats
    rate: int = 0
    channel: int | None = None
    speaker: str | None = None

    @classmethod
    def of(cls, given: Any, number: int, rate: float | None) -> "Sound":
        """Take one of `predict`'s inputs."""
        if isinstance(given, str | os.PathLike):
            return cls(path := os.path.abspath(given), path)  # noqa: PTH100
        name = f"input {number}"
        if hasattr(given, "read"):
            name = given.name if isinstance(getattr(given, "name", None), str) else name
            if isinstance(given, io.TextIOBase):
                raise XcError(f"{name} is open as text. Open it with 'rb'.")
            given = given.read()
        if isinstance(given, bytes | bytearray | memoryview):
            return cls(name, bytes(given))
        if isinstance(given, tuple) and len(given) == 2:  # from soundfile.read, or the other way
            given, rate = given[::-1] if np.isscalar(given[0]) else given
        if not isinstance(given, np.ndarray):
            raise XcError(
                "An input is a path, a DataFrame, bytes, a file object, an array or a pair of an "
                f"array and its rate, not a {type(given).__name__}. Pass several as "
                "predict(model, *inputs)."
            )
        if not isinstance(rate, int | float | np.number) or not rate >= _LOWEST_RATE:
            raise XcError("An array needs its rate in hertz, as in predict(model, x, rate=16000).")
        return cls(name, xcorpus.checked_samples(given), round(float(rate)))

    def info(self, track: int = 0) -> AudioInfo:
        """Give the rate, the channels and perhaps the length. Raises `UnusableAudio`."""
        if isinstance(self.source, np.ndarray):
            return AudioInfo(self.rate, self.source.shape[1], len(self.source) / self.rate)
        return xcorpus.audio_info(self.source, track=track)

    def lasts_over(self, seconds: float) -> bool:
        """Go by the header, or else decode no further than that. An unusable one does not."""
        try:
            if (stated := self.info().seconds) is not None:
                return stated > seconds
            return any(b.first + len(b.samples) > seconds * b.rate for b in self._blocks())
        except UnusableAudio:
            return False

    def needs_timeline(self, longest: float) -> bool:
        """Whether it is too long for one answer, or is a call. An unusable one does not."""
        try:
            return self.lasts_over(longest) or (self._has_sides() and self._is_call())
        except UnusableAudio:
            return False

    def may_hide_speech(self, fault: str = "unreadable") -> bool:
        """Whether one of its channels may have the speech that the clip seemed to lack."""
        try:
            return fault == "unreadable" and self._has_sides()
        except UnusableAudio:
            return False

    def _has_sides(self) -> bool:
        info = self.info()
        sides = info.dialogue is None and info.channels > 1
        return self.channel is None and (sides or info.tracks > 1)

    def _is_call(self) -> bool:
        if self.info().tracks > 1:
            return True
        blocks = list(self._blocks())
        products = sum((block.samples.T @ block.samples for block in blocks), np.zeros((1, 1)))
        if (products**2 >= _ONE_SOUND**2 * np.outer(*[np.diag(products)] * 2)).all():
            return False
        return is_call((stretch.channel, stretch.apart) for stretch in stretches(blocks))

    def clip(self) -> tuple[Floats, int, list[str]]:
        """Give all the samples, their rate, and what was amiss in reading them."""
        if isinstance(self.source, np.ndarray):
            return self.source, self.rate, []
        found = xcorpus.examine_audio(self.source)
        amiss = [flaw.detail for flaw in found.flaws if flaw.kind in ("damaged", "tracks unread")]
        return found.samples, found.rate, amiss

    def lanes(self, notes: list[str]) -> list[Lane]:
        """List the channel that was named, or else each track's dialogue or all its channels."""
        infos = [self.info()]
        if self.channel == xcorpus.MIX:
            return [Lane(0, xcorpus.MIX, "mix", "")]
        for track in range(1, tracks := infos[0].tracks):
            try:
                infos.append(self.info(track))
            except UnusableAudio as error:
                notes.append(f"its audio tracks from number {track + 1} are unread: {error.detail}")
                break
        every = [(t, c) for t, info in enumerate(infos) for c in range(info.channels)]
        if len(every) > _MOST_LANES:
            detail = f"its tracks have {len(every)} channels, and the limit is {_MOST_LANES}"
            raise UnusableAudio("unreadable", detail)
        lanes = []
        for number, (track, channel) in enumerate(every):
            info = infos[track]
            side = ("left", "right")[channel] if info.channels == 2 else f"channel {channel + 1}"
            name, voice = (side if len(every) > 1 else None), side
            if tracks > 1:
                name = f"channel {number + 1}"
                voice = f"track {track + 1}" + f" {side}" * (info.channels > 1)
            if number == self.channel or (
                self.channel is None and info.dialogue in (None, channel)
            ):
                lanes.append(Lane(track, channel, name, voice))
        if not lanes:
            raise UnusableAudio("unreadable", "it lacks the channel that is asked for")
        return lanes

    def tracks(self, lanes: Sequence[Lane]) -> list[Iterator[Block]]:
        """Decode once each track that has lanes."""

        def picked(track: int, channels: list[int]) -> Iterator[Block]:
            for block in self._blocks(track):
                if channels == [xcorpus.MIX]:
                    yield block._replace(samples=block.samples.mean(axis=1, keepdims=True))
                else:
                    yield block._replace(samples=block.samples[:, channels])

        return [
            picked(track, [lane.channel for lane in own])
            for track, own in itertools.groupby(lanes, lambda lane: lane.track)
        ]

    def _blocks(self, track: int = 0) -> Iterator[Block]:
        if isinstance(self.source, np.ndarray):
            for at in range(0, len(self.source), _BLOCK):
                yield Block(self.source[at : at + _BLOCK], self.rate, at)
        else:
            yield from xcorpus.audio_blocks(self.source, track=track)
