"""What segmenters must do. Users see each docstring."""

from collections.abc import Iterable, Iterator

import numpy as np

from xcorpus.features.sets import feature_set
from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import SAMPLE_RATE
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.segmenter import Recording, Segment, Segmenter
from xcorpus.hooks.settings import Components
from xcorpus.testing.examples import buzz


class _Example(Recording):
    def __init__(self, signal: Floats) -> None:
        self.name, self.channels, self.features = "example", ["left"], feature_set("pros")
        self._signal, self.components = signal, Components()
        self.notes = []

    def blocks(self) -> Iterator[Floats]:
        yield from self._signal.reshape(-1, 1, 2 * SAMPLE_RATE)

    def described(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        for segment in segments:
            signal = self._signal[int(segment.start * SAMPLE_RATE) : int(segment.end * SAMPLE_RATE)]
            vector = self.features.extract(signal, SAMPLE_RATE)
            yield segment._replace(signal=signal, features=vector)

    def cut_by(self, segmenter: str) -> Iterator[Segment]:
        yield from plugins().get("segmenter", segmenter).segments(self)


def cuts_recordings(segmenter: Segmenter) -> None:
    """Its segments lie within a recording, even a silent one, and are the same each time."""
    voice = np.concatenate([np.pad(buzz(120 + 9 * n, 1, n), SAMPLE_RATE // 2) for n in range(8)])
    for signal in (voice, 0 * voice):
        first, second = ([s[:4] for s in segmenter.segments(_Example(signal))] for _ in range(2))
        for start, end, channel, _ in first:
            if not 0 <= start < end <= 16 or channel not in (None, 0):
                raise AssertionError(f"For 16 s on channel 0 it gave {start=}, {end=}, {channel=}.")
        if first != second:
            raise AssertionError("A second call gave other segments. Keep no state between calls.")


SEGMENTER = (cuts_recordings,)
