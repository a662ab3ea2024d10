"""Reads the time-aligned annotations of Praat, ELAN and Audacity."""

import csv
import posixpath
import re
import urllib.parse
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from xcorpus import Columns, MissingColumn, XcError, read_columns, read_text
from xcorpus_corpora.column_roles import assign_roles, role_of
from xcorpus_corpora.times import seconds, segments

EXTENSIONS = (".textgrid", ".eaf", ".txt", ".tsv", ".csv", ".table", ".lab")

_STATED_SIZE = re.compile(
    r'(?m)^\s*(?:intervals|points): size ?= ?(\d+)|^"(?:Interval|Text)Tier"\n.*\n.*\n.*\n\s*(\d+)'
)


class Mark(NamedTuple):
    """Some text on a tier, for a stretch of seconds. A point has no length."""

    tier: str
    start: float | None
    end: float | None
    text: str
    speaker: str = ""


class Annotation(NamedTuple):
    """What one file holds."""

    marks: list[Mark]
    media: tuple[str, ...] = ()
    """The names of the recordings that it links."""


def read_annotation(path: Path, encoding: str | None) -> Annotation | None:
    """Read the marks that have text. None if the file is something else, such as a transcript."""
    if path.suffix.lower() == ".eaf":
        return _elan(path)
    text, _ = read_text(path, encoding)
    if path.suffix.lower() == ".textgrid":
        marks: list[Mark] | None = list(_textgrid(path, text))
    else:
        marks = _lines(path, text) or _table(path, encoding)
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
        found = {tier: document.get_annotation_data_for_tier(tier) for tier in document.tiers}
        media = sorted(document.media_descriptors, key=lambda m: "audio" not in m["MIME_TYPE"])
        origin = int(media[0].get("TIME_ORIGIN", 0)) if media else 0
    except Exception as error:  # pympi raises the base class
        raise XcError(f"{path} is not a readable ELAN file. Save it again in ELAN.") from error

    def participant(tier: str, depth: int = 0) -> str:
        about = document.get_parameters_for_tier(tier)
        parent = about.get("PARENT_REF") if depth < len(found) else None
        return str(about.get("PARTICIPANT") or (participant(parent, depth + 1) if parent else ""))

    def time(milliseconds: int | None) -> float | None:
        return None if milliseconds is None else (milliseconds + origin) / 1000

    marks = [
        Mark(tier, time(start), time(end), text.strip(), participant(tier).strip())
        for tier, own in found.items()
        for start, end, text, *_ in own
        if text.strip()
    ]
    names = (posixpath.basename(urllib.parse.unquote(each["MEDIA_URL"])) for each in media)
    return Annotation(marks, tuple(names))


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
    speaker = cells.pop(0) if cells and len(cells) > 3 and not _is_elan_time(cells[0]) else ""
    times = list(filter(_is_elan_time, cells[:-1]))
    if len(times) < 2 or len(times) != len(cells) - 1:
        return None
    values = [seconds(time, 1 if "." in time else 1e-3) for time in times]
    # Each time comes in every format that was ticked: the start, the end, then the duration.
    shapes = [(":" in time, "." in time) for time in times]
    return Mark(
        tier,
        values[0],
        values[[*shapes, shapes[0]].index(shapes[0], 1) % len(times)],
        cells[-1],
        speaker,
    )


def _is_elan_time(cell: str) -> bool:
    return re.fullmatch(r"\d\d:\d\d:\d\d\.\d{3}|\d+\.\d+|0|[1-9]\d+", cell) is not None


def _table(path: Path, encoding: str | None) -> list[Mark] | None:
    """Read a table with times: Praat's, of tier and text, or one with a column for each tier."""
    if not path.stat().st_size:
        return []
    try:
        table = read_columns(path, ["start"], ["end"], meaning=_role, encoding=encoding)
    except MissingColumn:
        return None
    names = assign_roles(table, {"emotion": "", "file": "", "channel": ""}).columns
    if not names.keys() & {"end", "duration"}:
        return None
    return list(_marks(table, names))


def _role(name: str) -> str:
    return role_of(name, {})


def _marks(table: Columns, names: dict[str, str]) -> Iterator[Mark]:
    blank = [""] * len(table.numbers)
    speakers = table.column(names["speaker"]) if "speaker" in names else blank
    times = segments(table, names, points=True)
    if "text" in table.cells and table.cells.keys() <= {*names.values(), "text", "tier", "line"}:
        tiers = table.cells.get("tier", blank)
        for tier, time, text, who in zip(tiers, times, table.cells["text"], speakers, strict=True):
            yield Mark(tier, *time, "" if text == "?" else text, who)
        return
    for name in table.cells:
        if name not in names.values() and _role(name) not in ("start", "end", "duration", "file"):
            for time, text, who in zip(times, table.column(name), speakers, strict=True):
                yield Mark(name, *time, text, who)
