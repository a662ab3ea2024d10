"""From `xc run`'s repeated flags to an experiment for each combination."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import xcorpus
from xcorpus import CorpusArgument, Experiment

_VARIED = ("classifier", "method", "adapt", "seed")
_OF_THE_CLASSIFIER = ("classifier", "select", "selector", "tune", "adapt")
_RATINGS = "ratings"


def declare_each(*corpora: CorpusArgument, **flags: Any) -> tuple[Experiment, ...]:
    """Declare an experiment for each classifier, method, adapter and seed.

    Ratings beside classes get experiments of their own, as the flags for classes pass them by.
    Each experiment is spared the settings of components that only the others have.
    """
    choices = itertools.product(*(_choices(flags.pop(name, None)) for name in _VARIED))
    variants = [flags | dict(zip(_VARIED, choice, strict=True)) for choice in choices]
    experiments = [xcorpus.declare(*corpora, **variant) for variant in variants]
    if _RATINGS in (tasks := experiments[0].tasks) and len(tasks) > 1:
        others = tuple(task for task in tasks if task != _RATINGS)
        rated: dict[str, Any] = {"task": _RATINGS, "votes": False, "method": None}
        experiments = [replace(experiment, tasks=others) for experiment in experiments]
        experiments += [xcorpus.declare(*corpora, **variant | rated) for variant in variants]
    if any(map(_has_classifier, experiments)):  # then its flags are meant for those
        experiments = [e if _has_classifier(e) else _unclassified(e) for e in experiments]
    experiments = [each for at, each in enumerate(experiments) if each not in experiments[:at]]
    everyones = set().union(*map(_components, experiments))
    return tuple(_without(each, everyones - _components(each)) for each in experiments)


def _choices(given: Any) -> list[Any]:
    """List a flag's values. Text may hold several between commas."""
    values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    parts = (value.split(",") if isinstance(value, str) else [value] for value in values)
    return [part for some in parts for part in some if part != ""] or [None]


def _has_classifier(experiment: Experiment) -> bool:
    wrapping = all(xcorpus.plugins().get("method", name).wraps for name in experiment.methods)
    return wrapping and experiment.tasks != (_RATINGS,)


def _unclassified(experiment: Experiment) -> Experiment:
    return replace(experiment, **{name: getattr(Experiment, name) for name in _OF_THE_CLASSIFIER})


def _components(experiment: Experiment) -> set[str | None]:
    names = {*experiment.normalizers, *experiment.tasks, *experiment.methods, experiment.adapt}
    if _has_classifier(experiment):
        names |= {experiment.classifier, experiment.selector if experiment.select else None}
    return names


def _without(experiment: Experiment, owners: set[str | None]) -> Experiment:
    settings = experiment.settings.items()
    return replace(
        experiment, settings={k: v for k, v in settings if k.rpartition(".")[0] not in owners}
    )
