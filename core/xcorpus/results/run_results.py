"""What a run found."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from xcorpus.errors import XcError, blaming
from xcorpus.hooks.registry import plugins
from xcorpus.results import run_folder
from xcorpus.results.record import FORMAT, Chart, Record
from xcorpus.system import publishing
from xcorpus.system.argument_types import typed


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
    """The scores of `results.csv`, the predictions behind them, and how they were made.

    ```python
    results = xcorpus.run(table, features="pros", norm=["speaker", "none"])
    print(results.scores[["method", "uar", "uar_low", "uar_high"]], results.comparisons)
    results.save("out")
    ```
    """

    scores: pd.DataFrame
    """A row per evaluation."""
    predictions: pd.DataFrame
    """A row per scored clip of each evaluation."""
    skipped: pd.DataFrame
    record: Record
    sides: pd.DataFrame
    """For each evaluation, lists of its training corpora, its classes and their training clips."""
    utterances: pd.DataFrame
    """Every usable clip, with all its columns. A run of format 1 has none."""
    exhibits: Sequence[Exhibit] = ()
    extracted: int | None = None
    """How many feature vectors were not in the cache. A run that was opened has no count."""

    def table(self, name: str) -> pd.DataFrame:
        """Give a table that a plugin derives from the run. It is computed once."""
        tables = self.__dict__.setdefault("_tables", {})
        if name not in tables:
            if name not in (known := run_folder.derived_tables()):
                raise XcError(f"No plugin gives a table '{name}'. Installed: {', '.join(known)}.")
            with blaming("table", name):
                tables[name] = known[name](self)
        table: pd.DataFrame = tables[name]
        return table

    @property
    def comparisons(self) -> pd.DataFrame:
        """Paired comparisons of every two methods that were tested on the same clips."""
        return self.table("comparisons")

    @property
    def mean_comparisons(self) -> pd.DataFrame:
        """Whether one method is better than another on average, with one paired interval."""
        return self.table("mean_comparisons")

    @property
    def distances(self) -> pd.DataFrame:
        """The normalisers' distances to maximum, if several ran."""
        return self.table("distances")

    @property
    def mean_scores(self) -> pd.DataFrame:
        """The scores averaged over seeds, with each row's `evaluations` and their `spread`."""
        return self.table("_mean_scores")

    def noting(self, *notes: str) -> "Results":
        """Return the same results with more notes."""
        return replace(self, record=replace(self.record, notes=(*self.record.notes, *notes)))

    @typed
    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the run folder, with the files of every installed reporter."""
        with publishing.publishing(Path(out), publishing.RUN) as folder:
            run_folder.write(self, folder)
            failures = [
                failure
                for name in plugins().names("reporter")
                if (failure := self._report(name, folder))
            ]
        if failures:
            raise XcError(f"The results are saved in {out}. {' '.join(failures)}")

    def _report(self, name: str, folder: Path) -> str | None:
        try:
            with blaming("reporter", name):
                plugins().get("reporter", name).report(self, folder)
        except XcError as error:
            if isinstance(error.__cause__, OSError):  # such as a full disk
                raise error.__cause__ from None
            return str(error)
        return None


def check_run_folder(out: str | os.PathLike[str]) -> None:
    """Raise `XcError` now if saving a run there would destroy somebody's file."""
    publishing.check_free(Path(out), run_folder.RUN_FILES)


@typed
def open_run(folder: str | os.PathLike[str]) -> Results:
    """Load a run folder."""
    folder = Path(folder)
    publishing.finish(folder)
    found, tables = run_folder.read(folder)
    exhibits = [
        Exhibit(e.name, e.title, table, e.caption, e.chart)
        for e, table in zip(found["record"].exhibits, tables, strict=True)
    ]
    return Results(**found, exhibits=exhibits)


@typed
def combine(parts: Sequence[Results]) -> Results:
    """Join results, so that their methods can be compared. Studies' exhibits are left behind."""
    if len(parts) == 1:
        return parts[0]
    firsts = np.cumsum([0] + [int(part.scores["evaluation"].max()) + 1 for part in parts]).tolist()

    def numbered(name: str) -> list[pd.DataFrame]:
        tables = (getattr(part, name) for part in parts)
        return [
            t.assign(evaluation=t["evaluation"] + n) for t, n in zip(tables, firsts, strict=False)
        ]

    records = [part.record for part in parts]
    counts = [part.extracted for part in parts if part.extracted is not None]
    record = replace(
        records[0],
        study=None,
        format=FORMAT,
        predictions="",
        exhibits=(),
        **{
            key: _distinct(item for record in records for item in getattr(record, key))
            for key in ("notes", "experiments", "corpora", "plugins")
        },
    )
    descriptions = _distinct(
        replace(d, experiment=record.experiments.index(own.experiments[d.experiment]))
        for own in records
        for d in own.descriptions
    )
    utterances = pd.concat([part.utterances for part in parts], ignore_index=True)
    return Results(
        pd.concat(numbered("scores"), ignore_index=True),
        _stacked(numbered("predictions")),
        pd.concat([part.skipped for part in parts]).drop_duplicates(ignore_index=True),
        replace(record, descriptions=descriptions),
        pd.concat(numbered("sides"), ignore_index=True),
        utterances.drop_duplicates(["corpus", "clip"], ignore_index=True),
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
            sorted({v for t in tables if column in t for v in t[column].dropna().unique()})
        )
        for column in {name for table in tables for name in table.select_dtypes("category")}
    }
    tables = [t.reindex(columns=[*dict.fromkeys([*t, *shared])]).astype(shared) for t in tables]
    return pd.concat(tables, ignore_index=True)
