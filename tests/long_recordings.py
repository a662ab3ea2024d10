"""Joins clips into long recordings, and scores a timeline against the turns that they hold."""

import numpy as np
import pandas as pd

from disguises import RATE, noise


def joined(clips, random, below=35, gaps=(0.6, 2.0), channels=None):
    """Give frames × channels with room noise throughout, and each clip's start and end."""
    channels = np.zeros(len(clips), int) if channels is None else np.array(channels)
    lengths = np.array([len(clip) for clip in clips])
    starts = np.cumsum(
        (RATE * random.uniform(*gaps, len(clips))).astype(int) + np.r_[0, lengths[:-1]]
    )
    starts -= min(starts[0], 0)
    samples = np.zeros((starts[-1] + lengths[-1] + RATE, channels.max() + 1), np.float32)
    for clip, start, channel in zip(clips, starts, channels, strict=True):
        samples[start : start + len(clip), channel] = clip
    level = np.median([clip.std() for clip in clips]) / 10 ** (below / 20)
    for channel in samples.T:
        channel += level * np.resize(
            noise(min(len(channel), 1 << 20), "pink", random), len(channel)
        )
    return samples, pd.DataFrame({"start": starts / RATE, "end": (starts + lengths) / RATE})


def best_rows(turns, table):
    """Give the row that overlaps each turn most, with the share of the turn that rows cover.

    A row counts only if most of it lies in that turn.
    """
    starts, ends, found = table["start"].to_numpy(), table["end"].to_numpy(), []
    for start, end in turns[["start", "end"]].to_numpy():
        shared = (np.minimum(ends, end) - np.maximum(starts, start)).clip(0)
        shared[shared < (ends - starts) / 2] = 0
        found.append((shared.argmax(), shared.sum() / (end - start)))
    rows, covered = zip(*found, strict=True)
    return table.iloc[list(rows)].reset_index(drop=True).assign(covered=covered)
