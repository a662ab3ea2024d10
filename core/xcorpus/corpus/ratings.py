"""Numeric ratings of arousal, valence and dominance, and their scales."""

import numpy as np
import pandas as pd

from xcorpus.corpus.vocabulary import DIMENSIONS
from xcorpus.errors import XcError
from xcorpus.hooks.component import Doubles

RATINGS = [f"{name}_rating" for name in DIMENSIONS]
"""Those columns of the utterance table."""

SCALE = ["rating_low", "rating_high"]
"""The columns with the ends of a declared scale."""

_ALIKE = 0.2  # of the joint range, by which the ends of two undeclared scales may differ


def scaled_ratings(utterances: pd.DataFrame, name: str) -> Doubles:
    """Give one dimension's ratings from 0 to 1, or as they are if no corpus declares its scale."""
    ratings = utterances[f"{name}_rating"]
    low, high = scales(utterances).T
    declared = utterances.reindex(columns=SCALE).notna().all(axis=1)[ratings.notna()]
    ends = ratings.groupby(utterances["origin"]).agg(["min", "max"]).dropna()
    reach = ends["max"].max() - ends["min"].min()
    if not declared.all() and (declared.any() or (ends.max() - ends.min()).max() > _ALIKE * reach):
        ranges = ratings.groupby(utterances["corpus"]).agg(["min", "max"]).dropna()
        seen = "; ".join(f"{corpus}: {a:g} to {b:g}" for corpus, a, b in ranges.itertuples())
        raise XcError(
            f"The {name} ratings may be on different scales ({seen}). Declare each table's, as in "
            "--set table.scale=one:1..5,other:-1..1"
        )
    return np.asarray((ratings.to_numpy() - low) / (high - low))


def scales(utterances: pd.DataFrame) -> Doubles:
    """Give clips × 2: the ends of each one's scale, or 0 and 1 if it has none."""
    declared = utterances.reindex(columns=SCALE).to_numpy(float)
    return np.where(np.isnan(declared), (0.0, 1.0), declared)
