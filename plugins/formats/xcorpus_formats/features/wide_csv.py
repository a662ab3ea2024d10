"""Reads CSV with thousands of columns of numbers, which the table readers would take as text."""

import codecs
import csv
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

import xcorpus
from xcorpus import XcError
from xcorpus_formats.features.files import FILE_COLUMNS, OWN_COLUMNS, TIMES

_TEXT_COLUMNS = (*OWN_COLUMNS, *FILE_COLUMNS, "channel")


def read_wide_csv(file: Path) -> pd.DataFrame:
    """Read fractions as float32, and times as float64.

    Files, speakers and labels stay text, be it `03` or `NA`. So do the columns that the first row
    quotes, unless it quotes all.
    """
    with file.open("rb") as raw:
        wide = raw.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    with file.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as stream:
        header, first = stream.readline(), stream.readline()
    delimiter = max(",;\t|", key=header.count)
    names = next(csv.reader([header], delimiter=delimiter), [])
    cells = re.findall(rf'(?:^|[{delimiter}])((?:"[^"]*")+|[^{delimiter}\n]*)', first)
    quoted = [name for name, cell in zip(names, cells, strict=False) if cell.startswith('"')]
    strings = [name for name in names if xcorpus.fold(name) in _TEXT_COLUMNS]
    strings += quoted if len(quoted) < len(names) else []
    commas = any(re.fullmatch(r'"?-?\d+,\d+"?', cell) for cell in cells) and delimiter != ","
    try:
        table = arrow_csv.read_csv(
            file,
            arrow_csv.ReadOptions(encoding="utf-16" if wide else "utf8", block_size=1 << 24),
            arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(strings, pa.string()),
                decimal_point="," if commas else ".",
            ),
        )
    except (pa.ArrowInvalid, UnicodeError) as error:
        raise XcError(
            f"Cannot read {file}: {error!s:.200}. It must be UTF-8, with the header in its first "
            "line and as many cells in each row."
        ) from error
    columns: list[pd.Series] = []
    fractional = [pa.float64(), pa.null()]
    if names[:3] == OWN_COLUMNS and names[0] in quoted:  # xc writes the feature 2.0 as 2
        fractional.append(pa.int64())
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.type == pa.string():
            values = column.to_pandas().map(xcorpus.restored).astype(xcorpus.TEXT)
            columns.append(values.mask(values == ""))
        elif column.type in fractional or (name in TIMES and column.type == pa.int64()):
            wanted = pa.float64() if name in TIMES else pa.float32()
            columns.append(column.cast(wanted, safe=False).to_pandas())
        else:
            columns.append(column.to_pandas())
    return pd.concat(columns, axis=1, keys=list(map(xcorpus.restored, table.column_names)))
