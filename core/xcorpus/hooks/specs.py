"""The whole extension surface: a plugin implements any of these hooks."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pluggy

from xcorpus.hooks.corpus import Corpus, LabelMapping
from xcorpus.hooks.degradation import Degradation
from xcorpus.hooks.evaluator import Evaluator
from xcorpus.hooks.feature_extractor import FeatureExtractor
from xcorpus.hooks.normalizer import Normalizer
from xcorpus.hooks.others import Adapter, Classifier, Command, Reporter, Selector, Study, Task

hookspec = pluggy.HookspecMarker("xcorpus")
hookimpl = pluggy.HookimplMarker("xcorpus")
"""Marks a function as a plugin's answer to the hook of the same name."""


@hookspec
def xcorpus_corpora() -> Iterable[Corpus]:
    """Loaders for `NAME=FOLDER`."""
    return ()


@hookspec
def xcorpus_mappings() -> Iterable[LabelMapping]:
    """Label mappings, each named after its corpus."""
    return ()


@hookspec
def xcorpus_features() -> Iterable[FeatureExtractor]:
    """Feature sets for `--features`."""
    return ()


@hookspec
def xcorpus_normalizers() -> Iterable[Normalizer]:
    """Normalisers for `--norm`."""
    return ()


@hookspec
def xcorpus_evaluators() -> Iterable[Evaluator]:
    """Evaluators for `--evaluator`."""
    return ()


@hookspec
def xcorpus_tasks() -> Iterable[Task]:
    """Tasks for `--task`."""
    return ()


@hookspec
def xcorpus_classifiers() -> Iterable[Classifier]:
    """Classifiers for `--classifier`."""
    return ()


@hookspec
def xcorpus_selectors() -> Iterable[Selector]:
    """Feature rankings for `--select`."""
    return ()


@hookspec
def xcorpus_adapters() -> Iterable[Adapter]:
    """Adaptation methods for `--adapt`."""
    return ()


@hookspec
def xcorpus_degradations() -> Iterable[Degradation]:
    """Degradations for `--degrade` and `--augment`."""
    return ()


@hookspec
def xcorpus_reporters() -> Iterable[Reporter]:
    """Steps that add files to every run folder."""
    return ()


@hookspec
def xcorpus_studies() -> Iterable[Study]:
    """Studies for `xc reproduce`."""
    return ()


@hookspec
def xcorpus_commands() -> Iterable[Command]:
    """Subcommands of `xc`."""
    return ()


@hookspec
def xcorpus_install_hints() -> Mapping[tuple[str, str], str]:
    """How to install components that are absent, by kind and name."""
    return {}


class Kind(NamedTuple):
    """A kind of component: its hook, its protocol, and the methods that it must have."""

    hook: str
    protocol: type
    required: tuple[str, ...] = ()


KINDS = {
    "corpus": Kind("xcorpus_corpora", Corpus, ("clips",)),
    "mapping": Kind("xcorpus_mappings", LabelMapping),
    "features": Kind("xcorpus_features", FeatureExtractor, ("names", "extract")),
    "normalizer": Kind("xcorpus_normalizers", Normalizer, ("normalize",)),
    "evaluator": Kind("xcorpus_evaluators", Evaluator, ("splits",)),
    "task": Kind("xcorpus_tasks", Task, ("problems",)),
    "classifier": Kind("xcorpus_classifiers", Classifier, ("estimator",)),
    "selector": Kind("xcorpus_selectors", Selector, ("merits",)),
    "adapter": Kind("xcorpus_adapters", Adapter, ("predict",)),
    "degradation": Kind("xcorpus_degradations", Degradation, ("degrade",)),
    "reporter": Kind("xcorpus_reporters", Reporter, ("report",)),
    "study": Kind("xcorpus_studies", Study, ("plan", "experiments", "exhibits")),
    "command": Kind("xcorpus_commands", Command, ("function",)),
}
