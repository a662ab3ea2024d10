"""Saves a feature matrix as Parquet, CSV or ARFF."""

import io
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from xcorpus import Features, XcError, check_file_free, defused, publishing_file

_ROWS_AT_ONCE = 4096
_ARFF_ESCAPES = str.maketrans(
    {"\\": "\\\\", "'": "\\'", '"': '\\"', "%": "\\%", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)


def check_feature_file(path: Path) -> None:
    """Raise `XcError` if features cannot be saved under this name."""
    if path.suffix.lower() not in _WRITERS:
        raise XcError(f"--out must end in one of {', '.join(_WRITERS)}, unlike {path.name}.")
    check_file_free(path)


def save_features(features: Features, path: Path) -> None:
    """Write the columns file, speaker and emotion, then the features. The suffix is the format."""
    with publishing_file(path) as draft:
        _WRITERS[path.suffix.lower()](features.about(), features, draft)


def _blocks(about: pd.DataFrame, features: Features, names: list[str]) -> Iterator[pa.Table]:
    for at in range(0, len(about), _ROWS_AT_ONCE):
        rows = slice(at, at + _ROWS_AT_ONCE)
        text = [pa.array(about[column].iloc[rows], pa.string()) for column in about]
        block = features.matrix[rows]
        values = pa.array(np.ascontiguousarray(block.T).reshape(-1))
        numbers = [values.slice(start, len(block)) for start in range(0, len(values), len(block))]
        yield pa.Table.from_arrays([*text, *numbers], [*about.columns, *names])


def _parquet(about: pd.DataFrame, features: Features, path: Path) -> None:
    from pyarrow import parquet

    blocks = _blocks(about, features, features.feature_set.names())
    first = next(blocks)
    options = {
        "use_dictionary": False,
        "write_statistics": False,
        "compression": "none",
        "store_schema": False,
    }
    with (
        pa.output_stream(path, compression=None, buffer_size=1 << 20) as stream,
        parquet.ParquetWriter(stream, first.schema, **options) as writer,
    ):
        for block in itertools.chain([first], blocks):
            writer.write_table(block)


def _csv(about: pd.DataFrame, features: Features, path: Path) -> None:
    from pyarrow import csv

    header = defused(
        pd.DataFrame(columns=[*about.columns, *features.feature_set.names()], dtype=float)
    )
    with path.open("wb") as stream:
        stream.write(header.to_csv(index=False, lineterminator="\n").encode())
        for block in _blocks(defused(about), features, features.feature_set.names()):
            csv.write_csv(block, stream, csv.WriteOptions(include_header=False))


def _arff(about: pd.DataFrame, features: Features, path: Path) -> None:
    from pyarrow import csv

    def quoted(text: object) -> str:
        return f"'{text.translate(_ARFF_ESCAPES)}'" if isinstance(text, str) else "?"

    names = features.feature_set.names()
    emotions = ",".join(map(quoted, sorted(about["emotion"].dropna().unique())))
    header = [
        f"@relation {quoted(features.feature_set.name)}",
        "@attribute file string",
        "@attribute speaker string",
        f"@attribute emotion {{{emotions}}}" if emotions else "@attribute emotion string",
        *(f"@attribute {quoted(name)} numeric" for name in names),
        "@data\n",
    ]
    starts = (",".join(map(quoted, row)) for row in about.itertuples(index=False))
    with path.open("wb") as stream:
        stream.write("\n".join(header).encode())
        for block in _blocks(about[[]], features, names):
            numbers = io.BytesIO()
            csv.write_csv(block, numbers, csv.WriteOptions(include_header=False))
            for line in numbers.getvalue().splitlines():
                stream.write(f"{next(starts)},".encode() + line + b"\n")


_WRITERS: dict[str, Callable[[pd.DataFrame, Features, Path], None]] = {
    ".parquet": _parquet,
    ".csv": _csv,
    ".arff": _arff,
}
