"""Joins the tables of an audformat database into clips. Its pickle files are never read."""

import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pydantic
import yaml

from xcorpus import Clip, Row, XcError, files_below, read_table
from xcorpus_corpora.times import segments

_Key: TypeAlias = tuple[str, float | None, float | None]
_GENDER = ("gender", "sex")


class _Column(pydantic.BaseModel):
    scheme_id: str = ""


class _Table(pydantic.BaseModel):
    type: str = "filewise"
    split_id: str = ""
    columns: dict[str, _Column] = {}
    levels: dict[str, Any] = {}


class _Scheme(pydantic.BaseModel):
    dtype: str = ""
    labels: Any = None


class _Split(pydantic.BaseModel):
    type: str = ""


class _Header(pydantic.BaseModel):
    tables: dict[str, _Table]
    misc_tables: dict[str, _Table] = {}
    schemes: dict[str, _Scheme] = {}
    splits: dict[str, _Split] = {}


class Database:
    """The one database in or below a folder."""

    def __init__(self, path: Path) -> None:
        self._file = _header_file(path)
        try:  # the base loader makes no objects, and leaves ids such as 03 and NO as text
            loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
            self._header = _Header.model_validate(yaml.load(self._file.read_bytes(), loader))
        except (yaml.YAMLError, pydantic.ValidationError) as error:
            reason = " ".join(str(error).split("[type")[0].split())
            raise XcError(f"{self._file} is not an audformat header: {reason}") from error

    def column_names(self) -> list[str]:
        """Name the columns of all tables."""
        return sorted({name for table in self._header.tables.values() for name in table.columns})

    def clips(
        self, emotion: str, speaker: str, tables: Sequence[str], split: str | None
    ) -> list[Clip]:
        """List the rows of the tables that have labels, with speaker and gender from any table."""
        chosen = self._choose(emotion, tables, split)
        labels = self._values([emotion], chosen, "Choose with --set audformat.tables=ID,...")
        others = [name for name in self._header.tables if name not in chosen]
        remedy = "Mend one of them."
        speakers = self._values([speaker], chosen, remedy)
        if not (speakers and all(speakers.get(key) for key in labels)):
            speakers = self._values([speaker], [*chosen, *others], remedy)
        genders = self._values(_GENDER, [*chosen, *others], None)
        by_speaker = dict(self._speakers_genders(speaker))

        clips = []
        for key in labels or {key: "" for name in chosen for key, _ in self._rows(name, [])}:
            file, start, end = key
            whole = (file, None, None)
            who = speakers.get(key) or speakers.get(whole) or ""
            gender = genders.get(key) or genders.get(whole) or by_speaker.get(who)
            path = self._file.parent / file
            clips.append(Clip(path, who or None, labels.get(key) or None, start, end, gender))
        return clips

    def _choose(self, emotion: str, wanted: Sequence[str], split: str | None) -> list[str]:
        tables = self._header.tables
        if unknown := [name for name in wanted if name not in tables]:
            raise XcError(f"{self._file} has no table '{unknown[0]}'. It has: {', '.join(tables)}.")
        chosen = list(
            wanted or [name for name in tables if self._column(name, [emotion])] or tables
        )
        if split:
            types = {name: about.type for name, about in self._header.splits.items()}
            chosen = [
                n for n in chosen if split in (tables[n].split_id, types.get(tables[n].split_id))
            ]
            if not chosen:
                raise XcError(f"{self._file} has no labelled table in a '{split}' split.")
        columns = {name: column for name in chosen if (column := self._column(name, [emotion]))}
        if len({tables[name].type for name in columns}) > 1:
            raise XcError(
                f"{self._file} labels both whole files and segments, in {', '.join(columns)}. "
                "Choose with --set audformat.tables=ID,..."
            )
        for name, column in columns.items():
            if self._scheme(name, column).dtype == "float":
                raise XcError(
                    f"The column '{column}' of {self._file} holds ratings, not classes. "
                    "Name another with --set audformat.emotion=COLUMN."
                )
        return chosen

    def _column(self, table: str, names: Sequence[str]) -> str | None:
        """Find a column by its own name, or else by its scheme's."""
        columns = (self._header.tables | self._header.misc_tables)[table].columns
        wanted = [name.lower() for name in names]
        found = [name for name in columns if name.lower() in wanted]
        found = found or [name for name in columns if columns[name].scheme_id.lower() in wanted]
        if len(found) > 1 and names != _GENDER:
            raise XcError(
                f"The table '{table}' of {self._file} has several columns for {names[0]}: "
                f"{', '.join(found)}. Name one with --set audformat.emotion=COLUMN or "
                "audformat.speaker=COLUMN, or other tables with --set audformat.tables=ID,..."
            )
        return found[0] if found else None

    def _scheme(self, table: str, column: str) -> _Scheme:
        scheme_id = self._header.tables[table].columns[column].scheme_id
        return self._header.schemes.get(scheme_id, _Scheme())

    def _values(
        self, names: Sequence[str], tables: Sequence[str], remedy: str | None
    ) -> dict[_Key, str]:
        """Gather a column over tables. Unless `remedy` is None, they must agree."""
        values: dict[_Key, str] = {}
        for table in tables:
            if column := self._column(table, names):
                for key, row in self._rows(table, [column]):
                    value = unicodedata.normalize("NFC", row.cells[column])
                    values[key] = values.get(key) or value
                    if remedy and value not in ("", values[key]):
                        raise XcError(
                            f"{row.place} gives {key[0]} the {column} '{value}', but an earlier "
                            f"row or table gives '{values[key]}'. {remedy}"
                        )
        return values

    def _speakers_genders(self, speaker: str) -> Iterator[tuple[str, str]]:
        columns = {name: self._column(name, [speaker]) for name in self._header.tables}
        labels = next(
            (self._scheme(t, column).labels for t, column in columns.items() if column), 0
        )
        if isinstance(labels, dict):
            for who, about in labels.items():
                if isinstance(about, dict):
                    yield from ((who, about[key]) for key in _GENDER if key in about)
        elif isinstance(labels, str) and labels in self._header.misc_tables:
            index = list(self._header.misc_tables[labels].levels)
            if len(index) == 1 and (column := self._column(labels, _GENDER)):
                for row in self._read(labels, [*index, column]):
                    yield row.cells[index[0]], row.cells[column]

    def _rows(self, table: str, columns: list[str]) -> Iterator[tuple[_Key, Row]]:
        segmented = self._header.tables[table].type == "segmented"
        rows = self._read(table, ["file", *(["start", "end"] if segmented else []), *columns])
        times = segments(rows) if segmented else [(None, None)] * len(rows)
        for row, (start, end) in zip(rows, times, strict=True):
            if not row.cells["file"]:
                raise XcError(f"{row.place} has no file. Fill it in, or delete the row.")
            file = row.cells["file"].replace("\\", "/")
            yield (file, start if start or end else None, end), row

    def _read(self, table: str, columns: list[str]) -> list[Row]:
        parquet, csv = (self._file.parent / f"db.{table}.{kind}" for kind in ("parquet", "csv"))
        if parquet.is_file():
            return _read_parquet(parquet, columns)
        if csv.is_file():
            return read_table(csv, columns)
        raise XcError(
            f"{self._file} lists the table '{table}', but there is no {parquet.name} or "
            f"{csv.name}. If it is a .pkl file, have audformat save it as Parquet or CSV."
        )


def _header_file(path: Path) -> Path:
    if path.is_file():
        return path
    if (path / "db.yaml").is_file():
        return path / "db.yaml"
    found = [file for file in files_below(path) if file.name == "db.yaml"]
    if len(found) != 1:
        raise XcError(
            f"{path} is not an audformat database: it holds {len(found) or 'no'} db.yaml. "
            "Give the folder of one database, or use another loader."
        )
    return found[0]


def _read_parquet(path: Path, names: list[str]) -> list[Row]:
    import pyarrow as pa
    from pyarrow import parquet

    def as_text(column: Any) -> list[str]:
        if pa.types.is_duration(column.type):
            ticks = column.cast(pa.duration("ns")).cast(pa.int64()).to_pylist()
            return ["" if tick is None else f"{tick / 1e9:.9f}" for tick in ticks]
        return ["" if value is None else str(value).strip() for value in column.to_pylist()]

    try:
        table = parquet.read_table(path, columns=names)
        columns = [as_text(table[name]) for name in names]
    except (pa.ArrowException, OSError) as error:
        raise XcError(
            f"{path} is damaged, or lacks one of the columns {', '.join(names)}. Save it again."
        ) from error
    return [
        Row(dict(zip(names, cells, strict=True)), f"{path}, row {number}")
        for number, cells in enumerate(zip(*columns, strict=True), start=1)
    ]
