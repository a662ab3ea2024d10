"""Spreads recordings over the workers, and gives their outcomes back in order."""

import contextlib
import functools
import os
import pickle
import tempfile
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import xcorpus
from xcorpus import UnusableAudio, Workers, XcError
from xcorpus_recordings.hearing import Heard, Hearing
from xcorpus_recordings.many.jobs import Job, do_jobs, most_jobs
from xcorpus_recordings.many.remembering import RecordingCache, digest_of, identity_of, is_bundled
from xcorpus_recordings.sounds import Sound

_MOST_CRASHES_IN_A_ROW = 8
_CRASH = Heard(error=UnusableAudio("unreadable", "it crashed the process that analysed it"))


class Spreader:
    """Hears files in worker processes, unless the cache has them."""

    def __init__(self, hearing: Hearing, workers: Workers) -> None:
        self._hearing, self._workers = hearing, workers
        self._identity = identity_of(hearing.features)
        self._cache = RecordingCache(self._identity)
        self._segmenters = [hearing.segmenter]
        while is_bundled(last := self._segmenters[-1]) and hasattr(last, "segmenter"):
            self._segmenters.append(hearing.components.get("segmenter", last.segmenter))

    def heard(self, sounds: Sequence[Sound]) -> Generator[Heard]:
        """Yield each sound's outcome, in order. Audio in memory is heard here."""
        with ThreadPoolExecutor(self._workers.cores) as threads:
            digests = list(threads.map(_digest, sounds))
        jobs = list(map(self._job, sounds, digests))
        missing = [job for job in jobs if isinstance(job, Job) and not self._is_stored(job)]
        numbers = [job.sound.row.number for job in missing]
        sent = set(numbers)
        with contextlib.closing(self._from_workers(missing)) as finished:
            ordered = _in_turn(finished, numbers)
            for job in jobs:
                if isinstance(job, Heard):
                    yield job
                    continue
                heard = next(ordered) if job.sound.row.number in sent else self._stored(job)
                if heard is None:  # somebody has cleared the cache
                    ((_, heard),) = self._from_workers([job])
                yield heard._replace(notes=[*job.notes, *heard.notes])
            list(ordered)  # so that the pool ends in peace

    def _job(self, sound: Sound, digest: str | None) -> Job | Heard:
        """Turns are read here, where it shows if they serve two recordings, and join the key."""
        if not isinstance(sound.source, str):
            return self._hearing.hear(sound, self._workers)
        cuts, notes = {}, list[str]()
        if (innermost := self._segmenters[-1]).name == "turns":
            try:
                recording = self._hearing.opened(sound, self._workers)
                cuts, notes = {"turns": list(recording.cut_with(innermost))}, recording.notes
            except UnusableAudio as error:
                return Heard(error=error)
        if not (digest and all(map(is_bundled, self._segmenters))):
            return Job(sound, digest, None, cuts, notes)
        decoder = xcorpus.plugins().get("format", "media").decoder_for(sound.source)
        reading = digest, decoder.key, sound.channel, self._hearing.max_seconds
        settings = [(each.name, xcorpus.settings_of(each)) for each in self._segmenters]
        key = digest_of(self._identity, reading, settings, repr(cuts))  # with the columns' order
        return Job(sound, digest, key, cuts, notes)

    def _is_stored(self, job: Job) -> bool:
        return job.key is not None and self._cache.has(job.key)

    def _stored(self, job: Job) -> Heard | None:
        return self._cache.get(job.key) if job.key else None

    def _from_workers(self, jobs: Sequence[Job]) -> Generator[tuple[int, Heard]]:
        """Yield outcomes under their rows' numbers as they come, and cache them."""
        hearing, workers, crashes = self._hearing, self._workers, 0
        limit, threads = functools.partial(most_jobs, hearing.features), 1
        if jobs and not workers.scheduler:  # cores that get no process of their own run threads
            threads = max(1, workers.cores // min(len(jobs), limit() or len(jobs)))
        work = functools.partial(do_jobs, hearing, self._identity, threads, not workers.scheduler)
        for job, done in workers.in_processes(work, jobs, 1, limit):
            file, crashes = job.sound.row.file, 0 if done else crashes + 1
            if crashes == _MOST_CRASHES_IN_A_ROW:
                raise XcError(
                    f"Listening crashed on {crashes} recordings in a row, last on {file}. If "
                    "memory ran out, try fewer --jobs."
                )
            if done and workers.scheduler and not done.is_unchanged:
                raise XcError(
                    f"A worker does not find {file}, or finds other content there. Every worker "
                    "needs the same audio at the same path."
                )
            if done and job.key and done.is_unchanged:
                self._cache.put(job.key, done.heard)
            for name in done.segmenters if done else ():
                hearing.components.get("segmenter", name)  # so that its settings count as used
            yield job.sound.row.number, done.heard if done else _CRASH


def can_travel(hearing: Hearing) -> bool:
    """Whether it can be sent to a worker. A plugin's segmenter may hold a lock or a connection."""
    import loky

    try:
        loky.backend.reduction.dumps(hearing)
    except (pickle.PicklingError, TypeError):
        return False
    return True


def _digest(sound: Sound) -> str | None:
    file, media = sound.source, xcorpus.plugins().get("format", "media")
    if not isinstance(file, str):
        return None
    digest: str | None = media.digests([file], [xcorpus.settled_stamp(file)])[0]
    return digest


def _in_turn(finished: Iterable[tuple[int, Heard]], numbers: Sequence[int]) -> Iterator[Heard]:
    """What overtakes a long recording waits in an unnamed file, so that memory stays bounded."""
    places, due = dict[int, int](), list(reversed(numbers))
    with tempfile.TemporaryFile() as waiting:
        for number, heard in finished:
            places[number] = waiting.seek(0, os.SEEK_END)
            pickle.dump(heard, waiting)
            while due and due[-1] in places:
                waiting.seek(places.pop(due.pop()))
                yield pickle.load(waiting)
            if not places:
                waiting.truncate(0)
