"""What published folds gain over the same folds with the test speakers left out of training."""

import pandas as pd

import xcorpus
from xcorpus import Results
from xcorpus_report.statistics.contrasts import AS_PUBLISHED, published_splits
from xcorpus_report.statistics.paper import held_out as held
from xcorpus_report.wording import SCORE, listed

GAP = ["gap", "gap_low", "gap_high"]
_SAME = ["train", "test", "task", "classes", "target", "metric"]


@xcorpus.typed
def published_gaps(results: Results) -> pd.DataFrame:
    """Give a row for each split that also ran as published.

    `score` is the speaker-disjoint one, of that `evaluation` and `split`. `gap` is `as_published`
    minus it, with a paired 95% interval. `left_out` counts the clips that shared a speaker or
    audio. `apart` names the columns that `score` keeps apart too, whose effect is in the gap.
    """
    rows, table = held.clean_rows(results), []
    published = published_splits(results)
    columns = dict.fromkeys(name for e in results.record.experiments for name in e.apart)
    for leaky in (row for row in rows if row["split"] in published):
        twins = [
            row
            for row in rows
            if all(row[key] == leaky[key] for key in (*_SAME, "method"))
            and row["split"] not in published
            and held.same_clips(results, row, leaky)
        ]
        if not twins:
            continue
        words = set(leaky["split"].replace(AS_PUBLISHED, "").split())
        twin = max(
            twins,
            key=lambda row: (
                row["evaluator"] == leaky["evaluator"],
                words <= set(row["split"].split()),
                -len(row["split"]),
            ),
        )
        gap = held.ends(held.mean_difference(results, {"": [leaky]}, {"": [twin]}))
        about = (twin[key] for key in ("evaluation", *_SAME, "split", "method", *SCORE))
        left_out = twin["left_out_speaker"] + twin["left_out_recording"]
        apart = listed(name for name in columns if f" {name} apart" in f" {twin['split']}")
        table.append((*about, leaky["score"], *gap, left_out, apart))
    header = ["evaluation", *_SAME, "split", "method", *SCORE, "as_published", *GAP, "left_out"]
    return pd.DataFrame(table, columns=[*header, "apart"])
