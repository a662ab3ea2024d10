"""Schuller et al.'s ranking of normalisers."""

import pandas as pd

from xcorpus import EXTERNAL, SAME_TEST, TEXT, UAR, method_names


def distance_to_maximum(scores: pd.DataFrame) -> pd.DataFrame:
    """Rank normalisers as Schuller et al. do: 0 means always the best.

    Each score is divided by the best that any normaliser reached in that evaluation, and the
    Euclidean distance to all ones is taken per number of classes, for valence and for arousal.
    Only evaluations across corpora count, unless there are none. Empty for a single normaliser.
    `features` names the rest of the method too, since only the normaliser may differ.
    """
    scores = scores[(scores["metric"] == UAR.name) & (scores["condition"] == "clean")]
    scores = scores[(scores["kind"] != EXTERNAL) & ~scores["split"].str.contains("as published")]
    across = scores[scores["kind"] != "within"]
    scores = across if len(across) else scores
    alike = ["keep_pauses"] if scores["keep_pauses"].nunique() == 1 else []
    others = method_names(scores, without=["normalizer", "normalizer_settings", *alike])
    setting = [*SAME_TEST, "features"]
    scores = scores.assign(features=others).drop_duplicates([*setting, "normalizer"])
    rivals = scores.groupby(setting)["normalizer"].transform("nunique")
    scores = scores[(rivals == rivals.max()) & (rivals > 1)]
    if scores.empty:
        return pd.DataFrame(columns=["measure", "features", "normalizer", "mean"])
    group = scores["n_classes"].astype(TEXT).where(scores["target"] == "emotion", scores["target"])
    order = sorted(set(group), key=lambda g: (0, int(g)) if g.isdigit() else (1, g != "valence"))
    tables = []
    for measure in ("uar", "war"):
        best = scores.groupby(setting)[measure].transform("max")
        squares = (1 - (scores[measure] / best).fillna(1)) ** 2
        keys = [scores["features"], scores["normalizer"], group.rename(None)]
        roots = squares.groupby(keys, sort=False).sum().pow(0.5)
        # Before pandas 3, unstack(sort=False) puts values under the wrong labels.
        table = roots.unstack().reindex(roots.index.droplevel(-1).unique())[order]
        tables.append(table.assign(mean=table.mean(axis=1)).reset_index().assign(measure=measure))
    joined: pd.DataFrame = pd.concat(tables, ignore_index=True)
    return joined[["measure", "features", "normalizer", *order, "mean"]]
