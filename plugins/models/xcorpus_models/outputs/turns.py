"""Predictions as recordings with timed turns."""

import bisect
import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

import xcorpus
from xcorpus import Doubles
from xcorpus_models.model import Model
from xcorpus_models.priors import Priors
from xcorpus_recordings import Row

THIRDS = ("low", "middle", "high")

HEATED_ENOUGH = 0.5
"""The heat with which a turn can begin a heated moment."""

_TEXTS = ("text", "transcript", "transcription", "sentence")
_MOMENT = 60.0  # seconds
_HEATED = ("anger", "high", "arousal")  # the first of these that a model gives is its heat


class Turn(NamedTuple):
    """A stretch with an emotion. Times are seconds, and the speaker may be empty."""

    start: float
    end: float
    speaker: str
    emotion: str
    confidence: float
    rating: float | None = None
    """If it is one, `speaker` ends in its dimension, `emotion` is its third of the scale, and
    `confidence` its place there."""
    text: str = ""
    """What was said, if that is known."""
    heat: float | None = None
    """From 0 to 1: the probability of anger, or else arousal. None if the model gives neither."""
    dimension: str = ""

    @property
    def label(self) -> str:
        """The emotion, or the rating."""
        return self.emotion if self.rating is None else f"{self.rating:.2f}"

    @property
    def words(self) -> str:
        """The emotion with its probability, or the rating."""
        return f"{self.emotion} ({self.confidence:.0%})" if self.rating is None else self.label


class Moment(NamedTuple):
    """At most a minute, from the start of one turn to the end of another."""

    start: float
    end: float
    heat: float
    """Its turns' heat × seconds."""


class Recording(NamedTuple):
    """A file's turns in order of time, and its rows that got no answer."""

    file: str
    seconds: float
    turns: Sequence[Turn]
    rejected: Sequence[Row] = ()

    def by_speaker(self) -> dict[str, list[Turn]]:
        """Give each speaker's turns."""
        speakers = sorted({turn.speaker for turn in self.turns})
        return {name: [turn for turn in self.turns if turn.speaker == name] for name in speakers}

    def tiers(self) -> dict[str, list[Turn]]:
        """Give each speaker's turns without overlaps: those go to `NAME (overlap 1)` and so on."""
        tiers: dict[str, list[Turn]] = {}
        for speaker, turns in (self.by_speaker() or {"": []}).items():
            names = [speaker or "emotion"]
            tiers[names[0]] = []
            for turn in turns:
                free = [n for n in names if not tiers[n] or tiers[n][-1].end <= turn.start]
                if not free:
                    names.append(f"{names[0]} (overlap {len(names)})")
                tiers.setdefault(free[0] if free else names[-1], []).append(turn)
        return tiers


def heated_moments(
    turns: Sequence[Turn], most: int = 3, least: float = HEATED_ENOUGH
) -> list[Moment]:
    """Give the minutes with most heat × seconds, best first and without overlaps.

    Each starts with a turn whose heat is at least `least`, so calm turns have none.
    """
    timed = sorted((turn.start, turn.end, turn.heat) for turn in turns if turn.heat is not None)
    scored = []
    for first, (start, _, heat) in enumerate(timed):
        if heat >= least:
            limit = start + _MOMENT
            within = timed[first : bisect.bisect_left(timed, (limit,))]
            score = sum((min(end, limit) - begin) * each for begin, end, each in within)
            scored.append(Moment(start, min(limit, max(end for _, end, _ in within)), score))
    moments: list[Moment] = []
    for moment in sorted(scored, key=lambda each: -each.heat):
        apart = all(moment.end <= other.start or other.end <= moment.start for other in moments)
        if apart and len(moments) < most:
            moments.append(moment)
    return moments


def shares(turns: Sequence[Turn], classes: Sequence[str]) -> dict[str, float]:
    """Give each class's share of the turns' time."""
    times = {name: sum(t.end - t.start for t in turns if t.emotion == name) for name in classes}
    return {name: time / (sum(times.values()) or 1) for name, time in times.items()}


class Predictions(NamedTuple):
    """What `predict` returns, with its rows, and rows × classes of probabilities or ratings."""

    table: pd.DataFrame
    rows: Sequence[Row]
    shares: Doubles
    model: Model
    priors: Priors
    model_name: str = ""
    """`starter`, or its file's name. A model in memory has none."""

    def recordings(self) -> list[Recording]:
        """Gather the rows by file. A whole clip is one turn."""
        by_file, recordings = defaultdict(list), []
        for row, values in zip(self.rows, self.shares.tolist(), strict=True):
            by_file[row.file].append((row, values))
        for file, answers in by_file.items():
            ends = [row.end for row, _ in answers if not row.reason]
            seconds = max([_length(file, None in ends), *filter(None, ends)])
            turns = [turn for answer in answers for turn in self._turns(*answer, seconds)]
            turns.sort(key=lambda turn: turn[:3])
            rejected = [row for row, _ in answers if row.reason]
            recordings.append(Recording(file, seconds or 1.0, turns, rejected))
        return recordings

    def _turns(self, row: Row, values: list[float], seconds: float) -> Iterator[Turn]:
        if row.reason:
            return
        card, speaker = self.model.card, row.speaker or ""
        times = row.start or 0.0, row.end or seconds
        columns = row.columns or {}
        text = next((str(columns[name]) for name in _TEXTS if columns.get(name)), "")
        heated = next((name for name in _HEATED if name in card.classes), None)
        if not card.scale:
            emotion = card.classes[values.index(max(values))]
            heat = values[card.classes.index(heated)] if heated else None
            yield Turn(*times, speaker, emotion, max(values), text=text, heat=heat)
            return
        for name, value in zip(card.classes, values, strict=True):
            place = (value - card.scale[0]) / (card.scale[1] - card.scale[0] or 1)
            third, lane = THIRDS[min(int(3 * place), 2)], f"{speaker} {name}".strip()
            heat = place if name == heated else None
            yield Turn(*times, lane, third, max(place, 0.03), value, text, heat, dimension=name)


def _length(file: str, needed: bool) -> float:
    with contextlib.suppress(xcorpus.UnusableAudio):
        seconds = xcorpus.audio_info(file).seconds
        if seconds is None and needed:
            return sum(len(block.samples) / block.rate for block in xcorpus.audio_blocks(file))
        return seconds or 0.0
    return 0.0
