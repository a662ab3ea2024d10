"""Describes and judges audio: a clip in this process, a recording over time, or many in workers."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
from xcorpus_models.judging import NO_SPEECH, Judged, Place, judge
from xcorpus_models.manner import Manner, SpeechCheck, described
from xcorpus_models.model import Model
from xcorpus_models.priors import Priors
from xcorpus_models.sounds import LONGEST_FILE, LONGEST_ROW, Sound
from xcorpus_models.stretches import Stretch, is_call, stretches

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

    def sound(self, sound: Sound) -> list[Judged]:
        """Judge one recording here. Only a file's stretches go through the cache."""
        if self._needs_timeline(sound, loose=True):
            return self.timeline(sound)
        try:
            samples, rate = sound.clip()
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
        measures = Manner().extract(signal)[None] if self.explain else None
        side = Side(vector[None], np.array([-1]), np.array([0]))
        return [self._judge([Place(sound.name)], side, speech, measures)]

    def timeline(self, sound: Sound) -> list[Judged]:
        """Judge each stretch of speech. What was read before a fault is kept."""
        faults: list[str] = []
        heard = self._described(sound, faults)
        parts, call, before = [], False, list[Any]()
        while group := sorted(itertools.islice(heard, _GROUP), key=lambda each: each[0].start):
            context = before[len(group) :] if self.model.usual_voice else []  # fills up the last
            before = group = context + group
            places, cuts, vectors, measures = zip(*group, strict=True)
            channels = np.array([channel for channel, _ in cuts])
            call = call or is_call(cuts)
            if call:
                names = ["left", "right"] if sound.info().channels == 2 else None
                ids = [names[c] if names else f"channel {c + 1}" for c in channels]
                places = tuple(p._replace(speaker=id) for p, id in zip(places, ids, strict=True))
            one_voice = sound.speaker or self.model.usual_voice
            speakers = channels if call else np.full(len(group), 0 if one_voice else -1)
            side = Side(np.array(vectors), speakers, 0 * speakers)
            manners = np.array(measures) if self.explain else None
            judged = self._judge(places, side, np.ones(len(group), bool), manners)
            parts.append(judged.without(range(len(context))))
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
        sounds = {
            row: Sound(file, file, 0, channel, speakers[row])
            for row, (file, start, end, channel) in enumerate(xcorpus.clip_places(clips))
            if start is None and end is None
        }
        loose = clips["loose"].tolist()
        long = [row for row, sound in sounds.items() if self._needs_timeline(sound, loose[row])]
        short = np.delete(np.arange(len(clips)), long)
        places = [
            Place(*row) for row in zip(names, clips["start"], clips["end"], speakers, strict=True)
        ]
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
        for row in long:
            found = self.timeline(sounds[row])
            parts += found
            rows += [row] * sum(len(part.places) for part in found)
        return parts, rows, given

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
        self, sound: Sound, faults: list[str]
    ) -> Iterator[tuple[Place, tuple[int, bool], Floats, Floats | None]]:
        chosen = self._features

        def cut() -> Iterator[Stretch]:
            try:
                yield from stretches(self._tracked(sound))
            except UnusableAudio as error:
                faults.append(_reason(error))

        def describe(
            _: None, stretch: Stretch
        ) -> tuple[Place, tuple[int, bool], Floats, Floats | None]:
            place = Place(sound.name, round(stretch.start, 3), round(stretch.end, 3), sound.speaker)
            measures = Manner().extract(stretch.signal) if self.explain else None
            vector = chosen.extract(
                stretch.signal, SAMPLE_RATE, cached=isinstance(sound.source, str)
            )
            return place, (stretch.channel, stretch.apart), vector, measures

        found, threads = cut(), Workers(self.workers.jobs)
        while batch := list(itertools.islice(found, _AT_ONCE * threads.cores)):
            yield from threads.in_threads(describe, None, batch, 0)

    def _tracked(self, sound: Sound) -> Iterator[Block]:
        if not self.workers.progress:
            yield from sound.blocks()
            return
        seconds = sound.info().seconds
        with xcorpus.screen.progress_bar() as bar:
            task = bar.add_task("Listening, in seconds", total=seconds and math.floor(seconds))
            for block in sound.blocks():
                yield block
                bar.update(task, completed=(block.first + len(block.samples)) // block.rate)


def _reason(error: UnusableAudio) -> str:
    return f"{error.fault}: {error.detail}"
