"""What a run found, in memory and as a folder."""

import functools
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from xcorpus.errors import XcError
from xcorpus.hooks.registry import plugins
from xcorpus.results.comparisons import compare, distance_to_maximum
from xcorpus.results.record import Chart, ExhibitRecord, Record
from xcorpus.results.scores import EVALUATION_KEYS
from xcorpus.system import publishing
from xcorpus.system.safe_csv import read_csv, write_csv

RUN_FILES = ("results.csv", "predictions.parquet", "run.toml", "skipped.csv", "report.html")

_SCORE_TEXT = [*EVALUATION_KEYS, "method", "kind", "evaluator", "target", "train_counts"]
_PREDICTION_COLUMNS = [
    "evaluation",
    *EVALUATION_KEYS,
    "file",
    "start",
    "end",
    "speaker",
    "person",
    "truth",
    "prediction",
]
_SKIPPED_TEXT = ["corpus", "file", "speaker", "emotion", "reason", "detail"]


@dataclass(frozen=True)
class Exhibit:
    """A table or figure that a study adds, as data. Its numbers are shown as they are.

    A `table` may have any columns. A chart has the columns `panel`, `x` and `value`: `bars` also
    has `series` and draws a bar per row, with a whisker if there is an `error`, and
    `boxes` draws the values of each `x` as a box.
    """

    name: str
    title: str
    table: pd.DataFrame
    caption: str = ""
    chart: Chart = "table"


@dataclass(frozen=True)
class Results:
    """The scores of `results.csv`, the predictions behind them, and how they were made."""

    scores: pd.DataFrame
    predictions: pd.DataFrame
    skipped: pd.DataFrame
    record: Record
    exhibits: Sequence[Exhibit] = ()
    extracted: int | None = None
    """How many feature vectors were not in the cache. A run that was opened has no count."""

    @functools.cached_property
    def comparisons(self) -> pd.DataFrame:
        """Paired comparisons of every two methods that were tested on the same clips."""
        return compare(self.scores, self.predictions)

    @functools.cached_property
    def distances(self) -> pd.DataFrame:
        """The normalisers' distances to maximum, if several ran."""
        return distance_to_maximum(self.scores)

    def noting(self, *notes: str) -> "Results":
        """Return the same results with more notes."""
        return replace(self, record=replace(self.record, notes=(*self.record.notes, *notes)))

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the run folder, with the files of every installed reporter."""
        with publishing.publishing(Path(out), publishing.RUN) as folder:
            write_csv(self.scores, folder / "results.csv")
            write_csv(self.skipped, folder / "skipped.csv")
            self.predictions.to_parquet(folder / "predictions.parquet", index=False)
            for name, table in (("comparisons", self.comparisons), ("distances", self.distances)):
                if len(table):
                    write_csv(table, folder / f"{name}.csv")
            for exhibit in self.exhibits:
                (folder / "exhibits").mkdir(exist_ok=True)
                exhibit.table.to_parquet(folder / f"exhibits/{exhibit.name}.parquet", index=False)
                write_csv(exhibit.table, folder / f"exhibits/{exhibit.name}.csv")
            listed = tuple(
                ExhibitRecord(e.name, e.title, e.caption, e.chart) for e in self.exhibits
            )
            replace(self.record, exhibits=listed).write(folder / "run.toml")
            failures = [
                failure
                for name in plugins().names("reporter")
                if (failure := self._report(name, folder))
            ]
        if failures:
            raise XcError(f"The results are saved in {out}, but {' and '.join(failures)}")

    def _report(self, name: str, folder: Path) -> str | None:
        try:
            plugins().get("reporter", name).report(self, folder)
        except OSError:
            raise
        except Exception as error:
            return f"the reporter '{name}' failed: {error!r}"
        return None


def open_run(folder: str | os.PathLike[str]) -> Results:
    """Load a run folder."""
    folder = Path(folder)
    publishing.finish(folder)
    record = Record.read(folder / "run.toml")
    try:
        exhibits = [
            Exhibit(
                e.name,
                e.title,
                pd.read_parquet(folder / f"exhibits/{e.name}.parquet"),
                e.caption,
                e.chart,
            )
            for e in record.exhibits
        ]
        return Results(
            read_csv(folder / "results.csv", _SCORE_TEXT),
            pd.read_parquet(folder / "predictions.parquet")[_PREDICTION_COLUMNS],
            read_csv(folder / "skipped.csv", _SKIPPED_TEXT),
            record,
            exhibits,
        )
    except (OSError, ValueError, KeyError) as error:
        raise XcError(f"The run folder {folder} is damaged or incomplete: {error}") from error


def combine(parts: Sequence[Results]) -> Results:
    """Join results, so that their methods can be compared. Studies' exhibits are left behind."""
    if len(parts) == 1:
        return parts[0]
    scores, predictions, first = [], [], 0
    for part in parts:
        scores.append(part.scores.assign(evaluation=part.scores["evaluation"] + first))
        predictions.append(
            part.predictions.assign(evaluation=part.predictions["evaluation"] + first)
        )
        first = int(scores[-1]["evaluation"].max()) + 1
    records = [part.record for part in parts]
    counts = [part.extracted for part in parts if part.extracted is not None]
    record = replace(
        records[0],
        study=None,
        exhibits=(),
        **{
            key: _distinct(item for record in records for item in getattr(record, key))
            for key in ("notes", "experiments", "corpora", "plugins")
        },
    )
    return Results(
        pd.concat(scores, ignore_index=True),
        _stacked(predictions),
        pd.concat([part.skipped for part in parts]).drop_duplicates(ignore_index=True),
        record,
        extracted=sum(counts) if counts else None,
    )


def _distinct(items: Iterable[Any]) -> Any:
    kept = []
    for item in items:
        if item not in kept:
            kept.append(item)
    return tuple(kept)


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Concatenate, keeping text as categories: a study makes millions of predictions."""
    shared = {
        column: pd.CategoricalDtype(
            sorted({v for t in tables for v in t[column].dropna().unique()})
        )
        for column in tables[0].select_dtypes("category")
    }
    return pd.concat([table.astype(shared) for table in tables], ignore_index=True)
