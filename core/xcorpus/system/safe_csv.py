"""CSV in which users' text stays text when a spreadsheet opens it."""

import re
from pathlib import Path

import pandas as pd

from xcorpus.system.text_columns import TEXT

_FORMULA = r"'*[=+\-@\t\r]"


def defused(table: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before each text cell or column name that would start a formula."""

    def defuse(text: "pd.Series[str]") -> "pd.Series[str]":
        return text.mask(text.str.match(_FORMULA, na=False), "'" + text)

    table = table.copy()
    for at, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            table.isetitem(at, defuse(table.iloc[:, at].astype(TEXT)))  # type: ignore[arg-type]
    return table.set_axis(defuse(pd.Series(table.columns, dtype=TEXT)).tolist(), axis=1)


def restored(cell: str) -> str:
    """Undo `defused` for one cell."""
    return cell[1:] if cell[:1] == "'" and re.match(_FORMULA, cell[1:]) else cell


def _text(table: pd.DataFrame) -> str:
    """Give a defused table's lines. A cell with either kind of line break is quoted."""
    # Python quotes a carriage return only if the terminator holds one. Every other piece between
    # quotation marks lies outside the cells.
    pieces = defused(table).to_csv(index=False, lineterminator="\r\n").split('"')
    pieces[::2] = [piece.replace("\r\n", "\n") for piece in pieces[::2]]
    return '"'.join(pieces)


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Save a table as UTF-8 CSV."""
    path.write_text(_text(table), encoding="utf-8", newline="")


def read_csv(path: Path, text: list[str]) -> pd.DataFrame:
    """Load what `write_csv` saved. The columns in `text` stay text, be it `03` or `NA`."""
    table = pd.read_csv(
        path,
        dtype=dict.fromkeys(text, TEXT),
        keep_default_na=False,
        na_values=[""],
    )
    for name in text:
        table[name] = table[name].map(restored, na_action="ignore").astype(TEXT)
    return table
