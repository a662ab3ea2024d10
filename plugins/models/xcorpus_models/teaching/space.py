"""The coordinates in which a collection's clips are compared."""

from typing import NamedTuple

import numpy as np

from xcorpus import Doubles, Floats, Ids, Rows

_BLOCK = 2048  # clips
_MOST_VOICES = 256
_VOICE_VARIANCE = 0.01
"""A direction in which the speakers' means hold this share of all variance counts half."""


class Space(NamedTuple):
    """Standardises features, and damps the directions in which the speakers differ.

    A clip's squared length is 1 on average.
    """

    mean: Floats
    factors: Floats
    voices: Floats
    """Orthogonal directions × features. One's squared length is the part of it that is removed."""

    @classmethod
    def of(cls, features: Floats, speakers: Ids) -> "Space":
        """Fit it to clips × features, without labels. The speaker -1 is unknown."""
        mean = features.mean(axis=0, dtype=float).astype(np.float32)
        blocks = (features[at : at + _BLOCK] - mean for at in range(0, len(features), _BLOCK))
        variance = sum(np.einsum("ij,ij->j", block, block) for block in blocks) / len(features)
        varies = variance > np.square(1e-5 * mean)
        factors = varies / np.sqrt(np.where(varies, variance, 1) * max(varies.sum(), 1))

        sizes = np.bincount(speakers[speakers >= 0])
        largest = [at for at in np.argsort(-sizes, kind="stable")[:_MOST_VOICES] if sizes[at] > 1]
        means = np.zeros((len(largest), len(mean)))
        for row, speaker in enumerate(largest):
            weight = (sizes[speaker] - 1) / sizes[largest].sum()
            offset = features[speakers == speaker].mean(axis=0) - mean
            means[row] = offset * factors * np.sqrt(weight)
        _, spreads, directions = np.linalg.svd(means, full_matrices=False)
        kept = 1 / (1 + spreads**2 / _VOICE_VARIANCE)
        voices = directions * np.sqrt(1 - np.sqrt(kept))[:, None]
        space = cls(mean, factors.astype(np.float32), voices.astype(np.float32))

        sample = space.place(features[:: len(features) // _BLOCK + 1])
        length = np.sqrt(np.square(sample).sum(axis=1).mean())
        return space._replace(factors=space.factors / (length or 1))

    def place(self, features: Floats, rows: Rows | slice = slice(None)) -> Floats:
        """Give the coordinates of some clips."""
        points = (features[rows] - self.mean) * self.factors
        points -= points @ self.voices.T @ self.voices
        return points

    def planes(self, weights: Doubles) -> tuple[Doubles, Doubles]:
        """Turn classes × coordinates of weights into those on the features, and intercepts."""
        on_features = (weights - weights @ self.voices.T @ self.voices) * self.factors
        return on_features, -on_features @ self.mean
