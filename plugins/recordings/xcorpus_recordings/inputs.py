"""Audio to be judged: loose files and folders, beside tables and corpora."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

import xcorpus
from xcorpus import TEXT, Clip, Components, Corpora, CorpusArgument, Source, XcError
from xcorpus.corpus.clip_table import CHANNEL_COLUMNS, clip_table
from xcorpus.corpus.labels import stop
from xcorpus.corpus.speakers import within_recordings
from xcorpus.corpus.utterances import SKIPPED_COLUMNS, as_skipped
from xcorpus_formats import audio_files, is_table

_COLUMNS = {"file": TEXT, "start": "float64", "end": "float64", "speaker": TEXT, "emotion": TEXT}


def load_inputs(
    arguments: Iterable[CorpusArgument], components: Components | None = None
) -> Corpora:
    """List the clips of audio files, folders and CORPUS arguments in order, without labels.

    Each CORPUS is a corpus of its own, and so is each run of files and folders between them. The
    column `loose` marks the clips of those.
    """
    tables, sources, notes = [], list[Source](), list[str]()
    skipped = [as_skipped(pd.DataFrame(columns=SKIPPED_COLUMNS))]

    def source_of(argument: str, more: int = 0) -> Source:
        path = Path(argument).absolute()
        name = path.name.encode(errors="backslashreplace").decode()
        name += f" and {more} more" if more else ""
        sources.append(Source(f"input {len(sources) + 1} ({name})", "", None, path))
        return sources[-1]

    def take(table: pd.DataFrame, loose: bool) -> None:
        filled = table.assign(emotion=None, corpus=sources[-1].name, loose=loose)
        tables.append(filled.astype(_COLUMNS | {"corpus": TEXT}))

    named = (
        xcorpus.parse_source(a).argument if isinstance(a, pd.DataFrame) else os.fspath(a)
        for a in arguments
    )
    for loose, group in itertools.groupby(named, _is_audio):
        given = list(group)
        if loose:
            files = [file for each in given for file in _files(Path(each).absolute())]
            clips = (Clip(file, None, None) for file in files)
            table, _ = clip_table(source_of(given[0], len(given) - 1), clips, (), stop)
            lost = table[table["left_out"].notna()].rename(columns={"left_out": "detail"})
            skipped.append(as_skipped(lost.assign(reason="left out", emotion=None)))
            take(table.drop(lost.index).filter([*_COLUMNS, *CHANNEL_COLUMNS]), loose)
            continue
        for argument in given:
            loaded = xcorpus.load_corpora([argument], None, components, labels="ignored")
            source_of(argument)
            take(loaded.utterances, loose)
            skipped.append(loaded.skipped)
            notes += loaded.notes
    if not tables:
        raise XcError("Name an audio file, a folder or a table.")
    utterances = pd.concat(tables, ignore_index=True)
    ids = within_recordings(utterances, utterances["speaker"])
    utterances = utterances.assign(
        scope=utterances["corpus"], person=utterances["corpus"] + ":" + ids
    )
    return Corpora(sources, utterances, pd.concat(skipped, ignore_index=True), notes, None)


def _is_audio(argument: str) -> bool:
    path = Path(argument)
    described = is_table(path) or path.suffix.lower() in (".textgrid", ".eaf", ".table", ".toml")
    return path.is_dir() or (path.is_file() and not described)


def _files(path: Path) -> list[Path]:
    if not (files := audio_files(path) if path.is_dir() else [path]):
        raise XcError(f"{path} holds no audio files.")
    return files
