"""Metrics as values, and the one jackknife over speakers that gives their intervals.

A metric is some terms per clip and a function of their sums. Leaving a speaker out is then a
subtraction, whatever the metric.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from xcorpus.hooks.component import Doubles, Ids, Mask


@dataclass(frozen=True)
class Metric:
    """A score that depends on the clips only through sums.

    ```python
    truth, predicted, speakers = np.array([[0, 0, 1, 1], [0, 1, 1, 1], [0, 1, 0, 1]])
    estimate = xcorpus.UAR.tally(truth, predicted, speakers).estimate()
    assert estimate.value == 0.75
    ```
    """

    name: str
    terms: Callable[[Ids, Ids], Doubles]
    """From true and predicted values, a row of terms for each clip."""
    value: Callable[[Doubles], Doubles]
    """From summed terms on the last axis, the score."""

    def tally(self, truth: Ids, predicted: Ids, speakers: Ids) -> "Tally":
        """Sum the terms by speaker. Speakers are whole numbers, and -1 is unknown."""
        order = np.argsort(speakers, kind="stable")
        people, starts = np.unique(speakers[order], return_index=True)
        return Tally(
            self, people, np.add.reduceat(self.terms(truth[order], predicted[order]), starts)
        )


class Estimate(NamedTuple):
    """A figure, its jackknife standard error (NaN without two speakers), and degrees of freedom."""

    value: float
    error: float = math.nan
    freedom: float = math.nan

    def interval(
        self, level: float = 0.95, limits: tuple[float, float] = (0, 1)
    ) -> tuple[float, float]:
        """Give the value ± Student's t times the error, within limits."""
        reach = self.error and float(special.stdtrit(self.freedom, (1 + level) / 2)) * self.error
        low, high = np.clip([self.value - reach, self.value + reach], *limits)
        return float(low), float(high)

    def over_seeds(self, *scores: Sequence[float]) -> "Estimate":
        """Add the error of some means over seeds, given each seed's score. One seed has none."""
        if any(len(seeds) < 2 for seeds in scores):
            return Estimate(self.value)
        parts = [(float(np.var(seeds, ddof=1)) / len(seeds), len(seeds) - 1) for seeds in scores]
        if not any(variance for variance, _ in parts):
            return self
        return _independent(self.value, [(self.error**2, self.freedom), *parts])


class Tally(NamedTuple):
    """A metric's terms, summed for each of some speakers, as speakers × terms."""

    metric: Metric
    people: Ids
    sums: Doubles

    @property
    def value(self) -> float:
        """The score on all clips."""
        return float(self.metric.value(self.sums.sum(axis=0)))

    @property
    def speakers(self) -> int:
        """How many there are, or 0 if any clip's is unknown."""
        return 0 if self.people[0] < 0 else len(self.people)

    def estimate(self) -> Estimate:
        """Give the score with its error."""
        return jackknife([(1.0, self)])


def jackknife(weighted: Iterable[tuple[float, Tally]]) -> Estimate:
    """Sum weighted scores, as for a mean or a difference, and give the sum's error over speakers.

    Each speaker is left out of all tallies at once, so scores on the same speakers are paired.
    Tallies without a speaker in common are independent strata, whose variances add.
    """
    parts = [(weight, tally, tally.value) for weight, tally in weighted]
    value = math.fsum(weight * whole for weight, _, whole in parts)
    if any(tally.speakers < 2 for _, tally, _ in parts):
        return Estimate(value)
    shifts: defaultdict[int, float] = defaultdict(float)
    strata: list[set[int]] = []
    for weight, (metric, people, sums), whole in parts:
        moved = weight * (metric.value(sums.sum(axis=0) - sums) - whole)
        for person, shift in zip(people.tolist(), moved.tolist(), strict=True):
            shifts[person] += shift
        heard = set(people.tolist())
        joined = heard.union(*(stratum for stratum in strata if stratum & heard))
        strata = [*(stratum for stratum in strata if not stratum & heard), joined]
    moves = (sorted(shifts[person] for person in stratum) for stratum in strata)
    return _independent(value, [((len(m) - 1) * float(np.var(m)), len(m) - 1) for m in moves])


def _independent(value: float, parts: Sequence[tuple[float, float]]) -> Estimate:
    """Add variances, each with its degrees of freedom. The sum's are Welch and Satterthwaite's."""
    variances, freedoms = np.array(parts).T
    if not (variance := float(variances.sum())):
        return Estimate(value, 0.0, float(freedoms.sum()))
    freedom = 1 / ((variances / variance) ** 2 / freedoms).sum()
    return Estimate(value, math.sqrt(variance), float(freedom))


def _counts(truth: Ids, predicted: Ids) -> Doubles:
    """Mark each clip's class three times: if it is right, as it truly is, and as predicted."""
    classes, codes = np.unique(np.concatenate([truth, predicted]), return_inverse=True)
    true, said = np.eye(len(classes))[codes.reshape(2, -1)]
    return np.hstack([true * said, true, said])


def _class_mean(numerators: Doubles, denominators: Doubles, present: Mask) -> Doubles:
    ratios = np.sort(numerators / np.maximum(denominators, 1), axis=-1)  # same in any class order
    return np.asarray(ratios.sum(axis=-1) / present.sum(axis=-1))


def _uar(sums: Doubles) -> Doubles:
    right, true, _ = np.split(sums, 3, axis=-1)
    return _class_mean(right, true, true > 0)


def _macro_f1(sums: Doubles) -> Doubles:
    right, true, said = np.split(sums, 3, axis=-1)
    return _class_mean(2 * right, true + said, true > 0)


def _war(sums: Doubles) -> Doubles:
    right, true, _ = np.split(sums, 3, axis=-1)
    return np.asarray(right.sum(axis=-1) / true.sum(axis=-1))


def _products(truth: Doubles, predicted: Doubles) -> Doubles:
    x, y = truth - truth.mean(), predicted - truth.mean()  # a common shift keeps the sums small
    return np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])


def _moments(sums: Doubles) -> tuple[Doubles, ...]:
    """Give the two variances, the covariance, and the difference of the means."""
    _, x, y, xx, yy, xy = np.moveaxis(sums / sums[..., :1], -1, 0)
    return xx - x * x, yy - y * y, xy - x * y, x - y


def _ccc(sums: Doubles) -> Doubles:
    xx, yy, xy, gap = _moments(sums)
    return np.asarray(2 * xy / np.maximum(xx + yy + gap * gap, 1e-12))


def _pearson(sums: Doubles) -> Doubles:
    xx, yy, xy, _ = _moments(sums)
    return np.asarray(xy / np.sqrt(np.maximum(xx, 1e-12) * np.maximum(yy, 1e-12)))


CCC = Metric("ccc", _products, _ccc)
"""Lin's concordance correlation. With x for the true rating, its terms are 1, x, y, x², y², xy."""

PEARSON = Metric("pearson", _products, _pearson)

UAR = Metric("uar", _counts, _uar)
"""Unweighted average recall: the mean recall of the classes that have clips."""

MACRO_F1 = Metric("macro_f1", _counts, _macro_f1)
"""The mean F1 of the classes that have clips."""

WAR = Metric("war", _counts, _war)
"""Weighted average recall: the share of clips that are right."""
