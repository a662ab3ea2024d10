"""A table of finished text, which the page and LaTeX both show."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import pandas as pd

from xcorpus_report.wording import MINUS, MISSING

LONG_CELL = 36
"""Above so many characters, a cell may break anywhere."""
ABOVE, BELOW = "↑", "↓"
"""Marks that follow a number."""

_NUMBER = re.compile(rf"[-+{MINUS}<]? ?\d[\d.,e%+-]*( \(.*\)| ±\d+|[{ABOVE}{BELOW}])?|{MISSING}|")


@dataclass(frozen=True)
class Table:
    """A header and rows of text."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    tight: bool = False
    """Whether LaTeX sets it small and close, to fit one column."""
    bold: frozenset[tuple[int, int]] = frozenset()
    """Cells by row and column."""

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """Write out a DataFrame, without its index."""
        columns = [numbers(column.tolist()) for _, column in frame.items()]
        return cls([str(name) for name in frame.columns], list(zip(*columns, strict=True)))

    @classmethod
    def of_rows(cls, rows: Sequence[Mapping[str, object]]) -> "Table":
        """Write out rows that name their cells. An empty cell is marked as missing."""
        return cls(list(rows[0]), [[str(cell) or MISSING for cell in row.values()] for row in rows])

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold only numbers, and so are aligned on the right."""
        return [
            at > 0 and all(_NUMBER.fullmatch(row[at]) for row in self.rows)
            for at in range(len(self.header))
        ]

    @property
    def least_width(self) -> int:
        """How many characters a row needs if text breaks between its words, and numbers do not."""
        width = 0
        for numeric, name, *cells in zip(self.numeric, self.header, *self.rows, strict=True):
            unbroken = name.split() + (cells if numeric else " ".join(cells).split())
            width += 2 + min(max(map(len, unbroken), default=0), LONG_CELL)
        return width

    def if_varying(self, *names: str) -> "Table":
        """Keep each of these columns only if its rows differ."""
        same = [h for at, h in enumerate(self.header) if len({row[at] for row in self.rows}) < 2]
        return self.dropping(*set(names).intersection(same))

    def dropping(self, *names: str) -> "Table":
        """Drop these columns."""
        kept = [at for at, name in enumerate(self.header) if name not in names]
        return Table([self.header[at] for at in kept], [[r[at] for at in kept] for r in self.rows])


def numbers(values: Sequence[Any]) -> list[str]:
    """Write a column. Its floats share their decimals: as few as they need, and two at most."""

    def is_float(value: Any) -> bool:
        return isinstance(value, Real) and not isinstance(value, Integral)

    floats = [float(value) for value in values if is_float(value) and math.isfinite(value)]
    exact = (n for n in (0, 1) if all(math.isclose(round(v, n), v, abs_tol=1e-9) for v in floats))
    decimals = next(exact, 2)

    def written(value: Any) -> str:
        if pd.isna(value) is True:
            return MISSING
        if not is_float(value):
            return str(value)
        tiny = 1e-9 < abs(value) < 0.01  # two decimals would make a small p-value zero
        return re.sub("^-", MINUS, f"{value:.2g}" if tiny else f"{value:z.{decimals}f}")

    return list(map(written, values))
