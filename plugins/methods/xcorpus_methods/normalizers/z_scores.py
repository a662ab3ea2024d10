"""Z-scores within groups of rows, written over the features. Any sequence serves as ids."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xcorpus import Floats, Moments, Rows, XcError


def per_corpus(features: Floats, corpora: ArrayLike) -> Floats:
    """Give each corpus's columns mean 0 and variance 1."""
    for rows in _groups(corpora, len(features)):
        Moments.of(features, rows).standardize(features, features, rows)
    return features


def per_speaker(
    features: Floats, speakers: ArrayLike, corpora: ArrayLike, shrinkage: float
) -> Floats:
    """Z-score each speaker of each corpus, with weight n / (n + shrinkage) on their own moments."""
    people = _ids(speakers, len(features))
    for corpus in _groups(corpora, len(features)):
        whole = Moments.of(features, corpus)
        for own in _groups(people[corpus], len(corpus)):
            rows = corpus[own]
            moments = Moments.of(features, rows).toward(whole, len(rows) / (len(rows) + shrinkage))
            moments.standardize(features, features, rows)
    return features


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
