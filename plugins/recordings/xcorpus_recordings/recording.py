"""What a segmenter is given: a sound's channels, decoded side by side in bounded memory."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import soxr

import xcorpus
from xcorpus import (
    MIX,
    SAMPLE_RATE,
    Block,
    Components,
    FeatureSet,
    Floats,
    Segment,
    Segmenter,
    UnusableAudio,
    Workers,
    channel_name,
)
from xcorpus_recordings.sounds import Sound

_PIECE = 1 << 18  # samples in a block
_AT_ONCE = 16  # segments whose audio is held, for each core
_MOST_LANES = 64
_ROUNDING = 0.002  # seconds, by which a length may differ from its rounded times


class Lane(NamedTuple):
    """A channel, counted from 0 in its track and in the file, and its names in a table."""

    track: int
    channel: int
    number: int
    name: str | None
    voice: str


class _Read(NamedTuple):
    """A segment, and its samples before any preparation, which must happen only once."""

    segment: Segment
    samples: Floats | None = None
    rate: int = SAMPLE_RATE


@dataclass
class SoundRecording:
    """A `Recording`. A fault ends its blocks early, so that what was read before is kept."""

    sound: Sound
    features: FeatureSet
    components: Components
    workers: Workers
    max_seconds: float = math.inf

    def __post_init__(self) -> None:
        self.name, self.notes, self.faults = self.sound.row.file, list[str](), list[str]()
        self.lanes = self._lanes()
        self.channels: Sequence[str] = [lane.voice for lane in self.lanes]
        self.cached = isinstance(self.sound.source, str)
        self.cuts: Mapping[str, Sequence[Segment]] = {}  # of segmenters that have run already

    def blocks(self) -> Iterator[Floats]:
        """Give all tracks as one. A track that has ended is silent."""
        tracks = [list(lanes) for _, lanes in itertools.groupby(self.lanes, lambda at: at.track)]
        first, *further = map(self._track, tracks)
        decoded = self._with_progress(first) if self.workers.progress else first
        for pieces in itertools.zip_longest(*map(_pieces, [decoded, *further])):
            length = max(len(piece) for piece in pieces if piece is not None)
            joined = np.zeros((len(self.lanes), length), np.float32)
            for lanes, piece in zip(tracks, pieces, strict=True):
                if piece is not None:
                    joined[self.lanes.index(lanes[0]) :][: len(lanes), : len(piece)] = piece.T
            yield joined

    def described(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """Extract in threads. Only a file's segments go through the cache."""
        read, threads = map(self._read, segments), Workers(self.workers.jobs)
        while batch := list(itertools.islice(read, _AT_ONCE * threads.cores)):
            yield from threads.in_threads(SoundRecording._describe, self, batch, 0)

    def cut_by(self, segmenter: str) -> Iterator[Segment]:
        """Run the segmenter of this name."""
        return self.cut_with(self.components.get("segmenter", segmenter))

    def cut_with(self, segmenter: Segmenter) -> Iterator[Segment]:
        """Run a segmenter, and refuse a segment that no recording of this form can hold."""
        name = segmenter.name
        with xcorpus.blaming("segmenter", name, f" on {self.name}"):
            for segment in self.cuts[name] if name in self.cuts else segmenter.segments(self):
                start, end, channel = segment.start, segment.end, segment.channel
                if not 0 <= start < end < math.inf or (channel or 0) not in range(len(self.lanes)):
                    raise xcorpus.XcError(
                        f"The segmenter '{name}' gave {start} to {end} s on channel {channel} "
                        f"of {self.name}, which has {len(self.lanes)}. Both count from 0."
                    )
                signal = segment.signal
                if signal is not None and abs(len(signal) / SAMPLE_RATE - end + start) > _ROUNDING:
                    segment = segment._replace(signal=None, features=None)  # its times were moved
                speaker = None if pd.isna(segment.speaker) else str(segment.speaker)
                yield segment._replace(speaker=speaker)

    def read(self, segment: Segment) -> Segment:
        """Fill in `signal`, or else `left_out`, unless the features are at hand."""
        return self._read(segment).segment

    def _read(self, segment: Segment) -> _Read:
        if segment.left_out or segment.signal is not None or segment.features is not None:
            return _Read(segment, segment.signal)
        named = segment.channel
        channel = self.sound.channel if named is None else self.lanes[named].number
        try:
            samples, rate, amiss = self.sound.clip(segment.start, segment.end, channel)
            self.notes += amiss
            signal = xcorpus.prepare_audio(samples, rate, keep_pauses=True)
        except UnusableAudio as error:
            return _Read(segment._replace(left_out=reason_for(error)))
        return _Read(segment._replace(signal=signal), samples, rate)

    def _describe(self, read: _Read) -> Segment:
        segment, samples, rate = read
        if samples is None or segment.features is not None:
            return segment
        try:
            vector = self.features.extract(samples, rate, cached=self.cached)
        except UnusableAudio as error:
            return segment._replace(left_out=reason_for(error))
        return segment._replace(features=vector)

    def _lanes(self) -> list[Lane]:
        """List the channel that was named, or else each track's dialogue or all its channels."""
        infos, named = [self.sound.info()], self.sound.channel
        if named == MIX:
            return [Lane(0, MIX, MIX, channel_name(MIX), "")]
        for track in range(1, tracks := infos[0].tracks):
            try:
                infos.append(self.sound.info(track))
            except UnusableAudio as error:
                unread = f"its audio tracks from number {track + 1} are unread: {error.detail}"
                self.notes.append(unread)
                break
        every = [(t, c) for t, info in enumerate(infos) for c in range(info.channels)]
        if len(every) > _MOST_LANES:
            detail = f"its tracks have {len(every)} channels, and the limit is {_MOST_LANES}"
            raise UnusableAudio("unreadable", detail)
        lanes = []
        for number, (track, channel) in enumerate(every):
            info = infos[track]
            name = voice = channel_name(channel, stereo=info.channels == 2)
            if tracks > 1:
                name = channel_name(number, stereo=False)
                voice = f"track {track + 1} {voice}" if info.channels > 1 else f"track {track + 1}"
            if number == named or (named is None and info.dialogue in (None, channel)):
                lanes.append(Lane(track, channel, number, name if every[1:] else None, voice))
        if not lanes:
            raise UnusableAudio("unreadable", "it lacks the channel that is asked for")
        return lanes

    def _track(self, lanes: list[Lane]) -> Iterator[Block]:
        """Decode a track's lanes, note the gaps, and hold to the limit whatever the header said."""
        channels, seconds = [lane.channel for lane in lanes], defaultdict[str, float](float)
        try:
            for block in self.sound.blocks(lanes[0].track):
                if block.first > self.max_seconds * block.rate:
                    raise too_long(self.max_seconds)
                mixed = channels == [MIX]
                samples = (
                    block.samples.mean(axis=1)[:, None] if mixed else block.samples[:, channels]
                )
                if not np.isfinite(samples).all():
                    raise UnusableAudio("unreadable", "holds NaN or infinite samples")
                seconds[block.gap] += len(samples) / block.rate
                yield block._replace(samples=np.ascontiguousarray(samples, np.float32))
        except UnusableAudio as error:
            self.faults.append(reason_for(error))
        for gap, words in (("unsent", "without"), ("damaged", "of undecodable")):
            if seconds[gap]:
                self.notes.append(f"{seconds[gap]:.2f} s {words} packets are read as silence")

    def _with_progress(self, blocks: Iterable[Block]) -> Iterator[Block]:
        seconds = self.sound.info().seconds
        with xcorpus.screen.progress_bar() as bar:
            task = bar.add_task("Listening, in seconds", total=seconds and math.floor(seconds))
            for block in blocks:
                yield block
                bar.update(task, completed=(block.first + len(block.samples)) // block.rate)


def too_long(limit: float) -> UnusableAudio:
    """Word the fault of audio that lasts over `limit` seconds."""
    return UnusableAudio("too long", f"over the limit of {limit:g} s")


def reason_for(error: UnusableAudio) -> str:
    """Word a fault for a row."""
    return f"{error.fault}: {error.detail}"


def _pieces(blocks: Iterable[Block]) -> Iterator[Floats]:
    """Give samples × channels at 16 kHz, in pieces of one length until the last."""
    held, resampler = list[Floats](), None
    for samples, rate, *_ in blocks:
        if rate != SAMPLE_RATE:
            resampler = resampler or soxr.ResampleStream(rate, SAMPLE_RATE, samples.shape[1])
        held.append(resampler.resample_chunk(samples) if resampler else samples)
        while sum(map(len, held)) >= _PIECE:
            joined = np.concatenate(held) if held[1:] else held[0]
            held = [joined[_PIECE:]]
            yield joined[:_PIECE]
    if resampler:
        held.append(resampler.resample_chunk(held[0][:0], last=True))
    if sum(map(len, held)):
        yield np.concatenate(held)
