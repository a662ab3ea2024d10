"""Z-scores within groups of rows. Arrays, lists and DataFrames all serve as input."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xcorpus import Floats, Moments, Rows, XcError


def per_corpus(features: ArrayLike, corpora: ArrayLike, out: Floats | None = None) -> Floats:
    """Give each corpus's columns mean 0 and variance 1."""
    matrix = np.asarray(features, np.float32)
    out = np.empty(matrix.shape, np.float32) if out is None else out
    for rows in _groups(corpora, len(matrix)):
        Moments.of(matrix, rows).standardize(matrix, out, rows)
    return out


def per_speaker(
    features: ArrayLike,
    speakers: ArrayLike,
    corpora: ArrayLike,
    shrinkage: float,
    out: Floats | None = None,
) -> Floats:
    """Z-score each speaker of each corpus, with weight n / (n + shrinkage) on their own moments."""
    matrix = np.asarray(features, np.float32)
    people = _ids(speakers, len(matrix))
    out = np.empty(matrix.shape, np.float32) if out is None else out
    for corpus in _groups(corpora, len(matrix)):
        whole = Moments.of(matrix, corpus)
        for own in _groups(people[corpus], len(corpus)):
            rows = corpus[own]
            moments = Moments.of(matrix, rows).toward(whole, len(rows) / (len(rows) + shrinkage))
            moments.standardize(matrix, out, rows)
    return out


def _ids(ids: ArrayLike, n_rows: int) -> Rows:
    codes = pd.factorize(np.asarray(ids, object))[0]
    if len(codes) != n_rows or (codes < 0).any():
        raise XcError(
            f"A normaliser needs a speaker and a corpus id for each of the {n_rows} rows."
        )
    return codes


def _groups(ids: ArrayLike, n_rows: int) -> list[Rows]:
    codes = _ids(ids, n_rows)
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
