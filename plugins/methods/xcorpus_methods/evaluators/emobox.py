"""Reads EmoBox's fold files: `NAME/fold_1/NAME_train_fold_1.jsonl` and the like."""

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from xcorpus import Rows, XcError, read_text
from xcorpus_formats import match_clips

_FILE = re.compile(r".*_(train|test)_fold_?(\d+)\.jsonl?")


class Listed(NamedTuple):
    """A corpus's folds by number, and the clips in them that it lacks."""

    folds: dict[str, tuple[Rows, Rows]]
    absent: list[str]


def read_folds(folders: Sequence[str], utterances: pd.DataFrame) -> dict[str, Listed]:
    """Give each folder's folds to the corpus that has most of its clips. Labels are not read."""
    listed: dict[str, Listed] = {}
    corpora = utterances.groupby("corpus", sort=False).indices
    for folder in folders:
        sides = {key: _names_in(file) for key, file in _files(folder).items()}
        names = pd.Index(sorted(set().union(*sides.values())), dtype=object)
        table = pd.DataFrame({"file": names})
        matched = {
            str(corpus): np.append(rows, -1)[match_clips(table, utterances.iloc[rows], folder)[0]]
            for corpus, rows in corpora.items()
        }
        corpus = max(matched, key=lambda name: ((matched[name] >= 0).sum(), name not in listed))
        places = pd.Series(matched[corpus], names)
        if corpus in listed or places.max() < 0:
            raise XcError(
                f"No corpus is left for the folds in {folder}, which name files such as "
                f"{names[0]}. Give one folder for each corpus of the run."
            )
        rows = {key: np.setdiff1d(places[side].to_numpy(), [-1]) for key, side in sides.items()}
        folds = {str(n): (rows[n, "train"], rows[n, "test"]) for n, _ in rows}
        tested = {number: fold for number, fold in folds.items() if len(fold[1])}
        listed[corpus] = Listed(tested, names[places < 0].tolist())
    return listed


def digest(folders: Sequence[str]) -> str:
    """Hash the fold files. Without any, it is empty."""
    contents = [file.read_bytes() for folder in folders for file in _files(folder).values()]
    return hashlib.sha256(b"\0".join(contents)).hexdigest() if contents else ""


def _files(folder: str) -> dict[tuple[int, str], Path]:
    """Find each fold's two files. Of twins, `.jsonl` and the spelling `fold_1` sort last."""
    files = {}
    for file in sorted([*Path(folder).glob("*.json*"), *Path(folder).glob("fold*/*.json*")]):
        if parts := _FILE.fullmatch(file.name):
            files[int(parts[2]), parts[1]] = file
    if not files:
        raise XcError(
            f"{folder} has no files such as fold_1/NAME_train_fold_1.jsonl. Set folds.emobox to a "
            "corpus's folder in EmoBox's data."
        )
    for number, _ in files:
        for side in {"train", "test"} - {side for n, side in files if n == number}:
            raise XcError(f"{folder} lacks the {side} file of fold {number}. Fetch it again.")
    return dict(sorted(files.items()))


def _names_in(file: Path) -> list[str]:
    text, _ = read_text(file)
    try:
        if file.suffix == ".json":
            rows = list(json.loads(text).values())
        else:
            rows = [json.loads(line) for line in text.split("\n") if line.strip()]
        names = [str(row["wav"]) for row in rows]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise XcError(f"{file} is not a fold file, with a `wav` in each row: {error!r}.") from error
    if not names:
        raise XcError(f"{file} lists no clips. Fetch it again.")
    return names
