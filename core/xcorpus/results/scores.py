"""Recall scores and their intervals over speakers, computed from predictions alone."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from xcorpus.hooks.component import Ids

EVALUATION_KEYS = ["train", "test", "features", "normalizer", "task", "classes"]

_SCORES = ["n_test", "uar", "war", "uar_low", "uar_high", "chance", "n_classes", "n_speakers"]


class Estimate(NamedTuple):
    """A figure, its jackknife standard error, and the number of speakers behind it."""

    value: float
    error: float
    speakers: int

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Give the value ± Student's t times the error. It is NaN without two speakers."""
        if self.speakers < 2:
            return math.nan, math.nan
        reach = float(special.stdtrit(self.speakers - 1, (1 + level) / 2)) * self.error
        return self.value - reach, self.value + reach


def class_average(values: Ids, classes: Ids, speakers: Ids) -> Estimate:
    """Average per-clip values within each class and then over classes. On hits, that is UAR.

    `classes` and `speakers` are whole numbers, and a speaker of -1 is unknown. The error is the
    leave-one-speaker-out jackknife's; a class that leaves with its only speaker is not averaged.
    """
    known = bool((speakers >= 0).all())
    rows = np.unique(speakers, return_inverse=True)[1] if known else np.zeros(len(values), np.intp)
    columns = np.unique(classes, return_inverse=True)[1]
    shape = n, width = int(rows.max()) + 1, int(columns.max()) + 1
    cells = rows * width + columns
    counts = np.bincount(cells, minlength=n * width).reshape(shape)
    sums = np.bincount(cells, values, minlength=n * width).reshape(shape)
    value = float(_mean_ratio(sums.sum(axis=0), counts.sum(axis=0)))
    if n < 2:
        return Estimate(value, math.nan, n if known else 0)
    without = _mean_ratio(sums.sum(axis=0) - sums, counts.sum(axis=0) - counts)
    return Estimate(value, float(np.sqrt((n - 1) * without.var())), n)


def score(predictions: pd.DataFrame, evaluations: pd.DataFrame | None = None) -> pd.DataFrame:
    """Give a row per evaluation. `evaluations`, indexed by their number, adds further columns."""
    truth, hit, speaker = coded(predictions)
    groups = predictions.groupby("evaluation").indices
    rows = []
    for clips in groups.values():
        uar = class_average(hit[clips], truth[clips], speaker[clips])
        low, high = np.clip(uar.interval(), 0, 1)
        n_classes = len(np.unique(truth[clips]))
        war = hit[clips].mean()
        rows.append((len(clips), uar.value, war, low, high, 1 / n_classes, n_classes, uar.speakers))
    numbers = pd.Index(list(groups), name="evaluation", dtype="int64")
    keys = predictions[EVALUATION_KEYS].iloc[[clips[0] for clips in groups.values()]]
    table = keys.astype("str").set_axis(numbers).join(pd.DataFrame(rows, numbers, _SCORES))
    if evaluations is not None:
        table = table.join(evaluations.drop(columns=EVALUATION_KEYS))
    return table.assign(evaluation=numbers).reset_index(drop=True)


def coded(predictions: pd.DataFrame) -> tuple[Ids, Ids, Ids]:
    """Give each prediction's true class as a number, whether it is right, and its speaker's."""
    labels = pd.factorize(pd.concat([predictions["truth"], predictions["prediction"]]))[0]
    truth, predicted = labels.reshape(2, -1)
    return truth, (truth == predicted).astype(np.float64), pd.factorize(predictions["person"])[0]


def _mean_ratio(sums: Ids, counts: Ids) -> NDArray[np.float64]:
    ratios = np.sort(sums / np.maximum(counts, 1), axis=-1)  # sorted: the same in any class order
    return np.asarray(ratios.sum(axis=-1) / (counts > 0).sum(axis=-1))
