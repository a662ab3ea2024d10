"""Runs experiments: corpora to features, features to predictions, predictions to results."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

import xcorpus
from xcorpus.corpus.ratings import RATINGS
from xcorpus.corpus.utterances import Corpora, load_corpora
from xcorpus.errors import XcError
from xcorpus.evaluation import columns
from xcorpus.evaluation.folds import run_job
from xcorpus.evaluation.jobs import job_of
from xcorpus.evaluation.plan import PlannedSplit, plan
from xcorpus.experiment import Experiment
from xcorpus.features.extraction import Features, extract_features
from xcorpus.features.sets import FeatureSet, feature_set
from xcorpus.hooks.component import Floats
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import Components
from xcorpus.results.recording import record_of
from xcorpus.results.run_results import Results, combine
from xcorpus.results.scores import score
from xcorpus.system.argument_types import typed
from xcorpus.system.matrices import stacked
from xcorpus.system.workers import Workers
from xcorpus.training.pipeline import Pipeline


class _Prepared(NamedTuple):
    experiment: Experiment
    components: Components
    corpora: Corpora
    feature_sets: list[FeatureSet]


@typed
def run_experiments(experiments: Iterable[Experiment], workers: Workers | None = None) -> Results:
    """Run experiments and join their results. All are checked before any audio is read."""
    workers = workers or Workers()
    work = [(each, s) for each in list(map(_prepare, experiments)) for s in each.feature_sets]
    extractors, parts = [part for _, chosen in work for part in chosen.parts], dict[int, Results]()
    for at, (first, chosen) in enumerate(work):
        if at in parts:
            continue
        features = extract_features(first.corpora, chosen, workers, beside=extractors)
        for later, (each, its) in enumerate(work):  # as in a sweep over a classifier's setting
            same = (
                later not in parts
                and its == chosen
                and each.corpora.sources == first.corpora.sources
            )
            if same and each.corpora.utterances.equals(first.corpora.utterances):
                parts[later] = evaluate(each.experiment, features, workers, each.components)
                features = replace(features, extracted=0)
        del features  # before the next matrix is made
    return combine([parts[at] for at in sorted(parts)])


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
    chosen, given = features.feature_set, {s.argument for s in features.corpora.sources}
    named = chosen.columns or chosen.name in ("".join(name.split()) for name in experiment.features)
    if not named or experiment.keep_pauses != chosen.keep_pauses or {*experiment.corpora} != given:
        raise XcError("These features are not of the experiment's corpora, set and keep_pauses.")
    if chosen.columns:  # so that its record gives the same numbers
        experiment = replace(experiment, features=(chosen.name,))
        feature_set(chosen.name, components)
    splits = plan(experiment, features.corpora, components)
    notes = [*features.corpora.notes, *_checked(experiment, splits, utterances, components)]
    matrix, offsets, extracted = _with_copies(experiment, features, splits, components, workers)
    degraded = [offsets[text] for text in experiment.degrade]
    augmenting = [offsets[text] for text in experiment.augment]
    work = []
    for method in _methods(experiment, features.feature_set, components):
        parts = columns.method_columns(experiment, features.feature_set, method, components)
        for split in (split for split in splits if split.problems):
            work.append((parts, split, job_of(method, split, utterances, experiment)))

    spare = math.ceil(workers.threads(matrix.nbytes) / max(len(work), 1))
    jobs = [replace(j, degraded=degraded, augmenting=augmenting, threads=spare) for *_, j in work]
    answers = workers.in_threads(run_job, matrix, jobs, matrix.nbytes)
    variants = [(condition, 0) for condition in ("clean", *experiment.degrade)]
    variants += [("clean", count) for count in experiment.shots]
    evaluated = [
        columns.Evaluated(
            columns.for_problem(parts, problem, components, shots),
            split,
            problem,
            own._replace(rows=job.rows[own.rows]),
            condition,
        )
        for found, (parts, split, job) in zip(
            workers.track(answers, len(jobs), "Evaluating"), work, strict=True
        )
        for problem, conditions in zip(split.problems, found, strict=True)
        for (condition, shots), own in zip(variants, conditions, strict=True)
    ]
    resolved = replace(experiment, settings=components.settings())
    unlabelled = utterances[utterances.filter(["emotion", *RATINGS]).isna().all(axis=1)].assign(
        reason="no label", detail="not scored; it still counts in normalisation statistics"
    )
    return replace(
        results_of(resolved, features.corpora, components, evaluated, notes),
        skipped=features.corpora.without(unlabelled).skipped,
        extracted=features.extracted + extracted,
    )


def results_of(
    experiment: Experiment,
    corpora: Corpora,
    components: Components,
    evaluated: Sequence[columns.Evaluated],
    notes: Iterable[str] = (),
) -> Results:
    """Score predictions, and record how they were made."""
    utterances = corpora.utterances
    evaluations, sides = columns.evaluation_tables(evaluated, utterances)
    predictions = columns.prediction_table(evaluated, evaluations, utterances)
    scores = score(predictions, evaluations)
    notes = itertools.chain(notes, *plugins().hook.xcorpus_score_notes(scores=scores))
    record = record_of(experiment, corpora, components, notes)
    return Results(scores, predictions, corpora.skipped, record, sides, utterances)


def _prepare(experiment: Experiment) -> _Prepared:
    components = Components(experiment.settings)
    feature_sets = [
        feature_set(name, components, keep_pauses=experiment.keep_pauses)
        for name in experiment.features
    ]
    for chosen in feature_sets:
        _methods(experiment, chosen, components)
    for text in (*experiment.degrade, *experiment.augment):
        xcorpus.Condition.of(text, components)
    corpora = load_corpora(experiment.corpora, experiment.mapping, components)
    splits = plan(experiment, corpora, components)
    _checked(experiment, splits, corpora.utterances, components)
    components.check_all_used()
    return _Prepared(experiment, components, corpora, feature_sets)


def _methods(experiment: Experiment, chosen: FeatureSet, components: Components) -> list[Pipeline]:
    each = (replace(experiment, normalizers=(n,)) for n in experiment.normalizers)
    return [Pipeline.of(single, chosen, components) for single in each]


def _checked(
    experiment: Experiment, splits: list[PlannedSplit], clips: pd.DataFrame, components: Components
) -> list[str]:
    """Let the plugins refuse a plan, or remark on it."""
    check = plugins().hook.xcorpus_check_plan
    notes = check(experiment=experiment, splits=splits, utterances=clips, components=components)
    return list(itertools.chain(*notes))


def _with_copies(
    experiment: Experiment,
    features: Features,
    splits: list[PlannedSplit],
    components: Components,
    workers: Workers,
) -> tuple[Floats, dict[str, int], int]:
    """Put a degraded copy below the matrix for each condition.

    Also gives the row at which each starts, and the number of clips that were not in the cache.
    """
    matrices, offsets, extracted = [features.matrix], {}, 0
    corpus = features.corpora.utterances["corpus"]
    for text in dict.fromkeys((*experiment.degrade, *experiment.augment)):
        sides = [f.test for s in splits for f in s.folds if text in experiment.degrade]
        sides += [s.trained for s in splits if text in experiment.augment]
        rows = np.flatnonzero(corpus.isin(corpus.iloc[np.concatenate(sides)].unique()))
        condition = xcorpus.Condition.of(text, components)
        matrix, count = condition.matrix(features, rows, experiment.seed, workers)
        offsets[text], extracted = len(matrices) * len(matrix), extracted + count
        matrices.append(matrix)
    return stacked(matrices), offsets, extracted
