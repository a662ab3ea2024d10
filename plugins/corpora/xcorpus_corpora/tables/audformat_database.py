"""Joins the tables of an audformat database into clips. Its pickle files are never read."""

import posixpath
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pydantic
import yaml

from xcorpus import DIMENSIONS, Clip, Columns, XcError, files_below, partition_name, read_columns
from xcorpus_corpora.mappings.default import is_emotion
from xcorpus_formats.tables.times import segments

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
    minimum: float | None = None
    maximum: float | None = None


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
        aside = [] if tables else [name for name in chosen if "laryngo" in name.lower()]
        aside = aside if len(aside) < len(chosen) else []
        chosen = [name for name in chosen if name not in aside]
        labels = self._values([emotion], chosen, "Choose with --set audformat.tables=ID,...")
        named = dict(self._class_names(emotion, chosen))
        labels = {key: named.get(label, label) for key, label in labels.items()}
        others = [name for name in self._header.tables if name not in chosen]
        remedy = "Mend one of them."
        speakers = self._values([speaker], chosen, remedy)
        if not (speakers and all(speakers.get(key) for key in labels)):
            speakers = self._values([speaker], [*chosen, *others], remedy)
        genders = self._values(_GENDER, [*chosen, *others], None)
        by_speaker = dict(self._speakers_genders(speaker))
        further = {name: self._values([name], self._rating(name), remedy) for name in DIMENSIONS}
        further["partition"] = self._partitions(chosen)
        further = {name: values for name, values in further.items() if values}

        clips = []
        for key in labels or {key: "" for name in chosen for key in self._keys(name)[0]}:
            file, start, end = key
            whole = (file, None, None)
            who = speakers.get(key) or speakers.get(whole) or ""
            gender = genders.get(key) or genders.get(whole) or by_speaker.get(who)
            path, label = self._file.parent / file, labels.get(key) or None
            columns = {name: values.get(key) for name, values in further.items()}
            clips.append(Clip(path, who or None, label, start, end, gender, columns=columns))
        if not tables:
            self._check_namesakes(clips)
        return clips + [
            Clip(self._file.parent / file, None, None, left_out="a laryngogram, not speech")
            for file in dict.fromkeys(key[0] for name in aside for key in self._keys(name)[0])
        ]

    def rating_scale(self) -> tuple[float, float] | None:
        """Give the ends that all schemes of ratings declare."""
        schemes = [
            self._scheme(table, self._column(table, [name]) or "")
            for name in DIMENSIONS
            for table in self._rating(name)
        ]
        ends = {
            (s.minimum, s.maximum)
            for s in schemes
            if s.minimum is not None and s.maximum is not None
        }
        if len(ends) > 1:
            raise XcError(f"{self._file} has ratings on several scales. Export one as a table.")
        return next(iter(ends), None)

    def _rating(self, name: str) -> list[str]:
        """List the tables with a column of this name. One that has each rater's is passed over."""
        return [table for table, about in self._header.tables.items() if name in about.columns]

    def _partitions(self, tables: Sequence[str]) -> dict[_Key, str]:
        splits = {
            name: self._header.splits.get(self._header.tables[name].split_id) for name in tables
        }
        return {
            key: split.type
            for name, split in splits.items()
            if split and partition_name(split.type)
            for key in self._keys(name)[0]
        }

    def _check_namesakes(self, clips: Sequence[Clip]) -> None:
        """Refuse to pool two folders that list the same takes, as from two microphones."""
        takes: dict[Path, set[tuple[object, ...]]] = {}
        for clip in clips:
            take = posixpath.splitext(clip.file.name)[0], *clip[1:5]
            takes.setdefault(clip.file.parent, set()).add(take if clip.speaker else clip[:5])
        first: dict[frozenset[object], Path] = {}
        for folder, listed in takes.items():
            varied = len({take[2] for take in listed}) > 1 and len({take[1] for take in listed}) > 1
            if varied and (other := first.setdefault(frozenset(listed), folder)) != folder:
                raise XcError(
                    f"{self._file} lists the same names, speakers and labels in {other} and in "
                    f"{folder}. Choose with --set audformat.tables=ID,... It has: "
                    f"{', '.join(self._header.tables)}."
                )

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
        matching = [name for name in columns if name.lower() in wanted]
        matching = matching or [
            name for name in columns if columns[name].scheme_id.lower() in wanted
        ]
        if len(matching) > 1 and names != _GENDER:
            raise XcError(
                f"The table '{table}' of {self._file} has several columns for {names[0]}: "
                f"{', '.join(matching)}. Name one with --set audformat.emotion=COLUMN or "
                "audformat.speaker=COLUMN, or other tables with --set audformat.tables=ID,..."
            )
        return matching[0] if matching else None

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
                keys, read = self._keys(table, column)
                for row, (key, cell) in enumerate(zip(keys, read.column(column), strict=True)):
                    value = unicodedata.normalize("NFC", cell)
                    values[key] = values.get(key) or value
                    if remedy and value not in ("", values[key]):
                        raise XcError(
                            f"{read.place(row)} gives {key[0]} the {column} '{value}', but an "
                            f"earlier row or table gives '{values[key]}'. {remedy}"
                        )
        return values

    def _class_names(self, emotion: str, tables: Sequence[str]) -> Iterator[tuple[str, str]]:
        """A scheme may map codes to names. Where it maps names to descriptions, those stay."""
        for table in tables:
            column = self._column(table, [emotion])
            labels = self._scheme(table, column).labels if column else None
            for code, about in labels.items() if isinstance(labels, dict) else ():
                name = about.get(emotion) or about.get("name") if isinstance(about, dict) else about
                if (
                    isinstance(name, str)
                    and name
                    and not is_emotion(code)
                    and (code.lstrip("-").isdecimal() or is_emotion(name))
                ):
                    yield code, name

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
                read = self._read(labels, [*index, column])
                yield from zip(read.column(index[0]), read.column(column), strict=True)

    def _keys(self, table: str, *columns: str) -> tuple[list[_Key], Columns]:
        times = ["start", "end"] if self._header.tables[table].type == "segmented" else []
        read = self._read(table, ["file", *times, *columns])
        if "" in (files := read.column("file")):
            raise XcError(f"{read.place(files.index(''))} has no file. Fill it in, or delete it.")
        spans = segments(read, {name: name for name in times})
        return [
            (file.replace("\\", "/"), start if start or end else None, end)
            for file, (start, end) in zip(files, spans, strict=True)
        ], read

    def _read(self, table: str, columns: list[str]) -> Columns:
        parquet, csv = (self._file.parent / f"db.{table}.{kind}" for kind in ("parquet", "csv"))
        for file in filter(Path.is_file, (parquet, csv)):
            return read_columns(file, columns)
        raise XcError(
            f"{self._file} lists the table '{table}', but there is no {parquet.name} or "
            f"{csv.name}. If it is a .pkl file, have audformat save it as Parquet or CSV."
        )


def _header_file(path: Path) -> Path:
    if path.is_file():
        return path
    if (path / "db.yaml").is_file():
        return path / "db.yaml"
    headers: list[Path] = [file for file in files_below(path) if file.name == "db.yaml"]
    if len(headers) != 1:
        raise XcError(
            f"{path} is not an audformat database: it holds {len(headers) or 'no'} db.yaml. "
            "Give the folder of one database, or use another loader."
        )
    return headers[0]
