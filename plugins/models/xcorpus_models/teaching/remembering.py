"""Keeps a collection between rounds. Finding its stretches again would mean decoding it all."""

import contextlib
import hashlib
import itertools
import json
import os
import uuid
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import xcorpus
import xcorpus_recordings
from xcorpus import Workers
from xcorpus_formats.features.code_digests import code_digests
from xcorpus_models.model import Model
from xcorpus_models.teaching.collection import Collection
from xcorpus_models.teaching.label_file import Stretch
from xcorpus_recordings import Listener
from xcorpus_recordings.many.remembering import digest_of, identity_of, is_bundled, may_pass
from xcorpus_recordings.turns.choosing import listening

_TEXTS = 4  # of a collection's fields. The others are arrays.
_BATCH = 32  # files. The core's batches are the same, so either finds the other's digests.
_DECIDING_COLUMNS = ["file", "start", "end", "channel", "speaker", "person", "corpus", "loose"]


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
    clips = listed.utterances.filter(_DECIDING_COLUMNS)
    files = [*clips["file"].unique(), *_named_files(settings.values())]
    digests = _digests(files, workers)
    listing = clips.to_json(double_precision=15), listed.skipped.to_json(), listed.notes
    key = digest_of(_identity(parent), settings, choices, listing, files, digests, _decoders(files))
    names = [Path(given).absolute() for given in inputs if not isinstance(given, pd.DataFrame)]
    path = xcorpus.unpacked_folder() / f"collection-{digest_of(names, parent.card.features)}.npz"
    if stored := _load(path, key):
        return stored
    with listening(parent.components()[0], components, workers, **choices) as listener:
        collection = Collection.of(parent, listener, inputs)
    components.check_all_used()
    if _is_repeatable(listener) and all(digests) and digests == _digests(files, workers):
        with contextlib.suppress(OSError):  # on a full disk, the next round is merely slower
            _save(collection, path, key)
    return collection


def _is_repeatable(listener: Listener) -> bool:
    segmenters = [each.component for each in listener.components.used() if each.kind == "segmenter"]
    faulty = any(may_pass(row.reason) for row in listener.unusable)
    return not faulty and all(map(is_bundled, segmenters))


def _identity(parent: Model) -> list[object]:
    """Identify the model, and the code that listens and judges."""
    arrays = [array for head in parent.heads.values() for array in head.arrays.values()]
    arrays += [head.factors for head in parent.heads.values()]
    arrays += parent.usual_voice or ()
    return [
        parent.card,
        [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays],
        identity_of(parent.components()[0]),
        code_digests("xcorpus_models", "xcorpus_methods"),
        [(entry.name, entry.version) for entry in xcorpus.plugins().entries()],
    ]


def _digests(files: Sequence[str], workers: Workers) -> list[str | None]:
    """The `media` format knows where an unchanged stamp spares reading a file again."""
    media = xcorpus.plugins().get("format", "media")
    batches = [files[at : at + _BATCH] for at in range(0, len(files), _BATCH)]
    stamps = [[xcorpus.settled_stamp(file) for file in batch] for batch in batches]
    with ThreadPoolExecutor(workers.cores) as threads:
        return list(itertools.chain.from_iterable(threads.map(media.digests, batches, stamps)))


def _decoders(files: Sequence[str]) -> list[str]:
    media = xcorpus.plugins().get("format", "media")
    by_extension = {file.rpartition(".")[2]: file for file in files}
    return [media.decoder_for(file).key for file in by_extension.values()]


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
