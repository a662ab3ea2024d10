"""The segmenter behind `--turns`."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

from xcorpus import Recording, Segment, Segmenter, hookimpl

if TYPE_CHECKING:
    from xcorpus_recordings.recording import SoundRecording
    from xcorpus_recordings.turns.matching import TurnSource


@dataclass(frozen=True)
class Turns(Segmenter):
    """Turns from RTTM, STM, SRT, WebVTT, Whisper, Praat, ELAN or a table."""

    name = "turns"
    path: str = ""
    """A file, or a folder of files that are named after the recordings."""
    tiers: str = ""
    """The tiers of a TextGrid or an ELAN file that hold turns, separated by commas."""

    @functools.cached_property
    def source(self) -> "TurnSource":
        """The files at `path`, and which recordings they have served."""
        from xcorpus_recordings.turns.matching import TurnSource

        return TurnSource(Path(self.path), self.tiers)

    def __reduce__(self) -> tuple[type["Turns"], tuple[str, str]]:
        return Turns, (self.path, self.tiers)  # a worker needs none of the turns that were read

    def segments(self, recording: Recording) -> Iterator[Segment]:
        if self.path:
            yield from self.source.segments(cast("SoundRecording", recording))


@hookimpl
def xcorpus_segmenters() -> list[Segmenter]:
    return [Turns()]
