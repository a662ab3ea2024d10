"""From any inputs to rows and their features: a row for a clip, or one for each segment."""

import contextlib
import itertools
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import xcorpus
import xcorpus_acoustics
from xcorpus import Components, Corpora, FeatureSet, Floats, Mask, UnusableAudio, Workers, XcError
from xcorpus.hooks.segmenter import channel_name
from xcorpus_recordings.inputs import load_inputs
from xcorpus_recordings.recording import SoundRecording, reason_for, too_long
from xcorpus_recordings.rows import Row, in_order, reasons_by_name, row_columns
from xcorpus_recordings.sounds import Sound
from xcorpus_recordings.stretches import GROUP, is_call, stretches

NO_SPEECH = "no speech: nothing in it sounds like speech"

_LONGEST_FILE, _LONGEST_ROW = 10, 30  # seconds, above which one is cut by default
_FEW_CLIPS = 4  # are described sooner than a worker process has started


class Batch(NamedTuple):
    """Rows that belong together, their features, and which of them hold speech."""

    rows: list[Row]
    matrix: Floats
    speech: Mask
    is_timeline: bool = False


@dataclass
class Listener:
    """Describes inputs, and gathers the rows without features, what loaders left out, and notes.

    `timeline` says whether whole files are cut. By default they are if a `segmenter` is named, and
    otherwise if they are long or are calls.
    """

    features: FeatureSet
    components: Components = field(default_factory=Components)
    workers: Workers = field(default_factory=Workers)
    segmenter: str | None = None
    timeline: bool | None = None
    max_seconds: float = math.inf

    def __post_init__(self) -> None:
        if self.segmenter and self.timeline is False:
            raise XcError("--segmenter cuts files, and --no-timeline forbids that. Give only one.")
        self.timeline = True if self.segmenter else self.timeline
        self._segmenter = self.components.get("segmenter", self.segmenter or "speech")
        self._checked, self._numbers = with_part(self.features, SpeechCheck()), itertools.count()
        self.unusable, self.left_out, self.notes = list[Row](), dict[str, str](), list[str]()

    def batches(self, inputs: Iterable[Any], rate: float | None = None) -> Iterator[Batch]:
        """Yield adjacent inputs' clips together, and a recording a few hundred rows at a time."""
        for listed, group in itertools.groupby(
            enumerate(inputs, 1), lambda each: isinstance(each[1], str | os.PathLike | pd.DataFrame)
        ):
            if listed:
                corpora = load_inputs([given for _, given in group], self.components)
                yield from self._batches(self._sounds(corpora), corpora)
                continue
            for place, given in group:
                sound = Sound.of(given, f"input {place}", next(self._numbers), rate)
                yield from self._batches([sound], None)

    def _sounds(self, corpora: Corpora) -> list[Sound]:
        clips, skipped, sounds = corpora.utterances, corpora.skipped, []
        self.notes += corpora.notes
        self.left_out |= zip(xcorpus.clip_names(skipped), _reasons(skipped), strict=True)
        known = clips[["speaker", "person", "corpus", "loose"]].to_numpy(object, na_value=None)
        for name, (file, start, end, channel), (speaker, person, corpus, loose) in zip(
            xcorpus.clip_names(clips), xcorpus.clip_places(clips), known, strict=True
        ):
            side = None if channel is None else channel_name(channel)
            row = Row(next(self._numbers), file, name, start, end, speaker, side, person, corpus)
            sounds.append(Sound(row, file, span=(start, end), channel=channel, loose=loose))
        return sounds

    def _batches(self, sounds: list[Sound], corpora: Corpora | None) -> Iterator[Batch]:
        clips, recordings = dict[int, Sound](), []
        for at, sound in enumerate(sounds):
            latest, end = (sound.span[0] or 0) + self.max_seconds, sound.span[1]
            if latest < math.inf and (sound.lasts_over(latest) if end is None else end > latest):
                self.unusable.append(
                    sound.row._replace(reason=reason_for(too_long(self.max_seconds)))
                )
            elif self._needs_cutting(sound):
                recordings.append(sound)
            else:
                clips[at] = sound
        matrix, faults = self._extract(clips, corpora)
        signs, rows, kept = enumerate(matrix[:, -1] > 0), [], []
        for at, sound in clips.items():
            place, speech = (-1, False) if at in faults else next(signs)
            may_hide_speech = not speech and faults.get(at, "unreadable").startswith("unreadable")
            if may_hide_speech and self.timeline is None and sound.has_sides():
                recordings.append(sound)
            elif at in faults:
                self.unusable.append(sound.row._replace(reason=faults[at]))
            else:
                rows.append(sound.row)
                kept.append(place)
        if rows:
            matrix, spoken = matrix[kept, :-1], matrix[kept, -1] > 0
            yield Batch(rows, matrix, spoken)
        for sound in recordings:
            try:
                yield from self._segments(sound)
            except UnusableAudio as error:
                self.unusable.append(sound.row._replace(reason=reason_for(error)))

    def _needs_cutting(self, sound: Sound) -> bool:
        if sound.span != (None, None) or self.timeline is not None:
            return sound.span == (None, None) and bool(self.timeline)
        if sound.lasts_over(_LONGEST_FILE if sound.loose else _LONGEST_ROW):
            return True
        with contextlib.suppress(UnusableAudio):
            if sound.has_sides() and (sound.info().tracks > 1 or not sound.is_one_sound()):
                recording = SoundRecording(sound, self.features, self.components, Workers())
                return sound.info().tracks > 1 or is_call(stretches(recording.blocks()))
        return False

    def _extract(
        self, clips: dict[int, Sound], corpora: Corpora | None
    ) -> tuple[Floats, dict[int, str]]:
        """Give the usable clips' features, and the others' faults. Files go through the cache."""
        few = len(clips) <= _FEW_CLIPS and not self.workers.scheduler
        if corpora and clips:
            table = corpora.utterances.iloc[list(clips)].reset_index(drop=True)
            corpora = replace(corpora, utterances=table, skipped=corpora.skipped[:0], notes=[])
            workers = _ThisProcess(1, None, self.workers.progress) if few else self.workers
            try:
                features = xcorpus.extract_features(corpora, self._checked, workers, lenient=True)
                self.notes += features.corpora.notes
                lost = np.delete(list(clips), features.kept).tolist()
                reasons = _reasons(features.corpora.skipped)
                return features.matrix, dict(zip(lost, reasons, strict=True))
            except XcError as error:
                if not (few and isinstance(error.__cause__, OSError)):
                    raise  # on a read-only disk, a few clips can do without the cache
        vectors, faults = [], {}
        for at, sound in clips.items():
            self._set_up()
            try:
                samples, rate, amiss = sound.clip(*sound.span, sound.channel)
                vectors.append(self._checked.extract(samples, rate))
                self.notes += [f"{sound.row.name}: {note}." for note in amiss]
            except UnusableAudio as error:
                faults[at] = reason_for(error)
        return np.array(vectors) if vectors else np.zeros((0, 1), np.float32), faults

    def _segments(self, sound: Sound) -> Iterator[Batch]:
        self._set_up()
        sure, whole, tracks = (
            self._segmenter.finds_speech,
            sound.row._replace(name=sound.row.file),
            set[int](),
        )
        features = self.features if sure else self._checked
        recording = SoundRecording(sound, features, self.components, self.workers, self.max_seconds)
        described = recording.described(recording.cut_by(self._segmenter.name))
        segments = (segment._replace(signal=None) for segment in described)
        while group := sorted(itertools.islice(segments, GROUP), key=lambda each: each.start):
            rows, vectors = list[Row](), []
            for segment in group:
                lane = None if segment.channel is None else recording.lanes[segment.channel]
                tracks.add(lane.track if lane else 0)
                speaker = segment.speaker or whole.speaker
                row = whole._replace(
                    start=segment.start,
                    end=segment.end,
                    speaker=speaker,
                    person=speaker,
                    channel=lane.name if lane else whole.channel,
                    columns=segment.columns,
                    reason=segment.left_out,
                )
                if row.reason:
                    self.unusable.append(row)
                else:
                    rows.append(row)
                    vectors.append(segment.features)
            if rows:
                matrix = np.array(vectors, np.float32)
                speech = np.ones(len(rows), bool) if sure else matrix[:, -1] > 0
                yield Batch(rows, matrix if sure else matrix[:, :-1], speech, is_timeline=True)
        if tracks and (unused := sorted({lane.track for lane in recording.lanes} - tracks)):
            numbers = ", ".join(str(track + 1) for track in unused)
            recording.notes.append(
                f"no row is from audio track {numbers}: no speech, or another track's"
            )
        self.notes += [f"{whole.file}: {note}." for note in dict.fromkeys(recording.notes)]
        if recording.faults or not tracks:
            nothing = NO_SPEECH if sure else f"no segments: '{self._segmenter.name}' gave none"
            reason = [*recording.faults, nothing][0]
            self.unusable.append(Row(whole.number, whole.file, whole.file, reason=reason))

    def _set_up(self) -> None:
        """Whatever the features must fetch first is fetched where its progress can show."""
        for part in self.features.parts if self.workers.progress else ():
            part.set_up(self.workers)


class SpeechCheck(xcorpus.FeatureExtractor):
    """1 for speech, and otherwise 0. Being an extractor gets it the cache and the workers."""

    name, version = "signs of speech", "2"

    def names(self) -> list[str]:
        return ["speech"]

    def groups(self) -> list[str]:
        return ["prosodic"]

    def extract(self, signal: Floats) -> Floats:
        return np.array([xcorpus_acoustics.is_speech(signal)], np.float32)


class _ThisProcess(Workers):
    def in_processes(self, work: Any, items: Sequence[Any], *_: Any, **__: Any) -> Iterator[Any]:
        return zip(items, work(list(items)), strict=True)


def input_features(
    *inputs: Any, features: FeatureSet, rate: float | None = None, **choices: Any
) -> tuple[pd.DataFrame, Floats]:
    """Give the rows with speech of what `predict` takes, and their features as rows × features.

    `choices` are the `Listener`'s. `attrs["rejected"]` says why anything else has no row.
    """
    listener = Listener(features, **choices)
    rows, vectors = list[Row](), [np.zeros((0, len(features.names())), np.float32)]
    for batch in listener.batches(inputs, rate):
        rows += itertools.compress(batch.rows, batch.speech)
        vectors.append(batch.matrix[batch.speech])
        silent = itertools.compress(batch.rows, ~batch.speech)
        listener.unusable += [row._replace(reason=NO_SPEECH) for row in silent]
    order = in_order(rows)
    table = pd.DataFrame(
        {"file": [rows[at].file for at in order]} | row_columns([rows[at] for at in order])
    )
    table.attrs = {
        "rejected": listener.left_out | reasons_by_name(rows + listener.unusable),
        "notes": listener.notes,
    }
    return table, np.concatenate(vectors)[order]


def with_part(features: FeatureSet, part: xcorpus.FeatureExtractor) -> FeatureSet:
    """Put an extractor's values after a set's."""
    if columns := features.columns:
        width = sum(len(earlier.names()) for earlier in features.parts)
        columns = (*columns, *range(width, width + len(part.names())))
    return replace(features, parts=[*features.parts, part], columns=columns)


def _reasons(skipped: pd.DataFrame) -> list[str]:
    return [
        f"{why}: {detail}" for why, detail in zip(skipped["reason"], skipped["detail"], strict=True)
    ]
