"""Finds where the speech of a clip begins and ends.

It goes by level alone, so whispers count as much as voiced sound. Every decision is made from the
speech outwards, on a grid that is tied to the speech. So more room noise around a clip leaves the
cut at the same sample, which matters: a shift of one millisecond already moves `is12`.
"""

import numpy as np

from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import SAMPLE_RATE

_BLOCK = SAMPLE_RATE // 200  # 5 ms. Removing a block's mean also removes rumble and hum.

# Levels, as shares of the loudest sustained power
_SURE = 10 ** (-9 / 10)  # speech, however noisy the room
_FAINT = 10 ** (-28 / 10)  # noise, if it is steady
_SPEECH = 10 ** (-35 / 10)  # speech, if it is sustained and stands out from the noise
_ONSET = 10 ** (-48 / 10)  # speech, if it leads into that

# Durations, in blocks
_SMOOTHING = 7
_SUSTAINED = 9  # longer than a smoothed click
_GAP = 10  # of quiet that ends an onset
_REACH = 50  # of an onset
_THUMP = 13  # that hold a knock's energy; the shortest word spreads its own more widely
_APART = 80  # of quiet between a knock and the speech
_STEADY = 60  # longer than a fricative
_LONG_STEADY = 160  # longer than a vowel
_BURIED = 20  # kept beside speech in loud noise, which hides its onset
_AROUND = np.arange(_SUSTAINED)[:, None] - _SUSTAINED // 2


def speech_span(signal: Floats, shortest: int = SAMPLE_RATE // 10) -> slice:
    """Give the samples from the first speech to the last, and at least `shortest` of them.

    A signal in which nothing stands out, such as a tone or plain noise, is kept whole.
    """
    steps = signal[1:] - signal[:-1]
    offset = int(np.abs(steps, out=steps).argmax()) % _BLOCK
    count, rest = divmod(len(signal) - offset, _BLOCK)
    blocks = signal[offset : len(signal) - rest].reshape(count, _BLOCK)
    means = blocks @ np.full(_BLOCK, 1 / _BLOCK, np.float32)
    power = np.maximum(np.einsum("ij,ij->i", blocks, blocks) / _BLOCK - means**2, 0)
    level = np.convolve(power, np.full(_SMOOTHING, 1 / _SMOOTHING), "same").astype(np.float32)
    sustained = level.take(np.arange(count) + _AROUND, mode="clip").min(axis=0)
    if not (peak := float(sustained.max())):
        return slice(0, len(signal))
    level, sustained = level / peak, sustained / peak

    noises = [_noise_at_start(level), _noise_at_start(level[::-1])]
    first, last = (
        _first(level, sustained, noises[0]),
        count - _first(level[::-1], sustained[::-1], noises[1]),
    )
    for end, way in enumerate((1, -1)):
        noises[end] = max(noises[end], _noise_throughout(level[first:last][::way]))
    start = _edge(signal, offset, level, sustained, peak, noises[0])
    stop = len(signal) - _edge(signal[::-1], rest, level[::-1], sustained[::-1], peak, noises[1])
    if (lacking := shortest - (stop - start)) > 0:
        start = max(0, min(start - lacking // 2, len(signal) - shortest))
        stop = start + shortest
    return slice(start, stop)


def _noise_at_start(level: Floats) -> float:
    """Give the level of a steady sound that opens the clip, or 0 if that could be speech."""
    kinds = (_LONG_STEADY, _SURE * 0.75, 3), (_LONG_STEADY, _FAINT, 10), (_STEADY, _FAINT, 3)
    for length, loudest, swell in kinds:
        if len(level) > length:
            low, middle, high = np.sort(level[:length])[[length // 6, length // 2, -length // 6]]
            if high <= swell * low and middle <= loudest:
                return float(max(middle, high / 1.7))
    return 0.0


def _noise_throughout(level: Floats) -> float:
    """Give the level of a noise that lies under all the speech and is heard before it, or 0."""
    (sure,) = (level >= _SURE).nonzero()
    if not len(sure) or sure[0] < _STEADY:
        return 0.0
    lowest = np.partition(level, len(level) // 20)[len(level) // 20]
    before = level[: sure[0]][level[: sure[0]] < 3 * lowest]
    if len(before) < _STEADY or level[sure[0] : sure[-1] + 1].min() < lowest / 3:
        return 0.0
    return float(np.sort(before)[len(before) // 2])


def _first(level: Floats, sustained: Floats, noise: float) -> int:
    """Give the first block that is speech in its own right, and not a knock far ahead of it."""
    (loud,) = (sustained >= min(max(_SPEECH, 3 * noise), _SURE)).nonzero()
    first = 0
    for last in (loud[1:] - loud[:-1] > _APART).nonzero()[0].tolist():
        sound = level[max(0, loud[first] - _SUSTAINED) : loud[last] + _SUSTAINED]
        if sound.sum() ** 2 > _THUMP * (sound @ sound):
            break
        first = last + 1
    return int(loud[first])


def _edge(
    signal: Floats, offset: int, level: Floats, sustained: Floats, peak: float, noise: float
) -> int:
    """Give the sample at which the onset of the first speech begins."""
    first = _first(level, sustained, noise)
    earliest = max(0, first - _REACH)
    # A gap that the noise cannot have made ends the onset, whatever the noise beyond it.
    gap = _ONSET if 3 * noise < _ONSET else min(_ONSET, noise / 2)
    quiet = (level[earliest:first] < gap).tobytes().rfind(b"\1" * _GAP)
    threshold = _ONSET if quiet >= 0 else max(_ONSET, min(3 * noise, _SURE))
    earliest += max(quiet, 0)

    start = offset + earliest * _BLOCK if earliest else 0
    piece = signal[max(0, start - _BLOCK) : offset + (first + _SMOOTHING) * _BLOCK].astype(float)
    if start < _BLOCK:
        piece = np.concatenate([np.full(_BLOCK - start, piece[:_BLOCK].mean()), piece])
    sums = piece.cumsum()
    varying = piece[_BLOCK:] - (sums[_BLOCK:] - sums[:-_BLOCK]) / _BLOCK
    # The power exceeds the threshold by most, in sum, from the lowest point of this curve onwards.
    excess = np.concatenate([[0], (varying**2 - threshold * peak).cumsum()])
    return max(0, start + int(excess.argmin()) - _BURIED * _BLOCK * (noise > _FAINT))
