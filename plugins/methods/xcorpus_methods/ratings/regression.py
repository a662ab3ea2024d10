"""A method's normaliser before a regressor, for ratings."""

from typing import Any, NamedTuple

import numpy as np

from xcorpus import Floats, Ids, Method, Moments, Rating, Rows, XcError
from xcorpus.errors import blaming
from xcorpus.training.method import Prepared

_FARTHEST = 4


def limited(features: Floats) -> Floats:
    """Limit z-scores for a regressor: one wild feature would otherwise give a wild rating."""
    return np.clip(features, -_FARTHEST, _FARTHEST)


class FittedRating(NamedTuple):
    """A regressor, and the training clips' moments if the normaliser does not standardise."""

    method: Method
    estimator: Any
    scaling: Moments | None

    def predict(self, clips: Prepared, rows: Rows) -> Ids:
        """Rate some rows."""
        order = clips.order(rows)
        features = limited(self.method.scaled(clips.normalized, rows[order], self.scaling).features)
        with blaming("task", "ratings"):
            values = np.asarray(self.estimator.predict(features), float)
        if values.shape != rows.shape or not np.isfinite(values).all():
            raise XcError("A task's regressor must give one finite number for each clip.")
        return values[order.argsort()]


def fit_rating(
    method: Method, rating: Rating, clips: Prepared, rows: Rows, values: Ids
) -> FittedRating:
    """Train on some rows. Those whose value is NaN count only for the scaling."""
    order = clips.order(rows)
    rows, values = rows[order], values[order]
    side, rated = clips.normalized, ~np.isnan(values)
    scaling = None if method.normalizer.standardizes else Moments.of(side.features, rows)
    training = method.scaled(side, rows[rated], scaling)
    with blaming("task", "ratings"):
        estimator = rating.regressor(method.learner.seed)
        estimator.fit(limited(training.features), values[rated], training.speakers)
    return FittedRating(method, estimator, scaling)
