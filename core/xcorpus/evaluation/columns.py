"""Lays an experiment's settings and predictions out as the columns that a run stores."""

from typing import Any

import numpy as np
import pandas as pd

from xcorpus.evaluation.folds import Method
from xcorpus.evaluation.plan import Trial
from xcorpus.experiment import Experiment
from xcorpus.features.sets import FeatureSet
from xcorpus.hooks.component import Ids, Rows
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import settings_of
from xcorpus.results.scores import EVALUATION_KEYS


def setting_columns(
    experiment: Experiment, chosen: FeatureSet, method: Method, trial: Trial
) -> dict[str, Any]:
    """Describe one method on one split. `method` names whatever differs from the defaults."""
    steps = [("features", part) for part in chosen.parts] + [
        ("normalizer", method.normalizer),
        ("classifier", method.learner.classifier),
        ("selector", method.learner.selector),
        ("adapter", method.adapter),
    ]
    changed = [
        f"{step.name}.{key}={value}"
        for kind, step in steps
        if step and step.name in plugins().names(kind)
        for key, value in settings_of(step).items()
        if value != getattr(plugins().get(kind, step.name), key)
    ]
    label = [
        chosen.name,
        method.normalizer.name,
        experiment.classifier != Experiment.classifier and experiment.classifier,
        experiment.select and f"select {experiment.select}",
        experiment.select and experiment.selector != Experiment.selector and experiment.selector,
        experiment.tune and "tuned",
        experiment.adapt,
        experiment.seed and f"seed {experiment.seed}",
        *changed,
    ]
    kind = (
        "within"
        if trial.train == (trial.test,)
        else "pairwise"
        if len(trial.train) == 1
        else "pooled"
    )
    return {
        "train": "+".join(trial.train),
        "test": trial.test,
        "features": chosen.name,
        "normalizer": method.normalizer.name,
        "method": ", ".join(str(part) for part in label if part),
        "kind": kind,
        "evaluator": trial.evaluator,
    }


def prediction_table(
    evaluations: pd.DataFrame,
    utterances: pd.DataFrame,
    tested: list[Rows],
    truths: list[Ids],
    predicted: list[Ids],
) -> pd.DataFrame:
    """Give a row per prediction, from each evaluation's tested rows and their labels."""
    numbers = np.repeat(np.arange(len(tested), dtype=np.int32), [len(rows) for rows in tested])
    clips = utterances[["file", "start", "end", "speaker", "person"]].astype(
        dict.fromkeys(["file", "speaker", "person"], "category")
    )
    names = pd.CategoricalDtype(sorted({name for classes in truths for name in set(classes)}))
    table = pd.concat(
        [
            evaluations[EVALUATION_KEYS].astype("category").take(numbers).reset_index(drop=True),
            clips.take(np.concatenate(tested)).reset_index(drop=True),
        ],
        axis=1,
    )
    table.insert(0, "evaluation", numbers)
    table["truth"] = pd.Categorical(np.concatenate(truths), dtype=names)
    table["prediction"] = pd.Categorical(np.concatenate(predicted), dtype=names)
    return table
