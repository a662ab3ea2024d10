"""A task's regressor on normalised clips."""

from typing import Any, NamedTuple

import numpy as np

from xcorpus import Clips, Doubles, Floats, State, blaming

_FARTHEST = 4


def limited(features: Floats) -> Floats:
    """Limit z-scores for a regressor: one wild feature would otherwise give a wild rating."""
    return np.clip(features, -_FARTHEST, _FARTHEST)


class Regressor(NamedTuple):
    """A fitted estimator."""

    estimator: Any

    @classmethod
    def fitted(cls, train: Clips, ratings: Doubles) -> "Regressor":
        """Fit the regressor that the clips' task names."""
        assert train.rating
        with blaming("task", "ratings"):
            estimator = train.rating.regressor(train.seed)
            estimator.fit(limited(train.features), ratings, train.speakers)
        return cls(estimator)

    def arrays(self) -> dict[str, Any]:
        """Give the plane."""
        return {"weights": self.estimator.coef_, "intercepts": self.estimator.intercept_}


def rated(state: State, features: Floats) -> Floats:
    """Rate normalised clips with a `Regressor`, or with its stored planes."""
    if "regressor" not in state:
        products = np.einsum("ij,...j->i...", limited(features), state["weights"])
        return np.asarray(products + state["intercepts"])
    with blaming("task", "ratings"):
        return np.asarray(state["regressor"].estimator.predict(limited(features)), float).ravel()
