"""A run's scores, averaged over its seeds."""

import numpy as np
import pandas as pd

from xcorpus import CCC, SAME_TEST, Results
from xcorpus_report.statistics.means import tallier_of, varies


def over_seeds(results: Results) -> pd.DataFrame:
    """Give one row for evaluations that differ only in their seed, with their mean scores.

    It keeps the first one's number, and gains all their `evaluations` and the `spread`: the
    standard deviation of their scores. The interval is the mean's, over speakers and seeds.
    """
    scores = results.scores
    if scores["seed"].nunique() < 2:
        return scores.assign(evaluations=scores["evaluation"].map(lambda n: (n,)), spread=np.nan)
    tallier, groups = tallier_of(results), scores.groupby([*SAME_TEST, "method"], sort=False)
    table = groups.head(1).assign(
        evaluations=groups["evaluation"].agg(tuple).tolist(), spread=groups["score"].std().tolist()
    )
    for name in {"score", "uar", "war", "macro_f1", "pearson", "training_score"} & set(scores):
        table[name] = groups[name].mean().tolist()
    by_number, intervals = {row["evaluation"]: row for row in scores.to_dict("records")}, []
    for numbers, metric in zip(table["evaluations"], table["metric"], strict=True):
        estimate = tallier.estimate([(1 / len(numbers), tallier.rows[n]) for n in numbers])
        rows = [by_number[number] for number in numbers]
        if len(rows) > 1 and varies(rows):
            estimate = estimate.over_seeds([row["score"] for row in rows])
        intervals.append(estimate.interval(limits=(-1 if metric == CCC.name else 0, 1)))
    table[["score_low", "score_high"]] = intervals
    for end in ("low", "high"):
        table[f"uar_{end}"] = table[f"score_{end}"].where(table["uar"].notna())
    return table
