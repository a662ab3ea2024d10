"""The rows of `results.csv`, computed from predictions alone."""

import math

import numpy as np
import pandas as pd

from xcorpus.hooks.component import Rows
from xcorpus.results.metrics import CCC, MACRO_F1, PEARSON, WAR
from xcorpus.results.tallies import Tallier
from xcorpus.system.argument_types import typed
from xcorpus.system.text_columns import TEXT

EVALUATION_KEYS = ["train", "test", "features", "normalizer", "task", "classes"]

_SCORES = [
    "n_test", "uar", "war", "uar_low", "uar_high", "chance", "n_classes", "n_speakers", "macro_f1",
    "metric", "score", "score_low", "score_high", "pearson",
]  # fmt: skip


@typed
def score(predictions: pd.DataFrame, evaluations: pd.DataFrame | None = None) -> pd.DataFrame:
    """Give a row per evaluation. `evaluations`, indexed by their number, adds further columns."""
    tallier = Tallier(predictions)
    numbers = pd.Index(list(tallier.rows), name="evaluation", dtype="int64")
    keys = predictions[EVALUATION_KEYS].iloc[[rows[0] for rows in tallier.rows.values()]]
    scores = pd.DataFrame(
        [_scores(tallier, rows) for rows in tallier.rows.values()], numbers, _SCORES
    )
    table = keys.astype(TEXT).set_axis(numbers).join(scores)
    if evaluations is not None:
        table = table.join(evaluations.drop(columns=EVALUATION_KEYS))
    return table.assign(evaluation=numbers).reset_index(drop=True)


def _scores(tallier: Tallier, rows: Rows) -> tuple[object, ...]:
    tally, nan = tallier.tally(rows), math.nan
    estimate, size = tally.estimate(), len(rows)
    if tally.metric is CCC:
        main = CCC.name, estimate.value, *estimate.interval(limits=(-1, 1))
        pearson = tally._replace(metric=PEARSON).value
        return size, nan, nan, nan, nan, 0.0, 0, tally.speakers, nan, *main, pearson
    war, f1 = (tally._replace(metric=metric).value for metric in (WAR, MACRO_F1))
    classes, ends = len(np.unique(tallier.truth[rows])), estimate.interval()
    main = tally.metric.name, estimate.value, *ends
    return size, estimate.value, war, *ends, 1 / classes, classes, tally.speakers, f1, *main, nan
