"""The score of each value of a sweep, and of the value that the training side would pick."""

import math
from collections.abc import Iterator, Sequence
from statistics import fmean

import pandas as pd

import xcorpus
from xcorpus import Results
from xcorpus_report.statistics.labels import labels_of
from xcorpus_report.statistics.paper import held_out as held
from xcorpus_report.wording import DIFFERENCE, SCORE

PICKED = "picked on training data"
_COLUMNS = [
    *held.TOPIC, "method", "picked", "setting", "sweep", "test", *SCORE, *DIFFERENCE,
    "training_score",
]  # fmt: skip


@xcorpus.typed
def sweep_scores(results: Results) -> pd.DataFrame:
    """Give a row for each swept `setting` and held-out corpus, and for their mean.

    In the rows marked `picked`, each evaluation has the setting with the best `training_score`, so
    no test label chose it. `difference` is from the first setting, and the intervals of one method,
    task and split hold jointly at 95%.
    """
    labels, table = labels_of(results), list[tuple[object, ...]]()
    for topic, methods in held.topics(results).items():
        families: dict[str, list[list[held.Row]]] = {}
        for method, rows in methods.items():
            if labels[method].swept:
                families.setdefault(labels[method].unswept, []).append(rows)
        for name, values in families.items():
            table += [(*topic, name, *row) for row in _rows(results, values)]
    return pd.DataFrame(table, columns=_COLUMNS)


def _rows(results: Results, values: Sequence[Sequence[held.Row]]) -> Iterator[tuple[object, ...]]:
    reference = held.held_out(values[0])
    each = [held.counterparts(results, rows, reference) for rows in values]
    cells = [
        (at, test, tests)
        for at, whole in enumerate([*each, picked_on_training(each)])
        for test, tests in held.with_mean(whole, reference)
    ]
    compared = sum(at > 0 for at, _, _ in cells)
    for at, test, tests in cells:
        picked, rows = at == len(each), [row for side in tests.values() for row in side]
        setting = "; ".join(dict.fromkeys(row["label"].setting for row in rows))
        gap = held.mean_difference(results, tests, reference) if at else None
        training = fmean(fmean(row["training_score"] for row in side) for side in tests.values())
        about = picked, setting, "" if picked else rows[0]["sweep"], test
        yield *about, *held.mean_score(results, tests), *held.ends(gap, compared), training


def picked_on_training(each: Sequence[held.Tests]) -> held.Tests:
    """Take for each evaluation the value that did best on its training side. Ties go first."""
    picked = {}
    for test in each[0]:
        rivals = list(zip(*(tests[test] for tests in each if test in tests), strict=True))
        if not any(math.isnan(row["training_score"]) for rows in rivals for row in rows):
            picked[test] = [max(rows, key=lambda row: row["training_score"]) for rows in rivals]
    return picked
