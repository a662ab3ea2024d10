"""Normalisers and evaluators on their own, for notebooks and for scikit-learn."""

from collections.abc import Mapping
from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xcorpus.errors import XcError
from xcorpus.evaluation.separation import Separator
from xcorpus.experiment import Experiment
from xcorpus.features.extraction import Features
from xcorpus.hooks.component import Floats
from xcorpus.hooks.evaluator import Split
from xcorpus.hooks.settings import Components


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
def normalize(
    features: pd.DataFrame | ArrayLike,
    speakers: ArrayLike,
    corpora: ArrayLike | None = None,
    norm: str = Experiment.normalizers[0],
    settings: Mapping[str, Any] | None = None,
) -> pd.DataFrame | Floats:
    """Normalise clips × features, given an id per row. A DataFrame keeps its index and columns."""
    components = Components(settings)
    normalizer = components.get("normalizer", norm)
    components.check_all_used()
    try:
        matrix = np.array(features, np.float32)
    except ValueError as error:
        raise XcError(
            f"Features must be numbers; drop file, speaker and emotion. ({error})"
        ) from error
    given = speakers, np.zeros(len(matrix)) if corpora is None else corpora
    ids = [pd.factorize(np.asarray(column, object))[0] for column in given]
    if (
        matrix.ndim != 2
        or any(len(own) != len(matrix) for own in ids)
        or not np.isfinite(matrix).all()
    ):
        raise XcError("Give finite clips × features, and a speaker and a corpus for each clip.")
    result = np.asarray(normalizer.normalize(matrix, *ids), np.float32)
    if isinstance(features, pd.DataFrame):
        return pd.DataFrame(result, features.index, features.columns)
    return result


def splits(
    features: Features, evaluator: str = "within", settings: Mapping[str, Any] | None = None
) -> list[Split]:
    """Split extracted features' rows as `xc run` does. A split's `folds` serve as `cv=`."""
    utterances = features.corpora.utterances
    separator = Separator(utterances)
    return [
        split._replace(folds=[separator.separate(train, test)[:2] for train, test in split.folds])
        for split in Components(settings).get("evaluator", evaluator).splits(utterances)
    ]
