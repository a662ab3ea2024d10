"""Refuses flags that do not fit a run's corpora or tasks, and remarks on those that do."""

from collections.abc import Iterator, Sequence

import pandas as pd

from xcorpus import (
    DERIVED_COLUMNS,
    Components,
    Experiment,
    PlannedSplit,
    XcError,
    column_called,
    plugins,
)
from xcorpus_methods.plan_checks.remarks import remarks
from xcorpus_methods.plan_checks.separation import apart_notes, check_apart, published_notes
from xcorpus_methods.plan_checks.speaker_variety import check_sides


def check_plan(
    experiment: Experiment,
    splits: Sequence[PlannedSplit],
    utterances: pd.DataFrame,
    components: Components,
) -> list[str]:
    """Give the notes on a plan, or raise `XcError`."""
    problems = [problem for split in splits for problem in split.problems]
    check_groups(experiment, utterances)
    check_apart(experiment, utterances)
    for setting in experiment.sweep:
        if (name := setting.rpartition(".")[0]) not in {entry.name for entry in components.used()}:
            raise XcError(f"--sweep {setting} has no effect, as '{name}' is not in use here.")
    if experiment.votes and utterances.filter(regex="^votes_").empty:
        raise XcError(
            "--votes needs a table with a row for each clip and rater, and a rater column."
        )
    if experiment.votes and all(problem.classes.column != "emotion" for problem in problems):
        raise XcError("--votes is for emotions. Ratings are always the raters' mean.")
    if any(problem.rating for problem in problems):
        check_rates(experiment, components)
        if experiment.shots:
            raise XcError("--shots is for classes, not for ratings.")
    notes = list(remarks(splits, utterances)) if "recording" in utterances else []
    if "folds" in experiment.evaluators:
        folds = components.get("evaluator", "folds")
        notes = [*folds.unused(utterances), *notes, *published_notes(splits, utterances, folds)]
    if experiment.apart:
        notes += apart_notes(experiment, splits, utterances)
    if experiment.shots and experiment.apart:
        raise XcError("--shots would grant labels across the values of --apart. Use one of them.")
    if experiment.shots and "within" in experiment.evaluators:
        notes.append("With --shots no corpus is evaluated within itself.")
    notes += _unshown(experiment, components)
    adapts = experiment.adapt or experiment.method
    for name in experiment.normalizers:
        normalizer = components.get("normalizer", name)
        notes += check_sides(normalizer, splits, utterances)
        if normalizer.statistics != "all" and (normalizer.uses_test_audio or adapts):
            notes.append(
                f"With {name}.statistics=task, true labels choose the test clips that the method "
                "sees. Nobody can do that with new audio, so the scores may flatter it."
            )
    return notes


def _unshown(experiment: Experiment, components: Components) -> Iterator[str]:
    """An evaluator that looks for a column without declaring it would split otherwise unnoticed."""
    for name in experiment.evaluators:
        stranger = plugins().entry("evaluator", name).distribution != "xcorpus"
        if stranger and not components.get("evaluator", name).columns:
            yield (
                f"The evaluator '{name}' declares no `columns`, so it saw none of the corpora's "
                "own but partition and split."
            )


def check_groups(experiment: Experiment, utterances: pd.DataFrame) -> None:
    """Refuse a `--by` that names no column."""
    filled = utterances.columns[utterances.notna().any()]
    for name in experiment.by:
        if column_called(utterances, name) not in filled:
            known = [c.removeprefix("own_") for c in filled if c not in ("file", *DERIVED_COLUMNS)]
            raise XcError(f"--by {name}: no corpus has that column. They have: {', '.join(known)}.")


def check_rates(experiment: Experiment, components: Components) -> None:
    """Refuse the steps that only classes can have."""
    normalizers = [components.get("normalizer", name) for name in experiment.normalizers]
    if experiment.plain_flags or any(n.needs_classes for n in normalizers):
        raise XcError(
            "Ratings have a regressor of their own, which takes no --classifier, --select, --tune "
            "or --adapt, and no --norm that needs classes, as auto does. Make a separate run."
        )
