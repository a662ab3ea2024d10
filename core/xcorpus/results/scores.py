"""The rows of `results.csv`, computed from predictions alone."""

import numpy as np
import pandas as pd

from xcorpus.hooks.component import Ids
from xcorpus.results.metrics import MACRO_F1, UAR, WAR
from xcorpus.system.argument_types import typed

EVALUATION_KEYS = ["train", "test", "features", "normalizer", "task", "classes"]

_SCORES = [
    "n_test", "uar", "war", "uar_low", "uar_high", "chance", "n_classes", "n_speakers", "macro_f1",
]  # fmt: skip


@typed
def score(predictions: pd.DataFrame, evaluations: pd.DataFrame | None = None) -> pd.DataFrame:
    """Give a row per evaluation. `evaluations`, indexed by their number, adds further columns."""
    truth, predicted, speaker = coded(predictions)
    groups = predictions.groupby("evaluation").indices
    rows = []
    for clips in groups.values():
        tally = UAR.tally(truth[clips], predicted[clips], speaker[clips])
        uar, n_classes = tally.estimate(), len(np.unique(truth[clips]))
        war, f1 = (tally._replace(metric=metric).value for metric in (WAR, MACRO_F1))
        rows.append(
            (
                len(clips),
                uar.value,
                war,
                *uar.interval(),
                1 / n_classes,
                n_classes,
                tally.speakers,
                f1,
            )
        )
    numbers = pd.Index(list(groups), name="evaluation", dtype="int64")
    keys = predictions[EVALUATION_KEYS].iloc[[clips[0] for clips in groups.values()]]
    table = keys.astype("str").set_axis(numbers).join(pd.DataFrame(rows, numbers, _SCORES))
    table = with_metric(table)
    if evaluations is not None:
        table = table.join(evaluations.drop(columns=EVALUATION_KEYS))
    return table.assign(evaluation=numbers).reset_index(drop=True)


def with_metric(scores: pd.DataFrame) -> pd.DataFrame:
    """Add the columns that hold an evaluation's main score, whichever metric that is."""
    main = {f"score{end}": scores[f"uar{end}"] for end in ("", "_low", "_high")}
    return scores.assign(metric=UAR.name, **main)


def coded(predictions: pd.DataFrame) -> tuple[Ids, Ids, Ids]:
    """Give each prediction's true class, predicted class and speaker as numbers."""
    labels = pd.factorize(pd.concat([predictions["truth"], predictions["prediction"]]))[0]
    truth, predicted = labels.reshape(2, -1)
    return truth, predicted, pd.factorize(predictions["person"])[0]
