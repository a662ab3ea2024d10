"""Cuts a recording of any length into stretches of speech, as it is decoded."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import soxr

import xcorpus
from xcorpus import SAMPLE_RATE, Block, Floats, UnusableAudio
from xcorpus_acoustics import SpeechDetector
from xcorpus_recordings.crosstalk import STRONGER, Crosstalk, Heard

_FRAME = SpeechDetector.FRAME

# In frames of 32 ms
_PIECE = 512  # that are taken at once
_PAUSE = 13  # that end a stretch
_SHORTEST = 7
_MARGIN = 12  # around a stretch, in which the core's cut finds its very ends
_WINDOW, _LONGEST = 160, 256  # a longer stretch is cut at a quiet frame near the shorter length

_SPEECH = 0.4  # the detector's probability
_OWN_FRAMES = 0.2  # of a stretch, in which its channel must be the stronger for it to be apart
_OWN_STRETCHES = 0.3  # of a channel's, which must be apart for it to be a speaker


class Stretch(NamedTuple):
    """Some speech on one channel, with its start in seconds."""

    start: float
    channel: int
    signal: Floats
    """At 16 kHz."""
    apart: bool
    """Whether a good part of it is clearly stronger on its channel than on any other."""

    @property
    def end(self) -> float:
        """In seconds."""
        return self.start + len(self.signal) / SAMPLE_RATE


def stretches(*tracks: Iterable[Block]) -> Iterator[Stretch]:
    """Yield the speech of each channel. A sound that several channels hold counts for one."""
    cutters, crosstalk = list[_Cutter](), None
    try:
        for piece in _side_by_side(tracks):
            cutters = cutters or [_Cutter(channel) for channel in range(len(piece))]
            crosstalk = crosstalk or Crosstalk(len(piece))
            for cutter, own, heard in zip(cutters, piece, crosstalk.hear(piece), strict=True):
                cutter.add(own, heard)
                yield from cutter.finished(ended=False)
    except UnusableAudio:
        yield from (stretch for cutter in cutters for stretch in cutter.finished(ended=True))
        raise
    yield from (stretch for cutter in cutters for stretch in cutter.finished(ended=True))


def is_call(cuts: Iterable[tuple[int, bool]]) -> bool:
    """Whether several channels have a voice of their own, by each stretch's channel and `apart`."""
    channels, apart = np.array(list(cuts), int).reshape(-1, 2).T
    return bool((np.bincount(channels, apart) > _OWN_STRETCHES * np.bincount(channels)).sum() > 1)


def _side_by_side(tracks: Iterable[Iterable[Block]]) -> Iterator[Floats]:
    """Give the pieces of all tracks as one. A track that has ended is silent."""
    heights: list[int] = []
    for found in itertools.zip_longest(*map(_pieces, tracks)):
        pieces: list[Floats] = [np.zeros((0, 0), np.float32) if p is None else p for p in found]
        heights = heights or [len(piece) or 1 for piece in pieces]
        joined = np.zeros((sum(heights), max(piece.shape[1] for piece in pieces)), np.float32)
        for top, piece in zip(np.cumsum([0, *heights]), pieces, strict=False):
            joined[top : top + len(piece), : piece.shape[1]] = piece
        yield joined


def _pieces(blocks: Iterable[Block]) -> Iterator[Floats]:
    """Give channels × whole frames at 16 kHz."""
    held: list[Floats] = []
    resampler, fault, size = None, None, _PIECE * _FRAME
    try:
        for block in blocks:
            samples = np.ascontiguousarray(block.samples, np.float32)
            if not np.isfinite(samples).all():
                raise UnusableAudio("unreadable", "holds NaN or infinite samples")
            if block.rate != SAMPLE_RATE:
                resampler = resampler or soxr.ResampleStream(
                    block.rate, SAMPLE_RATE, samples.shape[1]
                )
                samples = resampler.resample_chunk(samples)
            held.append(samples)
            while sum(map(len, held)) >= size:
                joined = np.concatenate(held) if held[1:] else held[0]
                held = [joined[size:]]
                yield np.ascontiguousarray(joined[:size].T)
    except UnusableAudio as error:
        fault = error
    if resampler:
        held.append(resampler.resample_chunk(held[0][:0], last=True))
    if whole := sum(map(len, held)) // _FRAME * _FRAME:
        yield np.ascontiguousarray(np.concatenate(held)[:whole].T)
    if fault:
        raise fault


class _Cutter:
    """Holds one channel's frames until their stretch has ended."""

    def __init__(self, channel: int) -> None:
        self._channel, self._detector = channel, SpeechDetector()
        self._first = 0  # the number of the first frame that is held
        self._samples = np.zeros((0, _FRAME), np.float32)
        self._facts = np.zeros((0, 4), np.float32)  # probability, power, others' power, leak

    def add(self, samples: Floats, heard: Heard) -> None:
        leaks = heard.leaks
        speech = np.zeros(len(leaks)) if leaks.all() else self._detector.probabilities(samples)
        facts = np.column_stack([speech * ~leaks, *heard])
        self._facts = np.concatenate([self._facts, facts], dtype=np.float32)
        self._samples = np.concatenate([self._samples, samples.reshape(-1, _FRAME)])

    def finished(self, *, ended: bool) -> Iterator[Stretch]:
        while len(speech := np.flatnonzero(self._facts[:, 0] >= _SPEECH)):
            breaks = np.flatnonzero(np.diff(speech) > _PAUSE)
            start, stop = speech[0], speech[breaks[0] if len(breaks) else -1] + 1
            after = speech[breaks[0] + 1] if len(breaks) else len(self._facts)
            if stop - start > _LONGEST:
                near = slice(start + _WINDOW * 3 // 4, start + _WINDOW * 5 // 4)
                stop = until = near.start + int(self._facts[near, 1].argmin())
            elif len(breaks) or ended or after - stop > 2 * _MARGIN:
                until = min(stop + _MARGIN, (stop + after + 1) // 2 if len(breaks) else after)
            else:
                self._drop(max(0, start - _MARGIN))
                return
            if stop - start >= _SHORTEST and SpeechDetector.is_sure(self._facts[start:stop, 0]):
                yield self._stretch(start, stop, until)
            self._drop(until)
        self._drop(max(0, len(self._facts) - _MARGIN))

    def _stretch(self, start: int, stop: int, until: int) -> Stretch:
        """Widen by the margins, but not into another channel's sound, and cut the ends."""
        _, own, others, leaks = self._facts.T
        loud = np.flatnonzero(leaks * (others > own[start:stop].mean() / 100))
        begin = max([0, start - _MARGIN, *(loud[loud < start - 2] + 1)])
        until = min([until, *loud[loud >= stop]])
        samples = self._samples[begin:until].ravel()
        span = xcorpus.speech_span(samples)
        apart = np.mean(own[start:stop] > STRONGER * others[start:stop]) > _OWN_FRAMES
        first = (self._first + begin) * _FRAME + span.start
        return Stretch(first / SAMPLE_RATE, self._channel, samples[span].copy(), bool(apart))

    def _drop(self, count: int) -> None:
        self._first += count
        self._facts, self._samples = self._facts[count:], self._samples[count:]
