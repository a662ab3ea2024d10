"""The table in which users label clips. Whatever else they keep in it stays as it is."""

import codecs
import contextlib
import csv
import difflib
import io
import math
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import xcorpus
import xcorpus_formats
from xcorpus import XcError, near_miss, twins

TEACH, CHECK, UNSURE = "teach", "check", "unsure"

_COLUMNS = "file", "start", "end", "speaker", "emotion", "purpose"
_DOUBTS = UNSURE, "not sure", "skip"
_NO_NAME = re.compile(r"[\W\d_]+|[a-z]|.*\w ?[/,;|+] ?\w.*|.*\?")
_FRAGMENT = re.compile(r"#(?:t=[\d.,e-]+)?&?(?:channel=[\w .-]+)?$")


class Stretch(NamedTuple):
    """A file, or a part of it."""

    file: str
    start: float | None = None
    end: float | None = None
    channel: str | None = None

    def key(self) -> "Stretch":
        """Give what is equal for two spellings of one stretch."""
        end = None if self.end is None else round(self.end, 3)
        channel = self.channel and xcorpus.channel_name(_CHANNELS[self.channel])
        return Stretch(os.path.normpath(self.file), round(self.start or 0, 3), end, channel)

    def overlap(self, other: "Stretch") -> float:
        """Give the time that two parts of one file share, over the time that they span."""
        if self.end is None or other.end is None:
            return 0
        starts, ends = (self.start or 0, other.start or 0), (self.end, other.end)
        return max(0, min(ends) - max(starts)) / (max(ends) - min(starts) or 1)

    def channel_index(self) -> int | None:
        """Give the channel as `examine_audio` takes it."""
        return _CHANNELS[self.channel] if self.channel else None


class Label(NamedTuple):
    """A row. Its `emotion` is empty until it is filled, and is `UNSURE` if it names no class."""

    stretch: Stretch
    speaker: str | None = None
    emotion: str = ""
    purpose: str = TEACH
    place: str = ""

    @property
    def has_class(self) -> bool:
        """Whether it can be learnt from."""
        return self.emotion not in ("", UNSURE)


_CHANNELS = {
    xcorpus.channel_name(channel, stereo=stereo): channel
    for channel in (xcorpus.MIX, *range(64))
    for stereo in (True, False)
}


def read(path: Path, classes: Sequence[str], notes: list[str]) -> list[Label]:
    """Read the rows that are filled in or were asked for. A file that does not exist has none."""
    if _is_new(path):
        return []
    table = xcorpus_formats.read_columns(path, ["file", "emotion"], [*_COLUMNS, "channel"])
    blank = [""] * len(table.numbers)
    columns = [table.column(n) if n in table.cells else blank for n in (*_COLUMNS, "channel")]
    labels = []
    for row, (file, start, end, speaker, emotion, purpose, channel) in enumerate(
        zip(*columns, strict=True)
    ):
        if not emotion and not purpose:
            continue
        place, purpose = table.place(row), purpose.lower() or TEACH
        if purpose not in (TEACH, CHECK):
            raise XcError(f"{place}: the purpose is teach, check or empty, not '{purpose:.60}'.")
        if not file:
            raise XcError(f"{place} names no file. Add it, or delete the row.")
        stretch = _stretch(table.folder, file, [start, end], channel.lower(), place)
        name = class_name(emotion, classes, place)
        labels.append(Label(stretch, speaker or None, name, purpose, place))
    check_spellings(classes, [label.emotion for label in labels if label.has_class], str(path))
    if all(name in table.cells for name in classes[:2]):
        notes.append(
            f"{path} looks like the output of xc predict, and every filled row counts as a label. "
            "Clear the emotion of each row that you have not listened to."
        )
    return labels


def class_name(written: str, classes: Sequence[str], place: str) -> str:
    """Give the class that a label means, which may be a new one. Refuse a likely slip."""
    if not written or written in classes:
        return written
    name = xcorpus.emotion_name(written)
    if name in classes:
        return name
    if name in _DOUBTS or xcorpus.is_marker(name):
        return UNSURE
    if _NO_NAME.fullmatch(name):
        raise XcError(
            f"{place}: '{written:.60}' is not the name of one class. Write one of "
            f"{', '.join(classes)}, a word for a new class, or {UNSURE}."
        )
    doubts = difflib.get_close_matches(name, _DOUBTS, n=1, cutoff=0.8)
    if meant := UNSURE if doubts else near_miss(name):
        raise XcError(
            f"{place}: '{written:.60}' looks like a slip for {meant}. Mend it, or give the new "
            "class a name that is less like it."
        )
    return name


def check_spellings(classes: Sequence[str], names: Sequence[str], place: str) -> None:
    """Refuse a new class that is another with a different ending."""
    for one, other in twins([*classes, *names]):
        if other not in classes:
            raise XcError(f"{place} has '{other}' beside '{one}'. Spell each class in one way.")


def check_writable(path: Path) -> None:
    """Raise `XcError` now if rows could not be added."""
    _grid(path)


def write(path: Path, labels: Sequence[Label]) -> None:
    """Set the emotion and any missing purpose in these stretches' rows, and append the others.

    The file is on disk, whole, when this returns.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _editing(path) as (header, rows):
            needed = [*_COLUMNS, *(["channel"] if any(x.stretch.channel for x in labels) else [])]
            header += [name for name in needed if name not in map(xcorpus.fold, header)]
            names = [xcorpus.fold(name) for name in header]
            known: dict[Stretch, list[list[str]]] = {}
            decimal, purpose = ".", names.index("purpose")
            for row in rows:
                row += [""] * (len(names) - len(row))
                cell = {n: xcorpus.restored(c.strip()) for n, c in zip(names, row, strict=False)}
                times, channel = [cell["start"], cell["end"]], cell.get("channel", "").lower()
                stretch = _stretch(path.parent, cell["file"], times, channel, str(path))
                known.setdefault(stretch.key(), []).append(row)
                if "," in "".join(times):
                    decimal = ","
            for label, cells in zip(labels, _cells(labels, decimal), strict=True):
                for row in known.get(label.stretch.key(), ()):
                    row[names.index("emotion")] = cells["emotion"]
                    row[purpose] = row[purpose].strip() or cells["purpose"]
                if label.stretch.key() not in known:
                    rows.append([cells.get(name, "") for name in names])
    except OSError as error:
        raise XcError(
            f"Cannot write {path}: {error.strerror or error}. It is unchanged. If another program "
            "has it open, close it."
        ) from error


def as_table(labels: Sequence[Label]) -> pd.DataFrame:
    """Give rows under the file's column names."""
    rows = [(*x.stretch[:3], x.speaker, x.emotion, x.purpose, x.stretch.channel) for x in labels]
    table = pd.DataFrame(rows, columns=[*_COLUMNS, "channel"], dtype=xcorpus.TEXT)
    return table.astype({"start": float, "end": float})


def _cells(labels: Sequence[Label], decimal: str) -> Iterator[dict[object, str]]:
    for row in xcorpus.defused(as_table(labels)).to_dict("records"):
        cells = {name: "" if pd.isna(value) else str(value) for name, value in row.items()}
        yield cells | {name: cells[name].replace(".", decimal) for name in ("start", "end")}


def _is_new(path: Path) -> bool:
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def _stretch(folder: Path, file: str, times: list[str], channel: str, place: str) -> Stretch:
    """`xc predict` repeats a part's times and channel after its file's name."""
    if any([*times, channel]) and "#" in file and not (folder / file).exists():
        file = _FRAGMENT.sub("", file)
    if xcorpus.is_missing(channel):
        channel = ""
    elif channel not in _CHANNELS:
        raise XcError(f"{place}: the channel is left, right, mix or as in 'channel 3'.")
    start, end = (_seconds(time, place) for time in times)
    return Stretch(str(folder.absolute() / file), start, end, channel or None)


def _seconds(cell: str, place: str) -> float | None:
    if xcorpus.is_missing(cell):
        return None
    with contextlib.suppress(ValueError):
        if 0 <= (seconds := float(cell.replace(",", "."))) < math.inf:
            return seconds
    raise XcError(f"{place}: start and end are seconds, as in 12.5, not '{cell:.60}'.")


def _grid(path: Path) -> tuple[list[list[str]], int, str]:
    """Give a text table's cells as they are written, its header's row and its separator."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt"):
        raise XcError(f"xc adds rows only to a .csv or .tsv file. Save {path} as one.")
    if _is_new(path):
        return [list(_COLUMNS)], 0, "\t" if path.suffix.lower() == ".tsv" else ","
    text, guessed_encoding = xcorpus_formats.read_text(path)
    if guessed_encoding:
        raise XcError(f"{path} is not Unicode, so adding rows could garble it. Save it as UTF-8.")
    for separator in ",;\t|":
        with contextlib.suppress(csv.Error):
            grid = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
            for at, row in enumerate(grid):
                if {"file", "emotion"} <= set(map(xcorpus.fold, row)):
                    return grid, at, separator
    raise XcError(f"{path} needs a header with the columns file and emotion.")


def _holds_all_of(draft: Path, original: Path) -> bool:
    """Whether every cell that `read` finds in the original is in the draft, but for the labels."""
    old = xcorpus_formats.read_columns(original, ["file", "emotion"]).cells
    try:
        new = xcorpus_formats.read_columns(draft, ["file", "emotion"]).cells
    except XcError:
        return False
    kept = old.keys() - {"emotion", "purpose"}
    return all(new.get(name, [])[: len(old[name])] == old[name] for name in kept)


@contextlib.contextmanager
def _editing(path: Path) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Yield the header and the rows below it, and put them in the file's place afterwards."""
    target = path.resolve()
    draft = target.with_name(f".{target.stem}.draft{path.suffix}")
    with xcorpus.locked(target.with_name(f".{target.name}.lock")):
        grid, at, separator = _grid(path)
        rows = [row for row in grid[at + 1 :] if row and row != grid[at]]
        yield grid[at], rows
        marks = codecs.BOM_UTF8, codecs.BOM_UTF16_LE  # by which Excel knows Unicode
        marked = target.exists() and target.read_bytes().startswith(marks)
        with draft.open("w", encoding="utf-8-sig" if marked else "utf-8", newline="") as stream:
            csv.writer(stream, delimiter=separator).writerows(grid[: at + 1] + rows)
            stream.flush()
            os.fsync(stream.fileno())
        if not _is_new(path) and not _holds_all_of(draft, path):
            draft.unlink()
            raise XcError(
                f"Adding rows would change other cells of {path}, probably for a stray quotation "
                "mark. It is unchanged. Save it again from a spreadsheet, as CSV."
            )
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
