"""The whole extension surface: a plugin implements any of these hooks."""

from collections.abc import Iterable, Mapping

import pluggy

from xcorpus.hooks.corpus import Corpus, LabelMapping
from xcorpus.hooks.evaluator import Evaluator
from xcorpus.hooks.feature_extractor import FeatureExtractor
from xcorpus.hooks.normalizer import Normalizer
from xcorpus.hooks.others import Adapter, Classifier, Command, Reporter, Selector, Study, Task

hookspec = pluggy.HookspecMarker("xcorpus")
hookimpl = pluggy.HookimplMarker("xcorpus")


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


KINDS: dict[str, tuple[str, type]] = {
    "corpus": ("xcorpus_corpora", Corpus),
    "mapping": ("xcorpus_mappings", LabelMapping),
    "features": ("xcorpus_features", FeatureExtractor),
    "normalizer": ("xcorpus_normalizers", Normalizer),
    "evaluator": ("xcorpus_evaluators", Evaluator),
    "task": ("xcorpus_tasks", Task),
    "classifier": ("xcorpus_classifiers", Classifier),
    "selector": ("xcorpus_selectors", Selector),
    "adapter": ("xcorpus_adapters", Adapter),
    "reporter": ("xcorpus_reporters", Reporter),
    "study": ("xcorpus_studies", Study),
    "command": ("xcorpus_commands", Command),
}
"""Each kind of component, with its hook and its protocol."""
