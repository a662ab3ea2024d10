"""Where a labelled clip's audio lies, as numbers that a model can keep.

A place is a recording, a start, an end and a channel. It names no file.
"""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from xcorpus import MIX, Doubles, Mask, file_digest
from xcorpus_models.teaching.label_file import Stretch

_PROBE = 1 << 16  # bytes
_FOREVER = 1e12  # seconds


def places_of(stretches: Sequence[Stretch]) -> Doubles:
    """Give stretches × 4. One that names no channel may have been heard on any, as a mix is."""
    recordings = {file: _recording(file) for file in {each.file for each in stretches}}
    places = [
        (
            recordings[each.file],
            each.start or 0,
            each.end or _FOREVER,
            each.channel_index() if each.channel else MIX,
        )
        for each in stretches
    ]
    return np.array(places, float).reshape(-1, 4)


def unknown_places(count: int) -> Doubles:
    """Give places that overlap none."""
    return np.zeros((count, 4))


def same_clip(places: Doubles, others: Doubles) -> Mask:
    """Mark the places that are another cut of one of the others: they share most of the shorter."""
    return overlapping(places, others, 1 / 2)


def overlapping(places: Doubles, others: Doubles, part: float = 0) -> Mask:
    """Mark the places that share audio with one of the others: over this `part` of the shorter."""
    recording, start, end, channel = places.T[..., None]
    other_recording, other_start, other_end, other_channel = others.T
    shared = np.minimum(end, other_end) - np.maximum(start, other_start)
    shorter = np.minimum(end - start, other_end - other_start)
    at_once = (recording == other_recording) & (shared > part * shorter)
    one_side = (channel == other_channel) | (channel == MIX) | (other_channel == MIX)
    return np.asarray((at_once & one_side).any(axis=1))


def _recording(file: str) -> int:
    """Know a file by its size and its middle, wherever it has been moved, or else by its path.

    Padded clips may have one size and a silent middle, so those are read whole.
    """
    try:
        with Path(file).open("rb") as stream:
            size = stream.seek(0, os.SEEK_END)
            stream.seek(max(0, size - _PROBE) // 2)
            probe = stream.read(_PROBE)
        if not probe.strip(probe[:1]):
            probe = bytes.fromhex(file_digest(file) or "")
        facts = b"%d " % size + probe
    except OSError:
        facts = os.fsencode(file)
    return int.from_bytes(hashlib.sha256(facts).digest()[:6], "big")  # which a float holds exactly
