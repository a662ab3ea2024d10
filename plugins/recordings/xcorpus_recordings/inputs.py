"""Audio to be judged: loose files and folders, beside tables and corpora."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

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

_COLUMNS = {"file": TEXT, "start": "float64", "end": "float64", "speaker": TEXT, "emotion": TEXT}


def load_inputs(
    arguments: Iterable[CorpusArgument], components: Components | None = None
) -> Corpora:
    """List the clips of audio files, folders and CORPUS arguments in order, without labels.

    Each CORPUS is a corpus of its own, and so is each run of files and folders between them. The
    column `loose` marks the clips of those.
    """
    tables, sources, notes, skipped = [], list[Source](), list[str](), []
    named = (
        xcorpus.parse_source(a).argument if isinstance(a, pd.DataFrame) else os.fspath(a)
        for a in arguments
    )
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
                loaded = xcorpus.load_corpora([first], None, components, labels="ignored")
            filled = loaded.utterances.assign(emotion=None, corpus=source.name, loose=loose)
            tables.append(filled.astype(_COLUMNS | {"corpus": TEXT}))
            skipped.append(loaded.skipped)
            notes += loaded.notes
    if not tables:
        raise XcError("Name an audio file, a folder or a table.")
    utterances = pd.concat(tables, ignore_index=True)
    persons = utterances["corpus"] + ":" + within_recordings(utterances, utterances["speaker"])
    utterances = utterances.assign(scope=utterances["corpus"], person=persons)
    return Corpora(sources, utterances, pd.concat(skipped, ignore_index=True), notes, None)


def _is_audio(argument: str) -> bool:
    path = Path(argument)
    described = is_table(path) or path.suffix.lower() in (".textgrid", ".eaf", ".table", ".toml")
    return path.is_dir() or (path.is_file() and not described)


def _files(argument: str) -> list[Path]:
    path = Path(argument).absolute()
    if not (files := audio_files(path) if path.is_dir() else [path]):
        raise XcError(f"{path} holds no audio files.")
    return files
