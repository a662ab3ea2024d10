"""Lays an experiment's settings and predictions out as the columns that a run stores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xcorpus.evaluation.folds import Predicted
from xcorpus.evaluation.plan import PlannedSplit
from xcorpus.evaluation.problems import Problem
from xcorpus.experiment import Experiment
from xcorpus.features.sets import FeatureSet
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import settings_of
from xcorpus.results.method_names import method_name, parts_of
from xcorpus.results.scores import EVALUATION_KEYS
from xcorpus.training.method import Method


class Evaluated(NamedTuple):
    """One method's predictions for one problem of one split. Its rows are the utterance table's."""

    method: dict[str, Any]
    split: PlannedSplit
    problem: Problem
    predicted: Predicted


def method_columns(experiment: Experiment, chosen: FeatureSet, method: Method) -> dict[str, Any]:
    """Give a method's parts, and its name."""
    others = [("features", part) for part in chosen.parts] + [
        ("classifier", method.learner.classifier),
        ("selector", method.learner.selector),
        ("adapter", method.adapter),
    ]
    parts = parts_of(experiment, chosen.name, method.normalizer.name) | {
        "normalizer_settings": _changed([("normalizer", method.normalizer)]),
        "settings": _changed(others),
    }
    return {"method": method_name(parts)} | parts


def evaluation_tables(evaluated: Sequence[Evaluated]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give the columns of `results.csv` that are not scores, and `sides.parquet`."""
    rows, sides = [], []
    for number, (method, split, problem, _) in enumerate(evaluated):
        counts = problem.counts(split.trained).tolist()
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
                "condition": "clean",
                "target": problem.classes.column,
                "n_train": sum(counts),
                "train_counts": "+".join(map(str, counts)),
                "folds": len(split.folds),
                "left_out_speaker": int(problem.counts(split.same_speaker).sum()),
                "left_out_recording": int(problem.counts(split.same_recording).sum()),
            }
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
    names = pd.Index(sorted({name for each in evaluated for name in each.problem.classes.names}))
    labels = np.zeros((2, len(numbers)), np.int32)
    scores = np.full((len(names), len(numbers)), np.nan, np.float32)
    for (_, _, problem, predicted), stop in zip(evaluated, np.cumsum(sizes), strict=True):
        own = slice(stop - len(predicted.rows), stop)
        places = np.searchsorted(names.to_numpy(), np.array(problem.classes.names, object))
        labels[:, own] = places[problem.codes[predicted.rows]], places[predicted.classes]
        scores[places, own] = predicted.scores.T

    clips = utterances[["file", "start", "end", "speaker", "person", "clip"]].astype(
        dict.fromkeys(["file", "speaker", "person", "clip"], "category")
    )
    rows = np.concatenate([each.predicted.rows for each in evaluated])
    truth, prediction = (pd.Categorical.from_codes(codes, names) for codes in labels)
    return pd.concat(
        [
            pd.DataFrame({"evaluation": numbers}),
            evaluations[EVALUATION_KEYS].astype("category").take(numbers).reset_index(drop=True),
            clips.drop(columns="clip").take(rows).reset_index(drop=True),
            pd.DataFrame({"truth": truth, "prediction": prediction}),
            clips["clip"].take(rows).reset_index(drop=True),
            pd.DataFrame(scores.T, columns="score_" + names),
        ],
        axis=1,
    )


def _changed(steps: Sequence[tuple[str, Any]]) -> str:
    return ", ".join(
        f"{step.name}.{key}={value}"
        for kind, step in steps
        if step and step.name in plugins().names(kind)
        for key, value in settings_of(step).items()
        if value != getattr(plugins().get(kind, step.name), key)
    )
