"""Lhotse's manifests of cuts, or of recordings with supervisions."""

import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from xcorpus import MIX, Clip, XcError
from xcorpus_corpora.manifests.recipe_paths import COMMAND, recipe_file
from xcorpus_formats.tables.records import as_text

_Entry = dict[str, Any]

_ENDINGS = (".jsonl", ".jsonl.gz", ".json", ".json.gz")
_MARKS = ('"supervisions"', '"recording_id"', '"sources"', '"tracks"')
_LABELS = ("emotion", "emo", "label")


def is_lhotse(path: Path) -> bool:
    """Whether a file's first entry is a cut, a supervision or a recording."""
    if not path.name.lower().endswith(_ENDINGS):
        return False
    try:
        with _open(path) as lines:
            start = lines.read(1 << 16)
        if not any(mark in start for mark in _MARKS):
            return False
        first = next(_entries(path))
    except (OSError, EOFError, ValueError, zlib.error, XcError, StopIteration):
        return path.suffix.lower() == ".gz"  # which has no other reader
    supervision = first.keys() >= {"recording_id", "start", "duration"}
    has_file = first.keys() & {"file", "path", "audio", "wav", "audio_filepath"}
    return (
        bool(first.keys() & {"supervisions", "sources", "tracks"} or supervision) and not has_file
    )


def lhotse_clips(path: Path, label: str | None) -> Iterator[Clip]:
    """Give a clip for each supervision, or for a cut or recording without any.

    `label` names the supervisions' custom field that holds it.
    """
    recordings = None
    try:
        for entry in _entries(path):
            if "sources" in entry:
                yield _clip(path, entry, {"id": entry["id"]}, label)
            elif "recording_id" in entry:
                recordings = recordings or _recordings(path)
                yield _clip(path, recordings[entry["recording_id"]], entry, label)
            else:
                yield from _cut(path, entry, label)
    except (LookupError, TypeError, AttributeError) as error:
        raise XcError(f"{path} is not a whole Lhotse manifest: it lacks {error}.") from error


def _open(path: Path) -> Any:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding="utf-8-sig")


def _entries(path: Path) -> Iterator[_Entry]:
    try:
        with _open(path) as lines:
            by_line = ".jsonl" in path.name.lower()
            for entry in map(json.loads, filter(str.strip, lines)) if by_line else json.load(lines):
                if not isinstance(entry, dict):
                    raise XcError(f"{path} is not a list of Lhotse's objects.")
                yield entry
    except (OSError, EOFError, ValueError, TypeError, zlib.error) as error:
        raise XcError(f"{path} is damaged, or not JSON ({error}). Save it again.") from error


def _recordings(supervisions: Path) -> dict[str, _Entry]:
    path = supervisions.with_name(supervisions.name.replace("supervisions", "recordings"))
    if path == supervisions or not path.is_file():
        raise XcError(
            f"{supervisions} needs its recordings beside it, under the same name with "
            "'recordings' for 'supervisions'. Or give a manifest of cuts."
        )
    return {entry["id"]: entry for entry in _entries(path)}


def _cut(path: Path, cut: _Entry, label: str | None) -> Iterator[Clip]:
    """A supervision's times count from the cut's start, and may reach beyond the cut."""
    if "recording" not in cut:
        why = "a mixed or padding cut, or one of features only, has no audio file"
        yield Clip(path.parent / str(cut["id"]), None, None, left_out=why)
        return
    for supervision in cut["supervisions"] or [{"start": 0, "duration": cut["duration"]}]:
        start = max(supervision["start"], 0)
        end = min(supervision["start"] + supervision["duration"], cut["duration"])
        custom = (cut.get("custom") or {}) | (supervision.get("custom") or {})
        times = {"start": cut["start"] + start, "duration": end - start, "custom": custom}
        inherited = {"id": cut["id"], "channel": cut.get("channel")}
        yield _clip(path, cut["recording"], inherited | supervision | times, label)


def _clip(path: Path, recording: _Entry, supervision: _Entry, label: str | None) -> Clip:
    named = supervision.get("channel")
    wanted = named if isinstance(named, list) else [] if named is None else [named]
    sources = [s for s in recording["sources"] if set(wanted) <= set(s["channels"])]
    source, left_out = (sources or recording["sources"])[0], None
    if source["type"] != "file":
        left_out = COMMAND if source["type"] == "command" else "its audio is not a local file"
    elif len(sources) != 1:
        left_out = "its channels are not in one file"
    elif any(step["name"] != "Resample" for step in recording.get("transforms") or ()):
        left_out = "Lhotse alters its audio, as in speed perturbation; save the audio first"
    channel = None
    if wanted and not left_out and len(source["channels"]) > 1:
        channel = MIX if wanted[1:] else source["channels"].index(wanted[0])
    start = end = None
    if "start" in supervision:
        start = round(supervision["start"], 9)
        end = round(start + supervision["duration"], 9)
        if start == 0 and end >= recording["duration"] - 0.001:
            start = end = None
    fields = {key: supervision.get(key) for key in ("id", "text", "language")}
    fields |= supervision.get("custom") or {}
    columns = {key.lower(): as_text(value) for key, value in fields.items() if value is not None}
    names = _LABELS if label is None else [label.lower()]
    emotion = next((columns.pop(name) for name in names if name in columns), None)
    return Clip(
        path.parent / str(recording["id"])
        if left_out
        else recipe_file(source["source"], path.parent),
        as_text(supervision.get("speaker")) or None,
        emotion,
        start,
        end,
        gender=as_text(supervision.get("gender")).lower() or None,
        left_out=left_out,
        columns=columns,
        channel=channel,
    )
