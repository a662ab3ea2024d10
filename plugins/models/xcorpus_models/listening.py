"""Describes and judges audio: a clip in this process, a recording over time, or many in workers."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

import xcorpus
import xcorpus_acoustics
from xcorpus import (
    SAMPLE_RATE,
    Block,
    Corpora,
    FeatureSet,
    Floats,
    Ids,
    Side,
    UnusableAudio,
    Workers,
)
from xcorpus_models.explaining.manner import Manner, SpeechCheck, described
from xcorpus_models.judging import NO_SPEECH, Judged, Place, judge
from xcorpus_models.model import Model
from xcorpus_models.priors import Priors
from xcorpus_recordings.sounds import LONGEST_FILE, LONGEST_ROW, Lane, Sound
from xcorpus_recordings.stretches import Stretch, is_call, stretches

_AT_ONCE = 16  # stretches whose audio is held
_GROUP = 512  # stretches whose features are held, and are normalised together


@dataclass(frozen=True)
class Listener:
    """A model, and what is asked of it."""

    model: Model
    workers: Workers
    explain: bool
    aim: str | None
    priors: Priors
    timelines: bool | None
    """Whether whole files are cut into stretches. By default that goes by their length."""
    max_seconds: float = math.inf
    notes: list[str] = field(default_factory=list)
    """What was amiss in the recordings that have been read."""

    def sound(self, sound: Sound) -> list[Judged]:
        """Judge one recording here. Only a file's stretches go through the cache."""
        if self._is_too_long(sound):
            return [Judged.rejected(self.model, [Place(sound.name, reason=_reason(self._excess))])]
        if self._needs_timeline(sound, loose=True):
            return self.timeline(sound)
        try:
            samples, rate, amiss = sound.clip()
            chosen = self._features
            signal = xcorpus.prepare_audio(samples, rate, keep_pauses=chosen.keep_pauses)
            vector = chosen.extract(samples, rate)
        except UnusableAudio as error:
            if self._may_hide_speech(sound, error.fault):
                return self.timeline(sound)
            return [Judged.rejected(self.model, [Place(sound.name, reason=_reason(error))])]
        speech = np.array([xcorpus_acoustics.is_speech(signal)])
        if not speech[0] and self._may_hide_speech(sound):
            return self.timeline(sound)
        self.notes.extend(f"{sound.name}: {note}." for note in amiss)
        measures = Manner().extract(signal)[None] if self.explain else None
        side = Side(vector[None], np.array([-1]), np.array([0]))
        return [self._judge([Place(sound.name)], side, speech, measures)]

    def timeline(self, sound: Sound) -> list[Judged]:
        """Judge each stretch of speech. What was read before a fault is kept."""
        faults, notes, used = list[str](), list[str](), set[int]()
        try:
            lanes = sound.lanes(notes)
        except UnusableAudio as error:
            return [Judged.rejected(self.model, [Place(sound.name, reason=_reason(error))])]
        heard = self._described(sound, lanes, faults, notes)
        parts, call, before = [], False, list[Any]()
        while group := sorted(itertools.islice(heard, _GROUP), key=lambda each: each[0].start):
            context = before[len(group) :] if self.model.usual_voice else []  # fills up the last
            before = group = context + group
            places, cuts, vectors, measures = zip(*group, strict=True)
            channels = np.array([channel for channel, _ in cuts])
            call = call or is_call(cuts)
            used.update(lanes[channel].track for channel in channels)
            if call:
                ids = [lanes[channel].voice for channel in channels]
                places = tuple(p._replace(speaker=id) for p, id in zip(places, ids, strict=True))
            one_voice = sound.speaker or self.model.usual_voice
            speakers = channels if call else np.full(len(group), 0 if one_voice else -1)
            side = Side(np.array(vectors), speakers, 0 * speakers)
            manners = np.array(measures) if self.explain else None
            judged = self._judge(places, side, np.ones(len(group), bool), manners)
            parts.append(judged.without(range(len(context))))
        if used and (unused := sorted({lane.track for lane in lanes} - used)):
            numbers = ", ".join(str(track + 1) for track in unused)
            notes.append(f"no row is from audio track {numbers}: no speech, or another track's")
        self.notes.extend(f"{sound.name}: {note}." for note in notes)
        if faults or not parts:
            reason = faults[0] if faults else NO_SPEECH
            parts.append(Judged.rejected(self.model, [Place(sound.name, reason=reason)]))
        return parts

    def corpora(self, given: Corpora) -> tuple[list[Judged], list[int], Corpora]:
        """Judge clips through the cache and the workers, and long recordings over time.

        Also gives each row's place in the utterance table, and the corpora with their notes.
        """
        names, clips = xcorpus.clip_names(given.utterances), given.utterances
        speakers = [s if isinstance(s, str) else None for s in clips["speaker"]]
        spans = xcorpus.clip_places(clips)
        sounds = {
            row: Sound(file, file, 0, channel, speakers[row])
            for row, (file, start, end, channel) in enumerate(spans)
            if start is None and end is None
        }
        loose = clips["loose"].tolist()
        places = [
            Place(name, start, end, speaker, channel=_channel_name(span[3]))
            for name, start, end, speaker, span in zip(
                names, clips["start"], clips["end"], speakers, spans, strict=True
            )
        ]
        refused = [
            row
            for row, (file, start, end, _) in enumerate(spans)
            if self._is_too_long(Sound(file, file), start, end)
        ]
        for row in refused:
            sounds.pop(row, None)
        long = [row for row, sound in sounds.items() if self._needs_timeline(sound, loose[row])]
        short = np.delete(np.arange(len(clips)), long + refused)
        parts, rows = [], list[int]()
        if len(short):
            chosen = self.model.components()[0]
            given = replace(given, utterances=clips.iloc[short].reset_index(drop=True))
            features = xcorpus.extract_features(given, chosen, self.workers, lenient=True)
            given, rows = features.corpora, short[features.kept].tolist()
            if rows:
                signs = described(SpeechCheck(), given, chosen.keep_pauses, self.workers)
                measures = (
                    described(Manner(), given, chosen.keep_pauses, self.workers)
                    if self.explain
                    else None
                )
                own = [places[row] for row in rows]
                judged = self._judge(own, features.side(), signs[:, 0] > 0, measures)
                hidden = [
                    at
                    for at in np.flatnonzero(signs[:, 0] <= 0).tolist()
                    if rows[at] in sounds and self._may_hide_speech(sounds[rows[at]])
                ]
                long += [rows[at] for at in hidden]
                parts.append(judged.without(hidden))
                rows = np.delete(rows, hidden).tolist()
            lost = given.skipped.set_axis(xcorpus.clip_names(given.skipped))
            lost = lost[~lost.index.duplicated(keep="last")]
            for row in np.delete(short, features.kept).tolist():
                fault, detail = lost.loc[names[row], ["reason", "detail"]]
                if row in sounds and self._may_hide_speech(sounds[row], str(fault)):
                    long.append(row)
                else:
                    reason = f"{fault}: {detail}"
                    parts.append(Judged.rejected(self.model, [places[row]._replace(reason=reason)]))
                    rows.append(row)
        for row in refused:
            place = places[row]._replace(reason=_reason(self._excess))
            parts.append(Judged.rejected(self.model, [place]))
            rows.append(row)
        for row in long:
            found = self.timeline(sounds[row])
            parts += found
            rows += [row] * sum(len(part.places) for part in found)
        return parts, rows, given

    @property
    def _excess(self) -> UnusableAudio:
        return UnusableAudio("too long", f"over the limit of {self.max_seconds:g} s")

    def _is_too_long(
        self, sound: Sound, start: float | None = None, end: float | None = None
    ) -> bool:
        latest = (start or 0) + self.max_seconds
        return latest < math.inf and (sound.lasts_over(latest) if end is None else end > latest)

    def _needs_timeline(self, sound: Sound, loose: bool) -> bool:
        if self.timelines is None:
            return sound.needs_timeline(LONGEST_FILE if loose else LONGEST_ROW)
        return self.timelines

    def _may_hide_speech(self, sound: Sound, fault: str = "unreadable") -> bool:
        return self.timelines is None and sound.may_hide_speech(fault)

    def _judge(
        self, places: Sequence[Place], side: Side, speech: Ids, measures: Floats | None
    ) -> Judged:
        return judge(self.model, self.priors, places, side, speech, measures, self.aim)

    @functools.cached_property
    def _features(self) -> FeatureSet:
        """The model's. Whatever they must fetch first is fetched where its progress can show."""
        chosen = self.model.components()[0]
        for part in chosen.parts if self.workers.progress else ():
            part.set_up(self.workers)
        return chosen

    def _described(
        self, sound: Sound, lanes: Sequence[Lane], faults: list[str], notes: list[str]
    ) -> Iterator[tuple[Place, tuple[int, bool], Floats, Floats | None]]:
        chosen = self._features

        def cut() -> Iterator[Stretch]:
            try:
                first, *further = (self._watched(own, notes) for own in sound.tracks(lanes))
                yield from stretches(self._tracked(sound, first), *further)
            except UnusableAudio as error:
                faults.append(_reason(error))

        def describe(
            _: None, stretch: Stretch
        ) -> tuple[Place, tuple[int, bool], Floats, Floats | None]:
            times = round(stretch.start, 3), round(stretch.end, 3)
            place = Place(sound.name, *times, sound.speaker, channel=lanes[stretch.channel].name)
            measures = Manner().extract(stretch.signal) if self.explain else None
            vector = chosen.extract(
                stretch.signal, SAMPLE_RATE, cached=isinstance(sound.source, str)
            )
            return place, (stretch.channel, stretch.apart), vector, measures

        found, threads = cut(), Workers(self.workers.jobs)
        while batch := list(itertools.islice(found, _AT_ONCE * threads.cores)):
            yield from threads.in_threads(describe, None, batch, 0)

    def _watched(self, blocks: Iterable[Block], notes: list[str]) -> Iterator[Block]:
        """Note the gaps, and hold to the limit whatever the header said."""
        seconds = defaultdict[str, float](float)
        for block in blocks:
            if block.first > self.max_seconds * block.rate:
                raise self._excess
            seconds[block.gap] += len(block.samples) / block.rate
            yield block
        for gap, words in (("unsent", "without"), ("damaged", "of undecodable")):
            if seconds[gap]:
                notes.append(f"{seconds[gap]:.2f} s {words} packets are read as silence")

    def _tracked(self, sound: Sound, blocks: Iterable[Block]) -> Iterator[Block]:
        if not self.workers.progress:
            yield from blocks
            return
        seconds = sound.info().seconds
        with xcorpus.screen.progress_bar() as bar:
            task = bar.add_task("Listening, in seconds", total=seconds and math.floor(seconds))
            for block in blocks:
                yield block
                bar.update(task, completed=(block.first + len(block.samples)) // block.rate)


def _channel_name(channel: int | None) -> str | None:
    if channel is None:
        return None
    return {xcorpus.MIX: "mix", 0: "left", 1: "right"}.get(channel, f"channel {channel + 1}")


def _reason(error: UnusableAudio) -> str:
    return f"{error.fault}: {error.detail}"
