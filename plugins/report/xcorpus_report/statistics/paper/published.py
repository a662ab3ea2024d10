"""What published folds gain over the same folds with the test speakers left out of training."""

import pandas as pd

import xcorpus
from xcorpus import Results
from xcorpus_report.statistics.contrasts import AS_PUBLISHED, is_published
from xcorpus_report.statistics.paper import held_out as held
from xcorpus_report.wording import SCORE

GAP = ["gap", "gap_low", "gap_high"]
_SAME = ["train", "test", "task", "classes", "target", "metric"]


@xcorpus.typed
def published_gaps(results: Results) -> pd.DataFrame:
    """Give a row for each split that also ran as published.

    `score` is the speaker-disjoint one, of that `evaluation` and `split`. `gap` is `as_published`
    minus it, with a paired 95% interval. `left_out` counts the clips that made the difference.
    """
    rows, table = held.clean_rows(results), []
    for leaky in (row for row in rows if is_published(row["split"])):
        twins = [
            row
            for row in rows
            if all(row[key] == leaky[key] for key in (*_SAME, "method"))
            and not is_published(row["split"])
            and held.same_clips(results, row, leaky)
        ]
        words = set(leaky["split"].replace(AS_PUBLISHED, "").split())
        twin = max(
            twins,
            key=lambda row: (
                row["evaluator"] == leaky["evaluator"],
                words <= set(row["split"].split()),
            ),
        )
        gap = held.ends(held.mean_difference(results, {"": [leaky]}, {"": [twin]}))
        about = (twin[key] for key in ("evaluation", *_SAME, "split", "method", *SCORE))
        left_out = twin["left_out_speaker"] + twin["left_out_recording"]
        table.append((*about, leaky["score"], *gap, left_out))
    header = ["evaluation", *_SAME, "split", "method", *SCORE, "as_published", *GAP, "left_out"]
    return pd.DataFrame(table, columns=header)
