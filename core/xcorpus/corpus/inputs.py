"""Audio to be judged: loose files and folders, beside tables and corpora."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from xcorpus.corpus.sources import CorpusArgument, Source
from xcorpus.corpus.tables import TABLE_EXTENSIONS
from xcorpus.corpus.utterances import SKIPPED_COLUMNS, Corpora, load_corpora
from xcorpus.errors import XcError
from xcorpus.system.folders import audio_files

_COLUMNS = {"file": "str", "start": "float64", "end": "float64", "speaker": "str", "emotion": "str"}


def load_inputs(arguments: Iterable[CorpusArgument]) -> Corpora:
    """List the clips of audio files, folders and CORPUS arguments in order, without labels.

    Each CORPUS is a corpus of its own, and so is each run of files and folders between them.
    """
    tables, sources, skipped = [], list[Source](), [pd.DataFrame(columns=SKIPPED_COLUMNS)]

    def take(table: pd.DataFrame, argument: str) -> None:
        path = Path(argument).absolute()
        sources.append(Source(f"input {len(sources) + 1} ({path.name})", "", None, path))
        tables.append(table.astype(_COLUMNS).assign(corpus=sources[-1].name))

    for loose, group in itertools.groupby((os.fspath(a) for a in arguments), _is_audio):
        given = list(group)
        if loose:
            files = [str(file) for each in given for file in _files(Path(each).absolute())]
            take(pd.DataFrame({"file": files}).reindex(columns=list(_COLUMNS)), given[0])
            continue
        for argument in given:
            loaded = load_corpora([argument], labels="ignored")
            take(loaded.utterances, argument)
            skipped.append(loaded.skipped)
    if not tables:
        raise XcError("Name an audio file, a folder or a table.")
    utterances = pd.concat(tables, ignore_index=True)
    utterances = utterances.assign(
        scope=utterances["corpus"], person=utterances["corpus"] + ":" + utterances["speaker"]
    )
    return Corpora(sources, utterances, pd.concat(skipped, ignore_index=True), (), None)


def _is_audio(argument: str) -> bool:
    path = Path(argument)
    return path.is_dir() or (path.is_file() and path.suffix.lower() not in TABLE_EXTENSIONS)


def _files(path: Path) -> list[Path]:
    if not (files := audio_files(path) if path.is_dir() else [path]):
        raise XcError(f"{path} holds no audio files.")
    return files
