"""Brings run folders of earlier formats up to date. Only here is stored text taken apart."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from xcorpus.results.method_names import method_name, parts_of
from xcorpus.results.scores import score
from xcorpus.system.text_columns import TEXT

if TYPE_CHECKING:
    from xcorpus.results.record import Record

_ADDED: dict[str, Any] = {"algorithm": "", "shots": 0, "sweep": "", "training_score": float("nan")}
_NOTE_KINDS = {
    "shortcut": "^Possible shortcut",
    "levels": "^The levels of (?:arousal|valence) in ",
    "synthetic": r"(?i)(?<![-'/+\w])synthetic(?![-'/+:\w]| →)",
}
_NEXT_SETTING = re.compile(r", (?=[^\s,=]+\.\w+=)")


def upgrade_record(content: dict[str, Any]) -> None:
    """Change what an earlier `run.toml` holds into what one would hold today."""
    if content["format"] < 2:  # clips were never cut, and only `none` kept away from test audio
        for experiment in content["experiments"]:
            experiment.setdefault("keep_pauses", True)
        for corpus in content.get("corpora", ()):
            corpus["labels_digest"] = corpus["digest"]
        for plugin in content.get("plugins", ()):
            normalizes = plugin["kind"] in ("normalizer", "adapter")
            plugin["uses_test_audio"] = normalizes and plugin["name"] != "none"
    if content["format"] < 3:  # notes had no kinds, and `auto` went through the normaliser `none`
        content["notes"] = [{"text": t, "kind": _kind(t)} for t in content.get("notes", ())]
        for experiment in content["experiments"]:
            if "none" not in experiment.get("normalizers", ()):
                experiment.get("settings", {}).pop("none.statistics", None)


def notes_on_repeating(earlier: "Record") -> list[str]:
    """Say why a run of an earlier format cannot be repeated exactly, if it cannot."""
    adapted = any(p.kind == "adapter" or p.name == "speaker-adaptive" for p in earlier.plugins)
    if earlier.format > 1 or not adapted:
        return []
    return [
        "The recorded run adapted only to test clips of the task's classes, which true labels "
        "chose. This one adapts to all, so its scores differ if there are others."
    ]


def upgraded_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Add the columns that format 2 lacks."""
    return scores.assign(**{name: value for name, value in _ADDED.items() if name not in scores})


def tables_of_format_1(
    scores: pd.DataFrame, predictions: pd.DataFrame, record: "Record"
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


def _kind(note: str) -> str:
    return next((kind for kind, form in _NOTE_KINDS.items() if re.search(form, note)), "")


def _parts(row: Mapping[Any, Any], record: "Record") -> dict[str, Any]:
    """Find the experiment whose flags begin the method's name. The rest are changed settings."""
    candidates = [parts_of(e, row["features"], row["normalizer"]) for e in record.experiments]
    named = {method_name(parts, ["keep_pauses"]): parts for parts in candidates}
    start = max((name for name in named if f"{row['method']}, ".startswith(f"{name}, ")), key=len)
    changed = _NEXT_SETTING.split(row["method"][len(start) :])[1:]
    own = [setting for setting in changed if setting.startswith(f"{row['normalizer']}.")]
    others = [setting for setting in changed if setting not in own]
    return named[start] | {"normalizer_settings": ", ".join(own), "settings": ", ".join(others)}
