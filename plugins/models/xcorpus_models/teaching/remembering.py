"""Keeps a collection between rounds. Finding its stretches again would mean decoding it all."""

import contextlib
import hashlib
import itertools
import json
import os
import uuid
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
import xcorpus_recordings
from xcorpus import Workers
from xcorpus_models.model import Model
from xcorpus_models.teaching.collection import Collection
from xcorpus_models.teaching.label_file import Stretch
from xcorpus_recordings.turns.choosing import listening

_TEXTS = 4  # of a collection's fields. The others are arrays.


def remembered(
    parent: Model,
    inputs: Sequence[Any],
    settings: Mapping[str, Any],
    workers: Workers,
    **choices: Any,
) -> Collection:
    """Give the collection from the cache, or else listen to it with the `Listener`'s choices."""
    components = parent.taking(settings)[1]
    listed = xcorpus_recordings.load_inputs(inputs, components)
    clips = listed.utterances.filter(["file", "start", "end", "channel", "speaker", "person"])
    files = [*clips["file"].unique(), *_named_files(settings.values())]
    stamps = [xcorpus.settled_stamp(file) for file in files]
    arrays = [array.tobytes() for head in parent.heads.values() for array in head.arrays.values()]
    tables = clips.to_json(double_precision=15), listed.skipped.to_json()
    key = _digest(
        metadata.version("xcorpus"), parent.card, settings, choices, stamps, tables, arrays
    )
    names = [Path(given).absolute() for given in inputs if not isinstance(given, pd.DataFrame)]
    path = xcorpus.unpacked_folder() / f"collection-{_digest(names, parent.card.features)}.npz"
    if None not in stamps and (stored := _load(path, key)):
        return stored
    with listening(parent.components()[0], components, workers, **choices) as listener:
        collection = Collection.of(parent, listener, inputs)
    components.check_all_used()
    if None not in stamps:
        with contextlib.suppress(OSError):  # on a full disk, the next round is merely slower
            _save(collection, path, key)
    return collection


def _named_files(values: Iterable[Any]) -> list[str]:
    """A setting may name files that decide the stretches, as those of turns do."""
    paths = [Path(x) for x in values if isinstance(x, str | Path) and x and os.path.exists(x)]  # noqa: PTH110
    below = (sorted(path.rglob("*")) if path.is_dir() else [path] for path in paths)
    return [str(file) for files in below for file in files if file.is_file()]


def _load(path: Path, key: str) -> Collection | None:
    with (
        contextlib.suppress(OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile),
        path.open("rb") as stream,
        np.lib.npyio.NpzFile(stream) as stored,
    ):
        if stored["key"] == key:
            places, *texts = json.loads(stored["text"].tobytes())
            arrays = (stored[name] for name in Collection._fields[_TEXTS:])
            return Collection._make([list(itertools.starmap(Stretch, places)), *texts, *arrays])
    return None


def _save(collection: Collection, path: Path, key: str) -> None:
    text = np.frombuffer(json.dumps(collection[:_TEXTS]).encode(), np.uint8)
    arrays = dict(list(collection._asdict().items())[_TEXTS:])
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{uuid.uuid4().hex}.npz")
    try:
        np.savez(draft, key=key, text=text, **arrays)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]
