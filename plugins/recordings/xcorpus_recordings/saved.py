"""Knows the rows that `xc predict` has cut from recordings, when they are given again."""

from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

import pandas as pd

from xcorpus import Columns, Corpora, XcError, clip_names, read_columns
from xcorpus_formats import is_table

_PLACE = ["start", "end", "speaker", "channel"]
_ROUNDING = 0.05  # of a sum of probabilities that a spreadsheet has saved again


def are_timeline_rows(table: Corpora) -> list[bool]:
    """Mark them among a table's clips. A part that a user's table named has `#t=` in its name."""
    utterances, written = table.utterances, _bare(_saved_names(table.sources[0].path))
    if not written:
        return [False] * len(utterances)
    plain, named = set(written), _bare(clip_names(utterances))
    return [
        pd.notna(end) and file in plain and name not in plain
        for file, name, end in zip(_bare(utterances["file"]), named, utterances["end"], strict=True)
    ]


def _bare(names: Iterable[str]) -> list[str]:
    return [PureWindowsPath(name).name for name in names]


def _saved_names(path: Path) -> list[str]:
    if not (path.is_file() and is_table(path)):
        return []
    try:
        table = read_columns(path, ["file", "emotion", *_PLACE])
    except XcError:
        return []
    return table.cells["file"] if _has_probabilities(table) else []


def _has_probabilities(table: Columns) -> bool:
    """Whether the columns between `emotion` and `start` are some model's, and so sum to 1."""
    header = list(table.cells)
    classes = header[header.index("emotion") + 1 : header.index("start")]
    cells = pd.DataFrame({name: table.cells[name] for name in classes}).replace(
        ",", ".", regex=True
    )
    shares = cells.apply(pd.to_numeric, errors="coerce").dropna()
    is_soft = (shares % 1 > 0).any(axis=None)  # unlike labels that are coded as 0 and 1
    return bool(len(classes) > 1 and is_soft and (shares.sum(axis=1) - 1).abs().max() < _ROUNDING)
