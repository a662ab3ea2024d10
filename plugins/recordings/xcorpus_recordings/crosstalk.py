"""Finds where one channel only repeats another: as crosstalk, as a line's echo, or as stereo."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xcorpus import SAMPLE_RATE, Floats, Mask
from xcorpus_acoustics import SpeechDetector

STRONGER = 4
"""Times another channel's power, for a sound to belong to its own."""

_FRAME = SpeechDetector.FRAME
_COMPARED = 31  # frames, over which two channels' levels are compared
_ALIKE = 0.7  # correlation of their levels, above which they hold one sound
_SWING = 16  # by which the ratio of two microphones' levels varies, at most, for one talker
_QUIET = 0.1  # of a channel's mean power, below which its level says little
_SYLLABLE = 7  # frames
_ALONE = 100  # times another channel's level, for a syllable that the other does not hear
_DELAYS = SAMPLE_RATE // 50, SAMPLE_RATE * 3 // 4  # of an echo, in samples
_ECHO = 12  # times the usual size of the whitened cross-correlation


class Heard(NamedTuple):
    """One channel's frames: their power, the most on any other, and which only repeat another."""

    own: Floats
    others: Floats
    leaks: Mask


class Crosstalk:
    """Follows all channels of one recording, piece by piece."""

    def __init__(self, channels: int) -> None:
        self._before = np.zeros((channels, _DELAYS[1]), np.float32)
        self._delays: dict[tuple[int, int], int] = {}
        self._order = list(range(channels))  # in which channels that hear the same are preferred

    def hear(self, piece: Floats) -> list[Heard]:
        """Describe each channel of the next channels × samples."""
        powers, count = _powers(piece), piece.shape[1]
        if len(piece) > 1:
            self._find_echoes(piece)
        # A room can cancel a voice's strongest harmonic at one microphone, but not the higher ones.
        spare = self._spare(powers, _powers(np.diff(piece, prepend=piece[:, :1])))
        joined = np.hstack([self._before, piece])
        self._before = joined[:, -_DELAYS[1] :]
        found = []
        for channel, own in enumerate(powers):
            others, leaks = np.zeros_like(own), np.full(len(own), channel in spare)
            for other in set(range(len(piece))) - {channel} - spare:
                second = self._order.index(other) < self._order.index(channel)
                others = np.maximum(others, powers[other])
                leaks |= _repeats(own, powers[other], yields=second)
                if delay := self._delays.get((other, channel)):
                    source = _powers(joined[other, -count - delay : -delay])[0]
                    others = np.maximum(others, source)
                    # A room's reflections make each channel seem the other's echo. One must stay.
                    stays = _repeats(powers[other], own, yields=not second)
                    leaks |= _repeats(own, source, yields=True) & ~stays
            found.append(Heard(own, others, leaks))
        return found

    def _spare(self, powers: Floats, treble: Floats) -> set[int]:
        """Give the channels that hear throughout what another hears, as a second microphone does.

        In a room their waveforms and their levels differ from moment to moment, so only the whole
        piece shows it.
        """
        spare, totals = set[int](), powers.sum(axis=1)
        for first, second in itertools.combinations(self._order, 2):
            views = (_one_source(view[first], view[second]) for view in (powers, treble))
            if not spare & {first, second} and any(views):
                spare.add(first if totals[second] > STRONGER * totals[first] else second)
        self._order.sort(key=spare.__contains__)
        return spare

    def _find_echoes(self, piece: Floats) -> None:
        """Note by how much a channel follows another, if its waveform clearly does."""
        size = 1 << (piece.shape[1] - 1).bit_length()
        size *= 1 + (size < 4 * _DELAYS[1])
        if size < 2 * _DELAYS[1]:
            return
        spectra = np.fft.rfft(piece, size)
        spectra /= np.abs(spectra) + 1e-9
        spectra[:, size // 4 :] = 0  # a telephone line carries nothing above 4 kHz
        for first, second in itertools.combinations(np.flatnonzero(piece.any(axis=1)), 2):
            both = np.abs(np.fft.irfft(spectra[second] * spectra[first].conj()))
            for pair, lags in (((first, second), both), ((second, first), np.roll(both[::-1], 1))):
                later = lags[: _DELAYS[1]]
                delay = _DELAYS[0] + int(later[_DELAYS[0] :].argmax())
                usual = np.sqrt(np.mean(later[_DELAYS[0] :] ** 2))
                if later[delay] > max(_ECHO * usual, later[: _DELAYS[0]].max() / 4):
                    self._delays[int(pair[0]), int(pair[1])] = delay


def _powers(samples: Floats) -> Floats:
    frames = samples.reshape(-1, samples.shape[-1] // _FRAME, _FRAME)
    return np.asarray(frames.var(axis=2) + np.float32(1e-12))


def _around(powers: Floats) -> Floats:
    return sliding_window_view(np.pad(powers, _COMPARED // 2, "edge"), _COMPARED)


def _alike(one: Floats, other: Floats) -> Mask:
    a, b = (np.sqrt(side) - np.sqrt(side).mean(axis=-1, keepdims=True) for side in (one, other))
    return np.asarray((a * b).sum(-1) >= _ALIKE * np.sqrt((a * a).sum(-1) * (b * b).sum(-1)))


def _one_source(one: Floats, other: Floats) -> bool:
    """Whether two channels' levels rise and fall together, and neither has a sound to itself."""

    def levels(frames: int) -> Floats:
        both = np.pad([one / one.mean(), other / other.mean()], ((0, 0), (frames // 2,) * 2))
        return np.asarray(sliding_window_view(both, frames, axis=1).mean(axis=2))

    ratios, brief = np.divide(*levels(_COMPARED) + _QUIET), levels(_SYLLABLE)
    alone = brief.max(axis=0) > np.maximum(_QUIET, _ALONE * brief.min(axis=0))
    return bool(ratios.max() < _SWING * ratios.min() and _alike(*brief) and not alone.any())


def _repeats(own: Floats, other: Floats, *, yields: bool) -> Mask:
    """Mark the frames in which a channel follows another's level. Near equals go to one of them."""
    a, b = _around(own), _around(other)
    weaker = a.sum(axis=1) < b.sum(axis=1) * (STRONGER if yields else 1 / STRONGER)
    return np.asarray(weaker & _alike(a, b))
