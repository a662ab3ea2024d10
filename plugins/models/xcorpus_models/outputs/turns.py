"""Predictions as recordings with timed turns."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import xcorpus
from xcorpus_models.model import Model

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
            own: list[list[Turn]] = [[]]
            for turn in turns:
                if (
                    free := next((t for t in own if not t or t[-1].end <= turn.start), None)
                ) is None:
                    own.append(free := [])
                free.append(turn)
            tiers |= {(speaker or "emotion") + f" {n + 1}" * bool(n): t for n, t in enumerate(own)}
        return tiers


def shares(turns: Sequence[Turn], classes: Sequence[str]) -> dict[str, float]:
    """Give each class's share of the turns' time."""
    times = {name: sum(t.end - t.start for t in turns if t.emotion == name) for name in classes}
    return {name: time / (sum(times.values()) or 1) for name, time in times.items()}


def recordings(table: pd.DataFrame, model: Model) -> list[Recording]:
    """Gather the rows of `predict` by file. A whole clip is one turn."""
    count, scale = len(model.card.classes), model.card.scale
    if scale:
        table = table.assign(emotion=table.iloc[:, 1].map(str, na_action="ignore"))
        table = table[["file", "emotion", *model.card.classes, "start", "end", "speaker"]]
    names, emotions = table.iloc[:, 0], table.iloc[:, 1]
    starts, ends, speakers = (table.iloc[:, 2 + count + at] for at in range(3))
    files = [
        name if Path(name).is_file() else re.sub("#(t|channel)=[^#]*$", "", name) for name in names
    ]
    confidences = table.iloc[:, 2 : 2 + count].max(axis=1)
    found = []
    for file, rows in pd.Series(files).groupby(files, sort=False).indices.items():
        seconds = max(
            _length(str(file), bool(ends.iloc[rows].hasnans)), np.nan_to_num(ends.iloc[rows].max())
        )
        turns = [
            Turn(
                float(np.nan_to_num(starts.iloc[row])),
                float(np.nan_to_num(ends.iloc[row], nan=seconds)),
                speaker if isinstance(speaker := speakers.iloc[row], str) else "",
                emotions.iloc[row],
                confidences.iloc[row],
            )
            for row in rows
            if isinstance(emotions.iloc[row], str)
        ]
        if scale:
            judged = table.iloc[rows].dropna(subset="emotion")
            turns = [
                _rated(turn, name, value, scale)
                for name in model.card.classes
                for turn, value in zip(turns, judged[name], strict=True)
            ]
        found.append(Recording(str(file), float(seconds) or 1.0, sorted(turns)))
    return found


def _rated(turn: Turn, name: str, value: float, scale: tuple[float, float]) -> Turn:
    place = (value - scale[0]) / (scale[1] - scale[0] or 1)
    lane = f"{turn.speaker} {name}".strip()
    return Turn(turn.start, turn.end, lane, THIRDS[min(int(3 * place), 2)], max(place, 0.03), value)


def _length(file: str, needed: bool) -> float:
    with contextlib.suppress(xcorpus.UnusableAudio):
        seconds = xcorpus.audio_info(file).seconds
        if seconds is None and needed:
            return sum(len(block.samples) / block.rate for block in xcorpus.audio_blocks(file))
        return seconds or 0.0
    return 0.0
