"""Runs of nonzero frames, which for F0 are the voiced segments. Lengths are in seconds."""

import numpy as np
from numpy.typing import NDArray

from xcorpus import Floats, Rows
from xcorpus_acoustics.frames import FRAME_RATE

NAMES = ("nonzero_share", "run_mean", "run_max", "run_min", "run_stddev")


def compute(rows: Floats, lengths: Rows, out: NDArray[np.float64]) -> None:
    for row, length, result in zip(rows, lengths, out, strict=True):
        nonzero = np.concatenate([[False], row[:length] != 0, [False]])
        edges = np.flatnonzero(nonzero[1:] != nonzero[:-1])
        if len(edges):
            runs = edges[1::2] - edges[::2]
            result[0] = runs.sum() / length
            result[1:] = runs.mean(), runs.max(), runs.min(), runs.std()
            result[1:] /= FRAME_RATE
