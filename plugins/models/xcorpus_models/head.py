"""A fitted linear classifier as plain arrays, applied with the steps that evaluation uses."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from xcorpus import Floats, Guide, Ids, Method, Moments, Rows, Side, vote
from xcorpus_models import calibration
from xcorpus_models.calibration import Doubles


@dataclass(frozen=True)
class Head:
    """One of a model's classifiers. Arrays that its method has no use for are None."""

    weights: Doubles
    """Pairs of classes × the features in `columns`."""
    intercepts: Doubles
    factors: Doubles = field(default_factory=lambda: np.array([1.0, 0.0]))
    """See `calibration`."""
    columns: Rows | None = None
    scaling: Doubles | None = None
    """The training clips' mean and variance, if the normaliser does not standardise."""
    class_moments: Floats | None = None
    """Each class's means and variances, if the normaliser refines."""
    features: Floats | None = None
    """The normalised training clips, if there is an adapter."""
    identities: Ids | None = None
    """Their speakers, corpora and labels, as three rows of numbers."""

    @classmethod
    def fit(cls, method: Method, side: Side, labels: Rows) -> Self:
        """Fit on normalised rows. Those labelled -1 count only towards the scaling."""
        known = labels >= 0
        training, labels = side.take(known), labels[known]
        scaling = None
        if not method.normalizer.standardizes:
            method.scale(moments := Moments.of(side.features), training.features)
            scaling = np.array(moments)
        fitted = method.learner(training, labels)
        guide = Guide.of(fitted.predict, training.features, labels) if method.refines else None
        weights, intercepts = fitted.estimator.pair_planes()
        return cls(
            weights,
            intercepts,
            columns=fitted.columns,
            scaling=scaling,
            class_moments=np.array([guide.means, guide.variances]) if guide else None,
            features=training.features if method.adapter else None,
            identities=np.array([*training[1:], labels]) if method.adapter else None,
        )

    @property
    def n_classes(self) -> int:
        """The k for which there are k · (k - 1) / 2 pairs."""
        return int(np.sqrt(2 * len(self.weights))) + 1

    def evidence(self, method: Method, side: Side) -> Doubles:
        """Classify normalised rows, and return what `calibration` needs."""
        if self.scaling is not None:
            side = side._replace(features=side.features.copy())
            method.scale(Moments(*self.scaling), side.features)
        if self.class_moments is not None:
            means, variances = self.class_moments
            guide = Guide(self._vote, np.arange(self.n_classes), means, variances, self._margins)
            side = method.refined(side, guide)
        if method.adapter and self.features is not None and self.identities is not None:
            speakers, corpora, labels = self.identities
            training = Side(self.features, speakers, corpora)
            winners = method.adapter.predict(method.learner, training, labels, side)
        else:
            winners = self._vote(side.features)
        return calibration.evidence(self._margins(side.features), winners, self.n_classes)

    def _margins(self, features: Floats) -> Floats:
        chosen = features if self.columns is None else features[:, self.columns]
        return np.asarray(
            np.einsum("ij,kj->ik", chosen, self.weights) + self.intercepts, np.float32
        )

    def _vote(self, features: Floats) -> Rows:
        return vote(self._margins(features), self.n_classes)
