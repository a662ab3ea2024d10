"""Compares methods that were tested on the same clips."""

import itertools
from os.path import commonpath

import numpy as np
import pandas as pd
from scipy import special

from xcorpus.hooks.component import Ids
from xcorpus.results.method_names import method_names
from xcorpus.results.metrics import UAR, jackknife
from xcorpus.results.scores import coded

SAME_TEST = ["train", "test", "task", "classes", "evaluator", "split", "condition"]
_LEAST_SHARED = 0.95  # one feature set may have lost a few clips that another has
_COLUMNS = [
    *SAME_TEST, "method_a", "method_b", "n_test", "difference", "difference_low",
    "difference_high", "only_a_right", "only_b_right", "mcnemar_p", "mcnemar_p_holm",
]  # fmt: skip


def compare(scores: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Compare every two methods of each train, test and class setting on the clips both scored.

    `difference` is b's UAR minus a's. Its intervals are jackknifed over speakers and hold jointly
    at 95% over the whole table (Bonferroni). McNemar's exact test treats clips as independent;
    `mcnemar_p_holm` is corrected for the whole table.
    """
    pairs = [
        pair
        for _, rivals in scores.groupby(SAME_TEST, sort=False)
        if len(rivals) > 1
        for pair in itertools.combinations(rivals.to_dict("records"), 2)
    ]
    if not pairs:
        return pd.DataFrame(columns=_COLUMNS)
    truth, predicted, speaker = coded(predictions)
    clip = _clips(predictions) * (truth.max() + 1) + truth
    rows_of = predictions.groupby("evaluation").indices

    found = []
    for a, b in pairs:
        in_a, in_b = (np.asarray(rows_of[rival["evaluation"]]) for rival in (a, b))
        _, of_a, of_b = np.intersect1d(clip[in_a], clip[in_b], return_indices=True)
        if len(of_a) >= _LEAST_SHARED * max(len(in_a), len(in_b)):
            both = {-1.0: in_a[of_a], 1.0: in_b[of_b]}
            people = speaker[both[-1]]
            estimate = jackknife(
                (sign, UAR.tally(truth[rows], predicted[rows], people))
                for sign, rows in both.items()
            )
            hit_a, hit_b = (truth[rows] == predicted[rows] for rows in both.values())
            only = int((hit_a & ~hit_b).sum()), int((hit_b & ~hit_a).sum())
            found.append((a, b, len(people), estimate, *only))
    table = pd.DataFrame(
        [
            (
                *(a[key] for key in SAME_TEST), a["method"], b["method"], n, estimate.value,
                *estimate.interval(1 - 0.05 / len(found), (-1, 1)),
                only_a, only_b, mcnemar(only_a, only_b),
            )
            for a, b, n, estimate, only_a, only_b in found
        ],
        columns=_COLUMNS[:-1],
    )  # fmt: skip
    return table.assign(mcnemar_p_holm=holm(table["mcnemar_p"].to_numpy(float)))


def _clips(predictions: pd.DataFrame) -> Ids:
    """Number the clips. Runs of format 1 have no ids, so paths within the test corpus serve."""
    if not predictions["clip"].hasnans:
        return pd.factorize(predictions["clip"])[0]
    files = predictions["file"].astype("str")
    for _, own in files.groupby(predictions["evaluation"]):
        shared = commonpath(own.unique().tolist())
        files[own.index] = own.str[max(shared.rfind("/"), shared.rfind("\\")) + 1 :]
    return predictions.groupby([files, "start", "end"], dropna=False).ngroup().to_numpy()


def mcnemar(only_a: int, only_b: int) -> float:
    """Give the exact two-sided p-value from the clips that only one method got right."""
    return min(1.0, 2 * float(special.bdtr(min(only_a, only_b), only_a + only_b, 0.5)))


def holm(p_values: Ids) -> Ids:
    """Correct p-values for their number, by Holm's step-down rule."""
    order = np.argsort(p_values, kind="stable")
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    corrected: Ids = np.minimum(stepped, 1)[np.argsort(order)]
    return corrected


def distance_to_maximum(scores: pd.DataFrame) -> pd.DataFrame:
    """Rank normalisers as Schuller et al. do: 0 means always the best.

    Each score is divided by the best that any normaliser reached in that evaluation, and the
    Euclidean distance to all ones is taken per number of classes, for valence and for arousal.
    Only evaluations across corpora count, unless there are none. Empty for a single normaliser.
    `features` names the rest of the method too, since only the normaliser may differ.
    """
    across = scores[scores["kind"] != "within"]
    scores = across if len(across) else scores
    alike = ["keep_pauses"] * (scores["keep_pauses"].nunique() == 1)
    others = method_names(scores, without=["normalizer", "normalizer_settings", *alike])
    setting = [*SAME_TEST, "features"]
    scores = scores.assign(features=others).drop_duplicates([*setting, "normalizer"])
    rivals = scores.groupby(setting)["normalizer"].transform("nunique")
    scores = scores[(rivals == rivals.max()) & (rivals > 1)]
    if scores.empty:
        return pd.DataFrame(columns=["measure", "features", "normalizer", "mean"])
    group = scores["n_classes"].astype("str").where(scores["target"] == "emotion", scores["target"])
    order = sorted(set(group), key=lambda g: (0, int(g)) if g.isdigit() else (1, g != "valence"))
    tables = []
    for measure in ("uar", "war"):
        best = scores.groupby(setting)[measure].transform("max")
        squares = (1 - (scores[measure] / best).fillna(1)) ** 2
        keys = [scores["features"], scores["normalizer"], group.rename(None)]
        table = squares.groupby(keys, sort=False).sum().pow(0.5).unstack(sort=False)[order]
        tables.append(table.assign(mean=table.mean(axis=1)).reset_index().assign(measure=measure))
    joined: pd.DataFrame = pd.concat(tables, ignore_index=True)
    return joined[["measure", "features", "normalizer", *order, "mean"]]
