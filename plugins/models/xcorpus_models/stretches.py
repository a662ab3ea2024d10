"""Cuts a recording of any length into stretches of speech, as it is decoded."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import soxr
from numpy.lib.stride_tricks import sliding_window_view

import xcorpus
from xcorpus import SAMPLE_RATE, Block, Floats, Ids, UnusableAudio
from xcorpus_acoustics import SpeechDetector

_FRAME = SpeechDetector.FRAME

# In frames of 32 ms
_PIECE = 512  # that are taken at once
_PAUSE = 13  # that end a stretch
_SHORTEST = 7
_MARGIN = 12  # around a stretch, in which the core's cut finds its very ends
_WINDOW, _LONGEST = 160, 256  # a longer stretch is cut at a quiet frame near the shorter length
_COMPARED = 31  # over which two channels' levels are compared

_SPEECH = 0.4  # the detector's probability
_STRONGER = 4  # times the other channels' power
_ALIKE = 0.7  # correlation of two channels' levels, above which they hold one sound


class Stretch(NamedTuple):
    """Some speech on one channel, with its start in seconds."""

    start: float
    channel: int
    signal: Floats
    """At 16 kHz."""
    apart: bool
    """Whether it is clearly stronger on its channel than on any other."""

    @property
    def end(self) -> float:
        """In seconds."""
        return self.start + len(self.signal) / SAMPLE_RATE


def stretches(blocks: Iterable[Block]) -> Iterator[Stretch]:
    """Yield the speech of each channel. A sound that several channels hold counts for one."""
    cutters: list[_Cutter] = []
    try:
        for piece in _pieces(blocks):
            cutters = cutters or [_Cutter(channel) for channel in range(len(piece))]
            powers = piece.reshape(len(piece), -1, _FRAME).var(axis=2) + np.float32(1e-12)
            for cutter, own in zip(cutters, piece, strict=True):
                cutter.add(own, powers)
                yield from cutter.finished(ended=False)
    except UnusableAudio:
        yield from (stretch for cutter in cutters for stretch in cutter.finished(ended=True))
        raise
    yield from (stretch for cutter in cutters for stretch in cutter.finished(ended=True))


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

    def add(self, samples: Floats, powers: Floats) -> None:
        own, others = powers[self._channel], np.delete(powers, self._channel, axis=0)
        leaks = np.zeros(len(own), bool)
        for other in range(len(powers)):
            if other != self._channel:
                leaks |= _leaks(own, powers[other], yields=other < self._channel)
        speech = np.zeros(len(own)) if leaks.all() else self._detector.probabilities(samples)
        facts = np.column_stack([speech * ~leaks, own, others.max(axis=0, initial=0), leaks])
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
        apart = own[start:stop].sum() > _STRONGER * others[start:stop].sum()
        first = (self._first + begin) * _FRAME + span.start
        return Stretch(first / SAMPLE_RATE, self._channel, samples[span].copy(), bool(apart))

    def _drop(self, count: int) -> None:
        self._first += count
        self._facts, self._samples = self._facts[count:], self._samples[count:]


def _leaks(own: Floats, other: Floats, *, yields: bool) -> Ids:
    """Mark the frames in which a channel only repeats another. Near equals go to the earlier."""
    a, b = (
        sliding_window_view(np.pad(powers, _COMPARED // 2, "edge"), _COMPARED)
        for powers in (own, other)
    )
    weaker = a.sum(axis=1) < b.sum(axis=1) * (_STRONGER if yields else 1 / _STRONGER)
    a, b = (np.sqrt(side) - np.sqrt(side).mean(axis=1, keepdims=True) for side in (a, b))
    alike = (a * b).sum(axis=1) >= _ALIKE * np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    return np.asarray(weaker & alike)
