"""The name of an evaluation's method, made from the columns that hold its parts."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from xcorpus.experiment import Experiment
from xcorpus.system.text_columns import TEXT

PARTS = [
    "features", "normalizer", "algorithm", "classifier", "select", "selector", "tuned", "adapter",
    "seed", "keep_pauses", "augment", "votes", "normalizer_settings", "settings", "shots",
]  # fmt: skip
"""The columns of the scores. Those of settings word what differs from the defaults."""


def method_names(scores: pd.DataFrame, without: Collection[str] = ()) -> "pd.Series[str]":
    """Name each row's method by its features, its normaliser and whatever is not a default.

    The parts in `without`, which are columns of the scores, are left out.
    """
    names = [method_name(row, without) for row in scores[PARTS].to_dict("records")]
    return pd.Series(names, scores.index, dtype=TEXT)


def method_name(parts: Mapping[Any, Any], without: Collection[str] = ()) -> str:
    """Name one method."""
    words = {part: parts[part] for part in PARTS} | {
        "classifier": parts["classifier"] != Experiment.classifier and parts["classifier"],
        "select": parts["select"] and f"select {parts['select']}",
        "selector": parts["selector"] != Experiment.selector and parts["selector"],
        "tuned": parts["tuned"] and "tuned",
        "seed": parts["seed"] and f"seed {parts['seed']}",
        "keep_pauses": parts["keep_pauses"] and "pauses kept",
        "augment": parts["augment"] and f"augmented with {parts['augment']}",
        "votes": parts["votes"] and "votes",
        "shots": parts["shots"] and f"{parts['shots']} labels",
    }
    return ", ".join(word for part, word in words.items() if word and part not in without)


def parts_of(experiment: Experiment, features: str, normalizer: str) -> dict[str, Any]:
    """Give the `PARTS` that an experiment's flags settle."""
    return {
        "features": features,
        "normalizer": normalizer,
        "algorithm": experiment.method or "",
        "classifier": experiment.classifier,
        "select": experiment.select or 0,
        "selector": experiment.selector if experiment.select else "",
        "tuned": experiment.tune,
        "adapter": experiment.adapt or "",
        "seed": experiment.seed,
        "keep_pauses": experiment.keep_pauses,
        "augment": " and ".join(experiment.augment),
        "votes": experiment.votes,
        "normalizer_settings": "",
        "settings": "",
        "shots": 0,
    }
