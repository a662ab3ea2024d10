"""Cuts digital silence out of a clip, in NumPy and as nodes of a graph.

A noise gate, lost packets or an editor leave it, and dither may cover it. Its logarithm lies far
below any room's, so an encoder that standardises its bands over the clip would hear the speech
squashed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from xcorpus import SAMPLE_RATE, Floats

if TYPE_CHECKING:
    from xcorpus_encoders.graph import Graph

_STILLNESS = (
    (np.float32(1e-5), SAMPLE_RATE // 100),  # under a step of 16 bits, over resampling's rounding
    (np.float32(5e-4), SAMPLE_RATE // 10),  # the dither of 16 bits, under a peak of -18 dB or more
)
"""The largest step from sample to sample, as a share of the peak, and the fewest such in a row."""

_SHORTEST = SAMPLE_RATE // 10


def without_silence(signal: Floats) -> Floats:
    """Cut wherever the signal stands still, at any offset, unless too little would be left."""
    steps, peak, kept = np.abs(np.diff(signal)), np.abs(signal).max(), np.ones(len(signal), bool)
    for share, fewest in _STILLNESS:
        edges = np.diff(steps <= share * peak, prepend=False, append=False)
        runs = np.flatnonzero(edges).reshape(-1, 2)
        for first, last in runs[runs[:, 1] - runs[:, 0] >= fewest]:
            kept[first : last + 1] = False
    return signal[kept] if kept.sum() >= _SHORTEST else signal


def without_silence_nodes(graph: Graph, signal: str) -> str:
    """Add nodes that do what `without_silence` does."""
    from onnx import TensorProto

    node = graph.node

    def rise(values: str, width: int) -> str:
        later, earlier = (
            node("Slice", values, [width], [2**62]),
            node("Slice", values, [0], [-width]),
        )
        return str(node("Sub", later, earlier))

    def counts(marks: str, width: int, margin: int) -> str:
        """Count the marks in each window, with a margin of none at both ends."""
        padded = node("Pad", node("Cast", marks, to=TensorProto.INT64), [margin + 1, margin])
        return rise(node("CumSum", padded, 0), width)

    def moving(share: np.float32, fewest: int) -> str:
        still = node("LessOrEqual", steps, node("Mul", share, peak))
        begins = node("Equal", counts(still, fewest, 0), fewest)
        covered = node("Slice", counts(begins, fewest + 1, fewest), [0], node("Shape", signal))
        return str(node("Equal", covered, 0))

    steps, peak = node("Abs", rise(signal, 1)), node("ReduceMax", node("Abs", signal))
    kept = node("And", *(moving(*each) for each in _STILLNESS))
    too_little = node("Less", node("Size", node("Compress", signal, kept)), _SHORTEST)
    return str(node("Compress", signal, node("Or", kept, too_little), axis=0))
