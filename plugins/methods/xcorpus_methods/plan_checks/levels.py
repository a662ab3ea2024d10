"""Where levels of arousal and valence come from."""

from collections.abc import Iterator

import pandas as pd

from xcorpus import SCALE, Note, XcError


def level_sources(utterances: pd.DataFrame, name: str) -> Iterator[str]:
    """Say where each corpus's levels of arousal or valence come from."""
    if f"{name}_source" not in utterances:
        return
    for corpus, clips in utterances.groupby("corpus", sort=False):
        sources = set(clips[f"{name}_source"].dropna())
        if "rating" not in sources:
            source = "its own" if sources else "mapped from its emotions"
            yield Note(f"The levels of {name} in {corpus} were {source}.", "levels")
            continue
        middle = clips.reindex(columns=SCALE).iloc[0].mean()
        count = int((clips[f"{name}_rating"] == middle).sum())
        text = f"The levels of {name} in {corpus} were its ratings, split at {middle:g}"
        if count:
            text += f", which left {count} clips at that value without a level"
        yield Note(f"{text}.", "levels")


def check_levels(utterances: pd.DataFrame, name: str) -> None:
    """Refuse to split ratings whose scale nobody has declared."""
    known = utterances.reindex(columns=[f"{name}_source", SCALE[0]])
    if (unscaled := (known.iloc[:, 0] == "rating") & known[SCALE[0]].isna()).any():
        raise XcError(
            f"{utterances['corpus'][unscaled].iloc[0]} has {name} ratings, which are split at "
            "their scale's middle. Declare the scale, as in --set table.scale=1..5"
        )
