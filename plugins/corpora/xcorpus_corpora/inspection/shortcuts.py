"""How well a clip's length, bandwidth and noise floor alone give its class away."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from xcorpus import CUES, Doubles, Ids, Note, Rows

_LEAST_SPREAD = np.array([0.05, 250.0, 1.0])  # so that a cue which hardly varies decides nothing
_MOST = 0.5  # of a score's lead over chance
_CLEAR = 0.25  # of the way from chance to 100%


def cue_matrix(utterances: pd.DataFrame) -> Doubles:
    """Give clips × cues, with the length as its logarithm."""
    cues = utterances.reindex(columns=list(CUES)).to_numpy(float, copy=True)
    cues[:, 0] = np.log(cues[:, 0])
    return cues


def shortcut_scores(
    cues: Doubles, classes: Ids, folds: Iterable[tuple[Rows, Rows]]
) -> dict[str, float]:
    """Give the UAR of naive Bayes on `all` of `cue_matrix`, and on each cue.

    `classes` has a number for each clip, or -1. Each fold is training rows, then test rows.
    """
    count, truths, answers = classes.max() + 1, [], []
    for fold in folds:
        train, test = (rows[classes[rows] >= 0] for rows in fold)
        members = np.eye(count)[classes[train]]
        sizes = members.sum(axis=0)[:, None]
        means = members.T @ cues[train] / np.maximum(sizes, 1)
        squares = members.T @ (cues[train] - means[classes[train]]) ** 2
        variances = (squares + squares.sum(axis=0) / max(len(train), 1)) / (sizes + 1)
        variances += _LEAST_SPREAD**2
        costs = (cues[test, None] - means) ** 2 / variances + np.log(variances)
        costs[:, sizes[:, 0] == 0] = np.inf
        answers.append(np.dstack([costs.sum(axis=2), costs]).argmin(axis=1))
        truths.append(classes[test])
    truth = np.concatenate(truths)
    right = np.concatenate(answers) == truth[:, None]
    scores = np.mean([right[truth == label].mean(axis=0) for label in np.unique(truth)], axis=0)
    return dict(zip(("all", *CUES), (scores + 0 * cues.sum()).tolist(), strict=True))


def shortcut_columns(
    utterances: pd.DataFrame, classes: Ids, folds: Sequence[tuple[Rows, Rows]]
) -> dict[str, Any]:
    """Give a split's columns of `results.csv`."""
    if not folds:
        return {"shortcut_uar": np.nan, "shortcut_cue": ""}
    uars = shortcut_scores(cue_matrix(utterances), classes, folds)
    return {"shortcut_uar": uars.pop("all"), "shortcut_cue": max(uars, key=uars.__getitem__)}


def shortcut_notes(scores: pd.DataFrame) -> Iterator[str]:
    """Warn of each two sides where the cues reach most of the score on the most classes."""
    clean = scores[(scores["metric"] == "uar") & (scores["condition"] == "clean")]
    for key, rows in clean.groupby(["train", "test", "split", "target"], sort=False):
        row = rows.sort_values(["n_classes", "uar"]).iloc[-1]
        lead = row["shortcut_uar"] - row["chance"]
        if lead > max(_MOST * (row["uar"] - row["chance"]), _CLEAR * (1 - row["chance"])):
            where = " ".join(filter(None, [f"{key[0]} → {key[1]}", str(key[2]), f"({key[3]})"]))
            yield Note(
                f"Possible shortcut in {where}: length, bandwidth and noise floor "
                f"alone reach a UAR of {row['shortcut_uar']:.1%}, against the method's "
                f"{row['uar']:.1%} and chance of {row['chance']:.1%}. The strongest is "
                f"{row['shortcut_cue'].replace('_', ' ')}.",
                "shortcut",
            )
