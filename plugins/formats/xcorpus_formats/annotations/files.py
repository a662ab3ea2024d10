"""Reads the time-aligned annotations of Praat, ELAN and Audacity."""

import csv
import re
import urllib.parse
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from xcorpus import XcError
from xcorpus_formats.tables.column_roles import assign_roles, role_of
from xcorpus_formats.tables.delimited import read_text
from xcorpus_formats.tables.reading import Columns, MissingColumn, read_columns
from xcorpus_formats.tables.times import seconds, segments

EXTENSIONS = (".textgrid", ".eaf", ".txt", ".tsv", ".csv", ".table", ".lab")

_STATED_SIZE = re.compile(
    r"(?m)^[ \t]*(?:intervals|points): size ?= ?(\d+)"
    r'|^"(?:Interval|Text)Tier"\n.*\n.*\n.*\n\s*(\d+)'
)


class Mark(NamedTuple):
    """Some text on a tier, for a stretch of seconds. A point has no length."""

    tier: str
    start: float | None
    end: float | None
    text: str
    speaker: str = ""


class Medium(NamedTuple):
    """A linked recording."""

    links: tuple[str, ...]
    """Paths to try in turn, from the annotation's folder."""
    shift: float = 0.0
    """Seconds to add to the marks' times, which are those of the first medium."""


class Annotation(NamedTuple):
    """What one file holds."""

    marks: list[Mark]
    media: tuple[Medium, ...] = ()


def read_annotation(path: Path, encoding: str | None, unit: str | None = None) -> Annotation | None:
    """Read the marks that have text. None if the file is something else, such as a transcript.

    `unit` is that of a table's times, where their columns do not say.
    """
    if path.suffix.lower() == ".eaf":
        return _elan(path)
    text, _ = read_text(path, encoding)
    if path.suffix.lower() == ".textgrid":
        marks: list[Mark] | None = list(_textgrid(path, text))
    else:
        marks = _lines(path, text) or _table(path, encoding, unit)
    if marks is None:
        return None
    return Annotation(
        [mark._replace(text=mark.text.strip()) for mark in marks if mark.text.strip()]
    )


def encoding_doubt(files: Iterable[Path], encoding: str | None, loader: str) -> str:
    """Name a file whose encoding was a guess, if there is one."""
    for file in files:
        if file.suffix.lower() != ".eaf" and (guess := read_text(file, encoding)[1]):
            return (
                f"The likely cause is the encoding: {file.name} is not Unicode, and was read as "
                f"{guess}. Save it as UTF-8, or add --set {loader}.encoding=NAME."
            )
    return ""


def _textgrid(path: Path, text: str) -> Iterator[Mark]:
    from praatio.utilities import errors, textgrid_io

    # praatio needs Praat's one blank line, and is slow on many.
    lines = [line.rstrip() for line in text.split("\n") if line.strip()]
    text = "\n".join([*lines[:2], "", *lines[2:]])
    # praatio does not read a time with an exponent, which Praat writes for one near zero.
    text = re.sub(r"(?m)(?<== )-?[\d.]+e-\d+(?= *$)", "0", text)
    try:
        tiers = textgrid_io.parseTextgridStr(text + "\n", includeEmptyIntervals=True)["tiers"]
        stated = sum(int(long or short) for long, short in _STATED_SIZE.findall(text))
        count = re.search(r"<exists>\s*(?:size ?= ?)?(\d+)", text)
        lacks_tiers = count and int(count[1]) > len(tiers)
        if lacks_tiers or stated > sum(len(tier["entries"]) for tier in tiers):
            raise XcError(f"{path} holds less than it states, as if cut short. Save it again.")
        for tier in tiers:
            for *times, label in tier["entries"]:
                yield Mark(tier["name"], float(times[0]), float(times[-1]), label)
    except (errors.PraatioException, ValueError, LookupError, AttributeError) as error:
        raise XcError(f"{path} is not a TextGrid. In Praat, save it as a text file.") from error


def _elan(path: Path) -> Annotation:
    from pympi import Elan

    try:
        document = Elan.Eaf(str(path), suppress_version_warning=True)
        tiers = _elan_tiers(document)
        media = sorted(
            document.media_descriptors, key=lambda m: "audio" not in m.get("MIME_TYPE", "")
        )
        origins = [int(medium.get("TIME_ORIGIN", 0)) for medium in media]
        origin = origins[0] if origins else 0
    except Exception as error:  # pympi raises the base class
        raise XcError(f"{path} is not a readable ELAN file. Save it again in ELAN.") from error

    def participant(tier: str, depth: int = 0) -> str:
        about = document.get_parameters_for_tier(tier)
        parent = about.get("PARENT_REF") if depth < len(tiers) else None
        return str(about.get("PARTICIPANT") or (participant(parent, depth + 1) if parent else ""))

    def time(milliseconds: int | None) -> float | None:
        return None if milliseconds is None else (milliseconds + origin) / 1000

    marks = [
        Mark(tier, time(start), time(end), text.strip(), participant(tier).strip())
        for tier, entries in tiers.items()
        for start, end, text in entries
        if text.strip()
    ]
    shifts = [(start - origin) / 1000 for start in origins]
    return Annotation(marks, tuple(map(Medium, map(_links, media), shifts)))


def _elan_tiers(document: Any) -> dict[str, list[tuple[int | None, int | None, str]]]:
    """Give each annotation the times of the aligned one that it refers to, however indirectly."""
    slots = {key: entry[:2] for tier in document.tiers.values() for key, entry in tier[0].items()}
    parents = {key: entry[0] for tier in document.tiers.values() for key, entry in tier[1].items()}

    def timed(key: str, text: str) -> tuple[int | None, int | None, str]:
        for _ in document.tiers:
            if key not in parents:
                break
            key = parents[key]
        return document.timeslots[slots[key][0]], document.timeslots[slots[key][1]], text

    return {
        name: [timed(key, entry[2]) for key, entry in aligned.items()]
        + [timed(key, entry[1]) for key, entry in referring.items()]
        for name, (aligned, referring, *_) in document.tiers.items()
    }


def _links(medium: dict[str, str]) -> tuple[str, ...]:
    """The absolute link comes last: in a copied folder, it leads to the original's audio."""
    relative, absolute = (
        re.sub(r"^file:(?://)?(?:/(?=\w:|\.))?", "", medium.get(key) or "").replace("\\", "/")
        for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL")
    )
    links = [relative, relative.rpartition("/")[2], absolute.rpartition("/")[2], absolute]
    return tuple(form for link in links if link for form in (urllib.parse.unquote(link), link))


def _lines(path: Path, text: str) -> list[Mark] | None:
    """Read Audacity's labels, or ELAN's export without a header: tier, participant, times, text."""
    marks: list[Mark] = []
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip() or line.startswith("\\"):  # Audacity's line for a label's frequencies
            continue
        mark = _audacity_line(line) or _elan_line(line)
        if not mark and not marks:
            return None
        if not mark:
            raise XcError(f"{path}, line {number} is not a start, an end and a label between tabs.")
        marks.append(mark)
    return marks


def _audacity_line(line: str) -> Mark | None:
    cells = line.strip().split("\t" if "\t" in line else None, 2)
    start, end = (seconds(cell.strip()) for cell in [*cells, ""][:2])
    return None if start is None or end is None else Mark("", start, end, "".join(cells[2:]))


def _elan_line(line: str) -> Mark | None:
    tier, *cells = next(csv.reader([line], delimiter="\t"))
    if times := _elan_times(cells[:-1]):
        return Mark(tier, *times, cells[-1])
    if times := _elan_times(cells[1:-1]):
        return Mark(tier, *times, cells[-1], cells[0])
    return None


def _elan_times(cells: list[str]) -> tuple[float, float] | None:
    """Each time comes in every format that was ticked: the start, the end, then the duration.

    A participant that is a number does not add up with those.
    """
    if not cells or not all(map(_is_elan_time, cells)):
        return None
    shapes = [(":" in cell, "." in cell) for cell in cells]
    values = [
        seconds(cell, 1 if "." in cell else 1e-3) or 0.0
        for cell, shape in zip(cells, shapes, strict=True)
        if shape == shapes[0]
    ]
    if len(values) not in (2, 3) or len(cells) != len(values) * len(set(shapes)):
        return None
    start, end, *duration = values
    adds_up = all(abs(end - start - length) < 0.0015 for length in duration)
    return (start, end) if adds_up and start <= end else None


def _is_elan_time(cell: str) -> bool:
    return re.fullmatch(r"\d\d:\d\d:\d\d\.\d{3}|\d+\.\d+|0|[1-9]\d+", cell) is not None


def _table(path: Path, encoding: str | None, unit: str | None) -> list[Mark] | None:
    """Read a table with times: Praat's, of tier and text, or one with a column for each tier."""
    if not path.stat().st_size:
        return []
    try:
        table = read_columns(path, ["start"], ["end"], meaning=role_of, encoding=encoding)
    except MissingColumn:
        return None
    names = assign_roles(table, {"emotion": "", "file": "", "channel": ""}).columns
    if not names.keys() & {"end", "duration"}:
        return None
    if unit == "samples":
        raise XcError(f"To count in samples, {path} needs a column that names each row's file.")
    return list(_marks(table, names, unit))


def _marks(table: Columns, names: dict[str, str], unit: str | None) -> Iterator[Mark]:
    blank = [""] * len(table.numbers)
    speakers = table.column(names["speaker"]) if "speaker" in names else blank
    times = segments(table, names, unit, points=True)
    if "text" in table.cells and table.cells.keys() <= {*names.values(), "text", "tier", "line"}:
        # Praat leaves out the name of a sole tier. Anyone else's `text`, as Whisper's, is words.
        tiers = table.cells.get(
            "tier", blank if names["start"] == "tmin" else ["text"] * len(blank)
        )
        for tier, time, text, who in zip(tiers, times, table.cells["text"], speakers, strict=True):
            yield Mark(tier, *time, "" if text == "?" else text, who)
        return
    for name in table.cells:
        if name not in names.values() and role_of(name) not in ("start", "end", "duration", "file"):
            for time, text, who in zip(times, table.column(name), speakers, strict=True):
                yield Mark(name, *time, text, who)
