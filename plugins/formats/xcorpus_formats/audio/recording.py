"""The default decoder: libsndfile or FFmpeg, whichever suits each part of a file."""

import contextlib
import itertools
from collections.abc import Iterator

from xcorpus import AudioStream, Block, UnusableAudio, check_form
from xcorpus_formats.audio.conforming import conformed
from xcorpus_formats.audio.containers import Container
from xcorpus_formats.audio.ffmpeg import FfmpegReader
from xcorpus_formats.audio.headers import Part, parts_of
from xcorpus_formats.audio.libsndfile import LibsndfileReader, NotForLibsndfile


class Recording(AudioStream):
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

    def release(self) -> None:
        for reader in self._readers.values():
            reader.release()

    def close(self) -> None:
        for reader in self._readers.values():
            reader.close()

    def blocks(self, first: int, last: int | None) -> Iterator[Block]:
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
        check_form(reader.info.rate, reader.info.channels)
        if (own := reader.info.rate) != rate:  # whole seconds, with a margin for the resampler
            first, last = max(0, first // rate - 1) * own, last and (last // rate + 2) * own
        blocks = reader.blocks(first, last)
        if (own, reader.info.channels) == (rate, channels):
            yield from blocks
        elif opening := next(blocks, None):
            at = round(opening.first * rate / own)
            yield from conformed(itertools.chain([opening], blocks), rate, channels, at)

    def _reader(self, part: Part) -> LibsndfileReader | FfmpegReader:
        if not self._track:
            with contextlib.suppress(NotForLibsndfile):
                return LibsndfileReader(self._file, part, alone=len(self._parts) == 1)
        return FfmpegReader(self._file, part, self._track)
