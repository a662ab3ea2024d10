"""Counts over a run's predictions, and means of several UARs with an interval over speakers."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus import UAR, Ids, Tally, jackknife

Weights = Mapping[int, float]
"""A factor for the UAR of each evaluation, by its number."""


class Interval(NamedTuple):
    """A figure and its 95% interval, whose ends are NaN if there is none."""

    value: float
    low: float
    high: float


class Tallies:
    """Looks up the predictions of any evaluation without a pass over all of them."""

    def __init__(self, predictions: pd.DataFrame, seeds: Mapping[int, Sequence[int]]) -> None:
        self._seeds = seeds
        self._rows = predictions.groupby("evaluation").indices
        labels = pd.concat([predictions["truth"], predictions["prediction"]]).astype("category")
        self._classes = sorted(labels.cat.categories)
        codes = labels.cat.reorder_categories(self._classes).cat.codes.to_numpy(np.int32)
        self._truth, self._prediction = codes.reshape(2, -1)
        self._person = pd.factorize(predictions["person"])[0]
        self._speaker = predictions["speaker"]
        self._tallies: dict[int, Tally] = {}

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
        for evaluation, weight in self._over_seeds(weights):
            metric, people, terms = self._tally(evaluation)
            known = people >= 0
            sums[people[known]] += weight * metric.value(terms)[known]
            totals[people[known]] += weight
            rows = np.asarray(self._rows[evaluation])
            first = rows[np.unique(self._person[rows], return_index=True)[1]]
            names |= zip(people[known], self._speaker.iloc[first[known]], strict=True)
        people = np.array(list(names), np.intp)
        index = pd.MultiIndex.from_arrays([people, list(names.values())], names=[None, "speaker"])
        return pd.Series(sums[people] / totals[people], index)

    def estimate(self, weights: Weights, lowest: float = 0.0) -> Interval:
        """Sum weighted UARs. For one evaluation, the interval is that of `results.csv`."""
        found = jackknife(
            (weight, self._tally(number)) for number, weight in self._over_seeds(weights)
        )
        return Interval(found.value, *found.interval(limits=(lowest, 1)))

    def _over_seeds(self, weights: Weights) -> list[tuple[int, float]]:
        return [(n, w / len(self._seeds[e])) for e, w in weights.items() for n in self._seeds[e]]

    def _tally(self, evaluation: int) -> Tally:
        if evaluation not in self._tallies:
            truth, predicted, people = (
                column[self._rows[evaluation]]
                for column in (self._truth, self._prediction, self._person)
            )
            self._tallies[evaluation] = UAR.tally(truth, predicted, people)
        return self._tallies[evaluation]
