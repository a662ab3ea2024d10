"""From an encoder's frames to a vector per clip: windows, pauses, and the mean over the speech."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from xcorpus import Floats

PAUSE = 10 ** (-35 / 10)  # a frame 35 dB below its clip's loudest is a pause


class Window(NamedTuple):
    """A piece of a signal, and each of its frames' share in the mean of the whole clip."""

    samples: Floats
    weights: Floats


def pooled(
    signals: Sequence[Floats],
    encode: Callable[[list[Window]], Iterable[Floats]],
    longest: int,
    hop: int,
    count_frames: Callable[[int], int],
) -> list[Floats]:
    """Give each signal's mean frame. Pauses are encoded, but left out of the mean.

    `encode` gives each window's weighted sum of frames. A window has at most `longest` samples, and
    `count_frames(samples)` frames that lie `hop` samples apart.
    """
    clips = [_weighted(signal, longest, hop, count_frames) for signal in signals]
    sums = iter(encode([window for clip in clips for window in clip]))
    return [np.sum([next(sums) for _ in clip], axis=0, dtype=np.float32) for clip in clips]


def windows(signal: Floats, longest: int) -> list[Floats]:
    """Cut a signal into the fewest windows of equal length, so that none is a short remainder."""
    return np.array_split(signal, math.ceil(len(signal) / longest))


def _weighted(
    signal: Floats, longest: int, hop: int, count_frames: Callable[[int], int]
) -> list[Window]:
    pieces = windows(signal, longest)
    energies = [
        np.square(np.pad(piece, (0, -len(piece) % hop)))
        .reshape(-1, hop)
        .mean(axis=1)[: count_frames(len(piece))]
        for piece in pieces
    ]
    loudest = max(energy.max() for energy in energies)
    sounding = [energy >= PAUSE * loudest for energy in energies]
    share = np.float32(1 / sum(map(np.count_nonzero, sounding)))
    return [Window(piece, heard * share) for piece, heard in zip(pieces, sounding, strict=True)]
