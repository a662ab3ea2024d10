"""The whole extension surface: a plugin implements any of these hooks."""

from collections.abc import Iterable, Mapping

import pluggy

from xcorpus import protocols

hookspec = pluggy.HookspecMarker("xcorpus")
hookimpl = pluggy.HookimplMarker("xcorpus")


@hookspec
def xcorpus_corpora() -> Iterable[protocols.Corpus]:
    """Loaders for `NAME=FOLDER`."""
    return ()


@hookspec
def xcorpus_mappings() -> Iterable[protocols.LabelMapping]:
    """Label mappings, each named after its corpus."""
    return ()


@hookspec
def xcorpus_features() -> Iterable[protocols.FeatureExtractor]:
    """Feature sets for `--features`."""
    return ()


@hookspec
def xcorpus_normalizers() -> Iterable[protocols.Normalizer]:
    """Normalisers for `--norm`."""
    return ()


@hookspec
def xcorpus_evaluators() -> Iterable[protocols.Evaluator]:
    """Evaluators for `--evaluator`."""
    return ()


@hookspec
def xcorpus_tasks() -> Iterable[protocols.Task]:
    """Tasks for `--task`."""
    return ()


@hookspec
def xcorpus_classifiers() -> Iterable[protocols.Classifier]:
    """Classifiers for `--classifier`."""
    return ()


@hookspec
def xcorpus_selectors() -> Iterable[protocols.Selector]:
    """Feature rankings for `--select`."""
    return ()


@hookspec
def xcorpus_adapters() -> Iterable[protocols.Adapter]:
    """Adaptation methods for `--adapt`."""
    return ()


@hookspec
def xcorpus_reporters() -> Iterable[protocols.Reporter]:
    """Steps that add files to every run folder."""
    return ()


@hookspec
def xcorpus_studies() -> Iterable[protocols.Study]:
    """Studies for `xc reproduce`."""
    return ()


@hookspec
def xcorpus_commands() -> Iterable[protocols.Command]:
    """Subcommands of `xc`."""
    return ()


@hookspec
def xcorpus_install_hints() -> Mapping[tuple[str, str], str]:
    """How to install components that are absent, by kind and name."""
    return {}


KINDS: dict[str, tuple[str, type]] = {
    "corpus": ("xcorpus_corpora", protocols.Corpus),
    "mapping": ("xcorpus_mappings", protocols.LabelMapping),
    "features": ("xcorpus_features", protocols.FeatureExtractor),
    "normalizer": ("xcorpus_normalizers", protocols.Normalizer),
    "evaluator": ("xcorpus_evaluators", protocols.Evaluator),
    "task": ("xcorpus_tasks", protocols.Task),
    "classifier": ("xcorpus_classifiers", protocols.Classifier),
    "selector": ("xcorpus_selectors", protocols.Selector),
    "adapter": ("xcorpus_adapters", protocols.Adapter),
    "reporter": ("xcorpus_reporters", protocols.Reporter),
    "study": ("xcorpus_studies", protocols.Study),
    "command": ("xcorpus_commands", protocols.Command),
}
"""Each kind of component, with its hook and its protocol."""
