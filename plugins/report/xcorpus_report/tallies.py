"""Counts over a run's predictions, and means of several UARs with an interval over speakers."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from xcorpus import Ids

Weights = Mapping[int, float]
"""A factor for the UAR of each evaluation, by its number."""


class Interval(NamedTuple):
    """A figure and its 95% interval, whose ends are NaN if there is none."""

    value: float
    low: float
    high: float


class _Tally(NamedTuple):
    people: Ids
    clips: Ids
    """People × classes, as is `right`."""
    right: Ids


class Tallies:
    """Looks up the predictions of any evaluation without a pass over all of them."""

    def __init__(self, predictions: pd.DataFrame) -> None:
        self._rows = predictions.groupby("evaluation").indices
        labels = pd.concat([predictions["truth"], predictions["prediction"]]).astype("category")
        self._classes = sorted(labels.cat.categories)
        codes = labels.cat.reorder_categories(self._classes).cat.codes.to_numpy(np.int32)
        self._truth, self._prediction = codes.reshape(2, -1)
        self._person = pd.factorize(predictions["person"])[0]
        self._speaker = predictions["speaker"]
        self._tallies: dict[int, _Tally] = {}

    def confusion(self, evaluation: int) -> tuple[list[str], Ids]:
        """Give the sorted classes, and the clips counted by true (row) and predicted class."""
        rows = self._rows[evaluation]
        present, codes = np.unique([self._truth[rows], self._prediction[rows]], return_inverse=True)
        truth, prediction = codes.reshape(2, -1)
        size = len(present)
        counts = np.bincount(truth * size + prediction, minlength=size**2).reshape(size, size)
        return [self._classes[at] for at in present], counts

    def per_speaker(self, weights: Weights) -> "pd.Series[float]":
        """Give each known speaker's UAR over the classes they have, averaged over evaluations."""
        sums, totals = np.zeros((2, self._person.max() + 1))
        names: dict[int, str] = {}
        for evaluation, weight in weights.items():
            people, clips, right = self._tally(evaluation)
            known = people >= 0
            sums[people[known]] += weight * _uar(right, clips)[known]
            totals[people[known]] += weight
            rows = np.asarray(self._rows[evaluation])
            first = rows[np.unique(self._person[rows], return_index=True)[1]]
            names |= zip(people[known], self._speaker.iloc[first[known]], strict=True)
        people = np.array(list(names), np.intp)
        index = pd.MultiIndex.from_arrays([people, list(names.values())], names=[None, "speaker"])
        return pd.Series(sums[people] / totals[people], index)

    def estimate(self, weights: Weights, lowest: float = 0.0) -> Interval:
        """Sum weighted UARs, and give the sum's interval by a stratified jackknife over speakers.

        Each speaker is left out of all evaluations at once, so scores on the same speakers are
        paired. Test sets without a speaker in common are independent strata: their variances add,
        and the degrees of freedom are Welch and Satterthwaite's. For one evaluation this is the
        interval of `results.csv`.
        """
        tallies = [(weight, self._tally(evaluation)) for evaluation, weight in weights.items()]
        whole = [float(_uar(t.right.sum(axis=0), t.clips.sum(axis=0))) for _, t in tallies]
        value = math.fsum(weight * uar for (weight, _), uar in zip(tallies, whole, strict=True))
        if any(len(t.people) < 2 or t.people[0] < 0 for _, t in tallies):
            return Interval(value, math.nan, math.nan)

        shifts: defaultdict[int, float] = defaultdict(float)
        for (weight, (people, clips, right)), uar in zip(tallies, whole, strict=True):
            without = _uar(right.sum(axis=0) - right, clips.sum(axis=0) - clips)
            for person, shift in zip(people.tolist(), weight * (without - uar), strict=True):
                shifts[person] += shift
        strata = _joined(set(t.people.tolist()) for _, t in tallies)
        freedoms = np.array([len(stratum) - 1 for stratum in strata])
        variances = freedoms * np.array([np.var([shifts[p] for p in sorted(s)]) for s in strata])
        reach = 0.0
        if variances.any():
            freedom = 1 / ((variances / variances.sum()) ** 2 / freedoms).sum()
            reach = float(special.stdtrit(freedom, 0.975) * np.sqrt(variances.sum()))
        return Interval(value, max(value - reach, lowest), min(value + reach, 1.0))

    def _tally(self, evaluation: int) -> _Tally:
        if evaluation not in self._tallies:
            rows = self._rows[evaluation]
            people, person = np.unique(self._person[rows], return_inverse=True)
            shape = len(people), len(self._classes)
            cells = person * shape[1] + self._truth[rows]
            hits = self._truth[rows] == self._prediction[rows]
            clips, right = (
                np.bincount(chosen, minlength=math.prod(shape)).reshape(shape)
                for chosen in (cells, cells[hits])
            )
            self._tallies[evaluation] = _Tally(people, clips, right)
        return self._tallies[evaluation]


def _uar(right: Ids, clips: Ids) -> NDArray[np.float64]:
    return np.asarray((right / np.maximum(clips, 1)).sum(axis=-1) / (clips > 0).sum(axis=-1))


def _joined(casts: Iterable[set[int]]) -> list[set[int]]:
    """Merge the sets that overlap."""
    strata: list[set[int]] = []
    for cast in casts:
        merged = cast.union(*(stratum for stratum in strata if stratum & cast))
        strata = [*(stratum for stratum in strata if not stratum & cast), merged]
    return strata
