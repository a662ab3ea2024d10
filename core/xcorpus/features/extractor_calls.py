"""Runs an extractor on audio and checks what it returns. This is all that a worker imports."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xcorpus.audio.cues import cues_of
from xcorpus.audio.decoding import Decoder
from xcorpus.audio.examination import examine_audio
from xcorpus.audio.preparation import prepare_as_saved
from xcorpus.errors import UnusableAudio, XcError, blaming
from xcorpus.features.cache import Outcome, identity
from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import SAMPLE_RATE, FeatureExtractor
from xcorpus.system.digests import Seen, Stamp, file_digest, file_stamp

_BATCH_SECONDS = 600  # of audio held at once

CHANGED = Outcome(None, fault="changed")
"""The clip's file no longer has the content that its key was made from."""


class Request(NamedTuple):
    """One clip to describe, and the cache key that its outcome will get."""

    key: str
    file: str
    start: float | None
    end: float | None
    seen: Seen
    channel: int | None
    decoder: Decoder


def describe_clips(
    extractor: FeatureExtractor, keep_pauses: bool, expected: str, requests: Sequence[Request]
) -> list[Outcome]:
    """Load each clip and extract its features, or say why it has none."""
    if identity(extractor, keep_pauses) != expected:
        raise XcError(
            f"A worker has another version of '{extractor.name}' or of xcorpus. Install the same "
            "everywhere; in a notebook, restart the kernel."
        )
    outcomes: dict[int, Outcome] = {}
    held: dict[int, Floats] = {}
    verified = {request.seen for request in requests if request.seen.stamp}
    for at, request in enumerate(requests):
        stamp = file_stamp(request.file)
        outcomes[at], signal = _load(request, keep_pauses, extractor.as_saved)
        if not _unchanged(request, stamp, verified):
            outcomes[at] = CHANGED
        elif signal is not None:
            held[at] = signal
        seconds = sum(map(len, held.values())) / SAMPLE_RATE
        full = len(held) >= extractor.batch_size or seconds > _BATCH_SECONDS
        if held and (full or at == len(requests) - 1):
            files = [requests[row].file for row in held]
            vectors = checked_vectors(extractor, list(held.values()), files)
            for row, vector in zip(held, vectors, strict=True):
                outcomes[row] = outcomes[row]._replace(vector=vector)
            held = {}
    return [outcomes[at] for at in range(len(requests))]


def _load(request: Request, keep_pauses: bool, as_saved: bool) -> tuple[Outcome, Floats | None]:
    _, file, start, end, _, channel, decoder = request
    try:
        found = examine_audio(file, start, end, channel, decoder=decoder)
    except UnusableAudio as error:
        if error.fault == "truncated":  # skipped.csv has no such reason
            return Outcome(None, fault="unreadable", detail=f"truncated: {error.detail}"), None
        return Outcome(None, fault=error.fault, detail=error.detail), None
    flaws = [flaw.summary for flaw in found.flaws]
    heard, seconds = found.signal if keep_pauses else found.speech, len(found.signal) / SAMPLE_RATE
    outcome = Outcome(
        None,
        found.fingerprint,
        seconds,
        flaws=flaws,
        cues=cues_of(heard),
        rate=found.rate,
        saved_seconds=found.seconds,
        flaw_details=[(flaw.kind, flaw.detail) for flaw in found.flaws],
    )
    if as_saved:
        return outcome, prepare_as_saved(found.samples, found.rate, keep_pauses=keep_pauses)
    return outcome, heard


def _unchanged(request: Request, before: Stamp, verified: set[Seen]) -> bool:
    """Whether what was read since the stamp `before` is the content that was asked for."""
    claim = Seen(request.seen.digest, before)
    if claim not in verified and file_digest(request.file) == request.seen.digest:
        verified.add(claim)
    return claim in verified and file_stamp(request.file) == before


def checked_vectors(
    extractor: FeatureExtractor, signals: Sequence[Floats], files: Sequence[str]
) -> list[Floats]:
    """Extract, and refuse anything but one finite number per feature name."""
    who = f"The feature set '{extractor.name}'"
    where = files[0] if len(files) == 1 else f"a batch that starts with {files[0]}"
    with blaming("feature set", extractor.name, f" on {where}"):
        vectors = [np.array(vector, np.float32) for vector in extractor.extract_batch(signals)]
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
