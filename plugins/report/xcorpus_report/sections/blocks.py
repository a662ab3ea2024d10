"""What a section of the report is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from xcorpus_report.plots.panels import Panel
from xcorpus_report.statistics.analyses import SETTING
from xcorpus_report.wording import MISSING
from xcorpus_report.writers.tables import Table

Cells = Mapping[str, str | Callable[[Mapping[Any, Any]], object]]
"""For each heading, a column of the rows or a function of a row."""

MOST_OPEN_ROWS = 24
_HEADINGS = {"classes": "predicting", "condition": "audio"}


@dataclass(frozen=True)
class Block:
    """Panels or a table, saved as `figures/NAME.pdf` or `tables/NAME.tex` if it has a name.

    A `folded` block shows only its title until the reader opens it.
    """

    name: str
    title: str
    caption: str = ""
    panels: Sequence[Panel] = ()
    table: Table | None = None
    folded: bool = False
    across: int | None = None
    """The most panels in a row."""


@dataclass(frozen=True)
class Section:
    """A heading, paragraphs, a list of points and blocks, in that order."""

    anchor: str
    title: str
    paragraphs: Sequence[str] = ()
    blocks: Sequence[Block] = ()
    points: Sequence[str] = ()


def table_block(name: str, title: str, caption: str, rows: pd.DataFrame, cells: Cells) -> Block:
    """Make a table that starts with what tells its rows' evaluations apart."""
    if "target" in rows and "classes" in rows:
        levels = (rows["metric"] == "uar") & (rows["target"] != "emotion")
        rows = rows.assign(classes=rows["classes"].mask(levels, rows["target"] + " level"))
    keys = [key for key in (*SETTING, "condition") if key in rows and key not in cells.values()]
    keys = [key for key in keys if key == "test" or rows[key].nunique() > 1]
    if {"task", "classes"} <= set(keys) and rows.groupby("classes")["task"].nunique().max() == 1:
        keys.remove("task")
    columns = [*keys, *cells.values()]
    body = [
        [str(cell(row) if callable(cell) else row[cell]) or MISSING for cell in columns]
        for row in rows.to_dict("records")
    ]
    table = Table([*(_HEADINGS.get(key, key) for key in keys), *cells], body)
    return Block(name, title, caption, table=table, folded=len(body) > MOST_OPEN_ROWS)
