"""One recording, wherever it is: in a file, in bytes, in a file object or in an array."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import xcorpus
from xcorpus import AudioInfo, Block, Floats, UnusableAudio, XcError
from xcorpus_models.stretches import is_call, stretches

LONGEST_FILE, LONGEST_ROW = 10, 30
"""Seconds. A longer file gets a timeline by default, and so does a table's longer row."""

_BLOCK = 1 << 18  # frames
_ONE_SOUND = 0.9  # correlation of the channels, above which no search for voices is needed
_LOWEST_RATE = 2000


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

    def info(self) -> AudioInfo:
        """Give the rate, the channels and perhaps the length. Raises `UnusableAudio`."""
        if isinstance(self.source, np.ndarray):
            return AudioInfo(self.rate, self.source.shape[1], len(self.source) / self.rate)
        return xcorpus.audio_info(self.source)

    def needs_timeline(self, longest: float) -> bool:
        """Whether it is too long for one answer, or is a call. An unusable one does not."""
        try:
            info = self.info()
            if info.seconds is None:
                long = any(b.first + len(b.samples) > longest * b.rate for b in self._blocks())
            else:
                long = info.seconds > longest
            return long or (self._has_sides(info) and self._is_call())
        except UnusableAudio:
            return False

    def may_hide_speech(self, fault: str = "unreadable") -> bool:
        """Whether one of its channels may have the speech that the clip seemed to lack."""
        try:
            return fault == "unreadable" and self._has_sides(self.info())
        except UnusableAudio:
            return False

    def _has_sides(self, info: AudioInfo) -> bool:
        return self.channel is None and info.dialogue is None and info.channels > 1

    def _is_call(self) -> bool:
        blocks = list(self._blocks())
        products = sum((block.samples.T @ block.samples for block in blocks), np.zeros((1, 1)))
        if (products**2 >= _ONE_SOUND**2 * np.outer(*[np.diag(products)] * 2)).all():
            return False
        return is_call((stretch.channel, stretch.apart) for stretch in stretches(blocks))

    def clip(self) -> tuple[Floats, int]:
        """Give all the samples and their rate."""
        if isinstance(self.source, np.ndarray):
            return self.source, self.rate
        found = xcorpus.examine_audio(self.source)
        return found.samples, found.rate

    def blocks(self) -> Iterator[Block]:
        """Decode once: the channel that was named, or surround sound's dialogue, or else all."""
        channel = self.info().dialogue if self.channel is None else self.channel
        for block in self._blocks():
            if channel == xcorpus.MIX:
                yield block._replace(samples=block.samples.mean(axis=1, keepdims=True))
            elif channel is not None and channel >= block.samples.shape[1]:
                raise UnusableAudio("unreadable", "it lacks the channel that is asked for")
            else:
                yield (
                    block
                    if channel is None
                    else block._replace(samples=block.samples[:, [channel]])
                )

    def _blocks(self) -> Iterator[Block]:
        if isinstance(self.source, np.ndarray):
            for at in range(0, len(self.source), _BLOCK):
                yield Block(self.source[at : at + _BLOCK], self.rate, at)
        else:
            yield from xcorpus.audio_blocks(self.source)
