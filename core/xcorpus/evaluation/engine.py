"""Runs experiments: corpora to features, features to predictions, predictions to results."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus.corpus.utterances import Corpora, load_corpora
from xcorpus.errors import XcError
from xcorpus.evaluation.columns import prediction_table, setting_columns
from xcorpus.evaluation.folds import Job, Method, Question, answer
from xcorpus.evaluation.plan import Trial, dropped, plan
from xcorpus.evaluation.remarks import remarks
from xcorpus.evaluation.speaker_variety import check_normalizer, check_trials
from xcorpus.experiment import Experiment
from xcorpus.features.extraction import Features, extract_features
from xcorpus.features.sets import FeatureSet, feature_set
from xcorpus.hooks.component import Ids
from xcorpus.hooks.normalizer import Side
from xcorpus.hooks.settings import Components
from xcorpus.results.record import record_of
from xcorpus.results.run_folder import Results, combine
from xcorpus.results.scores import score
from xcorpus.system.workers import Workers
from xcorpus.training.learning import Learner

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


def normalized_side(method: Method, features: Features, wanted: Ids) -> tuple[Ids, Side]:
    """Check and normalise whole corpora, outside any split.

    Also marks the clips that the side holds: the `wanted` ones, or all if statistics come from all.
    """
    utterances = features.corpora.utterances
    seen = wanted | (method.normalizer.statistics == "all")
    for corpus, clips in utterances[seen].groupby("corpus"):
        check_normalizer(method.normalizer, clips, str(corpus))
    ids = (utterances[column].factorize()[0][seen] for column in ("person", "corpus"))
    return seen, method.normalized(Side(features.matrix[seen], *ids))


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
        notes += check_trials(method.normalizer, trials, utterances)
        work += [(trial, _job(method, trial, utterances)) for trial in trials if trial.problems]

    jobs = [job for _, job in work]
    at_once = _WORKING_MEMORY // (2 * features.matrix.nbytes)
    answers = workers.in_threads(answer, features.matrix, jobs, at_once)
    described, tested, truths, predicted = [], [], [], []
    for answered, (trial, job) in zip(
        workers.track(answers, len(jobs), "Evaluating"), work, strict=True
    ):
        setting = setting_columns(experiment, features.feature_set, job.method, trial)
        trained = np.unique(np.concatenate([fold.train for fold in trial.folds]))
        left_out = dropped(trial, "same_speaker"), dropped(trial, "same_recording")
        for problem, question, numbers in zip(trial.problems, job.questions, answered, strict=True):
            rows, names = job.rows[numbers >= 0], np.array(problem.classes.names, object)
            tested.append(rows)
            truths.append(names[problem.codes[rows]])
            predicted.append(names[np.searchsorted(question.classes, numbers[numbers >= 0])])
            counts = problem.counts(trained)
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
    predictions = prediction_table(evaluations, utterances, tested, truths, predicted)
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
        check_trials(method.normalizer, trials, corpora.utterances)
    components.check_all_used()
    return _Prepared(experiment, components, corpora, feature_sets)


def _job(method: Method, trial: Trial, utterances: pd.DataFrame) -> Job:
    involved = utterances["corpus"].isin([*trial.train, trial.test]).to_numpy(copy=True)
    trained = np.zeros(len(utterances), bool)
    for fold in trial.folds:
        trained[fold.train] = True
        involved[fold.test] = True
    rows = np.flatnonzero(involved | trained)

    names = defaultdict[str, set[str]](set)
    for problem in trial.problems:
        names[problem.classes.column].update(problem.classes.names)
    questions = []
    for problem in trial.problems:
        column = problem.classes.column
        known = sorted(names[column])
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
