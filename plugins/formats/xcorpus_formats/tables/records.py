"""Tables whose columns have names and types of their own: Parquet, JSON and DataFrames."""

from __future__ import annotations

import contextlib
import datetime
import hashlib
import itertools
import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from xcorpus import XcError, data_folder, publishing_file
from xcorpus_formats.tables.limits import LARGEST_TABLE, MOST_CELLS, check_shape, check_size

if TYPE_CHECKING:
    import pandas as pd

_FOLDER = b"xcorpus.folder"  # what a saved DataFrame's paths are relative to


class Records(NamedTuple):
    """Columns of text after their names, each row's number, and the folder that paths start in."""

    columns: list[tuple[str, list[str]]]
    numbers: list[int]
    folder: Path
    guessed_encoding: str | None = None


def as_text(value: Any) -> str:
    """Write a cell as a CSV file would hold it: 3.0 as 3, a duration in seconds, a list as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict) and "path" in value:  # how Hugging Face writes an audio file
        return as_text(value["path"])
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, ensure_ascii=False, default=str)
    if type(value).__name__ in ("NoneType", "NAType", "NaTType", "bytes"):
        return ""
    if isinstance(value, datetime.timedelta):
        value = value / datetime.timedelta(seconds=1)
    if isinstance(value, float) and (value.is_integer() or math.isnan(value)):
        return "" if math.isnan(value) else str(int(value))
    return str(value)


@contextlib.contextmanager
def opened_parquet(path: Path) -> Iterator[Any]:
    """Yield a `ParquetFile` that reads a little at a time, and word any fault in reading it."""
    import pyarrow as pa
    from pyarrow import parquet

    try:
        with path.open("rb") as stream:
            yield parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise XcError(f"{path} is damaged, or not Parquet ({error}). Save it again.") from error


def parquet_records(path: Path) -> Records:
    """Read a Parquet file. Embedded audio is left in it, and its column gives the files' names."""
    with opened_parquet(path) as file:
        check_shape(path, count := file.metadata.num_rows, len(file.schema_arrow))
        _check_parquet(path, file)
        columns = [(f.name, _parquet_column(file, f)) for f in file.schema_arrow]
        folder = (file.schema_arrow.metadata or {}).get(_FOLDER)
    return Records(
        columns, [*range(1, count + 1)], Path(folder.decode()) if folder else path.parent
    )


def _check_parquet(path: Path, file: Any) -> None:
    """Measure the text before it is written out: the file stores a repeated value only once."""
    from pyarrow import parquet

    wanted = set(map(_stored_name, file.schema_arrow))
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    chunks = [
        (at, chunk)
        for at, group in enumerate(groups)
        for chunk in map(group.column, range(group.num_columns))
        if not wanted.isdisjoint(
            itertools.accumulate(chunk.path_in_schema.split("."), "{}.{}".format)
        )
    ]
    if sum(chunk.num_values for _, chunk in chunks) > MOST_CELLS:
        raise XcError(f"{path} has more than {MOST_CELLS:,} cells. Drop columns or split it.")
    texts = [(at, chunk) for at, chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    check_size(path, sum(chunk.total_uncompressed_size for _, chunk in texts))
    if sum(chunk.total_uncompressed_size * chunk.num_values for _, chunk in texts) <= LARGEST_TABLE:
        return
    texts = [(at, chunk) for at, chunk in texts if "DELTA" not in " ".join(chunk.encodings)]
    size, names = 0, [chunk.path_in_schema for _, chunk in texts]
    with path.open("rb") as stream, parquet.ParquetFile(stream, read_dictionary=names) as coded:
        for at, chunk in texts:
            column = coded.read_row_group(at, [chunk.path_in_schema]).columns
            size += sum(_text_size(array) for own in column for array in own.chunks)
            check_size(path, size)


def _text_size(array: Any) -> int:
    import pyarrow as pa

    if pa.types.is_dictionary(array.type):
        lengths = pa.array(map(len, array.dictionary.to_pylist()), pa.int64())
        return int(lengths.take(array.indices).sum().as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_text_size, array.flatten()))
    return _text_size(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)


def _stored_name(field: Any) -> str | None:
    """Name what is read of a column: nothing of audio or embeddings, which may not fit."""
    import pyarrow as pa

    kind = field.type
    if pa.types.is_struct(kind) and kind.get_field_index("path") >= 0:
        return f"{field.name}.path"
    bulky = "binary" in str(kind) or re.search("list<[^<]*(float|double)", str(kind))
    return None if bulky else str(field.name)


def _parquet_column(file: Any, field: Any) -> list[str]:
    import pyarrow as pa

    if (name := _stored_name(field)) is None:
        return [""] * int(file.metadata.num_rows)
    kind, read = field.type, file.read([name])
    column = read.column(name) if name == field.name else read.flatten().column(0)
    if pa.types.is_duration(kind):
        ticks = column.cast(pa.duration("ns")).cast(pa.int64()).to_pylist()
        return ["" if tick is None else as_text(tick / 1e9) for tick in ticks]
    if pa.types.is_float32(kind):  # so that 0.2 is not 0.20000000298
        column = column.cast(pa.string()).cast(pa.float64())
    return [as_text(value) for value in column.to_pylist()]


def json_records(path: Path, text: str) -> Records:
    """Read JSON Lines, or a list of objects. A key that an object lacks is an empty cell."""
    columns: dict[str, list[str]] = {}
    numbers: list[int] = []
    filled = 0
    for number, record in _objects(path, text):
        if not isinstance(record, dict):
            raise XcError(f'{path}, row {number} is not an object such as {{"file": "a.wav"}}.')
        for name, value in record.items():
            column = columns.setdefault(name, [])
            column += [""] * (len(numbers) - len(column))
            column.append(as_text(value))
        numbers.append(number)
        filled += len(record)
        check_shape(path, len(numbers), len(columns), filled)
    padded = [(name, own + [""] * (len(numbers) - len(own))) for name, own in columns.items()]
    return Records(padded, numbers, path.parent)


def _objects(path: Path, text: str) -> Iterator[tuple[int, object]]:
    decoder, blank = json.JSONDecoder(object_pairs_hook=_distinct), re.compile(r"[\s\ufeff]*")
    at, line = 0, 1
    try:
        while (begin := blank.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            line += text.count("\n", at, begin)
            value, at = decoder.raw_decode(text, begin)
            value = _keyed(value) if path.suffix.lower() == ".json" else value
            yield from enumerate(value, start=1) if isinstance(value, list) else [(line, value)]
            line += text.count("\n", begin, at)
    except json.JSONDecodeError as error:
        raise XcError(f"{path}, line {error.lineno} is not JSON: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise XcError(f"{path}, line {line}: {error}.") from error


def _keyed(value: object) -> object:
    """Make a list of an object that holds an object, or a list of them, under each clip's `key`."""
    if not isinstance(value, dict):
        return value
    if len(value) < 2 and not any(isinstance(own, dict) and "wav" in own for own in value.values()):
        return value
    rows = [
        (k, row) for k, own in value.items() for row in (own if isinstance(own, list) else [own])
    ]
    if rows and all(isinstance(row, dict) for _, row in rows):
        return [{"key": key} | row for key, row in rows]
    return value


def _distinct(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("an object has one key twice. Keep one")
    return record


def save_frame(frame: pd.DataFrame) -> Path:
    """Keep a DataFrame as a table file, by which a `run.toml` can name it.

    The file is called after `frame.attrs["name"]`. Its paths are relative to the working folder.
    """
    import pyarrow as pa
    from pyarrow import parquet

    def column(values: pd.Series[Any]) -> Any:
        try:
            return pa.array(values, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError):  # paths, or values of several types
            return pa.array([as_text(value) for value in values], pa.string())

    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    if frame.columns.map(str).has_duplicates:
        raise XcError("The DataFrame has two columns of one name. Rename one.")
    try:
        table = pa.table({str(name): column(values) for name, values in frame.items()})
        buffer = pa.BufferOutputStream()
        parquet.write_table(table.replace_schema_metadata({_FOLDER: str(Path.cwd())}), buffer)
    except (pa.ArrowException, UnicodeError) as error:
        raise XcError(f"The DataFrame cannot be kept as a table: {error}.") from error
    content = buffer.getvalue()
    name = re.sub(r"[^\w-]", "_", str(frame.attrs.get("name") or "dataframe"))
    path = (
        data_folder() / "dataframes" / hashlib.sha256(content).hexdigest()[:16] / f"{name}.parquet"
    )
    if not path.is_file():
        try:
            with publishing_file(path) as draft:
                draft.write_bytes(content)
        except OSError as error:
            raise XcError(f"Cannot write {path}. Set XC_DATA to a writable folder.") from error
    return path
