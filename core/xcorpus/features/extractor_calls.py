"""Runs an extractor on audio and checks what it returns. This is all that a worker imports."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from xcorpus.audio.cues import cues_of
from xcorpus.audio.decoding import Decoder, Samples
from xcorpus.audio.examination import examine_samples
from xcorpus.audio.fingerprints import fingerprints_of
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
    outcomes: list[Outcome] = []
    for batch in _decoded(requests, extractor.batch_size):
        heard, speeches = dict[int, Floats](), list[Floats]()
        while batch:  # so that the samples are freed
            decoder = requests[len(outcomes)].decoder
            outcome, signals = _examined(decoder, batch.pop(0), keep_pauses, extractor.as_saved)
            if signals:
                heard[len(outcomes)] = signals[0]
                speeches.append(signals[1])
            outcomes.append(outcome)
        marks = list(fingerprints_of(*speeches))  # before an extractor can write into its signal
        files = [requests[row].file for row in heard]
        vectors = checked_vectors(extractor, list(heard.values()), files) if heard else []
        for row, vector, mark in zip(heard, vectors, marks, strict=True):
            outcomes[row] = outcomes[row]._replace(vector=vector, fingerprint=mark)
    return outcomes


def _decoded(requests: Sequence[Request], size: int) -> Iterator[list[Samples | Outcome]]:
    """Decode batch by batch, so that each stage's code stays in the processor's caches."""
    verified = {request.seen for request in requests if request.seen.stamp}
    batch, seconds = list[Samples | Outcome](), 0.0
    for request in requests:
        stamp = file_stamp(request.file)
        try:
            clip = request.decoder.clip(request.file, request.start, request.end, request.channel)
            seconds += len(clip[0]) / min(clip[1], SAMPLE_RATE)
            batch.append(clip)
            del clip  # or it would be held while features are extracted
        except UnusableAudio as error:
            batch.append(_fault(error))
        if not _unchanged(request, stamp, verified):
            batch[-1] = CHANGED
        if len(batch) >= size or seconds > _BATCH_SECONDS:
            yield batch
            batch, seconds = [], 0.0
    yield batch


def _examined(
    decoder: Decoder, decoded: Samples | Outcome, keep_pauses: bool, as_saved: bool
) -> tuple[Outcome, tuple[Floats, Floats] | None]:
    """Also give a usable clip's signal for the extractor, and its speech."""
    if isinstance(decoded, Outcome):
        return decoded, None
    try:
        clip = examine_samples(decoder, *decoded)
    except UnusableAudio as error:
        return _fault(error), None
    heard = clip.signal if keep_pauses else clip.speech
    outcome = Outcome(
        None,
        seconds=len(clip.signal) / SAMPLE_RATE,
        flaws=[flaw.summary for flaw in clip.flaws],
        cues=cues_of(heard, None if keep_pauses else clip.power),
        rate=clip.rate,
        saved_seconds=clip.seconds,
        flaw_details=[(flaw.kind, flaw.detail) for flaw in clip.flaws],
    )
    if as_saved:
        heard = prepare_as_saved(clip.samples, clip.rate, keep_pauses=keep_pauses)
    return outcome, (heard, clip.speech)


def _fault(error: UnusableAudio) -> Outcome:
    if error.fault == "truncated":  # skipped.csv has no such reason
        return Outcome(None, fault="unreadable", detail=f"truncated: {error.detail}")
    return Outcome(None, fault=error.fault, detail=error.detail)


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
