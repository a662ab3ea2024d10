"""Rows that list a clip a second time."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from xcorpus import DIMENSIONS, Source, emotion_name, fold

_ROW_NAME = re.compile(r"(?:row|utt|utterance|clip|segment)?[-_ ]?(?:id|index|key|no|nr|number)?")


def repeated_rows(
    source: Source, table: pd.DataFrame, further: Sequence[str], refuse: Callable[[str], None]
) -> dict[int, str]:
    """Give the reason to leave out each row but a clip's first, and refuse rows that disagree."""
    place = [name for name in ("file", "start", "end", "channel_index", "rater") if name in table]
    used = table[table["left_out"].isna()].fillna({"start": 0.0})
    if (repeated := used[used.duplicated(place, keep=False)]).empty:
        return {}
    is_table = source.loader == "table"
    compared = [  # a column that names each row cannot agree
        name
        for name in used.filter(list(further)).columns
        if name.removeprefix("own_") in DIMENSIONS
        or (is_table and not (_ROW_NAME.fullmatch(name) and used[name].is_unique))
    ]
    cells = dict(zip(repeated.index, repeated[compared].fillna("").to_numpy(), strict=True))
    raters = ""
    if is_table and "rater" not in table:
        raters = " If the rows are by several raters, add --set table.rater=COLUMN."
    first, reasons = dict[int, Any](), dict[Any, str]()
    about = repeated[["file", "label", "speaker"]].fillna("").itertuples()
    for number, clip in zip(repeated.groupby(place, dropna=False).ngroup(), about, strict=True):
        if (other := first.setdefault(number, clip)) is clip:
            continue
        reason = "a repeated row; the clip is used once"
        if emotion_name(other.label) != emotion_name(str(clip.label)):
            refuse(
                f"{source.path} lists {clip.file!s} twice, as {other.label or None} and as "
                f"{clip.label or None!s}. Keep one row, or give each its start and end.{raters}"
            )
        elif (differs := cells[clip.Index] != cells[other.Index]).any():
            names = [n.removeprefix("own_") for n in itertools.compress(compared, differs)]
            reason = f"a second row for the clip, which differs in {', '.join(names[:8])}"
            refuse(f"{source.path} lists {clip.file!s} in {reason}. Keep one row.{raters}")
        if fold(other.speaker) != fold(str(clip.speaker)):
            reason += f", as speaker {other.speaker}'s, though this row says {clip.speaker!s}"
        reasons[clip.Index] = reason
    return reasons
