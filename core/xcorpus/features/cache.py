"""Feature vectors on disk, keyed by what they were computed from.

An entry is one file: a CRC-32 of the rest, a line of JSON, then little-endian float32 values.
It appears by renaming, so runs can share a cache, and a damaged one reads as absent.
"""

import contextlib
import functools
import hashlib
import json
import math
import re
import uuid
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xcorpus.audio import preparation
from xcorpus.errors import XcError
from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import FeatureExtractor
from xcorpus.hooks.settings import settings_of
from xcorpus.system.folders import cache_folder


class Outcome(NamedTuple):
    """What extraction made of one clip: a vector, or the fault that it has instead."""

    vector: Floats | None
    fingerprint: str | None = None
    seconds: float = 0.0
    fault: str | None = None
    detail: str | None = None
    flaws: Sequence[str] = ()
    cues: Sequence[float] = (math.nan,) * 3
    rate: int | None = None
    saved_seconds: float | None = None
    flaw_details: Sequence[Sequence[str]] = ()


class Shelf:
    """A folder of the cache, with an entry of bytes for each key."""

    def __init__(self, *names: str) -> None:
        self._folder = cache_folder().joinpath(*names)
        self._made = set[str]()

    def get(self, key: str) -> bytes | None:
        """Return an entry, if there is a whole one."""
        try:
            stored = self._folder.joinpath(key[:2], key[2:]).read_bytes()
        except OSError:
            return None
        return stored[4:] if stored[:4] == _checksum(key, stored[4:]) else None

    def put(self, key: str, body: bytes) -> None:
        """Store an entry."""
        path = self._folder.joinpath(key[:2], key[2:])
        draft = path.with_name(f"{uuid.uuid4().hex}.draft")
        try:
            if key[:2] not in self._made:
                path.parent.mkdir(parents=True, exist_ok=True)
                self._made.add(key[:2])
            draft.write_bytes(_checksum(key, body) + body)
            draft.replace(path)
        except FileNotFoundError:
            self._made.clear()  # somebody has cleared the cache
        except OSError as error:
            with contextlib.suppress(OSError):
                draft.unlink()
            raise XcError(
                f"Cannot write to the feature cache in {cache_folder()}: {error.strerror}. "
                "Set XC_CACHE to a writable folder with free space, or run `xc cache --clear`."
            ) from error


class FeatureCache:
    """The entries of one extractor, at one version and with one choice of settings."""

    def __init__(self, extractor: FeatureExtractor, keep_pauses: bool) -> None:
        label = re.sub(r"[^\w.-]", "_", extractor.name)
        self._shelf = Shelf("features", f"{label}-{identity(extractor, keep_pauses)}")

    def get(self, key: str) -> Outcome | None:
        """Return the stored outcome for a clip, if there is a whole one."""
        if not (stored := self._shelf.get(key)):
            return None
        header, _, values = stored.partition(b"\n")
        return Outcome(np.frombuffer(values, "<f4") if values else None, *json.loads(header))

    def put(self, key: str, outcome: Outcome) -> None:
        """Store an outcome."""
        values = b"" if outcome.vector is None else outcome.vector.astype("<f4").tobytes()
        self._shelf.put(key, json.dumps(outcome[1:]).encode() + b"\n" + values)


def identity(extractor: FeatureExtractor, keep_pauses: bool) -> str:
    """Hash everything but the audio that an extractor's values depend on."""
    facts = [extractor.name, extractor.version, settings_of(extractor)]
    described = json.dumps([preparation.VERSION, keep_pauses, *facts], sort_keys=True, default=str)
    return _hashed(described, tuple(extractor.names()))


@functools.lru_cache(16)  # writing thousands of names takes as long as extracting a clip
def _hashed(facts: str, names: tuple[str, ...]) -> str:
    """Hash a JSON list with the names as its last item."""
    return hashlib.sha256(f"{facts[:-1]}, {json.dumps(names)}]".encode()).hexdigest()[:16]


def clip_key(
    digest: str, start: float | None, end: float | None, channel: int | None, decoder: str
) -> str:
    """Identify a clip by its file's content, its segment, its channel and its `Decoder.key`."""
    reading = decoder if channel is None else f" channel {channel}{decoder}"
    return hashlib.sha256(f"{digest} {start or 0.0!r} {end!r}{reading}".encode()).hexdigest()[:40]


def _checksum(key: str, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(key.encode())).to_bytes(4)
