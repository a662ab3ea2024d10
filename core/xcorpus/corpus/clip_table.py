"""A loader's clips as a table, with missing files and repeated rows found."""

import itertools
import math
import os
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from xcorpus.corpus.ratings import DIMENSIONS
from xcorpus.corpus.sources import TABLE_LOADER, Source
from xcorpus.corpus.vocabulary import emotion_name, fold, is_nobody
from xcorpus.errors import XcError
from xcorpus.hooks.corpus import MIX, Clip
from xcorpus.system.text_columns import TEXT

CHANNEL_COLUMNS = ["channel", "channel_index"]
"""As the corpus writes it, and counted from 0. Only a corpus that names channels has them."""

_ROW_NAME = re.compile(r"(?:row|utt|utterance|clip|segment)?[-_ ]?(?:id|index|key|no|nr|number)?")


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
    table = pd.DataFrame(
        {
            name: pd.Series(own, dtype="float64") if name in ("start", "end") else _text(own)
            for name, own in fields.items()
        }
    )
    taken = {*fields, *CHANNEL_COLUMNS, *reserved}
    others = {
        f"own_{name}" if name in taken else str(name): _text(
            [own.get(name) if own else None for own in further]
        )
        for name in dict.fromkeys(name for own in further if own for name in own)
    }
    table = pd.DataFrame({str(name): own for name, own in table.items()} | others)
    notes += _forget_nobodies(table)
    if channels.notna().any():
        numbers = channels.map(lambda at: "mix" if at == MIX else f"{at:.0f}", na_action="ignore")
        written = table.pop("own_channel") if "own_channel" in table else numbers.astype(TEXT)
        table["channel"], table["channel_index"] = written.where(channels.notna()), channels
    _check_segments(source, table)
    _leave_out_repeats(source, table, list(others), refuse)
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


def _leave_out_repeats(
    source: Source, table: pd.DataFrame, further: list[str], refuse: Callable[[str], None]
) -> None:
    place = [name for name in ("file", "start", "end", "channel_index", "rater") if name in table]
    used = table[table["left_out"].isna()].fillna({"start": 0.0})
    if (repeated := used[used.duplicated(place, keep=False)]).empty:
        return
    about = repeated[["file", "label", "speaker"]].fillna("").itertuples()
    telling = _telling_columns(source, used, [name for name in further if name in used])
    cells = dict(zip(repeated.index, repeated[telling].fillna("").to_numpy(), strict=True))
    raters = ""
    if source.loader == TABLE_LOADER and "rater" not in table:
        raters = " If the rows are by several raters, add --set table.rater=COLUMN."
    first, reasons = dict[int, Any](), {}
    for number, clip in zip(repeated.groupby(place, dropna=False).ngroup(), about, strict=True):
        if (other := first.setdefault(number, clip)) is clip:
            continue
        reason = "a repeated row; the clip is used once"
        if emotion_name(other.label) != emotion_name(str(clip.label)):
            refuse(
                f"{source.path} lists {clip.file!s} twice, as {other.label or None} and as "
                f"{clip.label or None!s}. Keep one row, or give each its start and end.{raters}"
            )
        elif (differs := cells[clip.Index] != cells[other.Index]).any():
            names = [n.removeprefix("own_") for n in itertools.compress(telling, differs)]
            reason = f"a second row for the clip, which differs in {', '.join(names[:8])}"
            refuse(f"{source.path} lists {clip.file!s} in {reason}. Keep one row.{raters}")
        if fold(other.speaker) != fold(str(clip.speaker)):
            reason += f", as speaker {other.speaker}'s, though this row says {clip.speaker!s}"
        reasons[clip.Index] = reason
    table["left_out"] = table["left_out"].fillna(pd.Series(reasons, dtype=TEXT))


def _telling_columns(source: Source, rows: pd.DataFrame, further: list[str]) -> list[str]:
    """Name the columns in which a repeat must agree. One that names each row cannot."""
    return [
        name
        for name in further
        if name.removeprefix("own_") in DIMENSIONS
        or (
            source.loader == TABLE_LOADER
            and not (_ROW_NAME.fullmatch(name) and rows[name].is_unique)
        )
    ]
