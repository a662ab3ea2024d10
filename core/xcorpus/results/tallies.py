"""Tallies of any predictions of a run, by the metric that fits them."""

from typing import Any

import numpy as np
import pandas as pd

from xcorpus.hooks.component import Ids, Rows
from xcorpus.results.metrics import CCC, UAR, Estimate, Tally, jackknife

SAME_TEST = ["train", "test", "task", "classes", "evaluator", "split", "condition"]
"""The columns of the scores in which rival methods agree."""


class Tallier:
    """Looks up a table of predictions without a pass over all of it."""

    def __init__(self, predictions: pd.DataFrame) -> None:
        labels, names = pd.factorize(pd.concat([predictions["truth"], predictions["prediction"]]))
        self.classes = np.asarray(names, object)
        self.truth, self.predicted = labels.reshape(2, -1)
        self.people: Ids = pd.factorize(predictions["person"])[0]
        self.rows: dict[Any, Any] = predictions.groupby("evaluation").indices
        """Each evaluation's positions in the table."""
        self._ratings = predictions.filter(["true_rating", "predicted_rating"]).to_numpy(float)

    def tally(self, rows: Rows, people: Ids | None = None) -> Tally:
        """Tally rows of one evaluation: by `UAR`, or by `CCC` if they are ratings."""
        people = self.people[rows] if people is None else people
        if self._ratings.size and self.truth[rows[0]] < 0:
            return CCC.tally(*self._ratings[rows].T, people)  # type: ignore[call-arg]
        return UAR.tally(self.truth[rows], self.predicted[rows], people)

    def estimate(self, weighted: list[tuple[float, Rows]]) -> Estimate:
        """Sum the weighted scores of sets of rows, with the sum's error over speakers."""
        return jackknife((weight, self.tally(rows)) for weight, rows in weighted)
