"""Gives a recording's segments their guessed speakers."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

import xcorpus
from xcorpus import SAMPLE_RATE, Floats, Ids, Segment
from xcorpus_recordings.recording import SoundRecording
from xcorpus_recordings.stretches import is_call, stretches
from xcorpus_recordings.voices import grouping
from xcorpus_recordings.voices.voiceprints import STEP, spectra_of, stored_model

_HELD = 30 * 60  # seconds, within which a recording's speech is held and not decoded again


def cut_and_named(recording: SoundRecording, pause: float, count: int | None) -> Iterator[Segment]:
    """Find the stretches of speech, learn the voices from all of them, and then cut each.

    A side of a call that has only one voice keeps its name.
    """
    cuts, sums, seconds = list[Segment](), list[Floats](), 0.0
    for cut in stretches(recording.blocks(), pause):
        sums.append(_sums(cut))
        seconds += cut.end - cut.start
        cuts.append(cut if seconds <= _HELD else cut._replace(signal=None))
    if not cuts:
        return
    call = is_call(cuts)
    sides = [(cut.channel or 0) if call else 0 for cut in cuts]
    centres = _centres(sides, sums, count)
    again: Iterable[Segment] = cuts if seconds <= _HELD else stretches(recording.blocks(), pause)
    names = _Names()
    for cut, side, steps in zip(again, sides, sums, strict=False):
        if call and len(centres[side]) == 1:
            yield cut._replace(speaker=recording.channels[side], columns=None)
            continue
        voices = grouping.voices_over_time(steps, centres[side], stored_model().change_cost)
        for part, voice in _parts(cut._replace(columns=None), voices):
            yield names.given(part, (side, voice))
    names.tell(recording, count, sum(call and len(each) == 1 for each in centres.values()))


def named(
    recording: SoundRecording, segments: Sequence[Segment], count: int | None
) -> Iterator[Segment]:
    """Group another segmenter's segments as they are. Those that have a speaker keep it."""
    nameless = (
        (at, recording.read(each._replace(features=None)))
        for at, each in enumerate(segments)
        if not each.speaker
    )
    sums = {at: _sums(each) for at, each in nameless if each.signal is not None}
    if not sums:
        recording.notes.append("--speakers found no turn with audio and without a speaker")
        yield from segments
        return
    sides = {at: segments[at].channel or 0 for at in sums}
    centres, names = _centres(list(sides.values()), list(sums.values()), count), _Names()
    for at, segment in enumerate(segments):
        if at in sums:
            voice = grouping.likeness(sums[at], centres[sides[at]]).sum(axis=0).argmax()
            segment = names.given(segment, (sides[at], int(voice)))
        yield segment
    names.tell(recording, count, 0)


class _Names:
    """Numbers the voices as they are first heard."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[int, int], int] = {}

    def given(self, segment: Segment, voice: tuple[int, int]) -> Segment:
        number = self._numbers.setdefault(voice, len(self._numbers) + 1)
        columns = {**(segment.columns or {}), "guessed": True}
        return segment._replace(speaker=f"voice {number}", columns=columns)

    def tell(self, recording: SoundRecording, asked: int | None, sides: int) -> None:
        guessed = len(self._numbers)
        if guessed:
            words = "1 speaker is" if guessed == 1 else f"{guessed} speakers are"
            recording.notes.append(f"{words} guessed from the sound of the voices")
        if asked not in (None, guessed + sides):
            recording.notes.append(f"--speakers is {asked}, but the rows have {guessed + sides}")


def _sums(segment: Segment) -> Floats:
    assert segment.signal is not None
    return stored_model().sums(spectra_of(segment.signal))


def _centres(sides: Sequence[int], sums: Sequence[Floats], count: int | None) -> dict[int, Floats]:
    """Give each side's voices. Towards a given number, the closest on any side are merged."""
    ladders, guessed = {}, {}
    for side in sorted(set(sides)):
        pieces = grouping.pieces_of([s for at, s in zip(sides, sums, strict=True) if at == side])
        ladders[side] = ladder = grouping.levels(pieces, count or 1)
        scores = grouping.cues(pieces, ladder) @ stored_model().counting
        guessed[side] = ladder[::-1][scores.argmax()].centres
    if count is None:
        return guessed
    while sum(map(len, ladders.values())) > max(count, len(ladders)):
        min(ladders.values(), key=lambda ladder: ladder[0].distance).pop(0)
    return {side: ladder[0].centres for side, ladder in ladders.items()}


def _parts(stretch: Segment, voices: Ids) -> Iterator[tuple[Segment, int]]:
    """Cut where the voice changes, and trim the pause that each part then has at its ends."""
    changes = (np.flatnonzero(np.diff(voices)) + 1).tolist()
    if not changes or stretch.signal is None:
        yield stretch, int(voices[0])
        return
    for first, last in itertools.pairwise([0, *changes, len(voices)]):
        samples = stretch.signal[first * STEP : last * STEP]
        span = xcorpus.speech_span(samples)
        start = stretch.start + (first * STEP + int(span.start)) / SAMPLE_RATE
        end = start + len(samples[span]) / SAMPLE_RATE
        part = stretch._replace(start=round(start, 3), end=round(end, 3), signal=samples[span])
        yield part, int(voices[first])
