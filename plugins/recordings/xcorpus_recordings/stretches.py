"""Cuts a recording of any length into stretches of speech, as it is decoded."""

import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

import xcorpus
from xcorpus import SAMPLE_RATE, Floats, Recording, Segment
from xcorpus_acoustics import SpeechDetector
from xcorpus_recordings.crosstalk import STRONGER, Crosstalk, Heard

GROUP = 512
"""Stretches whose features are held, and are judged together."""

_FRAME = SpeechDetector.FRAME

# In frames of 32 ms
_SHORTEST = 7
_MARGIN = 12  # around a stretch, in which the core's cut finds its very ends
_WINDOW, _LONGEST = 160, 256  # a longer stretch is cut at a quiet frame near the shorter length
_LIVE_STEP = 2  # that are heard at once. More would delay an answer, and fewer cost more time.
_LIVE_LONGEST = 200  # whose features must still be ready within a second of its end

_SPEECH = 0.4  # the detector's probability
_OWN_FRAMES = 0.2  # of a stretch, in which its channel must be the stronger for it to be apart
_OWN_STRETCHES = 0.3  # of a channel's, which must be apart for it to be a speaker


def stretches(blocks: Iterable[Floats], pause: float = 0.4) -> Iterator[Segment]:
    """Yield the speech in blocks of channels × samples. A sound that several hold counts for one.

    The column `apart` says whether a good part of it is clearly the strongest on its channel.
    """
    cutters, crosstalk = list[_Cutter](), None
    for piece in _whole_frames(blocks):
        cutters = cutters or [_Cutter(channel, pause) for channel in range(len(piece))]
        crosstalk = crosstalk or Crosstalk(len(piece))
        for cutter, samples, heard in zip(cutters, piece, crosstalk.hear(piece), strict=True):
            cutter.add(samples, heard)
            yield from cutter.finished(ended=False)
    yield from (stretch for cutter in cutters for stretch in cutter.finished(ended=True))


def live_stretches(blocks: Iterable[Floats], pause: float = 0.4) -> Iterator[Segment]:
    """Yield the speech in blocks of one channel's samples, as soon as its pause has passed.

    The blocks' sizes change nothing.
    """
    cutter, size = _Cutter(0, pause, live=True), _LIVE_STEP * _FRAME
    for piece in _whole_frames((block[None] for block in blocks), size):
        for samples in piece.reshape(-1, size):
            power = samples.reshape(-1, _FRAME).var(axis=1)
            cutter.add(samples, Heard(power, 0 * power, np.zeros(len(power), bool)))
            yield from cutter.finished(ended=False)
    yield from cutter.finished(ended=True)


def is_call(cuts: Iterable[Segment]) -> bool:
    """Whether several channels of these `stretches` have a voice of their own."""
    facts = [(cut.channel, cut.columns and cut.columns["apart"]) for cut in cuts]
    channels, apart = np.array(facts, int).reshape(-1, 2).T
    return bool((np.bincount(channels, apart) > _OWN_STRETCHES * np.bincount(channels)).sum() > 1)


def with_sides(recording: Recording, cuts: Iterator[Segment]) -> Iterator[Segment]:
    """Name each stretch's speaker after its channel, once the recording proves to be a call."""
    if len(recording.channels) == 1:
        yield from (cut._replace(columns=None) for cut in cuts)
        return
    held = (cut._replace(signal=None) for cut in recording.described(cuts))  # less than the audio
    call, latest = False, deque[Segment](maxlen=GROUP)
    while group := list(itertools.islice(held, GROUP)):
        latest.extend(group)
        call = call or is_call(latest)
        for cut in group:
            speaker = recording.channels[cut.channel or 0] if call else None
            yield cut._replace(speaker=speaker, columns=None)


def _whole_frames(blocks: Iterable[Floats], size: int = _FRAME) -> Iterator[Floats]:
    rest = None
    for block in blocks:
        joined = block if rest is None else np.hstack([rest, block])
        piece, rest = np.hsplit(joined, [joined.shape[1] // size * size])
        if piece.size:
            yield np.ascontiguousarray(piece)


class _Cutter:
    """Holds one channel's frames until their stretch has ended.

    If `live`, it does not wait to see what follows a pause, and cuts a long stretch near its
    latest frame.
    """

    def __init__(self, channel: int, pause: float, *, live: bool = False) -> None:
        if not 0 < pause <= 2:
            raise xcorpus.XcError(f"speech.pause must be above 0 and at most 2 s, not {pause}.")
        self._channel, self._live, detector = channel, live, SpeechDetector()
        self._detect = detector.follow if live else detector.probabilities
        self._pause = math.ceil(pause * SAMPLE_RATE / _FRAME)
        self._wait = self._pause - 1 if live else max(2 * _MARGIN, self._pause)
        self._first = 0  # the number of the first frame that is held
        self._samples = np.zeros((0, _FRAME), np.float32)
        self._facts = np.zeros((0, 4), np.float32)  # probability, power, others' power, leak

    def add(self, samples: Floats, heard: Heard) -> None:
        leaks = heard.leaks
        speech = np.zeros(len(leaks)) if leaks.all() else self._detect(samples)
        facts = np.column_stack([speech * ~leaks, *heard])
        self._facts = np.concatenate([self._facts, facts], dtype=np.float32)
        self._samples = np.concatenate([self._samples, samples.reshape(-1, _FRAME)])

    def finished(self, *, ended: bool) -> Iterator[Segment]:
        while len(speech := np.flatnonzero(self._facts[:, 0] >= _SPEECH)):
            breaks = np.flatnonzero(np.diff(speech) > self._pause)
            start, stop = speech[0], speech[breaks[0] if len(breaks) else -1] + 1
            after = speech[breaks[0] + 1] if len(breaks) else len(self._facts)
            if stop - start > (_LIVE_LONGEST if self._live else _LONGEST):
                near = slice(start + _WINDOW * 3 // 4, start + _WINDOW * 5 // 4)
                if self._live:
                    near = slice(stop - _MARGIN, stop)
                stop = until = near.start + int(self._facts[near, 1].argmin())
            elif len(breaks) or ended or after - stop > self._wait:
                until = min(stop + _MARGIN, (stop + after + 1) // 2 if len(breaks) else after)
            else:
                self._drop(max(0, start - _MARGIN))
                return
            if stop - start >= _SHORTEST and SpeechDetector.is_sure(self._facts[start:stop, 0]):
                yield self._stretch(start, stop, until)
            self._drop(until)
        self._drop(max(0, len(self._facts) - _MARGIN))

    def _stretch(self, start: int, stop: int, until: int) -> Segment:
        """Widen by the margins, but not into another channel's sound, and cut the ends."""
        _, own, others, leaks = self._facts.T
        loud = np.flatnonzero(leaks * (others > own[start:stop].mean() / 100))
        begin = max([0, start - _MARGIN, *(loud[loud < start - 2] + 1)])
        until = min([until, *loud[loud >= stop]])
        samples = self._samples[begin:until].ravel()
        span = xcorpus.speech_span(samples)
        apart = np.mean(own[start:stop] > STRONGER * others[start:stop]) > _OWN_FRAMES
        first = int((self._first + begin) * _FRAME + span.start)
        signal, begins = samples[span].copy(), first / SAMPLE_RATE
        times = round(begins, 3), round(begins + len(signal) / SAMPLE_RATE, 3)
        return Segment(*times, self._channel, columns={"apart": apart}, signal=signal)

    def _drop(self, count: int) -> None:
        self._first += count
        self._facts, self._samples = self._facts[count:], self._samples[count:]
