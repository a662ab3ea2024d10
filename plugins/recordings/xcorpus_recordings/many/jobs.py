"""What a worker does with a recording."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import xcorpus
from xcorpus import FeatureSet, Segment, UnusableAudio, Workers, XcError
from xcorpus_recordings.hearing import Heard, Hearing
from xcorpus_recordings.many.remembering import identity_of
from xcorpus_recordings.sounds import Sound


class Job(NamedTuple):
    """A recording's file, and its `key` if the outcome may be cached."""

    sound: Sound
    digest: str | None
    key: str | None
    cuts: Mapping[str, Sequence[Segment]]
    notes: Sequence[str]
    """From making the `cuts`."""


class Done(NamedTuple):
    """A job's outcome, whether the file had the job's digest, and the segmenters that ran."""

    heard: Heard
    is_unchanged: bool
    segmenters: Sequence[str]


def do_jobs(
    hearing: Hearing, identity: str, threads: int, local: bool, jobs: Sequence[Job]
) -> list[Done]:
    """Hear each recording to its end. What is not cached whole is cached by the segment."""
    if identity_of(hearing.features) != identity:
        raise XcError(
            f"A worker has another version of '{hearing.features.name}' or of xcorpus. Install "
            "the same everywhere; in a notebook, restart the kernel."
        )
    outcomes = []
    for job in jobs:
        heard = hearing.hear(job.sound, Workers(threads), job.cuts, cached=local and not job.key)
        segments = list[Segment]()
        try:
            segments.extend(heard.segments)
        except UnusableAudio as error:
            heard = heard._replace(error=error)
        is_unchanged = xcorpus.file_digest(job.sound.row.file) == job.digest
        used = [entry.name for entry in hearing.components.used() if entry.kind == "segmenter"]
        outcomes.append(Done(heard._replace(segments=segments), is_unchanged, used))
    return outcomes


def most_jobs(features: FeatureSet) -> int | None:
    """Give the strictest of the parts' limits on this machine's processes."""
    limits = []
    for part in features.parts:
        with xcorpus.blaming("feature set", part.name):
            limits.append(part.most_jobs())
    return min(filter(None, limits), default=None)
