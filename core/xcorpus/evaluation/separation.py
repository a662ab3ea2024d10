"""Keeps test speakers and test recordings out of training, whatever an evaluator proposed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus.corpus.utterances import column_called
from xcorpus.errors import XcError
from xcorpus.hooks.component import Ids, Mask, Rows
from xcorpus.hooks.corpus import MIX
from xcorpus.system.text_columns import TEXT
from xcorpus.training.speaker_folds import speaker_folds

_MOST_SPEAKERS = 30  # that get a fold each
_GROUPS = 10
_VALUE_GROUPS = 5


class Fold(NamedTuple):
    """Row positions: the two sides, and the training rows that had to go."""

    train: Rows
    test: Rows
    same_speaker: Rows
    same_recording: Rows


class Separator:
    """Cleans folds of one utterance table. Before extraction it knows only the speakers."""

    def __init__(self, utterances: pd.DataFrame, apart: Sequence[str] = ()) -> None:
        def codes(column: str) -> Ids:
            known = utterances.get(column, pd.Series(index=utterances.index, dtype=TEXT))
            return pd.factorize(known)[0]

        self._corpus = utterances["corpus"].to_numpy()
        self._scope, self._person = codes("scope"), codes("person")
        self._recording, self._file = codes("recording"), codes("digest")
        self._apart = []
        for name in apart:
            values = utterances.get(column_called(utterances, name))
            if values is None or values.isna().all():
                raise XcError(f"--apart {name}: no corpus has that column.")
            scoped = utterances["scope"] + ":" + values.astype(TEXT)
            self._apart.append(scoped.factorize(sort=True)[0])
        unnamed = pd.Series(MIX, index=utterances.index)
        self._channel = utterances.get("channel_index", unnamed).fillna(MIX).to_numpy()
        self._start = utterances["start"].fillna(0.0).to_numpy()
        seconds = utterances.get("seconds", pd.Series(np.inf, index=utterances.index))
        self._end = utterances["end"].fillna(seconds + self._start).to_numpy()

    def folds(self, train: Rows, test: Rows) -> list[Fold]:
        """Separate two sides. If they are largely the same people, hold out some at a time.

        That is so if the test speakers hold most of the training side, or all of a corpus in it.
        """
        whole, people = self.separate(train, test), self._person[test]
        wiped = set(self._corpus[whole.same_speaker]) - set(self._corpus[whole.train])
        count = len(np.unique(people))
        if count < 2 or people.min() < 0 or not (wiped or 2 * len(whole.same_speaker) > len(train)):
            return self._crossed(whole)
        groups = speaker_folds(people, count if count <= _MOST_SPEAKERS else _GROUPS)
        return [f for _, held in groups for f in self._crossed(self.separate(train, test[held]))]

    def _crossed(self, fold: Fold) -> list[Fold]:
        """Test some values of each `--apart` column at a time, and train on none of them."""
        folds = [fold]
        for codes in self._apart:
            crossed = []
            for train, test, *lost in folds:
                shared = np.unique(codes[test][_among(codes[test], codes[train])])
                groups = np.where(np.isin(codes[test], shared), shared.searchsorted(codes[test]), 0)
                for group in np.unique(groups % _VALUE_GROUPS):
                    part = test[groups % _VALUE_GROUPS == group]
                    crossed.append(Fold(train[~_among(codes[train], codes[part])], part, *lost))
            folds = crossed
        return folds

    def separate(self, train: Rows, test: Rows) -> Fold:
        """Drop the training rows that share a speaker or audio with any test row."""
        self._check_speakers_known(train, test)
        speaker = _among(self._person[train], self._person[test]) | np.isin(train, test)
        audio = _among(self._recording[train], self._recording[test]) | self._overlap(train, test)
        return Fold(train[~(speaker | audio)], test, train[speaker], train[audio & ~speaker])

    def tuning(self, fold: Fold, dev: Rows) -> tuple[Rows, Rows]:
        """Keep a dev set apart from a fold's test side, and its training side apart from that."""
        dev = self.separate(dev, fold.test).train
        for codes in self._apart:
            dev = dev[~_among(codes[dev], codes[fold.test])]
        return (self.separate(fold.train, dev).train if len(dev) else dev), dev

    def _check_speakers_known(self, train: Rows, test: Rows) -> None:
        for rows, others in ((train, test), (test, train)):
            unsure = rows[(self._person[rows] < 0) & _among(self._scope[rows], self._scope[others])]
            if len(unsure):
                raise XcError(
                    f"{len(unsure)} clips of {self._corpus[unsure[0]]} have no speaker id, and "
                    "both sides draw on the same corpus or folders, so one person could be on "
                    "both. Fill in the speaker column."
                )

    def _overlap(self, train: Rows, test: Rows) -> Mask:
        """Mark training segments that share over half of the shorter one with a test segment."""
        found = np.zeros(len(train), bool)
        candidates = np.flatnonzero(_among(self._file[train], self._file[test]))
        by_file = pd.Series(test).groupby(self._file[test]).indices if len(candidates) else {}
        for at in candidates:
            row = train[at]
            others = test[by_file[self._file[row]]]
            if self._channel[row] != MIX:  # another channel is another voice
                others = others[np.isin(self._channel[others], (MIX, self._channel[row]))]
            starts, ends = self._start[others], self._end[others]
            shared = np.minimum(ends, self._end[row]) - np.maximum(starts, self._start[row])
            shorter = np.minimum(ends - starts, self._end[row] - self._start[row])
            found[at] = (shared > shorter / 2).any()
        return found


def _among(codes: Ids, others: Ids) -> Mask:
    return np.isin(codes, others) & np.greater_equal(codes, 0)
