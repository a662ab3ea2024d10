"""Lays an experiment's settings and predictions out as the columns that a run stores."""

import json
from collections import ChainMap
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xcorpus.corpus.ratings import scales
from xcorpus.errors import blaming
from xcorpus.evaluation.folds import Predicted
from xcorpus.evaluation.jobs import votes_of
from xcorpus.evaluation.plan import PlannedSplit
from xcorpus.evaluation.problems import Problem
from xcorpus.experiment import Experiment
from xcorpus.features.sets import FeatureSet
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import Components, changed_settings
from xcorpus.results.method_names import method_name, parts_of
from xcorpus.results.scores import EVALUATION_KEYS
from xcorpus.system.text_columns import TEXT
from xcorpus.training.pipeline import Pipeline


class Evaluated(NamedTuple):
    """One method's predictions for one problem of one split. Its rows are the utterance table's."""

    method: dict[str, Any]
    split: PlannedSplit
    problem: Problem
    predicted: Predicted
    condition: str = "clean"


def method_columns(
    experiment: Experiment, chosen: FeatureSet, method: Pipeline, components: Components
) -> dict[str, Any]:
    """Give a method's parts."""
    parts = parts_of(experiment, chosen.name, method.normalizer.name)
    if not method.plain:
        parts["classifier"] = ""
    named = [("method", step.name) for step in method.methods]
    named += [(kind, parts[kind]) for kind in ("classifier", "selector", "adapter") if parts[kind]]
    steps = [(kind, components.get(kind, name)) for kind, name in named]
    swept = {key: components.settings().get(key) for key in experiment.sweep}
    random = bool(experiment.augment)
    for kind, step in steps:
        with blaming(kind, step.name):
            random |= kind != "selector" and step.random
    steps = [*(("features", part) for part in chosen.parts), *steps]
    owners = {method.normalizer.name, *experiment.tasks, *(step.name for _, step in steps)}
    others = [f"{k}={value}" for k, value in swept.items() if k.rpartition(".")[0] not in owners]
    return parts | {
        "normalizer_settings": _changed([("normalizer", method.normalizer)]),
        "settings": ", ".join(filter(None, [_changed(steps), *others])),
        "random": bool(random),
        "sweep": json.dumps(swept, default=str) if swept else "",
    }


def for_problem(
    parts: dict[str, Any], problem: Problem, components: Components, shots: int
) -> dict[str, Any]:
    """Add the task's settings to `method_columns`, and a name. Only emotions have votes."""
    own = _changed([("task", components.get("task", problem.task))])
    parts = parts | {
        "settings": ", ".join(filter(None, [parts["settings"], own])),
        "votes": parts["votes"] and problem.classes.column == "emotion",
        "shots": shots,
        "random": parts["random"] or shots > 0,
    }
    return parts | {"method": method_name(parts, ["seed"])}


def evaluation_tables(
    evaluated: Sequence[Evaluated], utterances: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the columns of `results.csv` that are not scores, and `sides.parquet`."""
    rows, sides = [], []
    added = dict[object, dict[str, Any]]()
    for number, (method, split, problem, predicted, condition) in enumerate(evaluated):
        if (key := (id(split), problem.classes)) not in added:
            folds = [fold[:2] for fold in split.folds if len(split.trained) and not problem.rating]
            answers = plugins().hook.xcorpus_split_columns(
                utterances=utterances, classes=problem.codes, folds=folds
            )
            added[key] = dict(ChainMap(*answers))
        counts = problem.counts(split.trained).tolist()
        n_train = sum(counts)
        if method["votes"]:  # clips whose raters are tied have no class, and are trained on too
            n_train = int(votes_of(problem, utterances)[split.trained].any(axis=1).sum())
        sides.append((number, list(split.train), list(problem.classes.names), counts))
        rows.append(
            {
                "train": "+".join(split.train),
                "test": split.test,
                "task": problem.task,
                "classes": "+".join(problem.classes.names),
                "method": method["method"],
                "kind": split.kind,
                "evaluator": split.evaluator,
                "split": split.name,
                "condition": condition,
                "target": problem.rating.dimension if problem.rating else problem.classes.column,
                "n_train": n_train,
                "train_counts": "+".join(map(str, counts)),
                "folds": len(split.folds),
                "left_out_speaker": int(problem.counts(split.same_speaker).sum()),
                "left_out_recording": int(problem.counts(split.same_recording).sum()),
                "chosen": "; ".join(dict.fromkeys(predicted.chosen)),
                "training_score": predicted.training_score,
            }
            | added[key]
            | method
        )
    header = ["evaluation", "train", "classes", "train_counts"]
    return pd.DataFrame(rows), pd.DataFrame(sides, columns=header)


def prediction_table(
    evaluated: Sequence[Evaluated], evaluations: pd.DataFrame, utterances: pd.DataFrame
) -> pd.DataFrame:
    """Give a row per prediction."""
    sizes = [len(each.predicted.rows) for each in evaluated]
    numbers = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    problems = [each.problem for each in evaluated]
    names = pd.Index(
        sorted({n for p in problems if not p.rating for n in p.classes.names}), dtype=TEXT
    )
    labels = np.full((3, len(numbers)), -1, np.int32)
    rated = ["true_rating", "predicted_rating"] * any(p.rating for p in problems)
    ratings = np.full((len(rated), len(numbers)), np.nan)
    scores = np.full((len(names), len(numbers)), np.nan, np.float32)
    for (_, _, problem, predicted, _), stop in zip(evaluated, np.cumsum(sizes), strict=True):
        own = slice(stop - len(predicted.rows), stop)
        if problem.rating:
            low, high = scales(utterances)[predicted.rows].T
            true = utterances[problem.classes.column].to_numpy()[predicted.rows]
            ratings[:, own] = true, low + (high - low) * predicted.answers
            continue
        places = np.searchsorted(names.to_numpy(), np.array(problem.classes.names, object))
        labels[:2, own] = places[problem.codes[predicted.rows]], places[predicted.answers]
        if predicted.alone is not None:
            labels[2, own] = places[predicted.alone]
        scores[places, own] = predicted.scores.T

    clips = utterances[["file", "start", "end", "speaker", "person", "clip"]].astype(
        dict.fromkeys(["file", "speaker", "person", "clip"], "category")
    )
    rows = np.concatenate([each.predicted.rows for each in evaluated])
    truth, prediction, alone = (pd.Categorical.from_codes(codes, names) for codes in labels)
    return pd.concat(
        [
            pd.DataFrame({"evaluation": numbers}),
            evaluations[EVALUATION_KEYS].astype("category").take(numbers).reset_index(drop=True),
            clips.drop(columns="clip").take(rows).reset_index(drop=True),
            pd.DataFrame({"truth": truth, "prediction": prediction}),
            clips["clip"].take(rows).reset_index(drop=True),
            pd.DataFrame(scores.T, columns="score_" + names),
            pd.DataFrame(ratings.T, columns=rated),
            pd.DataFrame({"prediction_shots_alone": alone}).dropna(axis=1, how="all"),
        ],
        axis=1,
    )


def _changed(steps: Sequence[tuple[str, Any]]) -> str:
    return ", ".join(
        f"{step.name}.{key}={value}"
        for kind, step in steps
        for key, value in changed_settings(kind, step).items()
    )
