"""Runs experiments: corpora to features, features to predictions, predictions to results."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xcorpus.components import Components, settings_of
from xcorpus.errors import XcError
from xcorpus.experiment import Experiment
from xcorpus.extraction import Features, extract_features
from xcorpus.feature_sets import FeatureSet, feature_set
from xcorpus.learning import Learner
from xcorpus.plan import Trial, check_normalizer, dropped, plan, remarks
from xcorpus.prediction import Job, Method, Question, answer
from xcorpus.protocols import Ids, Normalizer, Rows
from xcorpus.record import record_of
from xcorpus.registry import plugins
from xcorpus.results import Results, combine
from xcorpus.scores import EVALUATION_KEYS, score
from xcorpus.utterances import Corpora, load_corpora
from xcorpus.workers import Workers

_WORKING_MEMORY = 4 * 2**30  # bytes for the jobs that run at once, each with two feature matrices


class _Prepared(NamedTuple):
    experiment: Experiment
    components: Components
    corpora: Corpora
    feature_sets: list[FeatureSet]


def run_experiments(experiments: Iterable[Experiment], workers: Workers | None = None) -> Results:
    """Run experiments and join their results. All are checked before any audio is read."""
    workers = workers or Workers()
    parts = []
    for experiment, components, corpora, feature_sets in [_prepare(e) for e in experiments]:
        parts += [
            evaluate(experiment, extract_features(corpora, chosen, workers), workers, components)
            for chosen in feature_sets
        ]
    return combine(parts)


def method_of(
    experiment: Experiment, chosen: FeatureSet, normalizer: str, components: Components
) -> Method:
    """Assemble what an experiment does with one feature set and one normaliser."""
    if (experiment.select or 0) > len(chosen.names()):
        raise XcError(
            f"--select {experiment.select} is more than the {len(chosen.names())} of {chosen.name}."
        )
    return Method(
        components.get("normalizer", normalizer),
        Learner.of(experiment, components),
        components.get("adapter", experiment.adapt) if experiment.adapt else None,
        None if experiment.select else chosen.weights(),
    )


def evaluate(
    experiment: Experiment,
    features: Features,
    workers: Workers | None = None,
    components: Components | None = None,
) -> Results:
    """Run an experiment's splits, normalisers and tasks on features that are at hand."""
    workers = workers or Workers()
    components = components or Components(experiment.settings)
    utterances = features.corpora.utterances
    trials = plan(experiment, features.corpora, components)
    notes = [*features.corpora.notes, *remarks(trials, utterances)]
    work = []
    for name in experiment.normalizers:
        method = method_of(experiment, features.feature_set, name, components)
        notes += _check(method.normalizer, trials, utterances)
        work += [(trial, _job(method, trial, utterances)) for trial in trials if trial.problems]

    jobs = [job for _, job in work]
    at_once = _WORKING_MEMORY // (2 * features.matrix.nbytes)
    answers = workers.in_threads(answer, features.matrix, jobs, at_once)
    described, tested, truths, predicted = [], [], [], []
    for answered, (trial, job) in zip(
        workers.track(answers, len(jobs), "Evaluating"), work, strict=True
    ):
        setting = _setting(experiment, features.feature_set, job.method, trial)
        trained = np.unique(np.concatenate([fold.train for fold in trial.folds]))
        left_out = dropped(trial, "same_speaker"), dropped(trial, "same_recording")
        for problem, question, numbers in zip(trial.problems, job.questions, answered, strict=True):
            rows, names = job.rows[numbers >= 0], np.array(problem.classes.names, object)
            tested.append(rows)
            truths.append(names[problem.codes[rows]])
            predicted.append(names[np.searchsorted(question.classes, numbers[numbers >= 0])])
            counts = np.bincount(problem.codes[trained] + 1, minlength=len(names) + 1)[1:]
            described.append(
                setting
                | {
                    "task": problem.task,
                    "classes": "+".join(names),
                    "target": problem.classes.column,
                    "n_train": int(counts.sum()),
                    "train_counts": "+".join(map(str, counts)),
                    "left_out_speaker": int((problem.codes[left_out[0]] >= 0).sum()),
                    "left_out_recording": int((problem.codes[left_out[1]] >= 0).sum()),
                }
            )

    evaluations = pd.DataFrame(described)
    predictions = _predictions(evaluations, utterances, tested, truths, predicted)
    unlabelled = utterances[utterances["emotion"].isna()].assign(
        reason="no label", detail="not scored; it still counts in normalisation statistics"
    )
    resolved = dataclasses.replace(experiment, settings=components.settings())
    return Results(
        score(predictions, evaluations),
        predictions,
        features.corpora.without(unlabelled).skipped,
        record_of(resolved, features.corpora, components, notes),
        extracted=features.extracted,
    )


def _prepare(experiment: Experiment) -> _Prepared:
    components = Components(experiment.settings)
    feature_sets = [feature_set(name, components) for name in experiment.features]
    methods = [
        method_of(experiment, chosen, name, components)
        for chosen in feature_sets
        for name in experiment.normalizers
    ]
    corpora = load_corpora(experiment.corpora, experiment.mapping, components)
    trials = plan(experiment, corpora, components)
    for method in methods[: len(experiment.normalizers)]:
        _check(method.normalizer, trials, corpora.utterances)
    components.check_all_used()
    return _Prepared(experiment, components, corpora, feature_sets)


def _check(normalizer: Normalizer, trials: Sequence[Trial], utterances: pd.DataFrame) -> list[str]:
    """Check each side of each trial, on the clips that the normaliser will be handed."""
    if not normalizer.per_speaker:
        return []
    corpus = utterances["corpus"].to_numpy()
    checked: dict[tuple[tuple[str, ...], bytes], list[str]] = {}
    for trial in trials:
        handed = [problem.codes >= 0 for problem in trial.problems]
        if normalizer.statistics == "all":
            handed = [np.ones(len(corpus), bool)] if handed else []
        for side in (trial.train, (trial.test,)):
            for rows in (np.isin(corpus, side) & mask for mask in handed):
                if (key := (side, rows.tobytes())) not in checked:
                    checked[key] = check_normalizer(normalizer, utterances[rows], "+".join(side))
    return [note for notes in checked.values() for note in notes]


def _job(method: Method, trial: Trial, utterances: pd.DataFrame) -> Job:
    involved = utterances["corpus"].isin([*trial.train, trial.test]).to_numpy(copy=True)
    trained = np.zeros(len(utterances), bool)
    for fold in trial.folds:
        trained[fold.train] = True
        involved[fold.test] = True
    rows = np.flatnonzero(involved | trained)

    questions = []
    for problem in trial.problems:
        column = problem.classes.column
        known = sorted(
            {n for p in trial.problems if p.classes.column == column for n in p.classes.names}
        )
        classes = [known.index(name) for name in problem.classes.names]
        numbers = np.array([*classes, -1], np.int16)[problem.codes[rows]]
        questions.append(
            Question(column, classes, np.where(trained[rows], numbers, -1), numbers >= 0)
        )
    folds = [(np.searchsorted(rows, f.train), np.searchsorted(rows, f.test)) for f in trial.folds]
    speakers, corpora = (
        pd.factorize(utterances[key].iloc[rows])[0] for key in ("person", "corpus")
    )
    return Job(method, rows, speakers, corpora, folds, questions)


def _setting(
    experiment: Experiment, chosen: FeatureSet, method: Method, trial: Trial
) -> dict[str, Any]:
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


def _predictions(
    evaluations: pd.DataFrame,
    utterances: pd.DataFrame,
    tested: list[Rows],
    truths: list[Ids],
    predicted: list[Ids],
) -> pd.DataFrame:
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
