"""Evaluations of the same test clips whose training sides differ."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

import xcorpus
from xcorpus import Results
from xcorpus_report.statistics.paper import held_out as held
from xcorpus_report.wording import DIFFERENCE, SCORE

_ACROSS = ("pairwise", "pooled")


@xcorpus.typed
def source_curve(results: Results) -> pd.DataFrame:
    """Give a row for each method, number of source corpora and held-out corpus, and their mean.

    A score is the mean over the training `sides` of that size, on the classes and clips of the
    largest. `difference` is from the fewest sources, with a paired 95% interval. There is a mean
    only for the sizes that every test corpus has.
    """
    table = []
    for topic, methods in held.topics(results).items():
        for rows in methods.values():
            curves = {}
            for test, sides in _sides(results, rows).items():
                sizes = sorted({row["sources"] for row in sides})
                if len(sizes) > 1:
                    curves[test] = {
                        n: {test: [r for r in sides if r["sources"] == n]} for n in sizes
                    }
            shared = sorted(set.intersection(*map(set, curves.values()))) if curves else []
            if len(curves) > 1 and len(shared) > 1:
                curves[held.MEAN] = {n: {t: curves[t][n][t] for t in curves} for n in shared}
            for test, curve in curves.items():
                fewest = curve[min(curve)]
                for size, tests in curve.items():
                    gap = None if tests is fewest else held.mean_difference(results, tests, fewest)
                    about = rows[0]["label"].name, test, size, sum(map(len, tests.values()))
                    table.append(
                        (*topic, *about, *held.mean_score(results, tests), *held.ends(gap))
                    )
    header = [*held.TOPIC, "method", "test", "sources", "sides", *SCORE, *DIFFERENCE]
    return pd.DataFrame(table, columns=header)


@xcorpus.typed
def side_comparisons(results: Results) -> pd.DataFrame:
    """Pair each training side across corpora with the largest, on the same method and test clips.

    An evaluation that shares neither its method nor its training side with another is paired with
    the first on its clips. `difference` is b minus a, and the intervals hold jointly at 95%.
    """
    pairs = []
    for methods in held.topics(results).values():
        paired = [
            (a, b)
            for rows in methods.values()
            for b, *others in _sides(results, rows).values()
            for a in others
        ]
        pairs += [*paired, *_lone_pairs(results, [r for rows in methods.values() for r in rows])]
    table = []
    for a, b in pairs:
        gap = held.mean_difference(results, {"": [b]}, {"": [a]})
        about = a["test"], a["classes"], a["label"].name, a["train"], b["label"].name, b["train"]
        table.append(
            (*held.topic_of(a), *about, a["score"], b["score"], *held.ends(gap, len(pairs)))
        )
    about_columns = ["test", "classes", "method_a", "train_a", "method_b", "train_b"]
    return pd.DataFrame(
        table, columns=[*held.TOPIC, *about_columns, "score_a", "score_b", *DIFFERENCE]
    )


def _sides(results: Results, rows: Sequence[held.Row]) -> dict[str, list[held.Row]]:
    """Give each test corpus's evaluations across corpora on the largest's clips, that one first."""
    across = [row for row in rows if row["kind"] in _ACROSS]
    return {
        test: [first, *(r for r in across if r is not first and held.same_clips(results, first, r))]
        for test, (first, *_) in held.held_out(across).items()
    }


def _lone_pairs(results: Results, rows: Sequence[held.Row]) -> Iterator[tuple[held.Row, held.Row]]:
    questions = defaultdict(list)
    for row in rows:
        if row["kind"] != "external":
            questions[row["test"], row["classes"]].append(row)
    for first, *others in questions.values():
        uses = Counter((key, row[key]) for row in (first, *others) for key in ("method", "train"))
        lone = [
            r
            for r in (first, *others)
            if uses["method", r["method"]] == uses["train", r["train"]] == 1
        ]
        for row in [row for row in lone if row is not first] or others[: len(lone)]:
            if held.same_clips(results, first, row):
                yield first, row
