"""The tables and figures of Schuller et al. (2010), from our results."""

import math
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from xcorpus import TEXT, Corpora, Exhibit, feature_set
from xcorpus_papers import schuller_figures as paper
from xcorpus_papers.coverage import class_counts

_LEVELS = ("low", "arousal"), ("high", "arousal"), ("negative", "valence"), ("positive", "valence")


def mapping(corpora: Corpora) -> Exhibit:
    """Table I."""
    rows = []
    for name, clips in corpora.utterances.groupby("corpus", sort=False):
        emotions = (set(clips.loc[clips[column] == level, "emotion"]) for level, column in _LEVELS)
        rows.append([name, *(", ".join(sorted(names)) for names in emotions)])
    table = pd.DataFrame(rows, columns=["corpus", *map(" ".join, _LEVELS)])
    return Exhibit("table-i", "Table I: arousal and valence of each emotion", table)


def counts(corpora: Corpora) -> Exhibit:
    """Table II."""
    caption = "Clips as the corpora list them. The paper counts only its common classes."
    table = class_counts(corpora, paper.TITLES, paper.COUNTS)
    return Exhibit("table-ii", "Table II: the corpora", table, caption)


def features() -> Exhibit:
    """Table III."""
    groups = Counter(feature_set("supra1406").groups())
    table = pd.DataFrame([*groups.items(), ("all", groups.total())], columns=["group", "features"])
    caption = "The paper has 1,406: 37 descriptors and their deltas, each with 19 functionals."
    return Exhibit("table-iii", "Table III: the features", table, caption)


def permutations(
    shared: Mapping[tuple[tuple[str, ...], str], int], titles: Mapping[str, str]
) -> Exhibit:
    """Table IV, from the number of classes that each combination's sides share."""
    sizes = range(2, max(shared.values(), default=2) + 1)
    rows = []
    for (train, test), n in shared.items():
        titled = tuple(titles.get(name, "") for name in train), titles.get(test, "")
        theirs = paper.COMBINATIONS.get(titled)
        subsets = [math.comb(n, size) for size in sizes]
        rows.append([test, "+".join(train), *subsets, _subsets(n), theirs and _subsets(theirs)])
    numbers = [*map(str, sizes), "all", "paper"]
    table = pd.DataFrame(rows, columns=["test", "train", *numbers])
    table.loc[len(table)] = ["sum", "", *table[numbers].sum(min_count=1)]
    subsets_in_all = sum(map(_subsets, shared.values()))
    tasks = 2 * len(shared)
    caption = (
        f"{len(shared)} combinations, {subsets_in_all:,} subsets, {tasks} arousal and valence "
        f"tasks and {len(paper.NORMALIZERS)} normalisers: "
        f"{(subsets_in_all + tasks) * len(paper.NORMALIZERS):,} evaluations across corpora. "
        "A combination needs three shared classes."
    )
    title = "Table IV: subsets of classes, by their size"
    return Exhibit("table-iv", title, table.astype(dict.fromkeys(numbers, "Int64")), caption)


def _subsets(classes: int) -> int:
    return (1 << classes) - classes - 1


def within(scores: pd.DataFrame) -> Exhibit:
    """Figure 1."""
    rows = scores[(scores["evaluator"] == "within") & (scores["task"] != "subsets")]
    series = rows["target"].replace("emotion", "all classes")
    bars = pd.DataFrame({"x": rows["test"], "series": series})
    panels = [bars.assign(value=(100 * rows[m]).round(1), panel=m.upper()) for m in ("uar", "war")]
    table = pd.concat(panels, ignore_index=True)[["panel", "x", "series", "value"]]
    title = "Figure 1: recall in % within each corpus, under corpus normalisation"
    return Exhibit("figure-1", title, table, chart="bars")


def distances(ours: pd.DataFrame) -> Exhibit:
    """Table V."""
    theirs = pd.DataFrame(
        [(*key, *values) for key, values in paper.DISTANCES.items()],
        columns=["measure", "normalizer", *paper.DISTANCE_COLUMNS],
    )
    table = pd.concat(
        [ours.assign(source="ours"), theirs.assign(source="paper")], ignore_index=True
    )
    ranks = table["mean"].round(2).groupby([table["source"], table["measure"]]).rank(method="min")
    table = table.assign(rank=ranks.astype(int), measure=table["measure"].str.upper())
    table["normalizer"] = table["normalizer"].map(paper.NORMALIZERS)
    sizes = sorted((column for column in table.columns if column.isdigit()), key=int)
    columns = ["measure", "source", "normalizer", *sizes, "valence", "arousal", "mean", "rank"]
    best = table[(table["measure"] == "UAR") & (table["source"] == "ours") & (table["rank"] == 1)]
    caption = (
        f"Best by UAR here: {' and '.join(best['normalizer'])}; in the paper: SN. NN is no "
        "normalisation, CN per corpus, SN per speaker, and SCN per speaker and then per corpus, "
        "which adds nothing once every speaker has mean 0 and variance 1. The distance grows with "
        "the number of evaluations, so compare ranks with the paper's, not values."
    )
    table = table.sort_values("measure", kind="stable", ignore_index=True)[columns]
    return Exhibit("table-v", "Table V: distance to maximum, by number of classes", table, caption)


def boxes(scores: pd.DataFrame) -> Exhibit:
    """Figure 2."""
    rows = scores[(scores["evaluator"] != "within") & (scores["normalizer"] == "speaker")]
    rows = rows.assign(dimension=rows["target"].replace("emotion", ""))
    rows = rows.sort_values(["dimension", "n_classes"], kind="stable", ignore_index=True)
    x = rows["dimension"].where(rows["dimension"] != "", rows["n_classes"].astype(TEXT))
    table = pd.DataFrame({"panel": rows["test"], "x": x, "value": 100 * rows["uar"]})
    title = "Figure 2: UAR in % on each test corpus, under speaker normalisation"
    return Exhibit("figure-2", title, table, "By number of classes, arousal and valence.", "boxes")
