"""From a row for each rater to a row for each clip, which keeps what their agreement needs."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from xcorpus.corpus.ratings import DIMENSIONS
from xcorpus.system.text_columns import TEXT

_MEANING = ["label", "emotion", "arousal", "valence"]


def merged(table: pd.DataFrame, refuse: Callable[[str], None]) -> tuple[pd.DataFrame, list[str]]:
    """Give each clip its raters' majority class and mean ratings, with notes.

    It gains `votes_EMOTION`, `arousal_raters` and `arousal_variance` with their siblings, and its
    `agreement`. A tie is no label.
    """
    rows = table[table["left_out"].isna()].drop(columns="rater")
    place = [name for name in ("file", "start", "end", "channel_index") if name in rows]
    clip = rows.fillna({"start": 0.0}).groupby(place, dropna=False, sort=False).ngroup()
    by_clip = rows.groupby(clip)
    if by_clip.ngroups == len(rows):
        return table, []
    clips, notes = by_clip.first(), []
    if (doubtful := by_clip["speaker"].nunique() > 1).any():
        refuse(f"The raters' rows of {clips['file'][doubtful].iloc[0]} name different speakers.")

    variances = []
    for name in (name for name in DIMENSIONS if f"{name}_rating" in rows):
        ratings = by_clip[f"{name}_rating"]
        clips[f"{name}_rating"], clips[f"{name}_raters"] = ratings.mean(), ratings.count()
        clips[f"{name}_variance"] = ratings.var(ddof=0)
        variances.append(ratings.var())
    disputed = pd.Series(np.nan, clips.index)
    if variances:
        spread = pd.concat(variances, axis=1).mean(axis=1)
        disputed = (spread > spread.median()).astype(float).where(spread.notna())

    votes = rows.groupby([clip, "emotion"]).size().unstack(fill_value=0)
    if len(votes):
        votes = votes.reindex(clips.index, fill_value=0)
        most, total = votes.max(axis=1), votes.sum(axis=1)
        tied = votes.eq(most, axis=0).sum(axis=1) > 1
        winners = votes.idxmax(axis=1).mask(tied | (total == 0))
        chosen = rows["emotion"] == clip.map(winners)
        clips[_MEANING] = rows.loc[chosen, _MEANING].groupby(clip).first().reindex(clips.index)
        clips = clips.join(votes.add_prefix("votes_"))
        disputed = (most < total).astype(float).where(total > 1)
        if ties := int((tied & (total > 0)).sum()):
            notes.append(f"the raters' votes are tied for {ties} clips, which so have no emotion.")
    clips["agreement"] = disputed.map({0: "clear", 1: "disputed"}).astype(TEXT)
    notes.insert(
        0, f"{len(rows)} rows by {table['rater'].nunique()} raters make {len(clips)} clips."
    )
    others = table[table["left_out"].notna()].drop(columns="rater")
    return pd.concat([clips, others], ignore_index=True), notes
