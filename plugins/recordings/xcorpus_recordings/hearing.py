"""One recording, cut and described."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xcorpus import Components, FeatureSet, Segment, Segmenter, UnusableAudio, Workers
from xcorpus_recordings.recording import Lane, SoundRecording
from xcorpus_recordings.sounds import Sound


class Heard(NamedTuple):
    """Segments with features and without audio. The rest is complete once they have been taken."""

    segments: Iterable[Segment] = ()
    lanes: Sequence[Lane] = ()
    notes: Sequence[str] = ()
    faults: Sequence[str] = ()
    """Why decoding ended early."""
    error: UnusableAudio | None = None
    """Why the segments ended early."""

    def replayed(self) -> Iterator[Segment]:
        """Give the segments, and then raise the error."""
        yield from self.segments
        if self.error:
            raise self.error


@dataclass(frozen=True)
class Hearing:
    """What is done to every recording."""

    segmenter: Segmenter
    features: FeatureSet
    components: Components
    max_seconds: float = math.inf

    def opened(self, sound: Sound, workers: Workers) -> SoundRecording:
        """Read the header. Raises `UnusableAudio`."""
        return SoundRecording(sound, self.features, self.components, workers, self.max_seconds)

    def hear(
        self,
        sound: Sound,
        workers: Workers,
        cuts: Mapping[str, Sequence[Segment]] | None = None,
        *,
        cached: bool = True,
    ) -> Heard:
        """Decode as the segments are taken, which may raise `UnusableAudio`.

        `cuts` has the segments of segmenters that have run already.
        """
        try:
            recording = self.opened(sound, workers)
        except UnusableAudio as error:
            return Heard(error=error)
        recording.cuts, recording.cached = cuts or {}, recording.cached and cached
        described = recording.described(recording.cut_with(self.segmenter))
        segments = (segment._replace(signal=None) for segment in described)
        return Heard(segments, recording.lanes, recording.notes, recording.faults)
