"""Runs an extractor on audio and checks what it returns. This is all that a worker imports."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from xcorpus.audio.preparation import fingerprint, load_with_flaws
from xcorpus.errors import UnusableAudio, XcError
from xcorpus.features.cache import Outcome, identity
from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import SAMPLE_RATE, FeatureExtractor
from xcorpus.system.digests import file_digest

_BATCH_SECONDS = 600  # of audio held at once


class Request(NamedTuple):
    """One clip to describe, and the cache key that its outcome will get."""

    key: str
    file: str
    start: float | None
    end: float | None
    digest: str | None
    """If given, the content that the worker must find: another machine may hold another file."""


def describe_clips(
    extractor: FeatureExtractor, expected: str, requests: Sequence[Request]
) -> list[Outcome]:
    """Load each clip and extract its features, or say why it has none."""
    if identity(extractor) != expected:
        raise XcError(
            f"A worker has another version of '{extractor.name}' or of xcorpus. Install the same "
            "everywhere; in a notebook, restart the kernel."
        )
    for file, digest in {request.file: request.digest for request in requests}.items():
        if not Path(file).is_file() or (digest and file_digest(file) != digest):
            raise XcError(
                f"A worker does not find {file}, or finds other content there. Every worker "
                "needs the same audio at the same path."
            )
    outcomes: dict[int, Outcome] = {}
    held: dict[int, Floats] = {}
    for at, request in enumerate(requests):
        try:
            held[at], flaws = load_with_flaws(request.file, request.start, request.end)
            seconds = len(held[at]) / SAMPLE_RATE
            outcomes[at] = Outcome(None, fingerprint(held[at]), seconds, flaws=flaws)
        except UnusableAudio as error:
            outcomes[at] = Outcome(None, fault=error.fault, detail=error.detail)
        seconds = sum(map(len, held.values())) / SAMPLE_RATE
        full = len(held) >= extractor.batch_size or seconds > _BATCH_SECONDS
        if held and (full or at == len(requests) - 1):
            files = [requests[row].file for row in held]
            vectors = checked_vectors(extractor, list(held.values()), files)
            for row, vector in zip(held, vectors, strict=True):
                outcomes[row] = outcomes[row]._replace(vector=vector)
            held = {}
    return [outcomes[at] for at in range(len(requests))]


def checked_vectors(
    extractor: FeatureExtractor, signals: Sequence[Floats], files: Sequence[str]
) -> list[Floats]:
    """Extract, and refuse anything but one finite number per feature name."""
    who = f"The feature set '{extractor.name}'"
    try:
        vectors = [np.array(vector, np.float32) for vector in extractor.extract_batch(signals)]
    except XcError:
        raise
    except Exception as error:
        where = files[0] if len(files) == 1 else f"a batch that starts with {files[0]}"
        raise XcError(f"{who} failed on {where}: {error!r}") from error
    if len(vectors) != len(signals):
        raise XcError(f"{who} gave {len(vectors)} vectors for {len(signals)} signals.")
    names = extractor.names()
    for vector, file in zip(vectors, files, strict=True):
        if vector.shape != (len(names),):
            raise XcError(
                f"{who} has {len(names)} names, but gave shape {vector.shape} for {file}."
            )
        if not (finite := np.isfinite(vector)).all():
            bad = int(finite.argmin())
            raise XcError(
                f"{who} gave {vector[bad]} as '{names[bad]}' for {file}; it must be finite."
            )
    return vectors
