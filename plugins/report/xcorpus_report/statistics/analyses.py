"""Tables that answer a reviewer: scores by group, under degradation, and of the listeners."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import CCC, TEXT, Results, Rows, XcError
from xcorpus_report.statistics.means import interval, sum_over_seeds, tallier_of, weighted_score
from xcorpus_report.wording import DIFFERENCE, SCORE

SETTING = ["train", "test", "method", "task", "classes", "split"]

_MOST_PAIRED = 6  # groups; above this, each is set against the rest
_UNKNOWN = "(unknown)"


def grouping_columns(results: Results) -> list[str]:
    """Name the columns of `--by`, and the raters' `agreement` if there is any."""
    asked = [name for experiment in results.record.experiments for name in experiment.by]
    if "agreement" in results.utterances and results.utterances["agreement"].count():
        asked.append("agreement")
    return list(dict.fromkeys(asked))


@xcorpus.typed
def breakdown(results: Results, *columns: str, over_seeds: bool = False) -> pd.DataFrame:
    """Score each evaluation on the clips of each value of some columns, as `--by` does.

    A group's UAR is over the `n_classes` that it has. With `over_seeds`, a row is their mean.
    """
    tallier, rows = tallier_of(results), []
    for column, runs in _groups(results, columns, over_seeds=over_seeds):
        for number, seeds in runs.items():
            for value, clips in seeds[0].items():
                tally = tallier.tally(clips)
                tallies = [tallier.tally(groups[value]) for groups in seeds]
                mean = sum_over_seeds(results, [(1, number, tallies)])
                score = interval(mean, lowest=-1 if tally.metric is CCC else 0)
                classes = len(set(tallier.truth[clips].tolist()) - {-1})
                rows.append((number, column, value, len(clips), *score, tally.speakers, classes))
    header = ["evaluation", "column", "value", "n_test", *SCORE, "n_speakers", "n_classes"]
    return pd.DataFrame(rows, columns=header)


@xcorpus.typed
def group_gaps(results: Results, *columns: str) -> pd.DataFrame:
    """Give the score of group b minus that of a, on the classes that both have, over all seeds."""
    tallier, rows = tallier_of(results), []
    for column, runs in _groups(results, columns, over_seeds=True):
        for number, seeds in runs.items():
            pairs = list(itertools.combinations(seeds[0], 2))
            if len(seeds[0]) > _MOST_PAIRED:
                pairs = [("(the rest)", value) for value in seeds[0]]
            for a, b in pairs:
                of_a, of_b = [], []
                for groups in seeds:
                    rest = (clips for value, clips in groups.items() if value != b)
                    sides = groups[a] if a in groups else np.concatenate(list(rest)), groups[b]
                    shared = np.intersect1d(*(tallier.truth[side] for side in sides))
                    kept = [side[np.isin(tallier.truth[side], shared)] for side in sides]
                    if len(shared):
                        of_a.append(tallier.tally(kept[0]))
                        of_b.append(tallier.tally(kept[1]))
                if of_a:
                    gap = sum_over_seeds(results, [(-1, number, of_a), (1, number, of_b)])
                    rows.append((number, column, a, b, *interval(gap, -1)))
    return pd.DataFrame(rows, columns=["evaluation", "column", "a", "b", *DIFFERENCE])


@xcorpus.typed
def robustness(results: Results) -> pd.DataFrame:
    """Give each degraded score, and its paired difference from the clean one, over all seeds."""
    scores, keys = results.mean_scores, [*SETTING, "evaluator"]
    clean = scores[scores["condition"] == "clean"][[*keys, "evaluation", "score"]]
    pairs = scores[scores["condition"] != "clean"].merge(clean, on=keys, suffixes=("", "_clean"))
    numbers = zip(pairs["evaluation"], pairs["evaluation_clean"], strict=True)
    rows = [weighted_score(results, {degraded: 1, plain: -1}, -1) for degraded, plain in numbers]
    kept = ["evaluation", *SETTING, "condition", "metric", "score_clean", *SCORE]
    return pairs[kept].join(pd.DataFrame(rows, columns=DIFFERENCE))


def _groups(
    results: Results, columns: tuple[str, ...], *, over_seeds: bool
) -> Iterator[tuple[str, dict[int, list[dict[str, Rows]]]]]:
    """Yield each column, with the rows of the predictions by evaluation, seed and value."""
    clips, rows = results.utterances, tallier_of(results).rows
    runs = results.mean_scores["evaluations"] if over_seeds else zip(results.scores["evaluation"])
    seeds = {numbers[0]: numbers for numbers in runs}
    for column in columns or grouping_columns(results):
        if (name := xcorpus.column_called(clips, column)) not in clips:
            raise XcError(f"The run's clips have no column '{column}'.")
        tested = pd.MultiIndex.from_frame(results.predictions[["test", "clip"]].astype(TEXT))
        values = clips.set_index(["corpus", "clip"])[name].astype(TEXT).reindex(tested)
        groups = pd.Categorical(values.fillna(_UNKNOWN))
        yield column, {first: [_split(rows[n], groups) for n in seeds[first]] for first in seeds}


def _split(rows: Rows, groups: "pd.Categorical[str]") -> dict[str, Rows]:
    order = rows[np.argsort(groups.codes[rows], kind="stable")]
    present, starts = np.unique(groups.codes[order], return_index=True)
    split = dict(zip(groups.categories[present], np.split(order, starts[1:]), strict=True))
    return {} if list(split) == [_UNKNOWN] else split
