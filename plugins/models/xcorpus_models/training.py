"""Trains a model, and scores and calibrates it on clips that it was not trained on."""

import dataclasses
import math
import os
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import (
    Components,
    Corpora,
    Doubles,
    Experiment,
    Features,
    Floats,
    Pipeline,
    Problem,
    Rows,
    Workers,
    XcError,
    screen,
)
from xcorpus_models import calibration, rating
from xcorpus_models.explaining.explanation import typical_manners
from xcorpus_models.explaining.manner import MEASURES, Manner, described
from xcorpus_models.held_out import Validated, fit_and_validate
from xcorpus_models.levelling import LEVEL, levelled
from xcorpus_models.model import Card, Head, Model, Score, TrainingCorpus, describe, methods_of
from xcorpus_models.model_file import save_model

DEFAULT_NORMALIZER = "auto"

_MANNER_CLIPS = 300

_KEPT = 0.6
"""The share of a faultless model's skill that is left on another corpus. Others keep less."""

_NOVELTY = {True: 1.15, False: 1.4}
"""By whether corpora were held out: the multiple of the training's novelty that is usual."""


@xcorpus.typed
def train(
    *corpora: str | os.PathLike[str] | pd.DataFrame,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    **flags: Any,
) -> Model:
    """Do what `xc train` does. `flags` are the method's, as `xcorpus.declare` takes them."""
    asked, flags["norm"] = flags.get("norm"), flags.get("norm") or DEFAULT_NORMALIZER
    experiment = xcorpus.declare(*corpora, **flags)
    if (
        experiment.by
        or experiment.degrade
        or experiment.votes
        or experiment.shots
        or experiment.apart
    ):
        raise XcError("by, degrade, votes, shots and apart are for runs, not for models.")
    if experiment.transfers or flags.get("evaluator"):
        raise XcError(
            "A model is trained on all the corpora that you name, so it takes no train, test or "
            "evaluator. Name the training corpora alone, and test with xcorpus.run."
        )
    workers = Workers(jobs, scheduler, progress)
    if max(map(len, (experiment.features, experiment.normalizers, experiment.tasks))) > 1:
        raise XcError("A model has one feature set, one normaliser and one task. Give one of each.")
    if out is not None:
        xcorpus.check_file_free(Path(out))
    components = Components(experiment.settings)
    loaded = xcorpus.load_corpora(experiment.corpora, experiment.mapping, components)
    rates = any(p.rating for p in xcorpus.problems_of(experiment, loaded.utterances, components))
    if rates:
        if asked and experiment.normalizers != ("none",):
            raise XcError("A model of ratings judges each clip alone. Leave out --norm.")
        experiment = dataclasses.replace(experiment, normalizers=("none",))
        if experiment.method:
            raise XcError("A model of ratings holds the task's own regressor. Leave out --method.")
        xcorpus.check_rates(experiment, components)
    else:
        xcorpus.problem_of(experiment, loaded.utterances, components)
    feature_set, methods = methods_of(experiment, components)
    classifier = methods["alone"].plain and components.get("classifier", experiment.classifier)
    if classifier and "pair_planes" not in classifier.abilities:
        raise XcError(
            f"The classifier '{experiment.classifier}' cannot be stored as plain arrays, as its "
            "`abilities` lack `pair_planes`."
        )
    conditions = [xcorpus.Condition.of(text, components) for text in experiment.augment]
    components.check_all_used()

    features = xcorpus.extract_features(loaded, levelled(feature_set, LEVEL), workers)
    copies = xcorpus.degraded_copies(features, conditions, experiment.seed, workers)
    utterances = features.corpora.utterances
    problems = xcorpus.problems_of(experiment, utterances, components)
    notes, scale = list(features.corpora.notes), None
    if rates:
        classes = tuple(problem.classes.names[0] for problem in problems)
        labels = np.max([problem.codes for problem in problems], axis=0)
        head, scores, scale = rating.train_head(methods["alone"], features, problems, copies)
        heads = {"alone": head}
    else:
        classes, labels = problems[0].classes.names, problems[0].codes.astype(np.intp)
        heads, scores, warnings = _heads(methods, features, problems[0], workers, copies)
        notes += [*_unused(utterances, labels), *warnings]
    if progress:
        screen.show_notes(notes, features.corpora.skipped)

    novelty = calibration.novelty(features.matrix, heads["alone"].arrays["scaling"])
    card = dataclasses.replace(
        card_of(experiment, components, features, labels, classes),
        scores=tuple(scores),
        usual_novelty=_NOVELTY[scores[0].cross_corpus] * float(np.median(novelty)),
        scale=scale,
    )
    manners = np.zeros(0) if rates else manners_of(features, labels, len(classes), workers)
    model = Model(card, heads, manners)
    if out is not None:
        save_model(model, out)
    return model


def card_of(
    experiment: Experiment,
    components: Components,
    features: Features,
    labels: Rows,
    classes: Sequence[str],
) -> Card:
    """Say how and on what a model is trained. The features are `levelled`, or ignore the gain."""
    chosen = xcorpus.feature_set(experiment.features[0], components)
    needless = ("corpus", "mapping", "task", "degradation")  # for predicting
    used = tuple(f"{entry.name}." for entry in components.used() if entry.kind not in needless)
    settings = {key: value for key, value in components.settings().items() if key.startswith(used)}
    for part in chosen.parts:
        settings |= components.for_version(part.name, part.version)
    return Card(
        metadata.version("xcorpus"),
        tuple(classes),
        describe(chosen),
        dataclasses.replace(experiment, corpora=(), evaluators=(), settings=settings),
        _described(features.corpora, labels, components),
        scores=(),
        level=LEVEL,
    )


def _heads(
    methods: Mapping[str, Pipeline],
    features: Features,
    problem: Problem,
    workers: Workers,
    copies: Sequence[Floats],
) -> tuple[dict[str, Head], list[Score], list[str]]:
    heads, scores, notes = {}, list[Score](), list[str]()
    labels, count = problem.codes.astype(np.intp), len(problem.classes.names)
    for name, method in methods.items():
        found = fit_and_validate(method, features, problem, workers, copies)
        scores += _scores(name, found, features.corpora.utterances, labels)
        skill = max(0, (count * scores[-1].uar - 1) / (count - 1))
        evidence = calibration.evidence(found.answer.margins, found.answer.labels, count)
        kept = 1 if found.by_corpus else _KEPT * skill**2
        arrays = found.fitted.arrays()
        if name == "alone":  # for the novelty, even if a method keeps its own scaling apart
            arrays.setdefault("scaling", np.array(xcorpus.Moments.of(features.matrix)))
        arrays = {key: array for key, array in arrays.items() if not key.startswith("alone.")}
        heads[name] = Head(arrays, calibration.calibrate(evidence, labels[found.rows], kept))
        notes += found.notes
    return heads, scores, notes


def manners_of(features: Features, labels: Rows, n_classes: int, workers: Workers) -> Doubles:
    """Measure how each class sounds, on a few clips of each speaker and class."""
    clips = features.corpora.utterances.assign(code=labels)[labels >= 0]
    cells = clips.sample(frac=1, random_state=0).groupby(["person", "code"], dropna=False)
    clips = cells.head(max(1, _MANNER_CLIPS // cells.ngroups)).head(5 * _MANNER_CLIPS)
    clips = clips.sort_index().reset_index(drop=True)
    if workers.progress:
        screen.say("Measuring how each class sounds, for xc predict --explain.", stderr=True)
    corpora = dataclasses.replace(features.corpora, utterances=clips)
    values = described(Manner(), corpora, features.feature_set.keep_pauses, workers)
    measures = pd.DataFrame(
        np.where(values[:, :1] > 0, values, np.nan), None, list(MEASURES), float
    )
    return typical_manners(measures, clips["person"], clips["code"].to_numpy(), n_classes)


def _unused(utterances: pd.DataFrame, labels: Rows) -> list[str]:
    counts = (
        utterances[labels < 0]["emotion"].fillna("unlabelled clips").value_counts().sort_index()
    )
    left = ", ".join(f"{emotion} ({count})" for emotion, count in counts.items())
    return [f"The model leaves out {left}."] if left else []


def _scores(head: str, found: Validated, utterances: pd.DataFrame, labels: Rows) -> Iterator[Score]:
    clips = utterances.iloc[found.rows]
    titles = clips["corpus"].to_numpy() if found.by_corpus else np.full(len(clips), "speakers")
    columns = labels[found.rows], found.answer.labels, clips["person"].factorize()[0]
    for title in dict.fromkeys(titles.tolist()):
        uar = xcorpus.UAR.tally(*(column[titles == title] for column in columns)).estimate()
        low, high = (None if math.isnan(end) else end for end in uar.interval())
        yield Score(head, title, found.by_corpus, uar.value, low, high)


def _described(
    corpora: Corpora, labels: Rows, components: Components
) -> tuple[TrainingCorpus, ...]:
    used, described = corpora.utterances[labels >= 0], []
    for source in corpora.sources:
        clips, loader = used[used["corpus"] == source.name], source.corpus(components)
        counts = len(clips), clips["person"].nunique()
        described.append(TrainingCorpus(source.name, *counts, loader.licence, loader.citation))
    return tuple(described)
