"""The JSON of Whisper and its kin, and tables of turns."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from xcorpus import MissingColumn, XcError, read_columns
from xcorpus_formats.tables.column_roles import assign_roles, role_of
from xcorpus_formats.tables.records import as_text
from xcorpus_formats.tables.times import seconds, segments
from xcorpus_recordings.turns.turn import NotTurns, Turn

_LISTS = ("segments", "transcription", "chunks", "diarization")
_SETTINGS = ("file", "speaker", "start", "end", "duration", "channel")


def json_turns(path: Path, text: str) -> Iterator[Turn]:
    """Read the segments of Whisper, WhisperX, whisper.cpp or Transformers, or a list of turns."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise XcError(f"{path} is not JSON: {error}.") from error
    if isinstance(content, dict):
        content = next((content[name] for name in _LISTS if name in content), None)
    if not isinstance(content, list):
        raise NotTurns(f"{path} has no list of `segments`, as Whisper writes it.")
    for number, entry in enumerate(content, start=1):
        place = f"{path}, segment {number}"
        try:
            start, end = _times(entry)
        except (LookupError, TypeError, ValueError) as error:
            raise XcError(f"{place} needs a `start` and an `end` in seconds.") from error
        speaker, words, file, channel = (
            as_text(entry.get(key)).strip() for key in ("speaker", "text", "file", "channel")
        )
        yield Turn(start, end, speaker, words, file, channel).checked(place)


def _times(entry: Any) -> tuple[float, float]:
    if "offsets" in entry:
        return entry["offsets"]["from"] / 1000, entry["offsets"]["to"] / 1000
    written = entry["timestamp"] if "timestamp" in entry else (entry["start"], entry["end"])
    start, end = (seconds(time) or float(time) for time in map(as_text, written))
    return start, end


def table_turns(path: Path, loader: Any) -> Iterator[Turn]:
    """Read a table with times, under the settings of the `table` loader."""
    settings = {role: getattr(loader, role) for role in _SETTINGS} | {"emotion": "", "rater": ""}
    try:
        table = read_columns(
            path,
            ["start"],
            _SETTINGS,
            meaning=lambda name: role_of(name, settings),
            encoding=loader.encoding,
        )
    except MissingColumn as error:
        raise NotTurns(str(error)) from error
    names = assign_roles(table, settings | {"gender": "", "group": ""}).columns
    if (unit := loader.time_unit) == "samples":
        raise XcError(f"Give the times of {path} in seconds or milliseconds, not in samples.")
    further = [name for name in table.cells if name not in (*names.values(), "text")]
    blank = [""] * len(table.numbers)
    speakers, files, channels = (
        table.column(names[role]) if role in names else blank
        for role in ("speaker", "file", "channel")
    )
    texts = table.cells.get("text", blank)
    for row, (start, end) in enumerate(segments(table, names, unit, points=True)):
        if start is None or end is None:
            raise XcError(f"{table.place(row)} lacks a start or an end. Fill it in, or delete it.")
        columns = {name: table.cells[name][row] for name in further}
        yield Turn(start, end, speakers[row], texts[row], files[row], channels[row], columns)
