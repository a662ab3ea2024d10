"""The rows that inputs become."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xcorpus import TEXT


class Row(NamedTuple):
    """A clip or a segment. `number` orders the clips, and a recording's segments share it."""

    number: int
    file: str
    name: str
    """The file, with the fragment that names a table's part of it."""
    start: float | None = None
    end: float | None = None
    speaker: str | None = None
    channel: str | None = None
    person: str | None = None
    """The same for rows by one voice of one `corpus`, or of one recording."""
    corpus: str = "the input"
    columns: Mapping[str, Any] | None = None
    reason: str | None = None
    """Why it gets no answer."""

    @property
    def guessed(self) -> bool:
        """Whether its speaker was told by the voice alone."""
        return str((self.columns or {}).get("guessed")).lower() == "true"  # a saved row has text


def in_order(rows: Sequence[Row]) -> list[int]:
    """Give the rows' places, in the order of the inputs and then of time."""
    keys = [(row.number, math.inf if row.start is None else row.start) for row in rows]
    return sorted(range(len(rows)), key=keys.__getitem__)


def row_columns(rows: Sequence[Row], taken: Sequence[str] = ()) -> dict[str, Any]:
    """Give the columns that follow `file`. A segmenter's gets `own_` if its name is `taken`."""
    columns: dict[str, Any] = {
        "start": np.array([row.start for row in rows], float),
        "end": np.array([row.end for row in rows], float),
        "speaker": pd.array([row.speaker for row in rows], TEXT),
        "channel": pd.array([row.channel for row in rows], TEXT),
    }
    for name in dict.fromkeys(name for row in rows for name in row.columns or ()):
        free = f"own_{name}" if name in (*columns, *taken, "file") else name
        columns[free] = [(row.columns or {}).get(name) for row in rows]
    return columns


def reasons_by_name(rows: Sequence[Row]) -> dict[str, str]:
    """Say for each file or row why it gets no answer, or why some of its segments get none."""
    places = dict.fromkeys(
        row._replace(number=0, columns=None, corpus="", person="") for row in rows
    )
    counts, reasons = Counter(row.name for row in places), defaultdict(list)
    for (name, reason), count in Counter((row.name, row.reason) for row in places).items():
        if reason:
            share = "" if count == counts[name] else f", in {count} of {counts[name]} rows"
            reasons[name].append(reason + share)
    return {name: "; ".join(parts) for name, parts in reasons.items()}
