"""Reads a corpus's ratings of arousal, valence and dominance, and the levels that they give."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from xcorpus import DIMENSIONS, LEVELS, RATINGS, SCALE, TEXT, is_missing

_SLACK = 0.15  # of a scale, by which ratings may pass its ends, as some of IEMOCAP's do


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
