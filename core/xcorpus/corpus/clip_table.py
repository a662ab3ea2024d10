"""A loader's clips as a table, with missing files and repeated rows found."""

import math
import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from xcorpus.corpus.sources import TABLE_LOADER, Source
from xcorpus.corpus.vocabulary import is_nobody
from xcorpus.errors import XcError
from xcorpus.hooks.corpus import MIX, Clip
from xcorpus.hooks.registry import plugins
from xcorpus.system.text_columns import TEXT

CHANNEL_COLUMNS = ["channel", "channel_index"]
"""As the corpus writes it, and counted from 0. Only a corpus that names channels has them."""


def clip_table(
    source: Source,
    clips: Iterable[Clip],
    reserved: Collection[str],
    refuse: Callable[[str], None],
    why_garbled: Callable[[], str] = str,
) -> tuple[pd.DataFrame, list[str]]:
    """Give a row for each clip, and the clips' notes.

    A further column with a `reserved` name becomes `own_NAME`.
    """
    clips = list(clips)
    fields: dict[str, list[Any]] = {
        name: [clip[at] for clip in clips] for at, name in enumerate(Clip._fields)
    }
    del clips
    notes = list(filter(None, dict.fromkeys(fields.pop("note"))))
    further, channels = fields.pop("columns"), pd.Series(fields.pop("channel"), dtype="float64")
    _check_files(source, fields["file"], fields["left_out"], refuse, why_garbled)
    columns = {
        name: pd.Series(cells, dtype="float64") if name in ("start", "end") else _text(cells)
        for name, cells in fields.items()
    }
    taken = {*fields, *CHANNEL_COLUMNS, *reserved}
    others = {
        f"own_{name}" if name in taken else str(name): _text(
            [row.get(name) if row else None for row in further]
        )
        for name in dict.fromkeys(name for row in further if row for name in row)
    }
    table = pd.DataFrame(columns | others)
    notes += _forget_nobodies(table)
    if channels.notna().any():
        numbers = channels.map(lambda at: "mix" if at == MIX else f"{at:.0f}", na_action="ignore")
        written = table.pop("own_channel") if "own_channel" in table else numbers.astype(TEXT)
        table["channel"], table["channel_index"] = written.where(channels.notna()), channels
    _check_segments(source, table)
    for reasons in plugins().hook.xcorpus_repeated_clips(
        source=source, table=table, further=list(others), refuse=refuse
    ):
        table["left_out"] = table["left_out"].fillna(pd.Series(reasons, dtype=TEXT))
    table.insert(0, "corpus", pd.Series(source.name, table.index, TEXT))
    return table, notes


def _text(values: list[Any]) -> "pd.Series[str]":
    """Make text of everything, so that corpora can be joined and `03` stays."""
    try:
        text = pd.Series(values, dtype=object).astype(TEXT)
    except UnicodeError:
        text = pd.Series([value and _printable(str(value)) for value in values], dtype=TEXT)
    return text.mask(text == "")


def _forget_nobodies(table: pd.DataFrame) -> list[str]:
    """Clips whose speaker is `unknown` have none, and are not all by one person."""
    if not (marks := sorted(filter(is_nobody, table["speaker"].dropna().unique()))):
        return []
    unknown = table["speaker"].isin(marks)
    table["speaker"] = table["speaker"].mask(unknown)
    return [f"read as no speaker: {', '.join(map(repr, marks[:8]))} ({unknown.sum()} rows)."]


def _printable(name: str) -> str:
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def _check_files(
    source: Source,
    files: list[Any],
    left_out: list[str | None],
    refuse: Callable[[str], None],
    why_garbled: Callable[[], str],
) -> None:
    """Make the paths absolute text, and leave out the files that cannot be opened."""
    names = list(map(os.fspath, files))
    whole = {name: str(Path(name).absolute()) for name in set(names) if not os.path.isabs(name)}  # noqa: PTH117
    files[:] = map(whole.get, names, names)
    used = dict.fromkeys(file for file, why in zip(files, left_out, strict=True) if not why)
    faults = {file: "its name is not text; rename it" for file in used if _printable(file) != file}
    missing = []
    for file in used:
        if os.path.isfile(file):  # noqa: PTH113  (Path raises on a name that is too long)
            continue
        found_by_a_scan = source.loader != TABLE_LOADER and os.path.lexists(file)
        faults[file] = "a broken link, or not a file" if found_by_a_scan else "the file is missing"
        missing += [] if found_by_a_scan else [file]
    if missing:
        first = Path(missing[0])
        garbled = "" if all(map(str.isascii, missing)) else why_garbled()
        refuse(
            f"{source.path} lists {first.name}, which is not in {first.parent} ({len(missing)} of "
            f"{len(used)} files are missing). "
            + (garbled or "Paths in a table are relative to the table's folder.")
        )
    if faults:
        left_out[:] = [why or faults.get(file) for file, why in zip(files, left_out, strict=True)]
    if all(left_out) and not missing:
        why = f" All are left out, the first with: {left_out[0]}." if left_out else ""
        raise XcError(f"{source.path} holds no clips of {source.name}.{why}")


def _check_segments(source: Source, table: pd.DataFrame) -> None:
    starts, ends = table["start"].fillna(0.0), table["end"].fillna(math.inf)
    if (wrong := table["left_out"].isna() & ~((starts >= 0) & (starts < ends))).any():
        at = int(wrong.argmax())
        raise XcError(
            f"{source.path}: a segment of {table['file'][at]} runs from {starts[at]} to "
            f"{ends[at]} s."
        )
