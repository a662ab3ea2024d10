"""A recording of any length and format as a series of blocks, in bounded memory."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from xcorpus.audio.blocks import TOLERANCE, AudioInfo, Block
from xcorpus.audio.forms import check_form, conformed
from xcorpus.errors import UnusableAudio, XcError
from xcorpus.system.argument_types import typed
from xcorpus.system.digests import settled_stamp
from xcorpus_formats.audio.containers import Container, container
from xcorpus_formats.audio.ffmpeg import FfmpegReader
from xcorpus_formats.audio.headers import Part, parts_of
from xcorpus_formats.audio.libsndfile import LibsndfileReader, NotForLibsndfile


class Recording:
    """A file's audio track, with that of any files that were appended to it."""

    def __init__(self, file: Container, track: int = 0) -> None:
        self._file, self._track = file, track
        with file.open("rb") as stream:
            if stream.read(64).startswith(b"version https://git-lfs"):
                raise UnusableAudio(
                    "unreadable", "a Git LFS pointer, not audio; run `git lfs pull`"
                )
            self._parts = parts_of(stream)
        self._readers = {0: self._reader(self._parts[0])}
        self._lengths: list[int] = []  # of the parts that have been read to their end
        info = self._readers[0].info
        self.info = info._replace(seconds=None) if self._parts[1:] else info

    def blocks(self, start: float | None = None, end: float | None = None) -> Iterator[Block]:
        """Yield exactly the seconds from `start` to `end`. Raises `UnusableAudio`."""
        if not 0 <= (start := start or 0.0) < (math.inf if end is None else end):
            raise XcError(f"A segment of {self._file} cannot run from {start} to {end} s.")
        rate = self.info.rate
        at, last = round(start * rate), None if end is None else round(end * rate)
        reached = 0
        for block in self._joined(at, last):
            reached = block.first + len(block.samples)
            if (stop := reached if last is None else min(last, reached)) > at:
                at = max(at, block.first)
                samples = block.samples[at - block.first : stop - block.first]
                yield block._replace(samples=samples, first=at)
                at = stop
            if last is not None and reached >= last:
                return
        if (start and start >= reached / rate) or (end or 0) > reached / rate + TOLERANCE:
            raise UnusableAudio(
                "unreadable",
                f"the segment runs past the end of the {reached / rate:.2f} s recording; "
                "times are seconds",
            )

    def release(self) -> None:
        """Let go of the file until the next read."""
        for reader in self._readers.values():
            reader.release()

    def close(self) -> None:
        """Free everything."""
        for reader in self._readers.values():
            reader.close()

    def _joined(self, first: int, last: int | None) -> Iterator[Block]:
        before = 0
        for number, part in enumerate(self._parts):
            measured = number < len(self._lengths)
            if not measured or before + self._lengths[number] > first:
                if number not in self._readers:
                    self.close()
                    self._readers = {number: self._reader(part)}
                reached, stop = 0, None if last is None else last - before
                for block in self._part_blocks(number, max(0, first - before), stop):
                    reached = block.first + len(block.samples)
                    yield block._replace(first=before + block.first) if before else block
                if not measured and number + 1 < len(self._parts):
                    self._lengths.append(reached)
            before += sum(self._lengths[number : number + 1])

    def _part_blocks(self, number: int, first: int, last: int | None) -> Iterator[Block]:
        """Read a part at the rate, and with the channels, of the first."""
        reader, (rate, channels, *_) = self._readers[number], self.info
        if (own := reader.info.rate) != rate:  # whole seconds, with a margin for the resampler
            first, last = max(0, first // rate - 1) * own, last and (last // rate + 2) * own
        blocks = reader.blocks(first, last)
        if (own, reader.info.channels) == (rate, channels):
            yield from blocks
        elif opening := next(blocks, None):
            at = round(opening.first * rate / own)
            yield from conformed(itertools.chain([opening], blocks), rate, channels, at)

    def _reader(self, part: Part) -> LibsndfileReader | FfmpegReader:
        reader: LibsndfileReader | FfmpegReader | None = None
        if not self._track:
            with contextlib.suppress(NotForLibsndfile):
                reader = LibsndfileReader(self._file, part, alone=len(self._parts) == 1)
        reader = reader or FfmpegReader(self._file, part, self._track)
        try:
            check_form(reader.info.rate, reader.info.channels)
        except UnusableAudio:
            reader.close()
            raise
        return reader


_latest: dict[object, Recording] = {}


@contextlib.contextmanager
def opened(file: Container, track: int = 0, *, again: bool = False) -> Iterator[Recording]:
    """Open a recording. If it may be read `again`, remember where its frames lie until then.

    To find a time in an MP3 or AAC file means to walk through it, so its segments would cost a
    pass each. Only the latest file is remembered, while it is unchanged, and it is not held open.
    """
    stamp = settled_stamp(str(file)) if again and isinstance(file, Path) else None
    try:
        recording = _latest.pop((file, track, stamp), None) or Recording(file, track)
        with contextlib.ExitStack() as stack:
            stack.callback(recording.close)
            yield recording
            if stamp:
                recording.release()
                stack.pop_all()
                with contextlib.suppress(KeyError):
                    _latest.popitem()[1].close()
                _latest[file, track, stamp] = recording
    except OSError as error:
        raise UnusableAudio("unreadable", error.strerror or str(error)) from error


@contextlib.contextmanager
def naming(file: str | PathLike[str] | bytes) -> Iterator[None]:
    """Put the file's name into its faults."""
    try:
        yield
    except UnusableAudio as error:
        raise UnusableAudio(error.fault, error.detail, str(container(file))) from error


@typed
def audio_info(file: str | PathLike[str] | bytes, *, track: int = 0) -> AudioInfo:
    """Give a file's rate, channels and stated length, from its path or its bytes.

    Raises `UnusableAudio`."""
    with naming(file), opened(container(file), track) as recording:
        return recording.info


@typed
def audio_blocks(
    file: str | PathLike[str] | bytes,
    start: float | None = None,
    end: float | None = None,
    *,
    track: int = 0,
) -> Iterator[Block]:
    """Decode a recording of any length once, as blocks at its own rate with all its channels.

    The blocks follow each other without a break, and none is over 4 MB. A fault raises
    `UnusableAudio` when it is met, so truncation shows after the last block.
    """
    with naming(file), opened(container(file), track, again=bool(start or end)) as recording:
        yield from recording.blocks(start, end)
