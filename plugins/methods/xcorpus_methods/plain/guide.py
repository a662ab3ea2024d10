"""What an adapter is told of the training side."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from xcorpus import Floats, Ids, Side


class Guide(NamedTuple):
    """What is known of the training side after training: a classifier, and summaries of the clips.

    The arrays describe normalised features, as classes × features.
    """

    predict: Callable[[Floats], Ids]
    """Labels rows of normalised features with some of `classes`."""
    classes: Ids
    """Sorted."""
    means: Floats
    variances: Floats
    margins: Callable[[Floats], Floats] | None = None
    """Gives rows' margins for each pair of `classes`, if the classifier has `pair_margins`."""

    @classmethod
    def of_fitted(cls, fitted: Any, features: Floats, labels: Ids) -> Guide:
        """Summarise what a `Learn` returned, and the rows that it was given."""
        from xcorpus_methods.plain.learning import class_moments

        means, variances = class_moments(features, labels)
        has_margins = fitted.pairwise or "pair_planes" in fitted.abilities
        margins = fitted.margins if has_margins else None
        return cls(fitted.predict, fitted.classes, means, variances, margins)


class Learn(Protocol):
    """Fits the run's selector and classifier, and returns an object with `predict(features)`.

    `Guide.of_fitted` takes that object.
    """

    @property
    def seed(self) -> int:
        """The run's `--seed`, for whatever the adapter draws at random."""

    def __call__(self, side: Side, labels: Ids) -> Any: ...
