"""A task's regressor on normalised clips."""

from typing import Any, NamedTuple

import numpy as np

from xcorpus import Answer, Clips, Doubles, Floats, XcError, blaming

_FARTHEST = 4


def limited(features: Floats) -> Floats:
    """Limit z-scores for a regressor: one wild feature would otherwise give a wild rating."""
    return np.clip(features, -_FARTHEST, _FARTHEST)


class Regressor(NamedTuple):
    """A fitted estimator, whose answers are checked."""

    estimator: Any

    @classmethod
    def fitted(cls, train: Clips, ratings: Doubles) -> "Regressor":
        """Fit the regressor that the clips' task names."""
        if not train.rating:
            raise XcError(
                "The method 'regression' is for ratings. Use --task ratings in its place."
            )
        with blaming("task", "ratings"):
            estimator = train.rating.regressor(train.seed)
            estimator.fit(limited(train.features), ratings, train.speakers)
        return cls(estimator)

    def answer(self, test: Clips) -> Answer:
        """Give the ratings in place of labels."""
        with blaming("task", "ratings"):
            ratings = np.asarray(self.estimator.predict(limited(test.features)), float)
        if ratings.shape != (len(test),) or not np.isfinite(ratings).all():
            raise XcError("A task's regressor must give one finite number for each clip.")
        return Answer(ratings, np.zeros((len(test), 0), np.float32), np.ones(len(test), np.float32))

    def arrays(self) -> dict[str, Any]:
        """Give the plane."""
        return {"weights": self.estimator.coef_, "intercepts": self.estimator.intercept_}
