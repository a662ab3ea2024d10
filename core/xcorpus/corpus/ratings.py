"""Numeric ratings of arousal, valence and dominance, and the levels that they give."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from xcorpus.corpus.labels import LEVELS
from xcorpus.corpus.vocabulary import is_missing
from xcorpus.errors import XcError
from xcorpus.hooks.component import Doubles
from xcorpus.system.text_columns import TEXT

DIMENSIONS = ("arousal", "valence", "dominance")
"""What can be rated. A clip's ratings are in columns such as `arousal_rating`."""

RATINGS = [f"{name}_rating" for name in DIMENSIONS]
"""Those columns of the utterance table."""

SCALE = ["rating_low", "rating_high"]

_SLACK = 0.15  # of a scale, by which ratings may pass its ends, as some of IEMOCAP's do
_ALIKE = 0.2  # of the joint range, by which the ends of two undeclared scales may differ


def with_ratings(
    table: pd.DataFrame, scale: tuple[float, float] | None, refuse: Callable[[str], None]
) -> pd.DataFrame:
    """Turn a corpus's own columns of numbers into ratings. A column of words stays as it is."""
    for name, rating in zip(DIMENSIONS, RATINGS, strict=True):
        if (column := next((c for c in (f"own_{name}", name) if c in table), None)) is None:
            continue
        markers = list(filter(is_missing, table[column].dropna().unique()))
        cells = table[column].mask(table[column].isin(markers))
        numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
        numbers = numbers.where(np.isfinite(numbers))
        if not numbers.count() and not (scale and cells.str.contains(r"\d", na=False).any()):
            continue
        corpus = table["corpus"].iloc[0]
        if len(wrong := cells[cells.notna() & numbers.isna()]):
            refuse(
                f"{corpus} has '{wrong.iloc[0]:.40}' among its {name} ratings, for "
                f"{table['file'][wrong.index[0]]}. Give a number."
            )
        if scale:
            low, high = scale
            outside = numbers[((numbers - low) / (high - low) - 0.5).abs() > 0.5 + _SLACK]
            if len(outside):
                refuse(
                    f"{corpus} has the {name} rating {outside.iloc[0]:g}, outside its scale of "
                    f"{low:g} to {high:g}. Leave the cell empty if the clip was not rated."
                )
            table = table.assign(rating_low=float(low), rating_high=float(high))
        table = table.drop(columns=column).assign(**{rating: numbers})
    return table


def with_levels(table: pd.DataFrame, mapped: Collection[str]) -> pd.DataFrame:
    """Take arousal and valence from what a corpus says of each clip, unless the user mapped them.

    Ratings are split at the scale's middle. Without a scale they give no level.
    """
    for name in (name for name in LEVELS if name not in mapped):
        words = table.get(f"own_{name}", pd.Series(dtype=TEXT)).str.lower()
        if f"{name}_rating" in table:
            side = np.sign(table[f"{name}_rating"] - table.reindex(columns=SCALE).mean(axis=1))
            levels = dict(zip((-1, 1), LEVELS[name], strict=True))
            table[name] = pd.Series(side).map(levels).astype(TEXT)
            table[f"{name}_source"] = "rating"
        elif words.count() and words.dropna().isin(LEVELS[name]).all():
            table[name], table[f"{name}_source"] = words, "column"
    return table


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
