"""Finished recordings in the cache. An entry is a line of JSON, then little-endian float32."""

import contextlib
import hashlib
import json
from typing import Any

import numpy as np

import xcorpus
from xcorpus import FeatureSet, Segment, Segmenter, Shelf, XcError
from xcorpus_formats.features.code_digests import code_digests
from xcorpus_recordings.hearing import Heard
from xcorpus_recordings.recording import Lane


class RecordingCache:
    """The recordings that were heard under one `identity`."""

    def __init__(self, identity: str) -> None:
        self._shelf = Shelf("features", f"recordings-{identity[:16]}")

    def has(self, key: str) -> bool:
        """Whether there is a whole entry."""
        return bool(self._shelf.get(key))

    def get(self, key: str) -> Heard | None:
        """Return a recording, if there is a whole entry."""
        if not (stored := self._shelf.get(key)):
            return None
        header, _, values = stored.partition(b"\n")
        rows, lanes, notes = json.loads(header)
        segments = [Segment(*row) for row in rows]
        usable = [at for at, segment in enumerate(segments) if not segment.left_out]
        vectors = np.frombuffer(values, "<f4").reshape(len(usable), -1 if usable else 0)
        for at, vector in zip(usable, vectors, strict=True):
            segments[at] = segments[at]._replace(features=vector)
        return Heard(segments, [Lane(*lane) for lane in lanes], notes)

    def put(self, key: str, heard: Heard) -> None:
        """Store a recording, unless it has a fault that may be the machine's."""
        if heard.error or heard.faults or any(may_pass(each.left_out) for each in heard.segments):
            return
        rows = [segment._replace(features=None) for segment in heard.segments]
        vectors = [segment.features for segment in heard.segments if not segment.left_out]
        header = json.dumps([rows, heard.lanes, heard.notes]).encode()
        with contextlib.suppress(XcError):  # on a read-only disk it is merely slower
            self._shelf.put(key, header + b"\n" + np.array(vectors, "<f4").tobytes())


def may_pass(reason: str | None) -> bool:
    """Whether a row's fault may be the machine's, and so must not be remembered."""
    return (reason or "").startswith(("unreadable", "truncated"))


def is_bundled(segmenter: Segmenter) -> bool:
    """Whether its segments may be remembered. A plugin's may depend on any file."""
    return type(segmenter).__module__.startswith("xcorpus_recordings.")


def digest_of(*facts: Any) -> str:
    """Hash plain values."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=str).encode()).hexdigest()[:40]


def identity_of(features: FeatureSet) -> str:
    """Hash the features' identity, and the code that decodes and cuts on this machine."""
    parts = [
        (part.name, part.version, xcorpus.settings_of(part), list(part.names()))
        for part in features.parts
    ]
    # Segmenters have no version, so their code and weights stand for one.
    code = code_digests("xcorpus", "xcorpus_acoustics", "xcorpus_formats", "xcorpus_recordings")
    return digest_of(code, parts, features.keep_pauses, features.columns)
