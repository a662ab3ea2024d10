"""Tallies of any predictions of a run, by the metric that fits them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from xcorpus.hooks.component import Ids, Rows
from xcorpus.results.metrics import CCC, UAR, Estimate, Tally, jackknife

SAME_TEST = ["train", "test", "task", "classes", "evaluator", "split", "condition"]
"""The columns of the scores in which rival methods agree."""


def varies(rows: Sequence[Mapping[Any, Any]]) -> bool:
    """Whether the interval of a method's rows, one for each seed, must hold their variation.

    Stored runs without the column `random` keep their intervals.
    """
    known = [row["random"] for row in rows if pd.notna(row.get("random"))]
    return any(known) or len(known) > 1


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


def over_seeds(scores: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Give one row for evaluations that differ only in their seed, with their mean scores.

    It keeps the first one's number, and gains all their `evaluations` and the `spread`: the
    standard deviation of their scores. The interval is the mean's, over speakers and seeds.
    """
    if scores["seed"].nunique() < 2:
        return scores.assign(evaluations=scores["evaluation"].map(lambda n: (n,)), spread=np.nan)
    tallier, groups = Tallier(predictions), scores.groupby([*SAME_TEST, "method"], sort=False)
    table = groups.head(1).assign(
        evaluations=groups["evaluation"].agg(tuple).tolist(), spread=groups["score"].std().tolist()
    )
    for name in {"score", "uar", "war", "macro_f1", "pearson"} & set(scores):
        table[name] = groups[name].mean().tolist()
    by_number, intervals = {row["evaluation"]: row for row in scores.to_dict("records")}, []
    for numbers, metric in zip(table["evaluations"], table["metric"], strict=True):
        estimate = tallier.estimate([(1 / len(numbers), tallier.rows[n]) for n in numbers])
        rows = [by_number[number] for number in numbers]
        if len(rows) > 1 and varies(rows):
            estimate = estimate.over_seeds([row["score"] for row in rows])
        intervals.append(estimate.interval(limits=(-(metric == CCC.name), 1)))
    table[["score_low", "score_high"]] = intervals
    ends = {
        f"uar_{end}": table[f"score_{end}"].where(table["uar"].notna()) for end in ("low", "high")
    }
    return table.assign(**ends)
