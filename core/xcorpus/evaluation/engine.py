"""Runs experiments: corpora to features, features to predictions, predictions to results."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus.corpus.utterances import Corpora, load_corpora
from xcorpus.errors import XcError
from xcorpus.evaluation import columns
from xcorpus.evaluation.folds import Job, Target, run_job
from xcorpus.evaluation.plan import PlannedSplit, plan
from xcorpus.evaluation.remarks import remarks
from xcorpus.evaluation.speaker_variety import check_sides
from xcorpus.experiment import Experiment
from xcorpus.features.extraction import Features, extract_features
from xcorpus.features.sets import FeatureSet, feature_set
from xcorpus.hooks.settings import Components
from xcorpus.results.recording import record_of
from xcorpus.results.run_results import Results, combine
from xcorpus.results.scores import score
from xcorpus.system.argument_types import typed
from xcorpus.system.workers import Workers
from xcorpus.training.method import Method


class _Prepared(NamedTuple):
    experiment: Experiment
    components: Components
    corpora: Corpora
    feature_sets: list[FeatureSet]


@typed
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


@typed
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
    chosen, arguments = features.feature_set, {s.argument for s in features.corpora.sources}
    named = chosen.columns or chosen.name in ("".join(name.split()) for name in experiment.features)
    if not named or (experiment.keep_pauses, set(experiment.corpora)) != (
        chosen.keep_pauses,
        arguments,
    ):
        raise XcError("These features are not of the experiment's corpora, set and keep_pauses.")
    splits = plan(experiment, features.corpora, components)
    notes = [*features.corpora.notes, *remarks(splits, utterances)]
    work = []
    for method in _methods(experiment, features.feature_set, components):
        notes += [*check_sides(method.normalizer, splits, utterances), *_labels_used(method)]
        method.learner.warm_up()
        parts = columns.method_columns(experiment, features.feature_set, method)
        work += [(parts, s, _job(method, s, utterances)) for s in splits if s.problems]

    jobs = [job for _, _, job in work]
    answers = workers.in_threads(run_job, features.matrix, jobs, features.matrix.nbytes)
    evaluated = [
        columns.Evaluated(parts, split, problem, own._replace(rows=job.rows[own.rows]))
        for found, (parts, split, job) in zip(
            workers.track(answers, len(jobs), "Evaluating"), work, strict=True
        )
        for problem, own in zip(split.problems, found, strict=True)
    ]
    evaluations, sides = columns.evaluation_tables(evaluated)
    predictions = columns.prediction_table(evaluated, evaluations, utterances)
    unlabelled = utterances[utterances["emotion"].isna()].assign(
        reason="no label", detail="not scored; it still counts in normalisation statistics"
    )
    resolved = dataclasses.replace(experiment, settings=components.settings())
    return Results(
        score(predictions, evaluations),
        predictions,
        features.corpora.without(unlabelled).skipped,
        record_of(resolved, features.corpora, components, notes),
        sides,
        utterances,
        extracted=features.extracted,
    )


def _prepare(experiment: Experiment) -> _Prepared:
    components = Components(experiment.settings)
    feature_sets = [
        feature_set(name, components, keep_pauses=experiment.keep_pauses)
        for name in experiment.features
    ]
    methods = [_methods(experiment, chosen, components) for chosen in feature_sets]
    corpora = load_corpora(experiment.corpora, experiment.mapping, components)
    splits = plan(experiment, corpora, components)
    for method in methods[0]:
        check_sides(method.normalizer, splits, corpora.utterances)
    components.check_all_used()
    return _Prepared(experiment, components, corpora, feature_sets)


def _methods(experiment: Experiment, chosen: FeatureSet, components: Components) -> list[Method]:
    each = (dataclasses.replace(experiment, normalizers=(n,)) for n in experiment.normalizers)
    return [Method.of(single, chosen, components) for single in each]


def _labels_used(method: Method) -> list[str]:
    normalizer = method.normalizer
    if normalizer.statistics == "all" or not (normalizer.uses_test_audio or method.adapts):
        return []
    return [
        f"With {normalizer.name}.statistics=task, true labels choose the test clips that the "
        "method sees. Nobody can do that with new audio, so the scores may flatter it."
    ]


def _job(method: Method, split: PlannedSplit, utterances: pd.DataFrame) -> Job:
    involved = utterances["corpus"].isin([*split.train, split.test]).to_numpy(copy=True)
    trained = np.zeros(len(utterances), bool)
    for fold in split.folds:
        trained[fold.train] = True
        involved[fold.test] = True
    rows = np.flatnonzero(involved | trained)

    names = defaultdict[str, set[str]](set)
    for problem in split.problems:
        names[problem.classes.column].update(problem.classes.names)
    targets = []
    for problem in split.problems:
        column = problem.classes.column
        known = sorted(names[column])
        classes = [known.index(name) for name in problem.classes.names]
        numbers = np.array([*classes, -1], np.int16)[problem.codes[rows]]
        targets.append(Target(column, classes, np.where(trained[rows], numbers, -1), numbers >= 0))
    folds = [(np.searchsorted(rows, f.train), np.searchsorted(rows, f.test)) for f in split.folds]
    speakers, corpora = (
        pd.factorize(utterances[key].iloc[rows])[0] for key in ("person", "corpus")
    )
    return Job(method, rows, speakers, corpora, folds, targets)
