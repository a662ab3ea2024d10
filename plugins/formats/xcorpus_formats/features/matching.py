"""Finds the clips that the rows of somebody else's table mean, by name, times and channel."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus import Ids, Rows, XcError

FRAGMENT = re.compile(
    r"#(?=t=|channel=)(?:t=(?P<start>[\d.e+-]*)(?:,(?P<end>[\d.e+-]+))?)?&?"
    r"(?:channel=(?P<channel>[^/\\]+))?$"
)
"""How `clip_names` ends the name of a file's part, as in `a.wav#t=0.25,1&channel=left`."""

_SAME_TIME = 0.0051  # seconds, so that times may be rounded to hundredths
_PARTS = ["start", "end", "channel", "channel_index"]


class Matches(NamedTuple):
    """For each row, its clip's place or -1, and how many folders above the two files are alike."""

    places: Rows
    folders: Rows


def match_clips(rows: pd.DataFrame, utterances: pd.DataFrame, source: object) -> Matches:
    """Find each row's clip: of those with its name, times and channel, the nearest by its path.

    `rows` has `file`, and perhaps `start`, `end`, `channel` and `channel_index`. The extension may
    differ or be missing. A clip that is a whole file takes any times. `source` is for messages.
    """
    rows, clips = _with_fragments_apart(rows), _parts(utterances)
    paths = [str(file).replace("\\", "/").split("/") for file in (*rows["file"], *clips["file"])]
    names, stems = _stems(paths, len(rows))
    rows["stem"], clips["stem"] = stems[: len(rows)], stems[len(rows) :]
    named = pd.MultiIndex.from_frame(rows[["stem", "channel"]]).isin(
        pd.MultiIndex.from_frame(clips[["stem", "channel"]])
    )
    rows["by_name"] = (rows["channel"] != "") & (named | rows["channel_index"].isna())
    places, folders = np.full((2, len(rows)), -1, np.intp)
    for depth, keys in reversed(list(enumerate(_keys(paths, stems, len(rows))))):
        left = rows.assign(key=keys[: len(rows)])[places < 0]
        pairs = _pairs(left[left["key"] >= 0], clips.assign(key=keys[len(rows) :]))
        best = pairs[pairs["gap"] == pairs.groupby("at")["gap"].transform("min")]
        if (twice := best["at"].duplicated()).any():
            raise XcError(
                f"In {source}, {names[best['at'][twice].min()]} may be any of several clips. Give "
                "its folder or channel."
            )
        places[best["at"]], folders[best["at"]] = best["at_clip"], depth
    return Matches(places, folders)


def _parts(table: pd.DataFrame) -> pd.DataFrame:
    parts = table.reindex(columns=["file", *_PARTS]).reset_index(drop=True)
    parts = parts.astype({"start": float, "end": float, "channel_index": float, "file": object})
    channels = parts["channel"].astype(object).to_numpy(na_value="")
    return parts.assign(at=parts.index, start=parts["start"].fillna(0.0), channel=channels)


def _with_fragments_apart(table: pd.DataFrame) -> pd.DataFrame:
    rows = _parts(table)
    if len(marked := rows["file"][rows["file"].str.contains("#", regex=False)]):
        parts = marked.str.extract(FRAGMENT)
        rows.loc[marked.index, "file"] = marked.str.replace(FRAGMENT, "", regex=True)
        times = parts[["start", "end"]].apply(pd.to_numeric, errors="coerce").astype(float)
        rows.update(times.assign(channel=parts["channel"].astype(object)))
    return rows


def _stems(paths: Sequence[list[str]], n_rows: int) -> tuple[list[str], Ids]:
    """Give the files' names, and a number for each stem. A row's whole name may be a stem."""
    names = [path[-1] for path in paths]
    stems = [name.rpartition(".")[0] or name for name in names]
    known = set(stems[n_rows:])
    for at, name in enumerate(names[:n_rows]):
        if name in known or stems[at] not in known:
            stems[at] = name
    return names, pd.factorize(np.array(stems, object))[0]


def _keys(paths: Sequence[list[str]], keys: Ids, n_rows: int) -> Iterator[Ids]:
    """Number the paths' ends, with one more folder each time. -1 is for ends on one side only."""
    for depth in range(2, max(map(len, paths), default=0) + 2):
        shared = np.isin(keys, np.intersect1d(keys[:n_rows], keys[n_rows:])) & (keys >= 0)
        if not shared.any():
            return
        yield np.where(shared, keys, -1)
        folders = [path[-depth] if len(path) >= depth else None for path in paths]
        codes = pd.factorize(np.array(folders, object))[0]
        keys = np.where(shared & (codes >= 0), pd.factorize(keys * len(paths) + codes)[0], -1)


def _pairs(rows: pd.DataFrame, clips: pd.DataFrame) -> pd.DataFrame:
    """Give the rows and clips of one key that fit, and the gap between their times."""
    clips = clips[clips["key"].isin(rows["key"])].drop(columns="file")
    clips = clips.groupby(["key", *_PARTS], dropna=False).head(2)  # which show that it is unclear
    whole, width = (clips["start"] == 0) & clips["end"].isna(), 2 * _SAME_TIME
    slots = clips[~whole].assign(slot=clips["start"][~whole] // width)
    first = (rows["start"] - _SAME_TIME) // width
    joins = [rows.merge(clips[whole], on="key", suffixes=("", "_clip")).assign(whole=True)]
    for slot in (first, first + 1):
        near = rows.assign(slot=slot).merge(slots, on=["key", "slot"], suffixes=("", "_clip"))
        joins.append(near.assign(whole=False))
    pairs = pd.concat([join for join in joins if len(join)] or joins[:1], ignore_index=True)
    gap = np.fmax(abs(pairs["start"] - pairs["start_clip"]), abs(pairs["end"] - pairs["end_clip"]))
    close = (gap <= _SAME_TIME) & (pairs["end_clip"].isna() | pairs["end"].notna())
    other_index = abs(pairs["channel_index"] - pairs["channel_index_clip"]) > 0
    channel = np.where(pairs["by_name"], pairs["channel"] == pairs["channel_clip"], ~other_index)
    fitting = np.flatnonzero(channel & (close | pairs["whole"]))
    return pairs.assign(gap=np.where(close, gap, np.inf)).take(fitting)
