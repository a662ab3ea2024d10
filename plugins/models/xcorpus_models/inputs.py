"""What `xc predict` is given: audio files, folders of them, tables and corpora."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

import xcorpus
from xcorpus import Corpora, Source, XcError

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods")
_COLUMNS = {"file": "str", "start": "float64", "end": "float64", "speaker": "str", "emotion": "str"}


def gather(arguments: Iterable[str | os.PathLike[str]]) -> Corpora:
    """List the clips in the order given. Each argument is a corpus of its own."""
    tables, sources, skipped = [], [], []
    for number, argument in enumerate(arguments, start=1):
        path = Path(argument).absolute()
        if path.is_dir() or (path.is_file() and path.suffix.lower() not in _TABLES):
            files = xcorpus.audio_files(path) if path.is_dir() else [path]
            if not files:
                raise XcError(f"{path} holds no audio files.")
            table = pd.DataFrame({"file": map(str, files)}).reindex(columns=list(_COLUMNS))
        else:
            loaded = xcorpus.load_corpora([argument], labels="ignored")
            table = loaded.utterances[list(_COLUMNS)]
            skipped.append(loaded.skipped)
        name = f"input {number} ({path.name})"
        tables.append(table.astype(_COLUMNS).assign(corpus=name))
        sources.append(Source(name, "", None, path))
    if not tables:
        raise XcError("Name an audio file, a folder or a table to predict.")
    utterances = pd.concat(tables, ignore_index=True)
    none = pd.DataFrame(columns=[*utterances.columns, "reason", "detail"])
    numbered = utterances.assign(
        position=utterances.index, scope=utterances["corpus"], person=utterances["speaker"]
    )
    return Corpora(sources, numbered, pd.concat([none, *skipped], ignore_index=True), (), {})
