"""What the core asks of any audio format: a file's header, its blocks, or one clip's channel."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from xcorpus import (
    MIX,
    AudioFormat,
    AudioInfo,
    Block,
    ChannelMeter,
    File,
    Flaw,
    Floats,
    UnusableAudio,
    XcError,
)
from xcorpus_formats.audio.sound_flaws import flaws_of
from xcorpus_formats.audio.streams import opened, segment

LONGEST_CLIP = 30 * 60
"""Seconds. A recording may be of any length if it is read in segments."""

MOST_DAMAGED = 0.2
"""The share of a clip that may be undecodable."""

_FULL_LENGTH_RATE = 192_000  # above which a clip must be shorter in proportion
_MOST_HELD = 1 << 23  # samples of all channels; a longer clip is decoded again once one is chosen


class Decoded(NamedTuple):
    """One channel with full scale at 1, its rate, and what went amiss in reading it."""

    samples: Floats
    rate: int
    flaws: list[Flaw]


class Decoder:
    """Reads files in one audio format. Extraction hands it to its workers."""

    def __init__(self, form: AudioFormat, key: str) -> None:
        self._format, self._version, self.key = form, form.version, key

    def info(self, file: File, track: int) -> AudioInfo:
        """Give what the header says."""
        with opened(self._format, file, track) as stream:
            return stream.info

    def blocks(
        self, file: File, start: float | None, end: float | None, track: int
    ) -> Iterator[Block]:
        """Yield a segment with all its channels."""
        with opened(self._format, file, track, start, end) as stream:
            yield from segment(stream, start, end)

    def clip(
        self, file: File, start: float | None, end: float | None, channel: int | None
    ) -> Decoded:
        """Read a file, or seek to one segment of it. Raises `UnusableAudio`."""
        if self._format.version != self._version:
            raise XcError(f"A worker has another version of '{self._format.name}'. Upgrade it.")
        with contextlib.ExitStack() as stack:
            stream = stack.enter_context(opened(self._format, file, 0, start, end))
            flaws, passed, tracks = list[Flaw](), 0, stream.info.tracks
            if channel is None and tracks > 1:
                detail = f"only the default one of its {tracks} audio tracks is read"
                summary = "have several audio tracks, of which only the default one is read"
                flaws.append(Flaw("tracks unread", detail, summary))
            for track in range(1, tracks):  # their channels follow those of the default track
                if channel is not None and channel >= stream.info.channels:
                    channel -= stream.info.channels
                    passed += stream.info.channels
                    stream = stack.enter_context(opened(self._format, file, track, start, end))
            rate, channels, seconds, *_ = stream.info
            _check_length(min(filter(None, (end, seconds)), default=0) - (start or 0), rate)
            blocks: Iterable[Block] = _limited(segment(stream, start, end))
            if channel is None and channels > 1:
                channel, held = _choose(stream.info, blocks, flaws)
                blocks = held or segment(stream, start, end)
            elif channel is not None and not MIX <= channel < channels:
                channels += passed
                count = f"{channels} channels" if channels > 1 else "1 channel"
                raise UnusableAudio("unreadable", f"it has only {count}, and another is asked for")
            kept, counts = [], Counter[str]()
            for block in blocks:
                samples = block.samples
                mono = samples.mean(axis=1) if channel == MIX else samples[:, channel or 0]
                kept.append(np.ascontiguousarray(mono))
                counts[block.gap] += len(mono)
        if not kept:
            raise UnusableAudio("unreadable", "no audio")
        flaws += _gaps(counts, rate)
        return Decoded(np.concatenate(kept) if kept[1:] else kept[0], rate, flaws)

    def flaws(self, channel: Floats, rate: int, power: Floats) -> list[Flaw]:
        """Give the flaws that show only in a usable clip's samples and `Examined.power`."""
        return flaws_of(channel, rate, power)


def _choose(info: AudioInfo, blocks: Iterable[Block], flaws: list[Flaw]) -> tuple[int, list[Block]]:
    """Give the channel to use, and the blocks if they were few enough to hold."""
    rate, channels, _, dialogue, _ = info
    meter, held, size = ChannelMeter(rate, channels), list[Block](), 0
    for block in blocks:
        meter.add(block.samples)
        held.append(block)
        if (size := size + block.samples.size) > _MOST_HELD:
            held.clear()
    channel, doubtful = meter.choose(dialogue)
    if doubtful:
        detail = "its channels hold different sounds, and the strongest is used"
        summary = "differ between their channels, of which the strongest is used"
        flaws.append(Flaw("channels differ", detail, summary))
    return channel, held


def _limited(blocks: Iterable[Block]) -> Iterator[Block]:
    count = 0
    for block in blocks:
        count += len(block.samples)
        _check_length(count / block.rate, block.rate)
        yield block


def _gaps(counts: Counter[str], rate: int) -> Iterator[Flaw]:
    damaged, unsent = counts["damaged"] / rate, counts["unsent"] / rate
    if counts["damaged"] > MOST_DAMAGED * counts.total():
        raise UnusableAudio(
            "unreadable", f"damaged: {damaged:.2f} of its {counts.total() / rate:.2f} s are lost"
        )
    if damaged:
        detail = f"{damaged:.2f} s of undecodable packets are read as silence"
        yield Flaw("damaged", detail, "have undecodable packets, which are read as silence")
    if unsent:
        detail = f"{unsent:.2f} s without packets (dropouts, or DTX pauses) are read as silence"
        yield Flaw("damaged", detail, "have dropouts or DTX pauses, which are read as silence")


def _check_length(seconds: float, rate: int) -> None:
    if seconds > (longest := LONGEST_CLIP * min(1, _FULL_LENGTH_RATE / rate)):
        raise UnusableAudio(
            "too long", f"over {longest / 60:.3g} minutes; give start and end times in a table"
        )
