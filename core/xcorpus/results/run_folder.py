"""The files of a run folder, written and read."""

import hashlib
from collections import ChainMap
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from xcorpus.errors import XcError
from xcorpus.hooks.registry import plugins
from xcorpus.results import migrations
from xcorpus.results.record import FORMAT, ExhibitRecord, Record
from xcorpus.results.scores import EVALUATION_KEYS, score
from xcorpus.system.safe_csv import read_csv, write_csv

if TYPE_CHECKING:
    from xcorpus.results.run_results import Results

RUN_FILES = (
    *("results.csv", "predictions.parquet", "sides.parquet", "utterances.parquet", "run.toml"),
    *("skipped.csv", "report.html"),
)

_TEXT = [*EVALUATION_KEYS, "method", "kind", "evaluator", "target", "train_counts"]
_OPTIONAL_TEXT = [
    *("split", "algorithm", "classifier", "selector", "adapter", "normalizer_settings"),
    *("settings", "augment", "chosen", "shortcut_cue", "sweep"),
]
_SKIPPED_TEXT = ["corpus", "file", "speaker", "emotion", "reason", "detail"]


def derived_tables() -> Mapping[str, Callable[["Results"], pd.DataFrame]]:
    """Give the functions behind the tables that plugins add to a run."""
    return ChainMap(*plugins().hook.xcorpus_tables())


def write(results: "Results", folder: Path) -> None:
    """Write everything but the reporters' files."""
    write_csv(results.scores, folder / "results.csv")
    write_csv(results.skipped, folder / "skipped.csv")
    for name in ("predictions", "sides", "utterances"):
        getattr(results, name).to_parquet(folder / f"{name}.parquet", index=False)
    for name in derived_tables():
        if not name.startswith("_") and len(table := results.table(name)):
            write_csv(table, folder / f"{name}.csv")
    for exhibit in results.exhibits:
        (folder / "exhibits").mkdir(exist_ok=True)
        exhibit.table.to_parquet(folder / f"exhibits/{exhibit.name}.parquet", index=False)
        write_csv(exhibit.table, folder / f"exhibits/{exhibit.name}.csv")
    listed = tuple(ExhibitRecord(e.name, e.title, e.caption, e.chart) for e in results.exhibits)
    digest = digest_of(results.predictions)
    replace(results.record, format=FORMAT, exhibits=listed, predictions=digest).write(
        folder / "run.toml"
    )


def read(folder: Path) -> tuple[dict[str, Any], list[pd.DataFrame]]:
    """Give the tables and the record under their names in `Results`, and the exhibits' tables."""
    record = Record.read(folder / "run.toml")
    try:
        header = pd.read_csv(folder / "results.csv", nrows=0).columns
        scores = read_csv(folder / "results.csv", [*_TEXT, *header.intersection(_OPTIONAL_TEXT)])
        scores["normalizer"] = scores["normalizer"].fillna("")
        predictions = pd.read_parquet(folder / "predictions.parquet")
        if not _belong_together(scores, predictions, record):
            raise XcError(
                f"In {folder}, predictions.parquet does not give the scores of results.csv, so one "
                "of them was edited or belongs to another run. Make the run again from its "
                "run.toml."
            )
        if record.format == 1:
            scores, predictions, sides = migrations.tables_of_format_1(scores, predictions, record)
            utterances = pd.DataFrame()
        else:
            scores = scores.fillna(dict.fromkeys(_OPTIONAL_TEXT, ""))
            sides = pd.read_parquet(folder / "sides.parquet")
            sides = sides.map(lambda cell: cell.tolist() if isinstance(cell, np.ndarray) else cell)
            utterances = pd.read_parquet(folder / "utterances.parquet")
            _check_others(folder, scores, predictions, sides, utterances)
        found = {
            "scores": migrations.upgraded_scores(scores),
            "predictions": predictions,
            "skipped": read_csv(folder / "skipped.csv", _SKIPPED_TEXT),
            "record": record,
            "sides": sides,
            "utterances": utterances,
        }
        return found, [
            pd.read_parquet(folder / f"exhibits/{e.name}.parquet") for e in record.exhibits
        ]
    except (OSError, ValueError, KeyError) as error:
        raise XcError(f"The run folder {folder} is damaged or incomplete: {error}") from error


def _belong_together(scores: pd.DataFrame, predictions: pd.DataFrame, record: Record) -> bool:
    found = score(predictions).set_index("evaluation")
    if sorted(scores["evaluation"]) != sorted(found.index):
        return False
    found = found.loc[scores["evaluation"]]
    exact, close = [*EVALUATION_KEYS, "n_test"], ["uar", "war", *{"score"} & set(scores)]
    return bool(
        (found[exact].to_numpy() == scores[exact].to_numpy()).all()
        and np.allclose(found[close], scores[close], rtol=0, atol=1e-6, equal_nan=True)
        and (not record.predictions or record.predictions == digest_of(predictions))
    )


def _check_others(
    folder: Path,
    scores: pd.DataFrame,
    predictions: pd.DataFrame,
    sides: pd.DataFrame,
    clips: pd.DataFrame,
) -> None:
    columns = ["train", "classes", "train_counts"]
    joined = sides.set_index("evaluation")[columns].map(lambda items: "+".join(map(str, items)))
    listed = scores.set_index("evaluation")[columns]
    fitting = {
        "sides": joined.sort_index().values.tolist() == listed.sort_index().values.tolist(),
        "utterances": clips.empty
        or set(predictions["clip"].dropna().unique()) <= set(clips["clip"])
        or predictions["clip"].hasnans,
    }
    for name in (name for name, fits in fitting.items() if not fits):
        raise XcError(f"In {folder}, {name}.parquet was edited or belongs to another run.")


def digest_of(predictions: pd.DataFrame) -> str:
    """Hash what was predicted for which clip, however it is saved and wherever the audio is."""
    digest = hashlib.sha256(predictions["evaluation"].to_numpy("<i8").tobytes())
    for column in ("clip", "truth", "prediction"):
        codes, values = pd.factorize(predictions[column])
        digest.update(codes.astype("<i8").tobytes() + "\0".join(values).encode())
    digest.update(predictions.filter(["true_rating", "predicted_rating"]).to_numpy("<f8").tobytes())
    return digest.hexdigest()
