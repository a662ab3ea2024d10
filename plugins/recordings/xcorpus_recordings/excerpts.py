"""Parts of a track at its own rate, as a table's rows are read, but without seeking."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from xcorpus import MIX, Block, Floats, UnusableAudio

_BEHIND = 30  # seconds, by which one channel's stretch may come after another's later one


class Excerpts:
    """Decodes forwards only, since in some files each seek costs a pass."""

    def __init__(self, blocks: Iterator[Block]) -> None:
        self._blocks, self._held = blocks, deque[Block]()

    def of(self, start: float, end: float, channel: int) -> tuple[Floats, int] | None:
        """Give a channel's samples and their rate, unless they have passed or cannot be read."""
        held = self._held
        with suppress(StopIteration, UnusableAudio):  # which the first decoding has reported
            while not held or _end(held[-1]) < end:
                held.append(next(self._blocks))
                while len(held) > 1 and _end(held[0]) < start - _BEHIND:
                    held.popleft()
        if not held:
            return None
        rate = held[0].rate
        first, last = round(start * rate), round(end * rate)
        if first < held[0].first:
            return None
        parts = [b.samples[max(first - b.first, 0) : max(last - b.first, 0)] for b in held]
        samples = np.concatenate(parts)
        return samples.mean(axis=1) if channel == MIX else samples[:, channel].copy(), rate


def _end(block: Block) -> float:
    return (block.first + len(block.samples)) / block.rate
