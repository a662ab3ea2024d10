"""A classifier as plain arrays, which is how a model keeps it."""

from dataclasses import dataclass

import numpy as np

from xcorpus import Doubles, Floats, Ids, vote


@dataclass(frozen=True)
class Planes:
    """Weights as pairs × features. Each clip is summed alone, so no other changes its rounding."""

    weights: Doubles
    intercepts: Doubles
    hidden: Doubles | None = None
    """Rectified units before the planes: each one's weights, then its intercept."""

    @property
    def n_classes(self) -> int:
        """The k for which there are k · (k - 1) / 2 pairs."""
        return int(np.sqrt(2 * len(self.weights))) + 1

    def pair_margins(self, features: Floats) -> Floats:
        if (units := self.hidden) is not None:
            features = np.maximum(np.einsum("ij,kj->ik", features, units[:, :-1]) + units[:, -1], 0)
        products = np.einsum("ij,kj->ik", features, self.weights)
        return np.asarray(products + self.intercepts, np.float32)

    def predict(self, features: Floats) -> Ids:
        return vote(self.pair_margins(features), self.n_classes)
