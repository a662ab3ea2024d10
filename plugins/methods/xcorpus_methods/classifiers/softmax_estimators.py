"""scikit-learn's logistic regression and perceptron, in the form that a model can store."""

import math
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from xcorpus import Doubles, Floats, Ids

_BATCH = 64
_EPOCHS = 5


class _Softmax(BaseEstimator):  # type: ignore[misc]
    """The last layer: a score for each class."""

    def _keep(self, classes: Ids, weights: Doubles, intercepts: Doubles) -> Self:
        rows = np.column_stack([weights, intercepts])
        self.classes_, self._rows = classes, rows if len(rows) > 1 else np.vstack([0 * rows, rows])
        return self

    def decision_function(self, features: Floats) -> Doubles:
        return np.asarray(features @ self._rows[:, :-1].T + self._rows[:, -1])

    def predict(self, features: Floats) -> Ids:
        return np.asarray(self.classes_[self.decision_function(features).argmax(axis=1)])

    def pair_planes(self) -> tuple[Doubles, Doubles]:
        first, second = np.triu_indices(len(self._rows), 1)
        planes = self._rows[first] - self._rows[second]
        return planes[:, :-1], planes[:, -1]


class Logistic(_Softmax):
    """With balanced classes."""

    def __init__(self, C: float | None = None) -> None:
        self.C = C

    def fit(self, features: Floats, labels: Ids) -> Self:
        c = self.C or 16 / features.shape[1]
        model = LogisticRegression(C=c, class_weight="balanced", max_iter=1000)
        model.fit(features, labels)
        return self._keep(model.classes_, model.coef_, model.intercept_)


class Perceptron(_Softmax):
    """Trained for a set time, on the smaller classes repeated."""

    def __init__(self, units: int, steps: int, alpha: float, seed: int) -> None:
        self.units, self.steps, self.alpha, self.seed = units, steps, alpha, seed

    def fit(self, features: Floats, labels: Ids) -> Self:
        classes, random = np.unique(labels), np.random.default_rng(self.seed)
        size = max(math.ceil(len(labels) / len(classes)), _BATCH)
        network: Any = MLPClassifier(
            (self.units,),
            alpha=self.alpha,
            batch_size=_BATCH,
            random_state=np.random.RandomState(self.seed),
        )
        for _ in range(max(_EPOCHS, math.ceil(self.steps * _BATCH / (size * len(classes))))):
            shuffled = (random.permutation(np.flatnonzero(labels == label)) for label in classes)
            rows = np.concatenate([np.resize(each, size) for each in shuffled])
            network.partial_fit(features[rows], labels[rows], classes=classes)
        self._hidden = network.coefs_[0].T, network.intercepts_[0]
        return self._keep(classes, network.coefs_[1].T, network.intercepts_[1])

    def decision_function(self, features: Floats) -> Doubles:
        weights, intercepts = self._hidden
        return super().decision_function(np.maximum(features @ weights.T + intercepts, 0))

    def hidden_layer(self) -> tuple[Doubles, Doubles]:
        return self._hidden
