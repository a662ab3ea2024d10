"""From `xc run`'s repeated flags to an experiment for each combination."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import xcorpus
from xcorpus import CorpusArgument, Experiment, FeatureSet, XcError

DRAWS = 5
"""Seeds for `--shots`, unless the user names several."""

_VARIED = ("classifier", "method", "adapt", "seed")
_OF_THE_CLASSIFIER = ("classifier", "select", "selector", "tune", "adapt")
_RATINGS = "ratings"


def declare_each(*corpora: CorpusArgument, **flags: Any) -> tuple[Experiment, ...]:
    """Declare an experiment for each classifier, method, adapter, seed and swept value.

    Ratings beside classes get experiments of their own, as the flags for classes pass them by.
    Each experiment is spared the settings of components that only the others have.
    """
    xcorpus.declare(settings=flags.get("settings"))  # which checks its type
    sweeps = _sweeps(flags.pop("sweep", None) or {}, flags.get("settings") or {})
    choices = {name: _choices(flags.pop(name, None)) for name in _VARIED}
    if xcorpus.declare(shots=flags.get("shots")).shots and len(choices["seed"]) == 1:
        first = int(choices["seed"][0] or 0)
        choices["seed"] = list(range(first, first + DRAWS))
    choices["fuse"] = [False, True] if flags.pop("fuse", False) else [False]
    choices["settings"] = [{**(flags.get("settings") or {}), **values} for values in _each(sweeps)]
    variants = [flags | variant for variant in _each(choices)]
    experiments = [xcorpus.declare(*corpora, **variant) for variant in variants]
    if _RATINGS in (tasks := experiments[0].tasks) and len(tasks) > 1:
        others = tuple(task for task in tasks if task != _RATINGS)
        rated: dict[str, Any] = {
            "task": _RATINGS,
            "votes": False,
            "method": None,
            "fuse": False,
            "shots": None,
        }
        experiments = [replace(experiment, tasks=others) for experiment in experiments]
        experiments += [xcorpus.declare(*corpora, **variant | rated) for variant in variants]
    if any(map(_has_classifier, experiments)):  # then its flags are meant for those
        experiments = [e if _has_classifier(e) else _unclassified(e) for e in experiments]
    experiments = [part for each in experiments for part in _by_swept_features(each, sweeps)]
    everyones = set().union(*map(_components, experiments))
    experiments = [_without(each, everyones - _components(each)) for each in experiments]
    experiments = [each for at, each in enumerate(experiments) if each not in experiments[:at]]
    return tuple(replace(e, sweep=tuple(k for k in sweeps if k in e.settings)) for e in experiments)


def _each(choices: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(choices, row, strict=True)) for row in itertools.product(*choices.values())]


def _sweeps(given: Any, settings: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Give each swept setting's values, from a dict of lists or from `PLUGIN.KEY=VALUE` texts."""
    sweeps: dict[str, list[Any]] = {}
    if isinstance(given, Mapping):
        for key, values in given.items():
            listed = isinstance(values, Iterable) and not isinstance(values, str)
            sweeps[key] = list(values) if listed else [values]
    else:
        for text in [given] if isinstance(given, str) else given:
            key, equals, value = map(str.strip, str(text).partition("="))
            if not equals:
                raise XcError(
                    f"--sweep takes PLUGIN.KEY=VALUE, not '{text}'. Repeat the flag for each value."
                )
            sweeps.setdefault(key, []).append(value)
    for key, values in sweeps.items():
        if key in settings:
            raise XcError(f"{key} is both set and swept. Give all its values with --sweep.")
        if len(set(map(str, values))) < max(2, len(values)):
            raise XcError(
                f"--sweep needs two or more different values of {key}. Repeat the flag for each, "
                f"as in --sweep {key}=A --sweep {key}=B."
            )
    return sweeps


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


def _by_swept_features(experiment: Experiment, sweeps: Iterable[str]) -> list[Experiment]:
    """Part the feature sets by the swept ones in them, so that the others run only once."""
    swept = {key.rpartition(".")[0] for key in sweeps}
    groups: dict[frozenset[str], list[str]] = {}
    for name in experiment.features:
        groups.setdefault(frozenset(swept & set(FeatureSet.parse(name)[0])), []).append(name)
    return [replace(experiment, features=tuple(names)) for names in groups.values()]


def _components(experiment: Experiment) -> set[str | None]:
    names = {*experiment.normalizers, *experiment.tasks, *experiment.methods, experiment.adapt}
    names |= {part for name in experiment.features for part in FeatureSet.parse(name)[0]}
    if _has_classifier(experiment):
        names |= {experiment.classifier, experiment.selector if experiment.select else None}
    return names


def _without(experiment: Experiment, owners: set[str | None]) -> Experiment:
    settings = experiment.settings.items()
    return replace(
        experiment, settings={k: v for k, v in settings if k.rpartition(".")[0] not in owners}
    )
