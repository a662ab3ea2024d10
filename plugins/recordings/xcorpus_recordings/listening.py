"""From any inputs to rows and their features: a row for a clip, or one for each segment."""

import contextlib
import itertools
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import (
    Components,
    Corpora,
    FeatureSet,
    Floats,
    Mask,
    UnusableAudio,
    Workers,
    XcError,
    channel_name,
)
from xcorpus_formats import is_audio
from xcorpus_recordings.hearing import Heard, Hearing
from xcorpus_recordings.inputs import load_inputs, notes_on_persons
from xcorpus_recordings.many.spreading import Spreader, can_travel
from xcorpus_recordings.recording import SoundRecording, reason_for, too_long
from xcorpus_recordings.rows import Row, in_order, reasons_by_name, row_columns
from xcorpus_recordings.sounds import Sound
from xcorpus_recordings.speech_check import SpeechCheck, in_fewer_passes
from xcorpus_recordings.stretches import GROUP, is_call, stretches

NO_SPEECH = "no speech: nothing in it sounds like speech"

_LONGEST_FILE, _LONGEST_ROW = 10, 30  # seconds, above which one is cut by default
_FEW = 4  # clips or recordings, which do not repay the start of worker processes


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
    otherwise if they are long or are calls. `speakers` is `auto`, `none` or the number of voices to
    tell apart in each; any but `none` has every file cut.
    """

    features: FeatureSet
    components: Components = field(default_factory=Components)
    workers: Workers = field(default_factory=Workers)
    segmenter: str | None = None
    timeline: bool | None = None
    max_seconds: float = math.inf
    speakers: str | int | None = None

    def __post_init__(self) -> None:
        self._segmenter = self.components.get("segmenter", self.segmenter or "speech")
        flag = "--segmenter" if self.segmenter else None
        if self.speakers not in (None, "none"):
            flag, voices = "--speakers", self.components.get("segmenter", "voices")
            chosen = {} if self.segmenter in (None, "voices") else {"segmenter": self.segmenter}
            self._segmenter = replace(voices, speakers=str(self.speakers), **chosen)
            default = xcorpus.plugins().get("segmenter", "voices")
            for key in ("speakers", "segmenter"):
                setting, wanted = getattr(voices, key), getattr(self._segmenter, key)
                if setting not in (getattr(default, key), wanted):
                    raise XcError(
                        f"--set voices.{key}={setting} contradicts the flag that asks for "
                        f"'{wanted}'. Give only one."
                    )
        elif self.speakers == "none" and self.segmenter == "voices":
            raise XcError(
                "--segmenter voices tells voices apart, and --speakers none forbids that. "
                "Give only one."
            )
        if flag and self.timeline is False:
            raise XcError(f"{flag} cuts files, and --no-timeline forbids that. Give only one.")
        self.timeline = True if flag else self.timeline
        self._checked, self._numbers = with_part(self.features, SpeechCheck()), itertools.count()
        self._waiting = list(self.features.parts)
        self.unusable, self.left_out, self.notes = list[Row](), dict[str, str](), list[str]()

    def batches(self, inputs: Iterable[Any], rate: float | None = None) -> Iterator[Batch]:
        """Yield adjacent inputs' clips together, and a recording a few hundred rows at a time."""
        for listed, group in itertools.groupby(enumerate(inputs, 1), lambda i: _is_listed(i[1])):
            if listed:
                yield from self._batches(self._listed([given for _, given in group]))
            else:
                yield from self._batches(
                    [Sound.of(given, at, next(self._numbers), rate) for at, given in group]
                )

    def _listed(self, inputs: list[Any]) -> list[Sound]:
        corpora = load_inputs(inputs, self.components)
        clips, skipped, sounds = corpora.utterances, corpora.skipped, []
        self.notes += [*corpora.notes, *notes_on_persons(clips)]
        reasons = skipped["reason"] + ": " + skipped["detail"]
        self.left_out |= zip(xcorpus.clip_names(skipped), reasons, strict=True)
        wanted = ["speaker", "person", "corpus", "columns", "loose"]
        known = clips.reindex(columns=wanted).to_numpy(object, copy=True)
        known[pd.isna(known)] = None
        for name, (file, start, end, channel), (speaker, *facts, loose) in zip(
            xcorpus.clip_names(clips), xcorpus.clip_places(clips), known, strict=True
        ):
            side = None if channel is None else channel_name(channel)
            row = Row(next(self._numbers), file, name, start, end, speaker, side, *facts)
            sounds.append(Sound(row, file, span=(start, end), channel=channel, loose=loose))
        return sounds

    def _batches(self, sounds: list[Sound]) -> Iterator[Batch]:
        clips, recordings = list[Sound](), list[Sound]()
        for sound in sounds:
            latest, end = (sound.span[0] or 0) + self.max_seconds, sound.span[1]
            if latest < math.inf and (sound.lasts_over(latest) if end is None else end > latest):
                self._reject(sound, too_long(self.max_seconds))
            else:
                (recordings if self._needs_cutting(sound) else clips).append(sound)
        if clips and self.speakers not in (None, "none"):
            self.notes.append(f"--speakers leaves alone {len(clips)} rows that are parts of files.")
        rows, vectors = [], []
        for sound, outcome in zip(clips, self._extract(clips), strict=True):
            may_hide_speech = (
                outcome.fault == "unreadable"
                if isinstance(outcome, UnusableAudio)
                else outcome[-1] <= 0
            )
            if may_hide_speech and self.timeline is None and sound.has_sides():
                recordings.append(sound)
            elif isinstance(outcome, UnusableAudio):
                self._reject(sound, outcome)
            else:
                rows.append(sound.row)
                vectors.append(outcome)
        if rows:
            matrix = np.array(vectors)
            del vectors, outcome  # which keep the first copy of a large matrix
            yield Batch(rows, matrix[:, :-1], matrix[:, -1] > 0)
        yield from self._timelines(recordings)

    def _timelines(self, recordings: list[Sound]) -> Iterator[Batch]:
        """Many files go whole to the cache and the workers. A few are heard here, by all cores."""
        features = self.features if self._segmenter.finds_speech else self._checked
        hearing = Hearing(self._segmenter, features, self.components, self.max_seconds)
        spread = sum(isinstance(sound.source, str) for sound in recordings) > _FEW
        spread = spread and can_travel(hearing)
        if recordings and (not self.workers.scheduler if spread else self.workers.progress):
            self._set_up()
        has_one_bar = len(recordings) > 1
        workers = replace(self.workers, progress=False) if has_one_bar else self.workers
        if spread:
            outcomes = Spreader(hearing, workers).heard(recordings)
        else:
            outcomes = (hearing.hear(sound, workers) for sound in recordings)
        total = len(recordings) if has_one_bar else 0
        with contextlib.closing(outcomes):
            tracked = self.workers.track(outcomes, total, "Listening to recordings")
            for sound, heard in zip(recordings, tracked, strict=True):
                try:
                    yield from self._segments(sound, heard)
                except UnusableAudio as error:
                    self._reject(sound, error)

    def _reject(self, sound: Sound, fault: UnusableAudio) -> None:
        self.unusable.append(sound.row._replace(reason=reason_for(fault)))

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

    def _extract(self, clips: list[Sound]) -> Iterator[Floats | UnusableAudio]:
        """Give each clip's vector or fault. Files go to the cache and the workers, unless few."""
        files = [sound for sound in clips if isinstance(sound.source, str)]
        sent = len(files) > (0 if self.workers.scheduler else _FEW)
        extracted = self._from_workers(files)
        for sound in clips:
            yield next(extracted) if sent and isinstance(sound.source, str) else self._here(sound)

    def _here(self, sound: Sound) -> Floats | UnusableAudio:
        if self.workers.progress:
            self._set_up()
        try:
            samples, rate, amiss = sound.clip(*sound.span, sound.channel)
            self.notes += [f"{sound.row.name}: {note}." for note in amiss]
            return self._checked.extract(samples, rate)
        except UnusableAudio as error:
            return error

    def _from_workers(self, files: list[Sound]) -> Iterator[Floats | UnusableAudio]:
        places = [(sound.row.corpus, sound.source, *sound.span, sound.channel) for sound in files]
        table = pd.DataFrame(places, columns=["corpus", "file", "start", "end", "channel_index"])
        table = table.astype(dict.fromkeys(table.columns[2:], float))
        corpora = Corpora([], table, pd.DataFrame(), [], None)
        checked = in_fewer_passes(self._checked)
        features = xcorpus.extract_features(corpora, checked, self.workers, lenient=True)
        self.notes += features.corpora.notes
        vectors = dict(zip(features.kept.tolist(), features.matrix, strict=True))
        faults = iter(features.corpora.skipped[["reason", "detail"]].to_numpy())
        for at in range(len(files)):
            yield vectors[at] if at in vectors else UnusableAudio(*next(faults))

    def _segments(self, sound: Sound, heard: Heard) -> Iterator[Batch]:
        sure, whole = self._segmenter.finds_speech, sound.row._replace(name=sound.row.file)
        segments, tracks = heard.replayed(), set[int]()
        while group := sorted(itertools.islice(segments, GROUP), key=lambda each: each.start):
            rows, vectors = list[Row](), []
            for segment in group:
                lane = None if segment.channel is None else heard.lanes[segment.channel]
                tracks.add(lane.track if lane else 0)
                speaker = segment.speaker or whole.speaker
                row = whole._replace(
                    start=segment.start,
                    end=segment.end,
                    speaker=speaker,
                    person=speaker,
                    channel=lane.name if lane else whole.channel,
                    columns={**(whole.columns or {}), **(segment.columns or {})},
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
        notes = list(heard.notes)
        if tracks and (unused := sorted({lane.track for lane in heard.lanes} - tracks)):
            numbers = ", ".join(str(track + 1) for track in unused)
            notes.append(f"no row is from audio track {numbers}: no speech, or another track's")
        self.notes += [f"{whole.file}: {note}." for note in dict.fromkeys(notes)]
        if heard.faults or not tracks:
            nothing = NO_SPEECH if sure else f"no segments: '{self._segmenter.name}' gave none"
            reason = [*heard.faults, nothing][0]
            self.unusable.append(Row(whole.number, whole.file, whole.file, reason=reason))

    def _set_up(self) -> None:
        """Whatever the features must fetch first is fetched once, where progress can show."""
        while self._waiting:
            self._waiting.pop().set_up(self.workers)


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


def _is_listed(given: object) -> bool:
    """Whether a loader must say which clips an input holds, or why it holds none."""
    if not isinstance(given, str | os.PathLike):
        return isinstance(given, pd.DataFrame)
    return not (is_audio(given) and Path(given).is_file() and str(given).isprintable())
