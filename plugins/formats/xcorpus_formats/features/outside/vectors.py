"""Reads a file of features, and tells its features from its other columns."""

import contextlib
import glob
import hashlib
import os
import re
import weakref
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
from xcorpus import Floats, XcError
from xcorpus_formats.features.exporting import read_features
from xcorpus_formats.features.files import FILE_COLUMNS, OWN_COLUMNS, TIMES

_ABOUT_THE_CLIP = {
    *("emotion", "emo", "label", "labels", "class", "target", "truth", "y", "votes", "activation"),
    *("speaker", "spk", "gender", "fold", "split", "partition", "id", "idx"),
    *xcorpus.DIMENSIONS,
}
"""Words that make a column no feature, unless it has a number, as `emo_17` does."""

_loaded = weakref.WeakValueDictionary[object, "Vectors"]()


@dataclass(frozen=True, eq=False)
class Vectors:
    """The content of a file, or of all that a pattern with `*` finds."""

    source: str
    digest: str
    rows: pd.DataFrame
    """`file`, `start`, `end` and `channel`, and whether the file was `written_with_folder`."""
    names: list[str]
    matrix: Floats
    left_out: list[str]
    """The further columns."""
    whole: list[str]
    """The features that are stored as whole numbers, as labels and ids often are."""


def load(source: str, without: Collection[str]) -> Vectors:
    """Read the vectors, unless they are in memory and the files have not changed since."""
    pattern = glob.escape(source).replace("[*]", "*")
    files = [Path(file) for file in sorted(glob.glob(pattern)) if os.path.isfile(file)]  # noqa: PTH113, PTH207
    if not files:
        raise XcError(f"--features: there is no file {source}, and no feature set of that name.")
    stamps = [(file, about.st_size, about.st_ctime_ns) for file in files for about in [file.stat()]]
    key = source, tuple(without), tuple(stamps)
    if (vectors := _loaded.get(key)) is None:
        vectors = _loaded[key] = _stacked(source, [_read(file, without) for file in files])
    return vectors


def listed(names: Iterable[object]) -> str:
    """Name a few columns or files."""
    first, *others = (str(name) or "the unnamed one" for name in names)
    return ", ".join([first, *others[:5]]) + (f" and {len(others) - 5} more" if others[5:] else "")


def _stacked(source: str, parts: list[Vectors]) -> Vectors:
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        if sorted(part.names) != sorted(first.names):
            raise XcError(
                f"{part.source} has other feature columns than {first.source}. Narrow the pattern, "
                "or join different features with +."
            )
    return Vectors(
        source,
        hashlib.sha256("".join(part.digest for part in parts).encode()).hexdigest(),
        pd.concat([part.rows for part in parts], ignore_index=True),
        first.names,
        np.concatenate([_in_order(part, first.names) for part in parts]),
        left_out=list(dict.fromkeys(name for part in parts for name in part.left_out)),
        whole=[name for name in first.whole if all(name in part.whole for part in parts)],
    )


def _in_order(part: Vectors, names: list[str]) -> Floats:
    if part.names == names:
        return part.matrix
    places = {name: at for at, name in enumerate(part.names)}
    return part.matrix[:, [places[name] for name in names]]


def _read(file: Path, without: Collection[str]) -> Vectors:
    table = read_features(file).rename(columns=lambda name: str(name).strip())
    if table.empty:
        raise XcError(f"{file} has no rows of features.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise XcError(
            f"{file} has two columns called '{twice}'. Its first line must name each once."
        )
    is_own = list(table.columns[:3]) == OWN_COLUMNS
    rows, placing = _rows(table, file)
    blocks: dict[str, Any] = {}
    for name in table.columns.difference([*placing, *without], sort=False):
        column = table[name]
        if _holds_vectors(column):
            blocks |= {} if _is_about_the_clip(name) else {name: _side_by_side(column, file)}
        elif not pd.api.types.is_numeric_dtype(column):
            if blocks or not is_own:
                _check_text(column, file)
        elif not (_is_about_the_clip(name) or _counts_rows(column)):
            blocks[name] = column.to_numpy(np.float32, na_value=np.nan)
    if not blocks:
        raise XcError(
            f"{file} has no columns of numbers to use as features. It has: "
            f"{listed(table.columns)}. Rename any features that are called like labels."
        )
    names = []
    for name, block in blocks.items():
        names += [name] if block.ndim == 1 else [f"{name}_{n}" for n in range(block.shape[1])]
    return Vectors(
        str(file),
        xcorpus.file_digest(str(file)) or "",
        rows,
        names,
        np.vstack([block.T for block in blocks.values()]).T,
        left_out=list(table.columns.difference([*placing, *blocks, *OWN_COLUMNS], sort=False)),
        whole=[name for name in blocks if table[name].dtype.kind in "biu"],
    )


def _rows(table: pd.DataFrame, file: Path) -> tuple[pd.DataFrame, list[str]]:
    """Say where each row's audio is, and which columns tell that."""
    columns = {xcorpus.fold(name): name for name in table.columns}
    texts = [name for name in table.columns if isinstance(table[name].iloc[0], str)]
    naming = [columns[name] for name in FILE_COLUMNS if name in columns] or texts
    if not naming:
        raise XcError(f"{file} needs a column `file`. It has: {listed(table.columns)}.")
    written = table[naming[0]].astype(xcorpus.TEXT).fillna("").str.strip().str.replace("\\", "/")
    absolute = written.str.match("/|[A-Za-z]:/")
    rows = pd.DataFrame({"written_with_folder": written.str.contains("/", regex=False)})
    rows["file"] = written.where(absolute, f"{file.parent.as_posix()}/" + written)
    placing = {role: columns[role] for role in (*TIMES, "channel") if role in columns}
    for role in set(TIMES) & set(placing):
        rows[role] = _seconds(table[placing[role]], file)
    if "channel" in placing:
        rows["channel"] = table[placing["channel"]].astype(xcorpus.TEXT).str.removesuffix(".0")
        unnamed = rows["channel"].isna() | (rows["channel"] == "")
        rows["channel_index"] = np.where(unnamed, np.nan, np.inf)  # fits only clips without any
    return rows, [naming[0], *placing.values()]


def _seconds(column: "pd.Series[Any]", file: Path) -> Any:
    """Read seconds, or durations as pandas writes them for openSMILE."""
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    try:
        if column.astype(xcorpus.TEXT).str.contains(":|days").any():
            return pd.to_timedelta(column).dt.total_seconds()
        return column.astype(float)
    except (ValueError, TypeError) as error:
        raise XcError(f"In {file}, '{column.name}' must hold seconds: {error}.") from error


def _is_about_the_clip(name: str) -> bool:
    folded = xcorpus.fold(name)
    words = set(re.split(r"[\W_]+", folded))
    named = not re.search(r"\d", folded) and not words.isdisjoint(_ABOUT_THE_CLIP)
    an_index = re.fullmatch(r"|index|unnamed: \d+|level_\d", folded)
    return named or bool(an_index) or xcorpus.emotion_name(folded) in xcorpus.EMOTIONS


def _counts_rows(column: "pd.Series[Any]") -> bool:
    """Tables are often sorted by class, so a row's number tells its label."""
    return column.dtype.kind in "iu" and len(column) > 2 and bool((np.diff(column) == 1).all())


def _holds_vectors(column: "pd.Series[Any]") -> bool:
    cells = column.dropna() if column.dtype == object else ()
    return bool(len(cells)) and isinstance(next(iter(cells)), np.ndarray | list)


def _side_by_side(column: "pd.Series[Any]", file: Path) -> Floats:
    with contextlib.suppress(ValueError, TypeError):
        if (matrix := np.stack(column.tolist(), dtype=np.float32)).ndim <= 2:
            return matrix
    raise XcError(
        f"In {file}, '{column.name}' must hold one vector of numbers for each clip, all of one "
        "length. Average any frames over time first."
    )


def _check_text(column: "pd.Series[Any]", file: Path) -> None:
    """Refuse a feature that a few faulty cells have turned into text."""
    cells = column.dropna().astype(str)
    faulty = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").isna()
    if 0 < faulty.mean() < 0.5 and not _is_about_the_clip(str(column.name)):
        raise XcError(
            f"In {file}, '{column.name}' holds numbers, but also '{cells[faulty].iloc[0]:.40}' in "
            f"row {faulty.idxmax() + 1}. Mend it, or leave the column out with --set "  # type: ignore[operator]
            f"feature-files.without={column.name}."
        )
