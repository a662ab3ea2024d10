"""One clip's samples: one channel of a file or a segment, at the file's own rate."""

import contextlib
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from xcorpus.audio.blocks import Block
from xcorpus.audio.channels import ChannelMeter
from xcorpus.audio.flaws import Flaw
from xcorpus.audio.streaming import Recording, opened
from xcorpus.errors import UnusableAudio
from xcorpus.hooks.component import Floats
from xcorpus.hooks.corpus import MIX
from xcorpus_formats.audio.containers import Container

LONGEST_CLIP = 30 * 60
"""Seconds. A recording may be of any length if it is read in segments."""

MOST_DAMAGED = 0.2
"""The share of a clip that may be undecodable."""

_FULL_LENGTH_RATE = 192_000  # above which a clip must be shorter in proportion
_MOST_HELD = 1 << 23  # samples of all channels; a longer clip is decoded again once one is chosen


class Decoded(NamedTuple):
    """Samples with full scale at 1, their rate, and what went amiss in reading them."""

    samples: Floats
    rate: int
    flaws: list[Flaw]


def decode(
    file: Container,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
) -> Decoded:
    """Read a file, or seek to one segment of it. Raises `UnusableAudio`."""
    again = bool(start or end)
    with contextlib.ExitStack() as stack:
        recording = stack.enter_context(opened(file, again=again))
        flaws, passed, tracks = list[Flaw](), 0, recording.info.tracks
        if channel is None and tracks > 1:
            detail = f"only the default one of its {tracks} audio tracks is read"
            summary = "have several audio tracks, of which only the default one is read"
            flaws.append(Flaw("tracks unread", detail, summary))
        for track in range(1, tracks):  # their channels follow those of the default track
            if channel is not None and channel >= recording.info.channels:
                channel -= recording.info.channels
                passed += recording.info.channels
                recording = stack.enter_context(opened(file, track, again=again))
        rate, channels, seconds, *_ = recording.info
        _check_length(min(filter(None, (end, seconds)), default=0) - (start or 0), rate)
        blocks: Iterable[Block] = _limited(recording.blocks(start, end))
        if channel is None and channels > 1:
            channel, held = _choose(recording, blocks, flaws)
            blocks = held or recording.blocks(start, end)
        elif channel is not None and not MIX <= channel < channels:
            channels += passed
            raise UnusableAudio(
                "unreadable", f"it has only {channels} channel{'s' * (channels > 1)}, "
                "and another is asked for"
            )  # fmt: skip
        kept, counts = [], Counter[str]()
        for block in blocks:
            own = block.samples.mean(axis=1) if channel == MIX else block.samples[:, channel or 0]
            kept.append(np.ascontiguousarray(own))
            counts[block.gap] += len(own)
    if not kept:
        raise UnusableAudio("unreadable", "no audio")
    flaws += _gaps(counts, rate)
    return Decoded(np.concatenate(kept) if kept[1:] else kept[0], rate, flaws)


def _choose(
    recording: Recording, blocks: Iterable[Block], flaws: list[Flaw]
) -> tuple[int, list[Block]]:
    """Give the channel to use, and the blocks if they were few enough to hold."""
    rate, channels, _, dialogue, _ = recording.info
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
