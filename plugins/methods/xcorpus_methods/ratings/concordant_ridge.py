"""Ridge regression whose answers are spread as widely as the ratings, which is what CCC rewards."""

from typing import Self

import numpy as np
from scipy import linalg

from xcorpus import Floats, Ids, speaker_folds

_FOLDS = 5
_MOST_STRETCH = 2


class ConcordantRidge:
    """`penalty` is per feature. The stretch is measured on held-out training speakers."""

    def __init__(self, penalty: float) -> None:
        self._penalty = penalty

    def fit(self, features: Floats, ratings: Ids, speakers: Ids) -> Self:
        mean, centre = features.mean(axis=0), ratings.mean()
        features, ratings = features - mean, (ratings - centre).astype(np.float32)
        count, width = features.shape
        known = speakers.min() >= 0 and speakers.min() < speakers.max()
        folds = speaker_folds(speakers if known else np.arange(count), _FOLDS) if count > 1 else []
        dual, held_out = count <= width, np.full(count, np.nan)
        products = features @ features.T if dual else features.T @ features
        products[np.diag_indices_from(products)] += self._penalty * width
        for train, test in folds if dual else folds[:1]:  # of many clips, one fold tells the spread
            if dual:
                weights = _solve(products[np.ix_(train, train)], ratings[train])
                held_out[test] = products[np.ix_(test, train)] @ weights
            else:
                own = features[test]
                target = ratings @ features - ratings[test] @ own
                held_out[test] = own @ _solve(products - own.T @ own, target)
        weights = (
            _solve(products, ratings) @ features if dual else _solve(products, ratings @ features)
        )
        tried = ~np.isnan(held_out)
        stretch = ratings[tried].std() / (held_out[tried].std() + 1e-12) if folds else 1
        self.coef_ = weights * np.clip(stretch, 1, _MOST_STRETCH)
        self.intercept_ = centre - float(mean @ self.coef_)
        return self

    def predict(self, features: Floats) -> Ids:
        return np.asarray(np.einsum("ij,j->i", features, self.coef_) + self.intercept_)


def _solve(products: Floats, target: Floats) -> Floats:
    return np.asarray(linalg.cho_solve(linalg.cho_factor(products, check_finite=False), target))
