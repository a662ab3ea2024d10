"""The default segmenter."""

from collections.abc import Iterator
from dataclasses import dataclass

from xcorpus import Recording, Segment, Segmenter, XcError, hookimpl


@dataclass(frozen=True)
class Speech(Segmenter):
    """Stretches of speech, each with its side of a call as the speaker."""

    name, finds_speech = "speech", True
    pause: float = 0.4
    """The seconds without speech that end a stretch."""

    def segments(self, recording: Recording) -> Iterator[Segment]:
        from xcorpus_recordings.stretches import stretches, with_sides

        if not 0 < self.pause <= 2:
            raise XcError(f"speech.pause must be above 0 and at most 2 s, not {self.pause}.")
        return with_sides(recording, stretches(recording.blocks(), self.pause))


@hookimpl
def xcorpus_segmenters() -> list[Segmenter]:
    return [Speech()]
