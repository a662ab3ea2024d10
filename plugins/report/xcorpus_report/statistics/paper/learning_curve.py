"""The score against the number of labels that `--shots` granted."""

import math

import pandas as pd

import xcorpus
from xcorpus import Results
from xcorpus_report.statistics.labels import labels_of
from xcorpus_report.statistics.paper import held_out as held
from xcorpus_report.wording import SCORE

GAIN = ["gain", "gain_low", "gain_high"]
OVER_ALONE = ["over_alone", "over_alone_low", "over_alone_high"]
_COLUMNS = [*held.TOPIC, "method", "test", "shots", "draws", *SCORE, *GAIN, "alone", *OVER_ALONE]


@xcorpus.typed
def learning_curve(results: Results) -> pd.DataFrame:
    """Give a row for each method, number of shots and held-out corpus, and for their mean.

    `gain` is over no labels. `alone` is the same method trained on the labels alone, and
    `over_alone` the gain over that. Their 95% intervals are paired, over speakers and draws.
    """
    labels, table = labels_of(results), []
    taught = {label.untaught for label in labels.values() if label.shots}
    for topic, methods in held.topics(results).items():
        for start in methods:
            if labels[start].name not in taught:
                continue
            name, reference = labels[start].name, held.held_out(methods[start])
            steps = [method for method in methods if labels[method].untaught == name]
            for method in sorted(steps, key=lambda m: labels[m].shots) if steps[1:] else ():
                matched = held.counterparts(results, methods[method], reference)
                for test, tests in held.with_mean(matched, reference):
                    shots, score = labels[method].shots, held.mean_score(results, tests)
                    gains = _gains(results, tests, reference) if shots else [0] * 3 + [math.nan] * 4
                    draws = len(next(iter(tests.values()))[0]["evaluations"])
                    table.append((*topic, name, test, shots, draws, *score, *gains))
    return pd.DataFrame(table, columns=_COLUMNS)


def _gains(results: Results, tests: held.Tests, untaught: held.Tests) -> list[float]:
    alone = {test: [row | {"alone": True} for row in rows] for test, rows in tests.items()}
    return [
        *held.ends(held.mean_difference(results, tests, untaught)),
        held.mean_score(results, alone).value,
        *held.ends(held.mean_difference(results, tests, alone)),
    ]
