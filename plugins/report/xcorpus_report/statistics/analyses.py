"""Tables that answer a reviewer: scores by group, under degradation, and of the listeners."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import CCC, TEXT, Estimate, Ids, Results, Rows, Tallier, XcError

SCORE = ["score", "score_low", "score_high"]
DIFFERENCE = ["difference", "difference_low", "difference_high"]
SETTING = ["train", "test", "method", "task", "classes", "split"]

_MOST_PAIRED = 6  # groups; above this, each is set against the rest
_UNKNOWN = "(unknown)"


def grouping_columns(results: Results) -> list[str]:
    """Name the columns of `--by`, and the raters' `agreement` if there is any."""
    asked = [name for experiment in results.record.experiments for name in experiment.by]
    rated = "agreement" in results.utterances and results.utterances["agreement"].count() > 0
    return list(dict.fromkeys(asked + ["agreement"] * bool(rated)))


@xcorpus.typed
def breakdown(results: Results, *columns: str, over_seeds: bool = False) -> pd.DataFrame:
    """Score each evaluation on the clips of each value of some columns, as `--by` does.

    A group's UAR is over the `n_classes` that it has. With `over_seeds`, a row is their mean.
    """
    tallier, rows = Tallier(results.predictions), []
    runs = (
        results.mean_scores["evaluations"]
        if over_seeds
        else results.scores[["evaluation"]].to_numpy()
    )
    for column, evaluations in _groups(results, tallier, columns):
        for seeds in runs:
            for value, own in evaluations[seeds[0]].items():
                tallies = [(1 / len(seeds), tallier.tally(evaluations[n][value])) for n in seeds]
                first = tallies[0][1]
                found = _with_ends(xcorpus.jackknife(tallies), -(first.metric is CCC))
                classes = len(set(tallier.truth[own].tolist()) - {-1})
                rows.append((seeds[0], column, value, len(own), *found, first.speakers, classes))
    header = ["evaluation", "column", "value", "n_test", *SCORE, "n_speakers", "n_classes"]
    return pd.DataFrame(rows, columns=header)


@xcorpus.typed
def group_gaps(results: Results, *columns: str) -> pd.DataFrame:
    """Give the score of group b minus that of a, on the classes that both have, over all seeds."""
    tallier, rows = Tallier(results.predictions), []
    for column, evaluations in _groups(results, tallier, columns):
        for seeds in results.mean_scores["evaluations"]:
            values = list(evaluations[seeds[0]])
            pairs = list(itertools.combinations(values, 2))
            for a, b in (
                pairs if len(values) <= _MOST_PAIRED else [("(the rest)", v) for v in values]
            ):
                weighted = []
                for groups in (evaluations[number] for number in seeds):
                    rest = (own for value, own in groups.items() if value != b)
                    sides = groups[a] if a in groups else np.concatenate(list(rest)), groups[b]
                    shared = np.intersect1d(*(tallier.truth[own] for own in sides))
                    for sign, own in zip((-1, 1), sides, strict=True) if len(shared) else ():
                        weighted.append(
                            (sign / len(seeds), own[np.isin(tallier.truth[own], shared)])
                        )
                if weighted:
                    rows.append(
                        (seeds[0], column, a, b, *_with_ends(tallier.estimate(weighted), -1))
                    )
    return pd.DataFrame(rows, columns=["evaluation", "column", "a", "b", *DIFFERENCE])


@xcorpus.typed
def robustness(results: Results) -> pd.DataFrame:
    """Give each degraded score, and its paired difference from the clean one, over all seeds."""
    scores, rows = results.mean_scores, []
    keys = [*SETTING, "evaluator"]
    clean = scores[scores["condition"] == "clean"][[*keys, "evaluations", "score"]]
    pairs = scores[scores["condition"] != "clean"].merge(clean, on=keys, suffixes=("", "_clean"))
    tallier = Tallier(results.predictions) if len(pairs) else None
    for degraded, plain in zip(pairs["evaluations"], pairs["evaluations_clean"], strict=True):
        assert tallier
        sides = (1 / len(degraded), degraded), (-1 / len(plain), plain)
        weighted = [(weight, tallier.rows[n]) for weight, own in sides for n in own]
        rows.append(_with_ends(tallier.estimate(weighted), -1))
    kept = ["evaluation", *SETTING, "condition", "metric", "score_clean", *SCORE]
    return pairs[kept].join(pd.DataFrame(rows, columns=DIFFERENCE))


def _groups(
    results: Results, tallier: Tallier, columns: tuple[str, ...]
) -> Iterator[tuple[str, dict[Any, dict[str, Rows]]]]:
    """Yield each column, with each evaluation's rows of the predictions for each value."""
    clips = results.utterances
    for column in columns or grouping_columns(results):
        if (name := xcorpus.column_called(clips, column)) not in clips:
            raise XcError(f"The run's clips have no column '{column}'.")
        tested = pd.MultiIndex.from_frame(results.predictions[["test", "clip"]].astype(TEXT))
        values = clips.set_index(["corpus", "clip"])[name].astype(TEXT).reindex(tested)
        codes, names = pd.factorize(values.fillna(_UNKNOWN), sort=True)
        groups = {n: _split(tallier.rows[n], codes, names) for n in tallier.rows}
        yield column, {n: {} if list(own) == [_UNKNOWN] else own for n, own in groups.items()}


def _split(rows: Rows, codes: Ids, names: Any) -> dict[str, Rows]:
    order = rows[np.argsort(codes[rows], kind="stable")]
    present, starts = np.unique(codes[order], return_index=True)
    return dict(zip(names[present], np.split(order, starts[1:]), strict=True))


def _with_ends(estimate: Estimate, lowest: float) -> tuple[float, float, float]:
    return estimate.value, *estimate.interval(limits=(lowest, 1))
