"""One input, wherever it is: in a file, in bytes, in a file object or in an array."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import xcorpus
from xcorpus import AudioInfo, Block, Floats, UnusableAudio, XcError
from xcorpus_recordings.rows import Row

_BLOCK = 1 << 18  # frames
_ONE_SOUND = 0.9  # correlation of the channels, above which no search for voices is needed
_LOWEST_RATE = 2000


@dataclass(frozen=True)
class Sound:
    """A row, and a path, a file's bytes, or frames × channels with their rate."""

    row: Row
    source: str | bytes | Floats
    rate: int = 0
    span: tuple[float | None, float | None] = None, None
    channel: int | None = None
    loose: bool = True
    """Whether no table lists it."""

    @classmethod
    def of(cls, given: Any, place: int, number: int, rate: float | None) -> "Sound":
        """Take an audio file's path or audio in memory. `place` counts the inputs from 1."""
        if isinstance(given, str | os.PathLike):
            path = os.path.abspath(given)  # noqa: PTH100
            return cls(Row(number, path, path), path)
        name = f"input {place}"
        if hasattr(given, "read"):
            name = given.name if isinstance(getattr(given, "name", None), str) else name
            if isinstance(given, io.TextIOBase):
                raise XcError(f"{name} is open as text. Open it with 'rb'.")
            given = given.read()
        if isinstance(given, bytes | bytearray | memoryview):
            return cls(Row(number, name, name), bytes(given))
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
        return cls(Row(number, name, name), xcorpus.checked_samples(given), round(float(rate)))

    def info(self, track: int = 0) -> AudioInfo:
        """Give the rate, the channels and perhaps the length. Raises `UnusableAudio`."""
        if isinstance(self.source, np.ndarray):
            return AudioInfo(self.rate, self.source.shape[1], len(self.source) / self.rate)
        return xcorpus.audio_info(self.source, track=track)

    def blocks(self, track: int = 0) -> Iterator[Block]:
        """Decode a track."""
        if isinstance(self.source, np.ndarray):
            for at in range(0, len(self.source), _BLOCK):
                yield Block(self.source[at : at + _BLOCK], self.rate, at)
        else:
            yield from xcorpus.audio_blocks(self.source, track=track)

    def clip(
        self, start: float | None, end: float | None, channel: int | None
    ) -> tuple[Floats, int, list[str]]:
        """Give a part's samples, their rate, and what was amiss in reading them."""
        if isinstance(self.source, np.ndarray):
            part = self.source[round((start or 0) * self.rate) : end and round(end * self.rate)]
            return part if channel is None else part[:, channel], self.rate, []
        clip = xcorpus.examine_audio(self.source, start, end, channel)
        amiss = [flaw.detail for flaw in clip.flaws if flaw.kind in ("damaged", "tracks unread")]
        return clip.samples, clip.rate, amiss

    def lasts_over(self, seconds: float) -> bool:
        """Go by the header, or else decode no further than that. An unusable one does not."""
        try:
            if (stated := self.info().seconds) is not None:
                return stated > seconds
            return any(b.first + len(b.samples) > seconds * b.rate for b in self.blocks())
        except UnusableAudio:
            return False

    def has_sides(self) -> bool:
        """Whether it is whole, and nothing says which of several channels holds the speech."""
        try:
            info = self.info()
        except UnusableAudio:
            return False
        sides = info.dialogue is None and info.channels > 1
        return self.span == (None, None) and self.channel is None and (sides or info.tracks > 1)

    def is_one_sound(self) -> bool:
        """Whether all channels have much the same waveform."""
        products = sum((b.samples.T @ b.samples for b in self.blocks()), np.zeros((1, 1)))
        return bool((products**2 >= _ONE_SOUND**2 * np.outer(*[np.diag(products)] * 2)).all())
