"""Cuts digital silence out of a clip, in NumPy and as nodes of a graph.

A noise gate, lost packets or an editor leave it. Its logarithm lies far below any room's, so an
encoder that standardises its bands over the clip would hear the speech squashed.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from xcorpus import SAMPLE_RATE, Floats

if TYPE_CHECKING:
    from xcorpus_encoders.graph import Graph

_STILL = np.float32(1e-5)  # of the peak: under a step of 16 bits, and over resampling's rounding
_STEPS = SAMPLE_RATE // 100  # in a row, which no sound stays still for
_SHORTEST = SAMPLE_RATE // 10


def without_silence(signal: Floats) -> Floats:
    """Cut wherever the signal stands still, at any offset, unless too little would be left."""
    still = np.abs(np.diff(signal)) <= _STILL * np.abs(signal).max()
    runs = np.flatnonzero(np.diff(still, prepend=False, append=False)).reshape(-1, 2)
    kept = np.ones(len(signal), bool)
    for first, last in runs[runs[:, 1] - runs[:, 0] >= _STEPS]:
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

    limit = node("Mul", _STILL, node("ReduceMax", node("Abs", signal)))
    still = node("LessOrEqual", node("Abs", rise(signal, 1)), limit)
    begins = node("Equal", counts(still, _STEPS, 0), _STEPS)
    kept = node("Equal", counts(begins, _STEPS + 1, _STEPS), 0)
    too_little = node("Less", node("Size", node("Compress", signal, kept)), _SHORTEST)
    return str(node("Compress", signal, node("Or", kept, too_little), axis=0))
