"""The whole extension surface: a plugin implements any of these hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

from xcorpus.hooks.component import Ids, Rows
from xcorpus.hooks.corpus import Corpus, LabelMapping
from xcorpus.hooks.degradation import Degradation
from xcorpus.hooks.evaluator import Evaluator
from xcorpus.hooks.feature_extractor import FeatureExtractor
from xcorpus.hooks.format import Format
from xcorpus.hooks.method import Method
from xcorpus.hooks.normalizer import Normalizer
from xcorpus.hooks.others import Adapter, Classifier, Command, Reporter, Selector, Study, Task
from xcorpus.hooks.segmenter import Segmenter

if TYPE_CHECKING:
    from pandas import DataFrame

    from xcorpus import Components, Experiment, PlannedSplit, Results, Source

hookspec = pluggy.HookspecMarker("xcorpus")
hookimpl = pluggy.HookimplMarker("xcorpus")
"""Marks a function as a plugin's answer to the hook of the same name."""


class Kind(NamedTuple):
    """A kind of component: the hook that lists them, its protocol, and the methods they need."""

    hook: str
    protocol: type
    required: tuple[str, ...] = ()
    retired: tuple[str, ...] = ()
    """Members that an earlier plugin API called. To ignore them would change the numbers."""


KINDS = {
    "corpus": Kind("xcorpus_corpora", Corpus, ("clips",)),
    "mapping": Kind("xcorpus_mappings", LabelMapping),
    "format": Kind("xcorpus_formats", Format),
    "segmenter": Kind("xcorpus_segmenters", Segmenter, ("segments",)),
    "features": Kind("xcorpus_features", FeatureExtractor, ("names", "extract")),
    "normalizer": Kind("xcorpus_normalizers", Normalizer, ("normalize",), ("refine", "blends")),
    "method": Kind("xcorpus_methods", Method, ("fit", "predict")),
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

for _kind in KINDS.values():  # each of these hooks takes nothing, and returns components
    globals()[_kind.hook] = hookspec(lambda: ())


@hookspec
def xcorpus_install_hints() -> Mapping[tuple[str, str], str]:
    """How to install components that are absent, by kind and name."""
    return {}


@hookspec(firstresult=True)
def xcorpus_merge_raters(table: DataFrame, refuse: Callable[[str], None]) -> Any:
    """From a corpus's table with a `rater` column, one with a row for each clip, and notes."""


@hookspec
def xcorpus_repeated_clips(
    source: Source, table: DataFrame, further: Sequence[str], refuse: Callable[[str], None]
) -> Mapping[int, str]:
    """Why rows of a corpus's table are left out as repeats. `further` are its own columns."""
    return {}


@hookspec
def xcorpus_speaker_notes(
    speakers: DataFrame, utterances: DataFrame, sources: Sequence[Source]
) -> Iterable[str]:
    """Notes on how ids were read. `speakers` has corpus, scope, speaker, person, id and bare."""
    return ()


@hookspec
def xcorpus_check_plan(
    experiment: Experiment,
    splits: Sequence[PlannedSplit],
    utterances: DataFrame,
    components: Components,
) -> Iterable[str]:
    """Notes on a plan, or `XcError` if it is unsound. Called before and after extraction."""
    return ()


@hookspec
def xcorpus_split_columns(
    utterances: DataFrame, classes: Ids, folds: Sequence[tuple[Rows, Rows]]
) -> Mapping[str, Any]:
    """Further columns of `results.csv`, from each clip's class or -1. Ratings have no folds."""
    return {}


@hookspec
def xcorpus_score_notes(scores: DataFrame) -> Iterable[str]:
    """Notes on the rows of `results.csv`."""
    return ()


@hookspec
def xcorpus_tables() -> Mapping[str, Callable[[Results], DataFrame]]:
    """Tables for `Results.table`. Each is saved as `NAME.csv`, unless its name starts with `_`."""
    return {}


@hookspec(firstresult=True)
def xcorpus_cluster(address: str, most_jobs: Callable[[], int | None] | None) -> Any:
    """A context manager that gives a `Pool` with `map` for `--scheduler`, or None to pass."""
