"""Features as Parquet, CSV, ARFF or NumPy's arrays. Their libraries are imported on use."""

from __future__ import annotations

import io
import itertools
import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xcorpus

if TYPE_CHECKING:
    from pandas import DataFrame

OWN_COLUMNS = ["file", "speaker", "emotion"]
"""Those with which `xc extract` starts."""
FILE_COLUMNS = "file files path paths filename file_name filepath file_path wav name key id".split()
"""What others call the column of audio files, the likeliest first."""
TIMES = ("start", "end")

_ROWS_AT_ONCE = 4096
_MATRIX, _NAMES = "features", "feature_names"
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

        table = pd.read_parquet(file)
        return table.reset_index(drop=table.index.dtype.kind == "i" and not table.index.name)


class Csv(xcorpus.FeatureFormat):
    """Features as CSV."""

    name, extensions = "csv", (".csv",)

    def write(self, table: DataFrame, file: Path) -> None:
        text, numbers = _text_and_numbers(table)
        further = text.select_dtypes(exclude="number").columns.difference(OWN_COLUMNS)
        text = text.astype(dict.fromkeys(further, xcorpus.TEXT))
        text = text.fillna(dict.fromkeys(further, ""))  # quoted, by which they are known as text
        xcorpus.write_csv(table.head(0), file)
        with file.open("ab") as stream:
            stream.writelines(map(_csv_lines, _blocks(xcorpus.defused(text), numbers)))

    def read(self, file: Path) -> DataFrame:
        from xcorpus_formats.features.wide_csv import read_wide_csv

        return read_wide_csv(file)


class Npz(xcorpus.FeatureFormat):
    """Features as NumPy's arrays: `file` beside a matrix, or a vector under each file's name."""

    name = "npz"
    extensions: Sequence[str] = (".npz",)

    def write(self, table: DataFrame, file: Path) -> None:
        import numpy as np

        text, numbers = _text_and_numbers(table)
        arrays: dict[str, Any] = {
            str(name): cells.to_numpy() if name in TIMES else np.array(cells.fillna(""), str)
            for name, cells in text.items()
        }
        arrays |= {_MATRIX: numbers.to_numpy(), _NAMES: np.array(numbers.columns, str)}
        with zipfile.ZipFile(file, "w") as archive:  # savez takes no array called `file`
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                    np.save(stream, array)

    def read(self, file: Path) -> DataFrame:
        import numpy as np
        import pandas as pd

        try:
            with np.load(file) as archive:
                arrays = dict(archive)
        except (ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise xcorpus.XcError(
                f"{file} must hold arrays of numbers and text, and no pickled objects. Save it "
                "with np.savez(path, files=np.array(names, str), features=matrix)."
            ) from error
        if all(array.dtype.kind == "f" for array in arrays.values()):
            vectors = pd.Series([array.squeeze() for array in arrays.values()], dtype=object)
            return pd.DataFrame({"file": list(arrays), _MATRIX: vectors})
        names = arrays.pop(_NAMES, None)
        if len({array.shape[:1] for array in arrays.values()}) > 1:
            shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
            raise xcorpus.XcError(f"Each array in {file} needs a row for each clip: {shapes}.")
        columns = []
        for name, array in arrays.items():
            if name == _MATRIX and names is not None:
                columns.append(pd.DataFrame(array, columns=names))
            elif array.dtype.kind in "SU":
                text = pd.DataFrame({name: array.astype(str)}, dtype=xcorpus.TEXT)
                columns.append(text.mask(text == ""))
            else:
                columns.append(pd.DataFrame({name: array if array.ndim == 1 else list(array)}))
        return pd.concat(columns, axis=1)


class Arff(xcorpus.FeatureFormat):
    """Features as Weka's ARFF."""

    name, extensions = "arff", (".arff",)

    def write(self, table: DataFrame, file: Path) -> None:
        text, numbers = _text_and_numbers(table)
        kinds = {name: "numeric" if name in TIMES else "string" for name in text}
        if emotions := ",".join(map(_quoted, sorted(text["emotion"].dropna().unique()))):
            kinds["emotion"] = f"{{{emotions}}}"
        header = [
            f"@relation {_quoted(table.attrs.get('name', 'features'))}",
            *(
                f"@attribute {name if name in OWN_COLUMNS else _quoted(name)} {kind}"
                for name, kind in kinds.items()
            ),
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
        kinds |= {name: "float64" for name in TIMES if kinds.get(name) == "float32"}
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
        arrays = [
            pa.array(text[name].iloc[rows], pa.float64() if name in TIMES else pa.string())
            for name in text
        ]
        block = numbers.iloc[rows].to_numpy()
        values = pa.array(block.T.ravel())
        arrays += [values.slice(start, len(block)) for start in range(0, len(values), len(block))]
        yield pa.Table.from_arrays(arrays, [*text.columns, *numbers.columns])


def _csv_lines(block: Any) -> bytes:
    from pyarrow import csv

    csv.write_csv(block, lines := io.BytesIO(), csv.WriteOptions(include_header=False))
    return lines.getvalue()


def _quoted(text: object) -> str:
    if isinstance(text, float) and not math.isnan(text):
        return repr(text)
    return f"'{text.translate(_ARFF_ESCAPING)}'" if isinstance(text, str) else "?"


def _plain(value: str) -> str | None:
    if not value.startswith("'"):
        return None if value == "?" else value
    plain = {letter: plain for plain, letter in _ARFF_ESCAPES.items()}
    return re.sub(r"\\(.)", lambda escape: plain.get(escape[1], escape[1]), value[1:-1])
