"""A method's scores on each held-out corpus and their mean, with paired differences.

All the paper's tables are made of these.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from xcorpus import CCC, EXTERNAL, UAR, Estimate, Ids, Results, Tally, partition_name
from xcorpus_report.once import once
from xcorpus_report.statistics.contrasts import published_splits
from xcorpus_report.statistics.labels import labels_of
from xcorpus_report.statistics.means import (
    Interval,
    interval,
    seed_tallies,
    sum_over_seeds,
    tallier_of,
)
from xcorpus_report.statistics.pairing import LEAST_SHARED, judged_clips

MEAN = "(mean)"
"""Stands in the column `test` for the mean over test corpora."""

Row: TypeAlias = dict[Any, Any]
"""A row of `mean_scores`, with its `label` and its number of `sources`.

With `alone`, it stands for the same method trained on its shots alone.
"""
Tests: TypeAlias = Mapping[str, Sequence[Row]]
"""For each test corpus, the evaluations whose mean is its score."""


class Topic(NamedTuple):
    """What the scores of one table have in common."""

    task: str
    target: str
    split: str
    metric: str


TOPIC: list[str] = list(Topic._fields)


@once
def clean_rows(results: Results) -> list[Row]:
    """Give the evaluations on clean audio."""
    sources = dict(zip(results.sides["evaluation"], results.sides["train"].map(len), strict=True))
    labels, scores = labels_of(results), results.mean_scores
    return [
        row | {"label": labels[row["method"]], "sources": sources[row["evaluation"]]}
        for row in scores[scores["condition"] == "clean"].to_dict("records")
    ]


@once
def topics(results: Results) -> dict[Topic, dict[str, list[Row]]]:
    """Sort the speaker-disjoint evaluations by topic and method. A split for tuning comes last."""
    rows = [row for row in clean_rows(results) if row["split"] not in published_splits(results)]
    sorted_rows: dict[Topic, dict[str, list[Row]]] = {}
    for row in sorted(rows, key=lambda row: partition_name(row["split"]) == "dev"):
        sorted_rows.setdefault(topic_of(row), {}).setdefault(row["method"], []).append(row)
    return sorted_rows


def topic_of(row: Row) -> Topic:
    """Give an evaluation's topic."""
    return Topic(*(row[key] for key in TOPIC))


def held_out(rows: Sequence[Row]) -> Tests:
    """Choose each test corpus's evaluations with the most sources, and then the most classes.

    Those within a corpus count only if there are no others.
    """
    by_test = defaultdict(list)
    for row in [row for row in rows if row["kind"] != "within"] or rows:
        by_test[row["test"]].append(row)
    tests = {}
    for test, candidates in by_test.items():
        first = min(candidates, key=lambda row: (-row["sources"], -row["n_classes"]))
        tests[test] = [
            row for row in candidates if all(row[k] == first[k] for k in ("sources", "classes"))
        ]
    return tests


def counterparts(results: Results, rows: Sequence[Row], tests: Tests) -> Tests:
    """Find among another method's rows those on the same sides and clips, where it has them all."""

    def counterpart(of: Row) -> Row | None:
        alike = (row for row in rows if of["train"] == row["train"] or row["kind"] == EXTERNAL)
        return next((row for row in alike if same_clips(results, of, row)), None)

    matched = {test: list(filter(None, map(counterpart, side))) for test, side in tests.items()}
    return {test: side for test, side in matched.items() if len(side) == len(tests[test])}


def same_clips(results: Results, a: Row, b: Row) -> bool:
    """Whether two evaluations ask the same of the same clips, but for a few that one has lost."""
    if any(a[key] != b[key] for key in ("test", "target", "classes")):
        return False
    rows, clips = tallier_of(results).rows, judged_clips(results)
    ours, theirs = (clips[rows[row["evaluation"]]] for row in (a, b))
    return bool(np.isin(ours, theirs).sum() >= LEAST_SHARED * max(len(ours), len(theirs)))


def with_mean(tests: Tests, whole: Tests) -> Iterator[tuple[str, Tests]]:
    """Yield each test corpus, and then the mean if they are several and all those of `whole`."""
    for test, rows in tests.items():
        yield test, {test: rows}
    if len(tests) == len(whole) > 1:
        yield MEAN, tests


def mean_score(results: Results, tests: Tests) -> Interval:
    """Average over test corpora, with an interval over speakers and any repeated seeds."""
    terms = list(_terms(tests, 1))
    estimate = _estimate(results, terms, strict=False)
    return interval(estimate, lowest=-1 if terms[0][1]["metric"] == CCC.name else 0)


def mean_difference(results: Results, tests: Tests, reference: Tests) -> Estimate:
    """Subtract the reference's mean on the same test corpora, paired by speaker.

    As in the paired comparisons, a method that draws random numbers needs several seeds.
    """
    same = {test: reference[test] for test in tests}
    return _estimate(results, [*_terms(tests, 1), *_terms(same, -1)], strict=True)


def ends(difference: Estimate | None, among: int = 1) -> Interval:
    """Give a difference its interval, of which `among` hold jointly at 95% (Bonferroni)."""
    if difference is None:
        return Interval(math.nan, math.nan, math.nan)
    return interval(difference, -1, max(among, 1))


def _terms(tests: Tests, sign: int) -> Iterator[tuple[float, Row]]:
    return ((sign / (len(tests) * len(rows)), row) for rows in tests.values() for row in rows)


def _estimate(results: Results, terms: Iterable[tuple[float, Row]], *, strict: bool) -> Estimate:
    def tallies(row: Row) -> list[Tally]:
        if row.get("alone"):
            return [_alone(results, number) for number in row["evaluations"]]
        return seed_tallies(results)[row["evaluation"]]

    weighted = [(weight, row["evaluation"], tallies(row)) for weight, row in terms]
    return sum_over_seeds(results, weighted, strict=strict)


def _alone(results: Results, evaluation: int) -> Tally:
    tallier = tallier_of(results)
    rows = tallier.rows[evaluation]
    return UAR.tally(tallier.truth[rows], _answers_alone(results)[rows], tallier.people[rows])


@once
def _answers_alone(results: Results) -> Ids:
    answers = results.predictions["prediction_shots_alone"]
    return np.asarray(pd.Index(tallier_of(results).classes).get_indexer(pd.Index(answers)))
