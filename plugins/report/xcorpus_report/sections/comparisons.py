"""The sections that compare methods: normalisers, and pairs of methods on the same clips."""

import itertools
from collections.abc import Iterator, Mapping

import pandas as pd

from xcorpus import Results
from xcorpus_report.plots import figures
from xcorpus_report.sections.blocks import MOST_OPEN_ROWS, Block, Section
from xcorpus_report.statistics.contrasts import Digest, clean_classes
from xcorpus_report.wording import SEEDS, counted, difference, number, quoted
from xcorpus_report.writers.tables import Table

_AGREEMENT = 0.01  # of UAR, on average


def normalizers(digest: Digest) -> Iterator[Section]:
    """The distance to maximum."""
    results = digest.results
    distances = results.distances
    if distances.empty:
        return
    paragraphs = []
    for features, rows in distances[distances["measure"] == "uar"].groupby("features", sort=False):
        means = rows["mean"].round(2)
        best = rows["normalizer"][means == means.min()]
        paragraphs.append(
            f"With {features}, {quoted(best)} "
            f"{'stays' if len(best) == 1 else 'stay'} closest to the best UAR."
        )
    paragraphs = [" ".join([*paragraphs, "A rank is not a test: see the paired comparisons."])]
    paragraphs += _agreements(digest)
    where = "across corpora" if (results.scores["kind"] != "within").any() else "within a corpus"
    caption = (
        f"In each evaluation {where}, every normaliser's score is divided by the best one's. The "
        "distance is Euclidean, from these ratios to all ones: 0 means always the best. It grows "
        "with the number of evaluations, so compare it only between normalisers."
    )
    shown = distances.assign(measure=distances["measure"].str.upper()).round(2)
    shown.columns = [f"{name} classes" if name.isdigit() else name for name in shown.columns]
    table = Table.of(shown.rename(columns={"normalizer": "normaliser"})).if_varying("features")
    blocks = [
        Block("normalizers", "Distance to maximum", caption, figures.normalizer_panels(results)),
        Block("distances", "Distance to maximum, by number of classes", table=table),
    ]
    yield Section("normalizers", "Normalisers", paragraphs, blocks)


def pairs(results: Results, short_names: Mapping[str, str]) -> Iterator[Section]:
    """Paired comparisons one by one, and counted by pair of methods if they are many."""
    names = {column: dict(short_names) for column in ("method_a", "method_b")}
    compared = results.comparisons.replace(names)
    if compared.empty:
        return
    clear = int(((compared["difference_low"] > 0) | (compared["difference_high"] < 0)).sum())
    text = (
        f"The interval over speakers excludes zero in {clear:,} of "
        f"{counted(len(compared), 'comparison')} of two methods on the same clips. The intervals "
        "hold jointly at 95%, so they widen with the number of comparisons, and one that includes "
        "zero does not show that two methods are equal. McNemar's test treats clips as "
        "independent, which one speaker's are not; where the two disagree, trust the interval."
    )
    rows = [
        {key: row[key] for key in ("train", "test", "split", "task", "classes")}
        | {"audio": row["condition"], "a": row["method_a"], "b": row["method_b"]}
        | {"b minus a": difference(row), "McNemar p": _p_value(row["mcnemar_p_holm"])}
        for row in compared.to_dict("records")
    ]
    table = Table.of_rows(rows).if_varying("split", "task", "classes", "audio")
    many, classified = len(compared) > MOST_OPEN_ROWS, compared[compared["metric"] == "uar"]
    caption = "Intervals are corrected by Bonferroni's rule, and p-values by Holm's."
    if compared["mcnemar_p"].hasnans:
        caption += f" {SEEDS}"
    blocks = [_by_methods(classified)] if many and len(classified) else []
    units = "points of UAR" if len(classified) == len(compared) else "points of UAR or in CCC"
    blocks.append(Block("comparisons", f"Each comparison, in {units}", caption, (), table, many))
    yield Section("pairs", "Paired comparisons", [text], blocks)


def _p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}" if p > 0 else ""


def _by_methods(compared: pd.DataFrame) -> Block:
    where = (compared["train"] == compared["test"]).map({True: "within", False: "across"})
    rows = [
        (
            *map(str, key),
            str(len(group)),
            number(group["difference"].mean(), signed=True),
            str((group["difference_high"] < 0).sum()),
            str((group["difference_low"] > 0).sum()),
        )
        for key, group in compared.groupby([where, "method_a", "method_b"], sort=False)
    ]
    header = ["corpora", "a", "b", "comparisons", "mean of b minus a", "a better", "b better"]
    caption = "In points of UAR. A method counts as better where the interval excludes zero."
    return Block("method-pairs", "By pair of methods", caption, table=Table(header, rows))


def _agreements(digest: Digest) -> Iterator[str]:
    """Point out a normaliser that only adds a step to another, if their scores are all but one."""
    results = digest.results
    setting = ["train", "test", "split", "task", "classes", "evaluator", "features"]
    table = clean_classes(results).pivot_table("uar", setting, "normalizer", sort=False)
    described = {d.name: d.text for d in results.record.descriptions if d.kind == "normalizer"}
    for a, b in itertools.permutations([name for name in described if name in table], 2):
        gap = (table[a] - table[b]).abs().mean()
        if gap < _AGREEMENT and described[b].startswith(described[a] + ", "):
            size = f"differ by {100 * gap:.2g} points on average" if gap else "are identical"
            further = described[b].removeprefix(described[a])
            yield f"“{a}” and “{b}” agree: their UARs {size}. “{b}” does the same{further}."
