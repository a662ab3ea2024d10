"""Runs of nonzero frames, which for F0 are the voiced segments. Lengths are in seconds.

`bridged_run_*` follow openSMILE: they bridge gaps of one frame, leave out runs of under three
frames, and measure from the first frame's start to the last frame's start.
"""

import numpy as np

from xcorpus import Doubles, Floats, Mask, Rows
from xcorpus_acoustics.dsp.frames import FRAME_RATE

NAMES = (
    "nonzero_share",
    *("run_mean", "run_max", "run_min", "run_stddev"),
    *("bridged_run_mean", "bridged_run_max", "bridged_run_min", "bridged_run_stddev"),
)


def compute(rows: Floats, lengths: Rows, out: Doubles) -> None:
    for row, length, result in zip(rows, lengths, out, strict=True):
        nonzero = np.concatenate([[False], row[:length] != 0, [False]])
        runs = _run_lengths(nonzero)
        result[0] = sum(runs) / max(length, 1)
        result[1:5] = _statistics(runs)
        nonzero[1:-1] |= nonzero[:-2] & nonzero[2:]
        result[5:9] = _statistics([run - 1 for run in _run_lengths(nonzero) if run >= 3])


def _run_lengths(flags: Mask) -> list[int]:
    edges = np.flatnonzero(flags[1:] != flags[:-1])
    return list((edges[1::2] - edges[::2]).tolist())


def _statistics(runs: list[int]) -> list[float]:
    runs = runs or [0]
    mean = sum(runs) / len(runs)
    deviation = (sum((run - mean) ** 2 for run in runs) / len(runs)) ** 0.5
    return [frames / FRAME_RATE for frames in (mean, max(runs), min(runs), deviation)]
