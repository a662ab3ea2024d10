"""A one-against-one linear SVM whose pairs do not depend on the other classes."""

import itertools
from dataclasses import dataclass
from typing import Self

import numpy as np
import sklearn
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC

from xcorpus import Doubles, Floats, Ids, Mask, Rows, vote

LARGEST_GRAM_PAIR = 3000
"""Clips. A larger pair of classes goes to coordinate descent, and a larger fit gets no matrix."""

_LARGEST_PRODUCT = 2_000_000  # clips × features of a pair whose own matrix costs less than descent

_TOLERANCE = 1e-4


@dataclass(eq=False)
class PairwiseSVM(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """For each pair, minimises |w|² / 2 + Σ C · n / (2 · n_class) · hinge(y · (w·x + b)).

    n counts the pair's clips, so that each pair is balanced on its own. The `gram` solver is
    libsvm on the clips' dot products; `descent` needs no such matrix and so scales to any size.
    """

    C_DIVISOR = 1
    """C defaults to 1 / (this times the number of features)."""

    C: float | None = None
    solver: str = "auto"
    random_state: int = 0

    def fit(self, X: ArrayLike, y: ArrayLike, gram: Floats | None = None) -> Self:
        """Fit every pair. `gram` is X · Xᵀ, if the caller already has it."""
        features = np.ascontiguousarray(X, dtype=np.float32)
        self.classes_, labels = np.unique(np.asarray(y), return_inverse=True)
        if gram is None and self.solver != "descent" and len(features) <= LARGEST_GRAM_PAIR:
            gram = features @ features.T
        pairs = list(itertools.combinations(range(len(self.classes_)), 2))
        self.coef_ = np.zeros((len(pairs), features.shape[1]))
        self.intercept_ = np.zeros(len(pairs))
        duals = np.zeros((len(pairs), len(features)), np.float32)
        for at, (first, second) in enumerate(pairs):
            rows = np.flatnonzero((labels == first) | (labels == second))
            # The solvers always see the first row's class as positive, so that renaming the
            # classes cannot change even their rounding.
            positive = labels[rows] == labels[rows[0]]
            turn = 1 if labels[rows[0]] == first else -1
            share = np.where(positive, positive.mean(), 1 - positive.mean())
            costs = (self.C or 1 / (self.C_DIVISOR * features.shape[1])) / (2 * share)
            dual, intercept = self._solve(features, gram, rows, positive, costs)
            duals[at, rows], self.intercept_[at] = turn * dual, turn * intercept
        self.coef_[:] = duals @ features
        return self

    def pair_margins(self, X: ArrayLike) -> Floats:
        """Give a column per pair of classes, positive for the pair's first."""
        products = np.asarray(X, np.float32) @ self.coef_.T.astype(np.float32)
        return np.asarray(products + self.intercept_, np.float32)

    def predict(self, X: ArrayLike) -> Ids:
        """Give the class with the most votes, and among equals the larger summed margin."""
        labels: Ids = self.classes_[vote(self.pair_margins(X), len(self.classes_))]
        return labels

    def pair_planes(self) -> tuple[Doubles, Doubles]:
        """Give the weights and intercepts behind `pair_margins`, as plain arrays."""
        return self.coef_, self.intercept_

    def _solve(
        self, features: Floats, gram: Floats | None, rows: Rows, positive: Mask, costs: Doubles
    ) -> tuple[Doubles, float]:
        """Give the signed dual coefficients of a pair's rows, and the intercept."""
        costly = gram is None and len(rows) * features.shape[1] > _LARGEST_PRODUCT
        large = costly or len(rows) > LARGEST_GRAM_PAIR
        if self.solver == "descent" or (self.solver == "auto" and large):
            from xcorpus_methods.classifiers.dual_descent import solve

            return solve(features, rows, positive, costs, self.random_state)
        if gram is None:
            pair = features[rows]
            products = pair @ pair.T
        else:
            products = gram.take(rows, axis=0).take(rows, axis=1)
        machine = SVC(kernel="precomputed", C=1.0, tol=_TOLERANCE)
        with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
            machine.fit(products, positive, sample_weight=costs)
        dual = np.zeros(len(rows))
        dual[machine.support_] = machine.dual_coef_[0]
        return dual, float(machine.intercept_[0])
