"""Predictions as recordings with timed turns."""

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

    @property
    def label(self) -> str:
        """The emotion, or the rating."""
        return self.emotion if self.rating is None else f"{self.rating:.2f}"

    @property
    def words(self) -> str:
        """The emotion with its probability, or the rating."""
        return f"{self.emotion} ({self.confidence:.0%})" if self.rating is None else self.label


class Recording(NamedTuple):
    """A file's turns in order of time."""

    file: str
    seconds: float
    turns: Sequence[Turn]

    def by_speaker(self) -> dict[str, list[Turn]]:
        """Give each speaker's turns."""
        speakers = sorted({turn.speaker for turn in self.turns})
        return {name: [turn for turn in self.turns if turn.speaker == name] for name in speakers}

    def tiers(self) -> dict[str, list[Turn]]:
        """Give each speaker's turns without overlaps: those go to `NAME 2` and so on."""
        tiers: dict[str, list[Turn]] = {}
        for speaker, turns in (self.by_speaker() or {"": []}).items():
            names = [speaker or "emotion"]
            tiers[names[0]] = []
            for turn in turns:
                free = [n for n in names if not tiers[n] or tiers[n][-1].end <= turn.start]
                if not free:
                    names.append(f"{names[0]} {len(names) + 1}")
                tiers.setdefault(free[0] if free else names[-1], []).append(turn)
        return tiers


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

    def recordings(self) -> list[Recording]:
        """Gather the rows by file. A whole clip is one turn."""
        by_file, recordings = defaultdict(list), []
        for row, values in zip(self.rows, self.shares.tolist(), strict=True):
            by_file[row.file].append((row, values))
        for file, answers in by_file.items():
            ends = [row.end for row, _ in answers]
            seconds = max([_length(file, None in ends), *filter(None, ends)])
            turns = [turn for answer in answers for turn in self._turns(*answer, seconds)]
            recordings.append(Recording(file, seconds or 1.0, sorted(turns)))
        return recordings

    def _turns(self, row: Row, values: list[float], seconds: float) -> Iterator[Turn]:
        if row.reason:
            return
        times, speaker, card = (
            (row.start or 0.0, row.end or seconds),
            row.speaker or "",
            self.model.card,
        )
        if not card.scale:
            yield Turn(*times, speaker, card.classes[values.index(max(values))], max(values))
            return
        for name, value in zip(card.classes, values, strict=True):
            place = (value - card.scale[0]) / (card.scale[1] - card.scale[0] or 1)
            third = THIRDS[min(int(3 * place), 2)]
            yield Turn(*times, f"{speaker} {name}".strip(), third, max(place, 0.03), value)


def _length(file: str, needed: bool) -> float:
    with contextlib.suppress(xcorpus.UnusableAudio):
        seconds = xcorpus.audio_info(file).seconds
        if seconds is None and needed:
            return sum(len(block.samples) / block.rate for block in xcorpus.audio_blocks(file))
        return seconds or 0.0
    return 0.0
