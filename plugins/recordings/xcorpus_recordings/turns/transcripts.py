"""The JSON of Whisper and its kin, and tables of turns."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from xcorpus import MissingColumn, UnusableAudio, XcError, audio_blocks, audio_info, read_columns
from xcorpus_formats.tables.column_roles import assign_roles, role_of
from xcorpus_formats.tables.records import as_text
from xcorpus_formats.tables.times import seconds, segments
from xcorpus_recordings.turns.turn import NotTurns, Turn

_LISTS = ("segments", "transcription", "chunks", "diarization")
_SETTINGS = ("file", "speaker", "start", "end", "duration", "channel")
_TIMES = ("start", "end", "timestamp", "timestamps", "offsets")
_NAMES = ("speaker", "text", "file", "channel")
_UNKNOWN_SPEAKER = "?"  # whisper.cpp


def json_turns(path: Path, text: str, audio: str) -> Iterator[Turn]:
    """Read the segments of Whisper, WhisperX, whisper.cpp or Transformers, or a list of turns.

    A bare list is a table, so its further fields are kept. A recogniser's are its own workings.
    """
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise XcError(f"{path} is not JSON: {error}.") from error
    entries = _entries(content) if isinstance(content, dict) else content
    if not isinstance(entries, list):
        raise NotTurns(f"{path} has no list of `segments`, as Whisper writes it.")
    for number, entry in enumerate(entries, start=1):
        place = f"{path}, segment {number}"
        try:
            start, end = _times(entry, audio if number == len(entries) else None)
        except (LookupError, TypeError, ValueError, UnusableAudio) as error:
            raise XcError(f"{place} needs a `start` and an `end` in seconds.") from error
        speaker, words, file, channel = (as_text(entry.get(key)).strip() for key in _NAMES)
        speaker = "" if speaker == _UNKNOWN_SPEAKER else speaker
        columns = _further(entry) if entries is content else {}
        yield Turn(start, end, speaker, words, file, channel, columns).checked(place)


def _entries(content: dict[str, Any]) -> Any:
    """insanely-fast-whisper repeats its `chunks` under `speakers`, with a speaker for each."""
    match content.get("speakers"):
        case [{"timestamp": _}, *_] as entries:
            return entries
    return next((content[name] for name in _LISTS if name in content), None)


def _further(entry: dict[str, Any]) -> dict[str, str]:
    return {
        name.lower(): as_text(value)
        for name, value in entry.items()
        if name not in (*_TIMES, *_NAMES) and not isinstance(value, list | dict)
    }


def _times(entry: Any, last_of: str | None) -> tuple[float, float]:
    """Transformers gives no end to a chunk that lasts until the end of the audio, `last_of`."""
    if "offsets" in entry:
        return entry["offsets"]["from"] / 1000, entry["offsets"]["to"] / 1000
    start, end = entry["timestamp"] if "timestamp" in entry else (entry["start"], entry["end"])
    if end is None and last_of and "timestamp" in entry:
        end = max(_seconds(start), _length(last_of))
    return _seconds(start), _seconds(end)


def _seconds(time: Any) -> float:
    return seconds(as_text(time)) or float(as_text(time))


def _length(audio: str) -> float:
    stated = audio_info(audio).seconds
    return stated or sum(len(block.samples) / block.rate for block in audio_blocks(audio))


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
        if start is None and end is None and files[row]:  # as xc saves a file that it did not cut
            start, end = 0.0, math.inf
        if start is None or end is None:
            raise XcError(f"{table.place(row)} lacks a start or an end. Fill it in, or delete it.")
        columns = {name: table.cells[name][row] for name in further}
        yield Turn(start, end, speakers[row], texts[row], files[row], channels[row], columns)
