"""The tables and figure of Marchi et al. (2012), from our results."""

import math
from collections.abc import Mapping

import pandas as pd

from xcorpus import Corpora, Exhibit
from xcorpus_papers import marchi_figures as paper
from xcorpus_papers.coverage import beside_paper, class_counts
from xcorpus_papers.marchi_as_published import AsPublished
from xcorpus_papers.ranking import GROUPS
from xcorpus_papers.relevance import correlation_summary, group_counts

_SETS = {"is12": "IS12-IG", "pros": "PROS"}
_KEYS = ["test", "train", "features", "normalizer"]
_COLUMNS = ["paper", "as published", "held out"]
_PROTOCOLS = (
    "'As published' follows the paper, which selects features on all clips and takes the C with "
    "the best test score, and so flatters. 'Held out' does both on the training side only."
)


def workload(n_corpora: int) -> Exhibit:
    """Count what the study evaluates."""
    pairs = n_corpora * (n_corpora - 1)
    rows = [
        ("within a corpus", n_corpora, 2, 1, 2 * n_corpora),
        ("across corpora", pairs, 2, 2, 4 * pairs),
    ]
    table = pd.DataFrame(rows, columns=["", "splits", "feature sets", "normalisers", "evaluations"])
    caption = f"Each is made held out, and as published with {len(paper.C_VALUES)} values of C."
    return Exhibit("plan", f"Anger against neutral on {n_corpora} corpora", table, caption)


def counts(corpora: Corpora) -> Exhibit:
    """Table I."""
    table = class_counts(corpora, paper.TITLES, paper.COUNTS, paper.CLASSES)
    return Exhibit("table-i", "Table I: the clips", table)


def within(seen: AsPublished, held_out: pd.DataFrame, titles: Mapping[str, str]) -> Exhibit:
    """Table II."""
    ours = _both_protocols(seen, held_out)
    published = {name: paper.WITHIN[title] for name, title in titles.items()}
    rows = [
        (name, label, published.get(name, (math.nan,) * 2)[at], *ours[name, name, key, "speaker"])
        for name in seen.selected
        for at, (key, label) in enumerate(_SETS.items())
    ]
    table = pd.DataFrame(rows, columns=["corpus", "features", *_COLUMNS])
    return Exhibit("table-ii", "Table II: UAR in % within each corpus", table, _PROTOCOLS)


def over_complexities(seen: AsPublished) -> Exhibit:
    """Figure 1."""
    rows = seen.scores[seen.scores["evaluator"] == "within"]
    by = [rows["test"].rename("x"), rows["features"].map(_SETS).rename("series")]
    bars = (100 * rows["uar"]).groupby(by).agg(value="mean", error="std").reset_index()
    bars.insert(0, "panel", "UAR")
    title = "Figure 1: mean and standard deviation of UAR in % over C, as published"
    return Exhibit("figure-1", title, bars, chart="bars")


def correlations(seen: AsPublished, titles: Mapping[str, str]) -> Exhibit:
    """Table III."""
    ours = {name: correlation_summary(r) for name, r in seen.correlations.items()}
    columns = ["mean", "standard deviation", "maximum"]
    table = beside_paper(ours, paper.CORRELATIONS, titles, columns)
    title = "Table III: absolute correlations between IS12-IG and PROS features"
    return Exhibit("table-iii", title, table, "After speaker normalisation.")


def groups(seen: AsPublished, titles: Mapping[str, str]) -> Exhibit:
    """The text's count of the selected features by group."""
    ours = {name: group_counts(chosen) for name, chosen in seen.selected.items()}
    table = beside_paper(ours, paper.GROUPS, titles, list(GROUPS))
    return Exhibit("selected-groups", "The IS12-IG features by group", table)


def selected(seen: AsPublished) -> Exhibit:
    """The selected features themselves."""
    table = pd.concat(seen.selected, names=["corpus"]).reset_index("corpus").reset_index(drop=True)
    return Exhibit("selected", "The IS12-IG features", table, "Information gain in bits.")


def across(seen: AsPublished, held_out: pd.DataFrame, titles: Mapping[str, str]) -> Exhibit:
    """Table IV."""
    ours, rows = _both_protocols(seen, held_out), list[tuple[object, ...]]()
    cells = [(features, norm) for features in _SETS for norm in ("none", "speaker")]
    for test in seen.selected:
        for train in (name for name in seen.selected if name != test):
            if theirs := paper.ACROSS.get((titles.get(test, ""), titles.get(train, ""))):
                rows.append((test, train, "paper", *theirs))
            for at, source in enumerate(_COLUMNS[1:]):
                rows.append((test, train, source, *(ours[test, train, *c][at] for c in cells)))
    scores = ["IS12-IGA", "IS12-IGA, SN", "PROS", "PROS, SN"]
    table = pd.DataFrame(rows, columns=["test", "train", "source", *scores])
    average = table.groupby("source", sort=False)[scores].mean().reset_index()
    table = pd.concat([table, average.assign(test="average", train="")], ignore_index=True)
    table["difference"] = table["PROS"] - table["IS12-IGA"]
    table["difference, SN"] = table["PROS, SN"] - table["IS12-IGA, SN"]
    caption = (
        f"{_PROTOCOLS} SN is speaker normalisation. Differences and averages are computed from "
        "the rows shown. The paper's blocks for ASC-C and ASC-F as test set look swapped."
    )
    return Exhibit("table-iv", "Table IV: UAR in % across corpora", table, caption)


def _both_protocols(seen: AsPublished, held_out: pd.DataFrame) -> dict[object, tuple[float, float]]:
    best = seen.scores.groupby(_KEYS)["uar"].max()
    honest = held_out.set_index(_KEYS)["uar"].to_dict()
    return {key: (100 * uar, 100 * honest[key]) for key, uar in best.items()}
