"""Column statistics and z-scores of large float32 matrices, a block of rows at a time."""

from typing import NamedTuple

import numpy as np

from xcorpus import Doubles, Floats, Rows

_BLOCK = 64
_ROUNDING = 1e-6  # a spread this small beside the mean is float32's rounding, not a signal


class Moments(NamedTuple):
    """Each column's mean and (population) variance."""

    mean: Doubles
    variance: Doubles

    @classmethod
    def of(cls, features: Floats, rows: Rows | None = None) -> "Moments":
        """Measure some rows, or all."""
        rows = np.arange(len(features)) if rows is None else rows
        origin = features[rows[0]].astype(np.float64)
        total, squares = np.zeros((2, features.shape[1]))
        for at in range(0, len(rows), _BLOCK):
            block = features[rows[at : at + _BLOCK]] - origin
            total += block.sum(axis=0)
            squares += np.einsum("ij,ij->j", block, block)
        shift = total / len(rows)
        return cls(origin + shift, np.maximum(squares / len(rows) - shift**2, 0))

    def toward(self, other: "Moments", own_weight: float) -> "Moments":
        """Shrink both moments towards another's."""
        return Moments(
            own_weight * self.mean + (1 - own_weight) * other.mean,
            own_weight * self.variance + (1 - own_weight) * other.variance,
        )

    def standardize(self, features: Floats, out: Floats, rows: Rows | None = None) -> None:
        """Write the z-scores of some rows, or all, to `out`. A constant column becomes zero."""
        rows = np.arange(len(features)) if rows is None else rows
        spread = np.sqrt(self.variance)
        varies = spread > _ROUNDING * np.abs(self.mean)
        scale = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        for at in range(0, len(rows), _BLOCK):
            block = rows[at : at + _BLOCK]
            out[block] = (features[block] - self.mean) * scale
