"""Which features carry the emotion, corpus by corpus."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import Exhibit, Workers, XcError
from xcorpus_papers.ranking import GROUPS, Ranker, prepare

MATTERS = 0.1
"""A feature matters in a corpus if its gain is above 0 and in this top share."""


class Relevance(NamedTuple):
    """Tables by name (`best`, `groups`, `everywhere`, `only_one`), and every feature's gains."""

    exhibits: dict[str, Exhibit]
    gains: pd.DataFrame
    notes: Sequence[str]
    skipped: pd.DataFrame


@xcorpus.typed
def rank_features(
    *corpora: str | os.PathLike[str] | pd.DataFrame,
    out: str | os.PathLike[str] | None = None,
    best: int = 15,
    jobs: int | None = None,
    progress: bool = False,
    **flags: Any,
) -> Relevance:
    """Do what `xc relevance` does. `flags` are its other options, as `declare` takes them."""
    experiment = xcorpus.declare(*corpora, select=best, **flags)
    if len(experiment.features) > 1 or len(experiment.normalizers) > 1:
        raise XcError("Relevance is ranked for one feature set and one normaliser at a time.")
    if out is not None:
        files = ["gains.csv", "best.csv", "groups.csv", "skipped.csv"]
        xcorpus.check_free(Path(out), files, "relevance")
    ranker = prepare(experiment, Workers(jobs, progress=progress), strict=True)
    loaded = ranker.raw.corpora
    rankings = {source.name: ranker.ranked(source.name) for source in loaded.sources}
    exhibits = list(_best(ranker, rankings, best))
    if len(rankings) > 1:
        exhibits += _overlap(rankings, best)
    ranked = [t.assign(corpus=name, rank=range(1, len(t) + 1)) for name, t in rankings.items()]
    gains = pd.concat(ranked, ignore_index=True)[["corpus", "rank", "feature", "group", "gain"]]
    notes = [*loaded.notes, f"Classes: {', '.join(ranker.classes)}."]
    if out is not None:
        with xcorpus.publishing(Path(out), "relevance") as folder:
            tables = {e.name: e.table for e in exhibits}
            for name, table in (tables | {"gains": gains, "skipped": loaded.skipped}).items():
                xcorpus.write_csv(table, folder / f"{name}.csv")
    return Relevance({exhibit.name: exhibit for exhibit in exhibits}, gains, notes, loaded.skipped)


def group_counts(features: pd.DataFrame) -> list[int]:
    """Count ranked features in each of `GROUPS`."""
    return [int((features["group"] == group).sum()) for group in GROUPS]


def correlation_summary(correlations: pd.DataFrame) -> list[float]:
    """Give the mean, standard deviation and maximum of all cells."""
    return pd.Series(correlations.to_numpy().ravel()).agg(["mean", "std", "max"]).tolist()


def _best(ranker: Ranker, rankings: dict[str, pd.DataFrame], count: int) -> tuple[Exhibit, Exhibit]:
    tops, summary = [], []
    for name, table in rankings.items():
        top = table[table["gain"] > 0].head(count)
        r = ranker.correlations(name, top.index.to_numpy())
        tops.append(
            top.assign(corpus=name, nearest_pros=r.fillna(0).idxmax(axis=1), r=r.max(axis=1))
        )
        summary.append((name, *group_counts(top), *correlation_summary(r)))
    columns = ["corpus", "feature", "group", "gain", "nearest_pros", "r"]
    best = pd.concat(tops, ignore_index=True)[columns]
    groups = pd.DataFrame(summary, columns=["corpus", *GROUPS, "mean_r", "sd_r", "max_r"])
    caption = "Gain is in bits. r is the absolute correlation with the nearest feature of pros."
    return (
        Exhibit("best", f"The best {count} features of each corpus", best, caption),
        Exhibit("groups", "Their groups, and their absolute correlations with all of pros", groups),
    )


def _overlap(rankings: dict[str, pd.DataFrame], count: int) -> list[Exhibit]:
    about = next(iter(rankings.values()))[["feature", "group"]].sort_index()
    gains = pd.DataFrame({name: table["gain"] for name, table in rankings.items()})
    ranks = gains.rank(ascending=False, method="min").astype(int)
    matters = (gains > 0) & (ranks <= np.ceil(MATTERS * len(about)))
    table = about.join(ranks.add_prefix("rank in "))
    rule = f"A feature matters where its gain is above 0 and in the top {MATTERS:.0%}."

    everywhere = ranks[matters.all(axis=1)].max(axis=1).sort_values(kind="stable").index
    alone = matters.sum(axis=1) == 1
    unique = {n: ranks.loc[alone & matters[n], n].sort_values(kind="stable") for n in rankings}
    only = pd.concat(
        {name: table.loc[rows.index[:count]] for name, rows in unique.items()}, names=["corpus"]
    )
    sizes = ", ".join(f"{len(rows)} in {name}" for name, rows in unique.items())
    return [
        Exhibit(
            "everywhere",
            "Features that matter in every corpus",
            table.loc[everywhere[:count]].reset_index(drop=True),
            f"{rule} {len(everywhere)} do in all; these have the best worst rank.",
        ),
        Exhibit(
            "only_one",
            "Features that matter in one corpus only",
            only.reset_index("corpus").reset_index(drop=True),
            f"The best of {sizes}.",
        ),
    ]
