"""Finds the evaluations that can be compared, and the clips that they share."""

import itertools
from collections.abc import Iterator, Mapping
from os.path import commonpath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xcorpus import EXTERNAL, SAME_TEST, TEXT, Ids, Mask, Results, Tally
from xcorpus_report.once import once
from xcorpus_report.statistics.labels import Label, labels_of
from xcorpus_report.statistics.means import tallier_of, varies

LEAST_SHARED = 0.95  # one feature set may have lost a few clips that another has


class Pair(NamedTuple):
    """Two methods on the same clips. Each has its first row of the scores."""

    a: dict[Any, Any]
    b: dict[Any, Any]
    terms: list[tuple[float, Tally]]
    """Their weighted sum is b's score minus a's, each averaged over its seeds."""
    right: tuple[Mask, Mask]
    """Marks the shared clips that each got right, with its first seed."""
    seeds: dict[str, dict[int, float]]
    """For each of the two methods that depends on the seed, each seed's score."""


@once
def pairs_of(results: Results) -> list[Pair]:
    """Pair the methods of each setting, and another system with each on its test corpus."""
    if not (rivals := list(_rivals(results.scores, labels_of(results)))):
        return []
    tallier, clip = tallier_of(results), judged_clips(results)
    right, pairs = tallier.truth == tallier.predicted, []
    for a, b in rivals:
        runs = [tallier.rows[row["evaluation"]] for row in (*a, *b)]
        shared = np.intersect1d(clip[runs[0]], clip[runs[-1]])
        whole = len(runs[0]) if b[0]["kind"] == EXTERNAL else max(map(len, runs))
        runs = [rows[np.intersect1d(clip[rows], shared, return_indices=True)[1]] for rows in runs]
        if len(shared) >= LEAST_SHARED * whole and {len(rows) for rows in runs} == {len(shared)}:
            weights = [-1 / len(a)] * len(a) + [1 / len(b)] * len(b)
            tallies = (tallier.tally(rows, tallier.people[runs[0]]) for rows in runs)
            terms = list(zip(weights, tallies, strict=True))
            seeds = {
                rows[0]["method"]: {row["seed"]: row["score"] for row in rows}
                for rows in (a, b)
                if varies(rows)
            }
            pairs.append(Pair(a[0], b[0], terms, (right[runs[0]], right[runs[len(a)]]), seeds))
    return pairs


@once
def judged_clips(results: Results) -> Ids:
    """Give each prediction a number for its clip and true class."""
    truth = tallier_of(results).truth
    return np.asarray(_clips(results.predictions) * (truth.max() + 2) + truth)


def _rivals(
    scores: pd.DataFrame, labels: Mapping[str, Label]
) -> Iterator[tuple[list[dict[Any, Any]], ...]]:
    """Yield two methods' rows, one for each seed."""
    if scores["method"].nunique() < 2:
        return
    settings: dict[tuple[Any, ...], dict[str, list[dict[Any, Any]]]] = {}
    for row in scores.to_dict("records"):
        setting = settings.setdefault(tuple(row[key] for key in SAME_TEST), {})
        setting.setdefault(row["method"], []).append(row)
    methods = (rows for setting in settings.values() for rows in setting.values())
    systems = [rows for rows in methods if rows[0]["kind"] == EXTERNAL]
    for setting in settings.values():
        firsts = {labels[method].family: labels[method] for method in reversed(setting)}
        for a, b in itertools.combinations(setting, 2):
            if _one_step_apart(labels[a], labels[b], firsts[labels[a].family]):
                yield setting[a], setting[b]
        for ours, other in itertools.product(setting.values(), systems):
            alike = all(ours[0][key] == other[0][key] for key in ("test", "classes", "condition"))
            if (
                alike
                and other[0]["split"] in ("", ours[0]["split"])
                and ours[0]["kind"] != EXTERNAL
            ):
                yield ours, other


def _one_step_apart(a: Label, b: Label, first: Label) -> bool:
    """Whether two methods are worth a comparison, of which sweeps and shots would make thousands.

    Different methods meet at equal labels and swept values. Within one, each number of labels
    meets none, and each swept value the `first`.
    """
    if a.family != b.family:
        shared = a.swept.keys() & b.swept.keys()
        return a.shots == b.shots and all(a.swept[key] == b.swept[key] for key in shared)
    if a.shots == b.shots:
        return first.swept in (a.swept, b.swept)
    return a.swept == b.swept and 0 in (a.shots, b.shots)


def _clips(predictions: pd.DataFrame) -> Ids:
    """Number the clips. Runs of format 1 have no ids, so paths within the test corpus serve."""
    if not predictions["clip"].hasnans:
        return pd.factorize(predictions["clip"])[0]
    files = predictions["file"].astype(TEXT)
    for _, paths in files.groupby(predictions["evaluation"]):
        shared = commonpath(paths.unique().tolist())
        files[paths.index] = paths.str[max(shared.rfind("/"), shared.rfind("\\")) + 1 :]
    return predictions.groupby([files, "start", "end"], dropna=False).ngroup().to_numpy()
