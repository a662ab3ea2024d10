"""Brings a run folder of format 1 up to date. Only here is joined text taken apart."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from xcorpus.results.method_names import method_name, parts_of
from xcorpus.results.record import Record
from xcorpus.results.scores import score
from xcorpus.system.text_columns import TEXT

_NEXT_SETTING = re.compile(r", (?=[^\s,=]+\.\w+=)")


def upgraded(
    scores: pd.DataFrame, predictions: pd.DataFrame, record: Record
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Give the scores, predictions and sides. Clips have no ids, and classes no scores."""
    parts = pd.DataFrame([_parts(row, record) for row in scores.to_dict("records")])
    anew = score(predictions).set_index("evaluation").loc[scores["evaluation"]]
    scores = scores.assign(
        **{name: anew[name].to_numpy() for name in anew.columns if name not in scores},
        **{str(name): column for name, column in parts.items()},
        split="",
        condition="clean",
        folds=0,
        chosen="",
        shortcut_uar=float("nan"),
        shortcut_cue="",
    )
    again = scores.groupby(["train", "test", "task", "classes", "evaluator", "method"]).cumcount()
    alike = again.groupby([scores[key] for key in ("train", "test", "evaluator")]).transform("max")
    scores["split"] = (again + 1).astype(TEXT).where(alike > 0, "")
    sides = pd.DataFrame(
        {
            "evaluation": scores["evaluation"],
            "train": scores["train"].str.split("+"),
            "classes": scores["classes"].str.split("+"),
            "train_counts": [list(map(int, text.split("+"))) for text in scores["train_counts"]],
        }
    )
    return scores, predictions.assign(clip=pd.Categorical([None] * len(predictions))), sides


def _parts(row: Mapping[Any, Any], record: Record) -> dict[str, Any]:
    """Find the experiment whose flags begin the method's name. The rest are changed settings."""
    candidates = [parts_of(e, row["features"], row["normalizer"]) for e in record.experiments]
    named = {method_name(parts, ["keep_pauses"]): parts for parts in candidates}
    start = max((name for name in named if f"{row['method']}, ".startswith(f"{name}, ")), key=len)
    changed = _NEXT_SETTING.split(row["method"][len(start) :])[1:]
    own = [setting for setting in changed if setting.startswith(f"{row['normalizer']}.")]
    others = [setting for setting in changed if setting not in own]
    return named[start] | {"normalizer_settings": ", ".join(own), "settings": ", ".join(others)}
