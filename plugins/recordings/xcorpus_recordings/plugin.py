"""The segmenters that listen: `speech`, which is the default, and `voices`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from xcorpus import Recording, Segment, Segmenter, XcError, hookimpl

if TYPE_CHECKING:
    from xcorpus_recordings.recording import SoundRecording

_MOST_SPEAKERS = 20


@dataclass(frozen=True)
class Speech(Segmenter):
    """Stretches of speech, each with its side of a call as the speaker."""

    name, finds_speech = "speech", True
    pause: float = 0.4
    """The seconds without speech that end a stretch."""

    def segments(self, recording: Recording) -> Iterator[Segment]:
        from xcorpus_recordings.stretches import stretches, with_sides

        return with_sides(recording, stretches(recording.blocks(), self.pause))


@dataclass(frozen=True)
class Voices(Segmenter):
    """Stretches of speech, cut where the voice changes, each with a guess at its speaker."""

    name = "voices"
    speakers: str = "auto"
    """The number of voices in each recording, or `auto`."""
    segmenter: str = "speech"
    """Whose segments are grouped. Only those of `speech` are cut."""

    def __post_init__(self) -> None:
        if self.speakers not in ("auto", *map(str, range(1, _MOST_SPEAKERS + 1))):
            raise XcError(
                f"--speakers must be auto, none or a number from 1 to {_MOST_SPEAKERS}, not "
                f"'{self.speakers}'."
            )
        if self.segmenter == self.name:
            raise XcError("voices.segmenter must name another segmenter, such as speech.")

    @property
    def finds_speech(self) -> bool:  # type: ignore[override]
        return self.segmenter == Speech.name

    def segments(self, recording: Recording) -> Iterator[Segment]:
        from xcorpus_recordings.voices import naming

        sound = cast("SoundRecording", recording)
        count = None if self.speakers == "auto" else int(self.speakers)
        if not self.finds_speech:
            return naming.named(sound, list(recording.cut_by(self.segmenter)), count)
        return naming.cut_and_named(sound, sound.components.get("segmenter", "speech").pause, count)


@hookimpl
def xcorpus_segmenters() -> list[Segmenter]:
    return [Speech(), Voices()]
