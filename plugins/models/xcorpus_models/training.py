"""Trains a model, and scores and calibrates it on clips that it was not trained on."""

import dataclasses
import math
import os
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import xcorpus
from xcorpus import (
    Components,
    Corpora,
    Experiment,
    Features,
    Method,
    Rows,
    Workers,
    XcError,
    screen,
)
from xcorpus_models import calibration
from xcorpus_models.explanation import typical_manners
from xcorpus_models.head import Head
from xcorpus_models.manner import measure
from xcorpus_models.model import Card, Model, Score, TrainingCorpus, describe, methods_of
from xcorpus_models.model_file import save_model

_SPEAKER_FOLDS = 10
_SPEAKERS = "speakers"

_Folds = list[tuple[str, Rows, Rows]]
"""What each fold holds out (a corpus, or speakers), its training rows and its test rows."""


def train(
    *corpora: str | os.PathLike[str],
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **flags: Any,
) -> Model:
    """Do what `xc train` does. `flags` are the method's, as `xcorpus.declare` takes them."""
    experiment, workers = xcorpus.declare(*corpora, **flags), Workers(jobs, scheduler, progress)
    if max(map(len, (experiment.features, experiment.normalizers, experiment.tasks))) > 1:
        raise XcError("A model has one feature set, one normaliser and one task. Give one of each.")
    if out is not None:
        xcorpus.check_file_free(Path(out))
    components = Components(experiment.settings)
    feature_set = xcorpus.feature_set(experiment.features[0], components)
    methods = methods_of(experiment, feature_set, components)
    if not hasattr(methods["alone"].learner.classifier.estimator(0), "pair_planes"):
        raise XcError(f"The classifier '{experiment.classifier}' cannot be stored as plain arrays.")
    loaded = xcorpus.load_corpora(experiment.corpora, experiment.mapping, components)
    _labels(experiment, loaded.utterances, components)
    components.check_all_used()

    features = xcorpus.extract_features(loaded, feature_set, workers)
    utterances = features.corpora.utterances
    classes, labels = _labels(experiment, utterances, components)
    if progress:
        unused = (
            utterances[labels < 0]["emotion"].fillna("unlabelled clips").value_counts().sort_index()
        )
        left = ", ".join(f"{emotion} ({count})" for emotion, count in unused.items())
        notes = [*features.corpora.notes, *([f"The model leaves out {left}."] if left else [])]
        screen.show_notes(notes, features.corpora.skipped)
    folds = _folds(utterances, labels)
    heads, scores = {}, list[Score]()
    with threadpool_limits(1):
        for name, method in methods.items():
            heads[name], own = _fit(name, method, features, labels, folds, workers)
            scores += own

    used = {f"{e.name}." for e in components.used() if e.kind not in ("corpus", "mapping", "task")}
    settings = {k: v for k, v in components.settings().items() if k.startswith(tuple(used))}
    card = Card(
        metadata.version("xcorpus"),
        classes,
        describe(feature_set),
        dataclasses.replace(experiment, corpora=(), evaluators=(), settings=settings),
        _described(features.corpora, labels, components),
        tuple(scores),
    )
    manners = typical_manners(
        measure(features.corpora, workers), utterances["person"], labels, len(classes)
    )
    model = Model(card, heads, manners)
    if out is not None:
        save_model(model, out)
    return model


def _labels(
    experiment: Experiment, utterances: pd.DataFrame, components: Components
) -> tuple[tuple[str, ...], Rows]:
    """Give the model's classes, and each clip's number among them or -1."""
    wanted = utterances["emotion"].isin(experiment.classes) | (not experiment.classes)
    clips = utterances[wanted]
    task = components.get("task", experiment.tasks[0])
    problems = list(task.problems(clips, clips, experiment.classes, clips))
    if len(problems) != 1:
        raise XcError(
            f"A model needs one set of classes; --task {task.name} gives {len(problems)}."
        )
    classes = tuple(sorted(problems[0].names))
    values = utterances[problems[0].column].where(wanted)
    if absent := set(classes) - set(values):
        raise XcError(f"No corpus has the class '{min(absent)}'.")
    return classes, pd.Index(classes).get_indexer(pd.Index(values))


def _folds(utterances: pd.DataFrame, labels: Rows) -> _Folds:
    """Leave out each corpus in turn, or if that leaves a class untrained, groups of speakers."""
    separator, corpus = xcorpus.Separator(utterances), utterances["corpus"].to_numpy()
    classes = set(labels[labels >= 0])

    def cleaned(name: str, train: Rows, test: Rows) -> tuple[str, Rows, Rows]:
        return name, separator.separate(train, test).train, test[labels[test] >= 0]

    names = dict.fromkeys(corpus)
    folds = [cleaned(n, np.flatnonzero(corpus != n), np.flatnonzero(corpus == n)) for n in names]
    if all(classes <= set(labels[train]) for _, train, _ in folds):
        return [fold for fold in folds if len(fold[2])]
    if utterances["person"].hasnans or utterances["person"].nunique() < 2:
        raise XcError(
            "Probabilities are calibrated on held-out speakers or corpora. Give a speaker id for "
            "every clip and at least two speakers, or a second corpus with the same classes."
        )
    splits = xcorpus.speaker_folds(utterances["person"].factorize()[0], _SPEAKER_FOLDS)
    folds = [cleaned(_SPEAKERS, train, test) for train, test in splits]
    if not all(classes <= set(labels[train]) for _, train, _ in folds):
        raise XcError(
            "A class comes from too few speakers to be tested. Leave it out with --classes."
        )
    return [fold for fold in folds if len(fold[2])]


def _fit(
    name: str, method: Method, features: Features, labels: Rows, folds: _Folds, workers: Workers
) -> tuple[Head, list[Score]]:
    seen, side = xcorpus.normalized_side(method, features, labels >= 0)
    place = np.cumsum(seen) - 1

    evidence = []
    for _, rows, test in workers.track(folds, len(folds), f"Calibrating for clips {name}"):
        rows = rows[seen[rows]]
        head = Head.fit(method, side.take(place[rows]), labels[rows])
        evidence.append(head.evidence(method, side.take(place[test])))
    held_out, tested = np.concatenate(evidence), np.concatenate([test for _, _, test in folds])
    hits = held_out[:, :, 1].argmax(axis=1) == labels[tested]
    titles = np.repeat([title for title, _, _ in folds], [len(test) for _, _, test in folds])
    scores = []
    for title in dict.fromkeys(titles.tolist()):
        rows = tested[titles == title]
        uar = xcorpus.class_average(hits[titles == title], labels[rows], side.speakers[place[rows]])
        low, high = (None if math.isnan(x) else float(x) for x in np.clip(uar.interval(), 0, 1))
        scores.append(Score(name, title, len(set(titles)) > 1, uar.value, low, high))
    head = Head.fit(method, side, labels[seen])
    return dataclasses.replace(
        head, factors=calibration.calibrate(held_out, labels[tested])
    ), scores


def _described(
    corpora: Corpora, labels: Rows, components: Components
) -> tuple[TrainingCorpus, ...]:
    used, described = corpora.utterances[labels >= 0], []
    for source in corpora.sources:
        clips, loader = used[used["corpus"] == source.name], components.get("corpus", source.loader)
        counts = len(clips), clips["person"].nunique()
        described.append(TrainingCorpus(source.name, *counts, loader.licence, loader.citation))
    return tuple(described)
