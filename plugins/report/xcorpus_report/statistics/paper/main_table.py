"""Methods against a baseline, on each held-out corpus and on average."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

import xcorpus
from xcorpus import Results, XcError
from xcorpus_report.settings import settings_of_run
from xcorpus_report.statistics.labels import Label, labels_of, parts_of_name
from xcorpus_report.statistics.paper import held_out as held
from xcorpus_report.statistics.paper.sweeps import PICKED, picked_on_training
from xcorpus_report.wording import DIFFERENCE, SCORE, listed

_COLUMNS = [*held.TOPIC, "shots", "method", "baseline", "test", "train", *SCORE, *DIFFERENCE]
_OF_A_SWEEP = ["swept", "picked"]


@xcorpus.typed
def main_table(results: Results, baseline: str | None = None) -> pd.DataFrame:
    """Give a row for each method and held-out corpus, and for their mean.

    `baseline` is a method's name or some parts of it, such as `svm`. By default it is the run's
    `report.baseline`, or else its first method. `difference` is from it, and the intervals of one
    task, split and number of shots hold jointly at 95%. The `swept` values of a method are followed
    by the row to claim, whose value was `picked` on training data.
    """
    if baseline and (complaint := unknown_baseline(results, baseline)):
        raise XcError(complaint)
    baseline = baseline or settings_of_run(results).baseline
    labels, table = labels_of(results), []
    for topic, methods in held.topics(results).items():
        for shots in sorted({labels[method].shots for method in methods}):
            rivals = [method for method in methods if labels[method].shots == shots]
            ours = [method for method in rivals if methods[method][0]["kind"] != "external"]
            first = (_matching(results, rivals, baseline) or ours or rivals)[0]
            if len(rivals) < 2:
                continue
            # Another system has no training sides of ours, so a method of ours lays them out.
            sides = held.held_out(methods[first if first in ours or not ours else ours[0]])
            reference = held.counterparts(results, methods[first], sides)
            sides = {test: sides[test] for test in reference}
            matched = [
                (labels[method], held.counterparts(results, methods[method], sides))
                for method in dict.fromkeys([first, *rivals])
            ]
            cells = [
                (name, flags, test, tests)
                for name, flags, whole in _with_picks(matched)
                for test, tests in held.with_mean(whole, sides)
            ]
            base = labels[first].name
            compared = sum(name != base for name, *_ in cells)
            for name, flags, test, tests in cells if compared else ():
                gap = None if name == base else held.mean_difference(results, tests, reference)
                trains = "; ".join(dict.fromkeys(row["train"] for row in tests.get(test, ())))
                scores = *held.mean_score(results, tests), *held.ends(gap, compared)
                table.append((*topic, shots, name, base, test, trains, *scores, *flags))
    return pd.DataFrame(table, columns=[*_COLUMNS, *_OF_A_SWEEP])


def _with_picks(
    matched: Sequence[tuple[Label, held.Tests]],
) -> Iterator[tuple[str, tuple[bool, bool], held.Tests]]:
    """Yield each row's name, `_OF_A_SWEEP` and evaluations. A sweep's pick follows its values."""
    for label, tests in matched:
        yield label.name, (bool(label.swept), False), tests
        values = [(its, rows) for its, rows in matched if its.swept and its.family == label.family]
        if len(values) > 1 and values[-1][0] == label:
            picked = picked_on_training([rows for _, rows in values])
            yield f"{label.unswept}, {PICKED}", (False, True), picked


def unknown_baseline(results: Results, baseline: str) -> str:
    """Say what is wrong if a baseline is named that the run lacks."""
    labels = labels_of(results)
    if not baseline or _matching(results, labels, baseline):
        return ""
    names = listed((f"“{label.untaught}”" for label in labels.values()), 12)
    return f"The baseline “{baseline}” is none of the run's methods, which are {names}."


def _matching(results: Results, methods: Iterable[str], baseline: str) -> list[str]:
    """List the methods that have all the baseline's parts, those with the fewest others first."""
    labels, wanted = labels_of(results), set(parts_of_name(baseline))
    about = results.scores.drop_duplicates("method").set_index("method")
    parts = {}
    for method in methods if baseline else ():
        unnamed = about.loc[method, "classifier"], about.loc[method, "algorithm"] or "plain"
        parts[method] = {*parts_of_name(labels[method].name), *parts_of_name(method), *unnamed}
    matching = [method for method in parts if wanted <= parts[method]]
    return sorted(matching, key=lambda m: (m != baseline, len(parts_of_name(labels[m].name))))
