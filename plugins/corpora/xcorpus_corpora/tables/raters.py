"""From a row for each rater to a row for each clip, which keeps what their agreement needs."""

import bisect
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from xcorpus import DIMENSIONS, TEXT, Doubles

_MEANING = ["label", "emotion", "arousal", "valence"]
_SAME_REGION = 0.5  # the share of their joint length that two regions must exceed in common


def merged(table: pd.DataFrame, refuse: Callable[[str], None]) -> tuple[pd.DataFrame, list[str]]:
    """Give each clip its raters' majority class and mean ratings, with notes.

    It gains `votes_EMOTION`, `arousal_raters` and `arousal_variance` with their siblings, and its
    `agreement`. A tie is no label.
    """
    rows, notes = _aligned(table[table["left_out"].isna()])
    rows = rows.drop(columns="rater")
    place = [name for name in ("file", "start", "end", "channel_index") if name in rows]
    clip = rows.fillna({"start": 0.0}).groupby(place, dropna=False, sort=False).ngroup()
    by_clip = rows.groupby(clip)
    if by_clip.ngroups == len(rows):
        return table, []
    clips = by_clip.first()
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
    if len(votes) or variances:
        clips["agreement"] = disputed.map({0: "clear", 1: "disputed"}).astype(TEXT)
    else:  # any labels are plain columns, in which one rater must not stand for all
        further = clips.columns.difference([*place, "corpus", "speaker"])
        clips[further] = clips[further].mask(by_clip[list(further)].nunique() > 1)
    notes.insert(
        0, f"{len(rows)} rows by {table['rater'].nunique()} raters make {len(clips)} clips."
    )
    others = table[table["left_out"].notna()].drop(columns="rater")
    return pd.concat([clips, others], ignore_index=True), notes


def _aligned(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Give regions that several raters drew around the same speech their median start and end."""
    timed = rows[rows["end"].notna() & rows["rater"].notna()].fillna({"start": 0.0})
    times, count = dict[int, Doubles](), 0
    voice = [name for name in ("file", "channel_index") if name in rows]
    for _, regions in timed.groupby(voice, dropna=False, sort=False):
        spans = regions[["start", "end"]].to_numpy()
        for members in _same_regions(regions):
            times |= dict.fromkeys(
                regions.index[members], np.median(spans[members], axis=0).round(6)
            )
            count += 1
    if not count:
        return rows, []
    rows = rows.copy()
    rows.loc[list(times), ["start", "end"]] = np.array(list(times.values()))
    return rows, [f"raters drew {count} clips differently, which have their median start and end."]


def _same_regions(rows: pd.DataFrame) -> Iterator[list[int]]:
    """Group one recording's rows, the most alike first, with no rater twice and one speaker."""
    raters, speakers = rows["rater"].tolist(), rows["speaker"].fillna("").tolist()
    drawn: dict[tuple[float, float], list[int]] = {}
    for at, span in enumerate(zip(rows["start"], rows["end"], strict=True)):
        drawn.setdefault(span, []).append(at)
    spans, pairs = sorted(drawn), []
    for at, (start, end) in enumerate(spans):
        for later in range(at + 1, bisect.bisect(spans, (end - _SAME_REGION * (end - start),))):
            begins, ends = spans[later]
            if (share := (min(end, ends) - begins) / (max(end, ends) - start)) > _SAME_REGION:
                pairs.append((-share, at, later))
    groups = [[at] for at in range(len(spans))]
    for _, one, other in sorted(pairs):
        both = groups[one] + groups[other]
        members = [row for at in both for row in drawn[spans[at]]]
        distinct = len({raters[row] for row in members}) == len(members)
        if distinct and len({speakers[row] for row in members} - {""}) < 2:
            for at in both:
                groups[at] = both
    for at, group in enumerate(groups):
        if len(group) > 1 and at == group[0]:
            yield [row for each in group for row in drawn[spans[each]]]
