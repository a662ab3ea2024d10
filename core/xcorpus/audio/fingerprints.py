"""Recognises copies of a recording by their sound, however they were saved.

The magnitude of a whole utterance's spectrum, taken at every hertz, has a fine ripple that comes
from the phases of all its pitch periods. Saying the sentence again gives another ripple. Gain,
polarity, delay and filters leave it alone, and codecs and noise only add to it.
"""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np

from xcorpus.hooks.component import Floats, Ids, Rows
from xcorpus.hooks.feature_extractor import SAMPLE_RATE

_LOWEST, _SIZE = 150, 1024  # hertz. Speech is strongest here, and every codec keeps this band.
_SMOOTHING = 15  # hertz; what changes more slowly belongs to the voice and the room
_WEAK = 1.5  # parts of the band below this many times its mean count less, as noise fills them
_FADE = np.hanning(2 * 160 + 1)[:160].astype(np.float32)
_TONE = 7  # cells of time and frequency; a sound that fills fewer is as good as a steady tone

_LEAST_CORRELATION = 0.65
_LEAST_EVIDENCE = 12  # standard errors of the correlation, which asks more of a short word

_SKETCH = 512  # bits
_ORDERS = 128
_NEIGHBOURS = 3
_MOST_DIFFERING = 0.35 * _SKETCH  # a correlation of 0.65 turns 27% of the bits, and none 50%
_BLOCK = 4096
_TINY = 1e-30


def fingerprints_of(*speeches: Floats) -> Iterator[str]:
    """Give the ripple of each signal whose pauses are cut, as 8-bit numbers in hex."""
    for ripple in map(_ripple, speeches, folded_spectra(speeches, 1)):
        scaled = np.rint(ripple * (127 / max(float(np.abs(ripple).max()), _TINY)))
        yield bytes(scaled.astype(np.int8)).hex()


def recordings(fingerprints: Sequence[str | None], files: Sequence[object]) -> list[str | None]:
    """Give clips one name if they are copies of each other, in time near linear in their number.

    Segments of one of the `files` are copies only if identical: their times say more.
    """
    first = {mark: row for row, mark in enumerate(fingerprints) if mark}
    marks = sorted(first)  # so that the order of the clips changes nothing
    rows, parents = [first[mark] for mark in marks], list(range(len(marks)))
    ripples = np.fromiter(map(bytes.fromhex, marks), f"V{_SIZE}", len(marks))

    def root(at: int) -> int:
        while parents[at] != at:
            parents[at] = parents[parents[at]]
            at = parents[at]
        return at

    for a, b in _copies(ripples.view(np.int8).reshape(-1, _SIZE)):
        if files[rows[a]] != files[rows[b]]:
            low, high = sorted((root(a), root(b)))
            parents[high] = low
    names = [hashlib.sha256(mark.encode()).hexdigest()[:20] for mark in marks]
    joined = {mark: names[root(at)] for at, mark in enumerate(marks)}
    return [joined[mark] if mark else None for mark in fingerprints]


def folded_spectra(signals: Sequence[Floats], hertz: int) -> Floats:
    """Give each whole signal's magnitudes every so many hertz, with 10 ms faded at each end.

    Adding up its pieces of 1 / `hertz` seconds keeps those values, and leaves one short transform.
    NumPy does several of those at once in the time of one.
    """
    size = SAMPLE_RATE // hertz
    folded = np.empty((len(signals), size), np.float32)
    for signal, row in zip(signals, folded, strict=True):
        padded = np.zeros(-(-len(signal) // size) * size, np.float32)
        padded[: len(signal)] = signal
        padded[: len(_FADE)] *= _FADE
        padded[len(signal) - len(_FADE) : len(signal)] *= _FADE[::-1]
        padded.reshape(-1, size).sum(axis=0, out=row)
    return np.asarray(np.abs(np.fft.rfft(folded, norm="ortho")))


def _ripple(speech: Floats, magnitudes: Floats) -> Floats:
    spectrum, smooth = _band(magnitudes)
    frames = speech[: len(speech) // 320 * 320].reshape(-1, 320)
    seconds = min(1.0, _spread(np.einsum("ij,ij->i", frames, frames)) * 320 / SAMPLE_RATE)
    if _spread(spectrum**2) * seconds >= _TONE:
        return np.asarray((spectrum - smooth) / (smooth + _WEAK * spectrum.mean() + _TINY))
    # Two takes of a tone differ only in the noise between its harmonics.
    windowed = speech * np.hanning(len(speech)).astype(np.float32)
    spectrum, smooth = _band(folded_spectra([windowed], 1)[0])
    ripple: Floats = (spectrum - smooth) / (smooth + _TINY) * (smooth < 2 * np.median(smooth))
    return ripple


def _band(magnitudes: Floats) -> tuple[Floats, Floats]:
    """Give the magnitudes at each hertz of the band, as they are and smoothed."""
    reach = _SMOOTHING // 2
    spectrum = magnitudes[_LOWEST - reach : _LOWEST + _SIZE + reach]
    smooth = np.convolve(spectrum, np.full(_SMOOTHING, 1 / _SMOOTHING, np.float32), "valid")
    return spectrum[reach:-reach], np.asarray(smooth, np.float32)


def _spread(energies: Floats) -> float:
    """Count the places that hold the energy: n if it is shared evenly among n."""
    shares = energies / max(float(energies.sum()), _TINY)
    return 1 / max(float(shares @ shares), 1 / len(energies))


def _copies(ripples: Ids) -> Iterator[tuple[int, int]]:
    pairs = _candidates(ripples)
    for at in range(0, len(pairs), _BLOCK):
        block = pairs[at : at + _BLOCK]
        a, b = (ripples[rows].astype(np.float32) for rows in block.T)
        for side in (a, b):
            side /= np.maximum(np.linalg.norm(side, axis=1, keepdims=True), 1)
        correlation = np.einsum("ij,ij->i", a, b).clip(0, 0.9999)
        evidence = np.arctanh(correlation) * np.sqrt(np.minimum(_freedom(a), _freedom(b)))
        yield from block[
            (correlation >= _LEAST_CORRELATION) & (evidence >= _LEAST_EVIDENCE)
        ].tolist()


def _freedom(ripples: Floats) -> Ids:
    """Estimate how many independent values each ripple of unit length holds."""
    energies = np.square(ripples).reshape(len(ripples), -1, 16).sum(axis=2)
    places = 16 / np.maximum(np.square(energies).sum(axis=1), 16 / _SIZE)
    likeness = np.einsum("ij,ij->i", ripples[:, 1:], ripples[:, :-1])
    return np.asarray(places * np.sqrt(np.clip(1 - likeness, 0, 1)))


def _candidates(ripples: Ids) -> Rows:
    """List pairs that may be alike, by Charikar's search (STOC 2002).

    The signs of random projections make a sketch. Alike sketches are neighbours when they are
    sorted by some of their bytes, in at least one of many such orders.
    """
    count, random = len(ripples), np.random.default_rng(0)
    planes = random.standard_normal((_SIZE, _SKETCH), np.float32)
    sketches = np.zeros((count, _SKETCH // 8), np.uint8)
    for at in range(0, count, _BLOCK):
        sketches[at : at + _BLOCK] = np.packbits(ripples[at : at + _BLOCK] @ planes > 0, axis=1)
    found = []
    for _ in range(_ORDERS):
        keys = sketches.take(random.choice(_SKETCH // 8, 4, replace=False), axis=1)
        order = np.argsort(keys.view("<u4").ravel().astype(np.int64) * count + np.arange(count))
        words = np.ascontiguousarray(sketches.view(np.uint64)[order].T)
        for step in range(1, _NEIGHBOURS + 1):
            differing = np.bitwise_count(words[:, step:] ^ words[:, :-step]).sum(0, np.uint16)
            near = np.flatnonzero(differing <= _MOST_DIFFERING)
            a, b = order[near], order[near + step]
            found.append(np.minimum(a, b) * count + np.maximum(a, b))
    return np.column_stack(np.divmod(np.unique(np.concatenate(found)), max(count, 1)))
