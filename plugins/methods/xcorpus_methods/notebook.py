"""Normalisers, evaluators and tasks on their own, for notebooks and for scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xcorpus import (
    Clips,
    Components,
    Experiment,
    Features,
    Floats,
    Mask,
    Pipeline,
    Problem,
    Separator,
    Split,
    XcError,
    blaming,
    problems_of,
    proposed_splits,
    typed,
)
from xcorpus_methods.plan_checks.speaker_variety import check_speakers


@overload
def normalize(
    features: pd.DataFrame, speakers: ArrayLike, corpora: ArrayLike | None = ...,
    norm: str = ..., settings: Mapping[str, Any] | None = ...,
) -> pd.DataFrame: ...  # fmt: skip
@overload
def normalize(
    features: ArrayLike, speakers: ArrayLike, corpora: ArrayLike | None = ...,
    norm: str = ..., settings: Mapping[str, Any] | None = ...,
) -> Floats: ...  # fmt: skip
@typed
def normalize(
    features: pd.DataFrame | ArrayLike,
    speakers: ArrayLike,
    corpora: ArrayLike | None = None,
    norm: str = Experiment.normalizers[0],
    settings: Mapping[str, Any] | None = None,
) -> pd.DataFrame | Floats:
    """Normalise clips × features, given an id per row. A DataFrame keeps its index and columns.

    ```python
    values = xcorpus.normalize(np.eye(4), ["ann", "ann", "bo", "bo"])
    assert values.shape == (4, 4)
    ```
    """
    components = Components(settings)
    normalizer = components.get("normalizer", norm)
    components.check_all_used()
    if normalizer.needs_classes:
        raise XcError(
            f"The normaliser '{norm}' works together with a trained classifier, so it cannot be "
            f"applied to features alone. Use xcorpus.run(norm='{norm}'), or norm='speaker'."
        )
    try:
        matrix = np.array(features, np.float32)
    except (TypeError, ValueError) as error:
        raise XcError(
            f"Features must be numbers; drop file, speaker and emotion. ({error})"
        ) from error
    given = speakers, np.zeros(matrix.shape[:1]) if corpora is None else corpora
    if any(np.ndim(np.asarray(column, object)) != 1 for column in given):
        raise XcError("Give the speakers and the corpora as lists, with an id for each clip.")
    ids = [pd.factorize(np.asarray(column, object))[0] for column in given]
    if (
        matrix.ndim != 2
        or any(len(own) != len(matrix) for own in ids)
        or not np.isfinite(matrix).all()
    ):
        raise XcError("Give finite clips × features, and a speaker and a corpus for each clip.")
    for what, own, needed in zip(
        ("speaker", "corpus"), ids, (normalizer.per_speaker, True), strict=True
    ):
        if needed and (own < 0).any():
            raise XcError(
                f"Row {own.argmin()} has no {what}, which norm='{norm}' needs. Drop such rows, or "
                "give each an id."
            )
    with blaming("normaliser", norm):
        result = np.asarray(normalizer.normalize(matrix, *ids), np.float32)
    if isinstance(features, pd.DataFrame):
        return pd.DataFrame(result, features.index, features.columns)
    return result


@typed
def splits(
    features: Features, evaluator: str = "within", settings: Mapping[str, Any] | None = None
) -> list[Split]:
    """Split extracted features' rows as `xc run` does. A split's `folds` serve as `cv=`."""
    utterances = features.corpora.utterances
    separator = Separator(utterances)
    return [
        split._replace(folds=[own[:2] for fold in split.folds for own in separator.folds(*fold)])
        for split in proposed_splits(Components(settings).get("evaluator", evaluator), utterances)
    ]


def prepare_corpora(
    method: Pipeline, features: Features, problem: Problem, copies: Sequence[Floats] = ()
) -> tuple[Clips, Mask, list[str]]:
    """Check and prepare whole corpora, outside any split.

    Also marks the rows of `features` that the result holds, and gives the check's warnings.
    """
    utterances = features.corpora.utterances
    notes = [
        note
        for corpus in utterances["corpus"].unique()
        for note in check_speakers(method.normalizer, utterances, [corpus], [problem])
    ]
    seen = (problem.codes >= 0) | (method.normalizer.statistics == "all")
    clips = method.prepare(features.side(), np.flatnonzero(seen), [copy[seen] for copy in copies])
    return replace(clips, classes=problem.classes.names, rating=problem.rating), seen, notes


def problem_of(experiment: Experiment, utterances: pd.DataFrame, components: Components) -> Problem:
    """Give the one problem that an experiment's task poses on whole corpora, outside any split."""
    rows, found = np.arange(len(utterances)), problems_of(experiment, utterances, components)
    if any(problem.rating for problem in found):
        raise XcError(f"Classes are needed; --task {experiment.tasks[0]} gives ratings.")
    if len(found) != 1:
        raise XcError(
            f"One set of classes is needed; --task {experiment.tasks[0]} gives {len(found)}."
        )
    if not (counts := found[0].counts(rows)).all():
        raise XcError(f"No corpus has the class '{found[0].classes.names[counts.argmin()]}'.")
    return found[0]
