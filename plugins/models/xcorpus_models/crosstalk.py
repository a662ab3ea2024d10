"""Finds where one channel only repeats another: as crosstalk, as a line's echo, or as stereo."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xcorpus import SAMPLE_RATE, Floats, Ids
from xcorpus_acoustics import SpeechDetector

STRONGER = 4
"""Times another channel's power, for a sound to belong to its own."""

_FRAME = SpeechDetector.FRAME
_COMPARED = 31  # frames, over which two channels' levels are compared
_ALIKE = 0.7  # correlation of their levels, above which they hold one sound
_DELAYS = SAMPLE_RATE // 50, SAMPLE_RATE * 3 // 4  # of an echo, in samples
_ECHO = 12  # times the usual size of the whitened cross-correlation


class Heard(NamedTuple):
    """One channel's frames: their power, the most on any other, and which only repeat another."""

    own: Floats
    others: Floats
    leaks: Ids


class Crosstalk:
    """Follows all channels of one recording, piece by piece."""

    def __init__(self, channels: int) -> None:
        self._before = np.zeros((channels, _DELAYS[1]), np.float32)
        self._delays: dict[tuple[int, int], int] = {}

    def hear(self, piece: Floats) -> list[Heard]:
        """Describe each channel of the next channels × samples."""
        powers, count = _powers(piece), piece.shape[1]
        if len(piece) > 1:
            self._find_echoes(piece)
        joined = np.hstack([self._before, piece])
        self._before = joined[:, -_DELAYS[1] :]
        found = []
        for channel, own in enumerate(powers):
            others, leaks = np.zeros_like(own), np.zeros(len(own), bool)
            for other in set(range(len(piece))) - {channel}:
                sources = [(powers[other], other < channel)]
                if delay := self._delays.get((other, channel)):
                    sources.append((_powers(joined[other, -count - delay : -delay])[0], True))
                for source, yields in sources:
                    others = np.maximum(others, source)
                    leaks |= _repeats(own, source, yields=yields)
            found.append(Heard(own, others, leaks))
        return found

    def _find_echoes(self, piece: Floats) -> None:
        """Note by how much a channel follows another, if its waveform clearly does."""
        size = 1 << (piece.shape[1] - 1).bit_length()
        size *= 1 + (size < 4 * _DELAYS[1])
        if size < 2 * _DELAYS[1]:
            return
        spectra = np.fft.rfft(piece, size)
        spectra /= np.abs(spectra) + 1e-9
        spectra[:, size // 4 :] = 0  # a telephone line carries nothing above 4 kHz
        for first, second in zip(*np.triu_indices(len(piece), 1), strict=True):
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


def _repeats(own: Floats, other: Floats, *, yields: bool) -> Ids:
    """Mark the frames in which a channel follows another's level. Near equals go to one of them."""
    a, b = (
        sliding_window_view(np.pad(powers, _COMPARED // 2, "edge"), _COMPARED)
        for powers in (own, other)
    )
    weaker = a.sum(axis=1) < b.sum(axis=1) * (STRONGER if yields else 1 / STRONGER)
    a, b = (np.sqrt(side) - np.sqrt(side).mean(axis=1, keepdims=True) for side in (a, b))
    alike = (a * b).sum(axis=1) >= _ALIKE * np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    return np.asarray(weaker & alike)
