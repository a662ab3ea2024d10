"""Rows that `xc predict` has saved, and is given again."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from xcorpus import XcError
from xcorpus_formats import is_table, read_columns
from xcorpus_models.explaining.explanation import COLUMNS
from xcorpus_models.model import Card
from xcorpus_recordings import Row


def as_first_given(rows: Sequence[Row], inputs: Sequence[Any], card: Card) -> list[Row]:
    """Keep a saved row's name as it is written, and let the new answer take the place of its own.

    Ratings stay, since columns of those names may as well be people's.
    """
    rows, classes = list(rows), set(card.classes)
    answered = [at for at, row in enumerate(rows) if classes <= set(row.columns or ())]
    written = {Path(name).name for name in (_saved_names(inputs, card.classes) if answered else ())}
    for at in answered:
        row = rows[at]
        is_plain = Path(row.file).name in written and Path(row.name).name not in written
        rows[at] = row._replace(
            name=row.file if is_plain else row.name,
            columns=row.columns if card.scale else _without_answer(row.columns or {}, card.classes),
        )
    return rows


def _without_answer(columns: Mapping[str, Any], classes: Sequence[str]) -> dict[str, Any]:
    answer = {"emotion", *classes, *(COLUMNS if columns.keys() >= set(COLUMNS) else ())}
    return {name: cell for name, cell in columns.items() if name not in answer}


def _saved_names(inputs: Sequence[Any], classes: Sequence[str]) -> Iterator[str]:
    """Give the `file` cells of the tables that have all of `xc predict`'s columns."""
    header = ["file", *classes, "start", "end", "speaker", "channel"]
    for given in inputs:
        if isinstance(given, pd.DataFrame):
            yield from map(str, given["file"]) if set(header) <= set(given) else ()
        elif isinstance(given, str | os.PathLike) and is_table(Path(given)):
            with contextlib.suppress(XcError):
                yield from read_columns(Path(given), header).cells["file"]
