"""Features as Parquet, CSV or ARFF. pandas and Arrow are imported when one is used."""

from __future__ import annotations

import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xcorpus

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_AT_ONCE = 4096
_TEXT_COLUMNS = ["file", "speaker", "emotion"]
_ARFF_ESCAPES = dict(zip("\\'\"%\n\r\t", "\\'\"%nrt", strict=True))
_ARFF_ESCAPING = str.maketrans({plain: "\\" + letter for plain, letter in _ARFF_ESCAPES.items()})
_ARFF_VALUE = r"'(?:[^'\\]|\\.)*'|[^,\s]+"


class Parquet(xcorpus.FeatureFormat):
    """Features as Parquet."""

    name, extensions = "parquet", (".parquet",)

    def write(self, table: DataFrame, file: Path) -> None:
        import pyarrow as pa
        from pyarrow import parquet

        blocks = _blocks(*_text_and_numbers(table))
        first = next(blocks)
        plain = dict.fromkeys(["use_dictionary", "write_statistics", "store_schema"], False)
        with (
            pa.output_stream(file, compression=None, buffer_size=1 << 20) as stream,
            parquet.ParquetWriter(stream, first.schema, compression="none", **plain) as writer,
        ):
            for block in itertools.chain([first], blocks):
                writer.write_table(block)

    def read(self, file: Path) -> DataFrame:
        import pandas as pd

        return pd.read_parquet(file)


class Csv(xcorpus.FeatureFormat):
    """Features as CSV."""

    name, extensions = "csv", (".csv",)

    def write(self, table: DataFrame, file: Path) -> None:
        text, numbers = _text_and_numbers(table)
        xcorpus.write_csv(table.head(0), file)
        with file.open("ab") as stream:
            stream.writelines(map(_csv_lines, _blocks(xcorpus.defused(text), numbers)))

    def read(self, file: Path) -> DataFrame:
        from xcorpus import read_csv

        table = read_csv(file, _TEXT_COLUMNS).rename(columns=xcorpus.restored)
        return table.astype(dict.fromkeys(table.select_dtypes("number"), "float32"))


class Arff(xcorpus.FeatureFormat):
    """Features as Weka's ARFF."""

    name, extensions = "arff", (".arff",)

    def write(self, table: DataFrame, file: Path) -> None:
        text, numbers = _text_and_numbers(table)
        kinds = dict.fromkeys(text, "string")
        if emotions := ",".join(map(_quoted, sorted(text["emotion"].dropna().unique()))):
            kinds["emotion"] = f"{{{emotions}}}"
        header = [
            f"@relation {_quoted(table.attrs.get('name', 'features'))}",
            *(f"@attribute {name} {kind}" for name, kind in kinds.items()),
            *(f"@attribute {_quoted(name)} numeric" for name in numbers),
            "@data\n",
        ]
        starts = (",".join(map(_quoted, row)) for row in text.itertuples(index=False))
        with file.open("wb") as stream:
            stream.write("\n".join(header).encode())
            for block in _blocks(text[[]], numbers):
                for line in _csv_lines(block).splitlines():
                    stream.write(f"{next(starts)},".encode() + line + b"\n")

    def read(self, file: Path) -> DataFrame:
        import pandas as pd

        header, data = re.split(r"(?im)^@data\s*$", file.read_text("utf-8"), maxsplit=1)
        attributes = re.findall(rf"(?im)^@attribute\s+({_ARFF_VALUE})\s+(numeric|real)?", header)
        kinds = {_plain(name): "float32" if real else xcorpus.TEXT for name, real in attributes}
        lines = (line for line in data.split("\n") if line and not line.startswith("%"))
        rows = [[*map(_plain, re.findall(_ARFF_VALUE, line))] for line in lines]
        return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def _text_and_numbers(table: DataFrame) -> tuple[DataFrame, DataFrame]:
    first = int((table.dtypes == "float32").argmax())
    return table.iloc[:, :first], table.iloc[:, first:]


def _blocks(text: DataFrame, numbers: DataFrame) -> Iterator[Any]:
    """Yield Arrow tables, far quicker than Arrow makes them of thousands of columns."""
    import pyarrow as pa

    for at in range(0, len(text), _ROWS_AT_ONCE):
        rows = slice(at, at + _ROWS_AT_ONCE)
        arrays = [pa.array(text[column].iloc[rows], pa.string()) for column in text]
        block = numbers.iloc[rows].to_numpy()
        values = pa.array(block.T.ravel())
        arrays += [values.slice(start, len(block)) for start in range(0, len(values), len(block))]
        yield pa.Table.from_arrays(arrays, [*text.columns, *numbers.columns])


def _csv_lines(block: Any) -> bytes:
    from pyarrow import csv

    csv.write_csv(block, lines := io.BytesIO(), csv.WriteOptions(include_header=False))
    return lines.getvalue()


def _quoted(text: object) -> str:
    return f"'{text.translate(_ARFF_ESCAPING)}'" if isinstance(text, str) else "?"


def _plain(value: str) -> str | None:
    if not value.startswith("'"):
        return None if value == "?" else value
    plain = {letter: plain for plain, letter in _ARFF_ESCAPES.items()}
    return re.sub(r"\\(.)", lambda escape: plain.get(escape[1], escape[1]), value[1:-1])
