"""Audio to be judged: loose files and folders, beside tables and corpora."""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import xcorpus
from xcorpus import (
    TEXT,
    Clip,
    Components,
    Corpora,
    CorpusArgument,
    Source,
    XcError,
    clip_table,
    within_recordings,
)
from xcorpus_formats import audio_files, is_table
from xcorpus_formats.tables.own_columns import own_columns

_COLUMNS = {"file": TEXT, "start": "float64", "end": "float64", "speaker": TEXT, "emotion": TEXT}
_DESCRIPTIONS = (".textgrid", ".eaf", ".table", ".toml", ".scp", ".gz")
_PYANNOTE = r"SPEAKER_\d\d"
_NUMBERED = r"(?i)(?:speaker|spkr?)[ _-]?(?:\d+|[a-z])"


def load_inputs(
    arguments: Iterable[CorpusArgument],
    components: Components | None = None,
    *,
    cutting: Mapping[str, Any] | None = None,
) -> Corpora:
    """List the clips of audio files, folders and CORPUS arguments in order, without labels.

    Each CORPUS is a corpus of its own, and so is each run of files and folders between them. The
    column `loose` marks the clips of those, and `columns` has what else a corpus says of each clip.
    With `cutting`, which holds `workers` and other choices of a `Listener`, recordings are cut as
    `xc predict` cuts them.
    """
    components, unread = components or Components(), list[str]()
    tables, sources, notes, skipped = [], list[Source](), list[str](), []
    named = [
        xcorpus.parse_source(a).argument if isinstance(a, pd.DataFrame) else os.fspath(a)
        for a in arguments
    ]
    for loose, group in itertools.groupby(named, _is_audio):
        for first, *more in [list(group)] if loose else [[argument] for argument in group]:
            path = Path(first).absolute()
            name = path.name.encode(errors="backslashreplace").decode()
            name += f" and {len(more)} more" if more else ""
            sources.append(source := Source(f"input {len(sources) + 1} ({name})", "", None, path))
            if loose:
                clips = (Clip(file, None, None) for each in (first, *more) for file in _files(each))
                table = clip_table(source, clips, (), notes.append)[0].assign(emotion=None)
                lost = table[table["left_out"].notna()].rename(columns={"left_out": "detail"})
                loaded = Corpora([], table[list(_COLUMNS)], pd.DataFrame(), [], None)
                loaded = loaded.without(lost.assign(reason="left out"))
            else:
                loaded = _without_labels(first, components)
            filled = loaded.utterances.assign(emotion=None, corpus=source.name, loose=loose)
            own = own_columns(loaded.utterances).astype(object)
            if "emotion" in own:
                own = own.drop(columns="emotion")
                unread.append(f"{name}: its column 'emotion' is not read when recordings are cut.")
            records = own.where(own.notna(), None).to_dict("records") or [{}] * len(own)
            filled["columns"] = pd.Series(records, filled.index, object)
            tables.append(filled.astype(_COLUMNS | {"corpus": TEXT}))
            skipped.append(loaded.skipped)
            notes += loaded.notes
    if not tables:
        raise XcError("Name an audio file, a folder or a table.")
    utterances = with_persons(pd.concat(tables, ignore_index=True))
    whole = Corpora(sources, utterances, pd.concat(skipped, ignore_index=True), notes, None)
    if cutting is None:
        return whole
    from xcorpus_recordings.cutting import cut  # whose listener lists its inputs here

    parts = cut(whole, named, components, cutting)
    return replace(parts, notes=[*unread, *parts.notes])


def with_persons(utterances: pd.DataFrame) -> pd.DataFrame:
    """Add `scope` and `person`. A diariser's `Speaker 1` or `A` is someone else in each recording.

    A digit is an id like any other where the corpus has longer numbers too.
    """
    ids, corpus = within_recordings(utterances, utterances["speaker"]), utterances["corpus"]
    has_numbers = ids.str.fullmatch(r"\d\d+", na=False).groupby(corpus).transform("any")
    is_label = ids.str.fullmatch(f"{_NUMBERED}|[A-Z]", na=False)
    is_label |= ids.str.fullmatch(r"\d", na=False) & ~has_numbers
    diarised = is_label & _are_turns(utterances)
    diarised |= utterances["end"].notna() & ids.str.fullmatch(_PYANNOTE, na=False)
    ids = ids.mask(diarised, ids + " of " + utterances["file"])
    return utterances.assign(scope=corpus, person=corpus + ":" + ids)


def notes_on_persons(utterances: pd.DataFrame) -> Iterator[str]:
    """Say how a name is taken that has turns in several recordings."""
    turns = utterances[_are_turns(utterances)]
    counts = turns.groupby(["corpus", "speaker"])[["file", "person"]].nunique()
    counts = counts[counts["file"] > 1].reset_index()
    if joined := counts["speaker"][counts["person"] == 1].tolist():
        yield (
            f"A speaker such as '{joined[0]}' counts as one person in all of a table's recordings. "
            "To judge each recording by itself, name the audio and give the table to --turns."
        )
    if apart := counts["speaker"][counts["person"] > 1].tolist():
        yield (
            f"A speaker such as '{apart[0]}' counts as another person in each recording. "
            "If it is one person, write a name in the table."
        )


def _are_turns(utterances: pd.DataFrame) -> "pd.Series[bool]":
    """Mark the segments of each corpus that has several in one file."""
    is_segment = utterances["end"].notna()
    shares_file = is_segment & utterances.duplicated(["corpus", "file"])
    return is_segment & shares_file.groupby(utterances["corpus"]).transform("any")


class _Unlabelled(Components):
    """Reads a table's labels as one more column, so that nothing about them can be in doubt."""

    def __init__(self, components: Components) -> None:
        self._components = components

    def get(self, kind: str, name: str) -> Any:
        component = self._components.get(kind, name)
        if (kind, name) == ("corpus", "table") and component.emotion is None:
            return replace(component, emotion="")
        return component


def _without_labels(argument: str, components: Components) -> Corpora:
    """Rows that contradict each other are left out with their reason. Missing files are refused."""
    loaded = xcorpus.load_corpora(
        [argument], None, _Unlabelled(components), labels="ignored", lenient=True
    )
    if (loaded.skipped["detail"] == "the file is missing").any():
        raise XcError(loaded.errors[0])
    return loaded


def _is_audio(argument: str) -> bool:
    path = Path(argument)
    if path.is_dir():
        return not (path / "wav.scp").is_file()
    return path.is_file() and not (is_table(path) or path.suffix.lower() in _DESCRIPTIONS)


def _files(argument: str) -> list[Path]:
    path = Path(argument).absolute()
    if not (files := audio_files(path) if path.is_dir() else [path]):
        raise XcError(f"{path} holds no audio files.")
    return files
