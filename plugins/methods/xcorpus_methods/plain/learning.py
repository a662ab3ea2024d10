"""Fits feature selection, tuning and the classifier. It is only ever shown training rows."""

import functools
import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from xcorpus import (
    Answer,
    Classifier,
    Components,
    Experiment,
    Floats,
    Ids,
    Moments,
    Rows,
    Selector,
    Side,
    XcError,
    blaming,
    changed_settings,
    speaker_folds,
)
from xcorpus_methods.plain.planes import Planes

LARGEST_GRAM = 4000
"""Clips. Above this, the matrix of their dot products costs more than it saves."""

_IMPORTING = threading.Lock()  # an estimator imports its libraries, which threads must not race to
_TUNING_FOLDS = 5
_ABILITIES = ("gram", "pair_margins", "pair_planes", "hidden_layer", "groups")


@dataclass(frozen=True)
class Learnt:
    """A fitted estimator, whose answers are checked. With one class there is no estimator."""

    name: str
    classes: Ids
    estimator: Any = None
    columns: Rows | None = None
    """Those that the estimator reads, or None for all."""
    parameters: Mapping[str, Any] | None = None
    """What tuning chose."""
    abilities: Collection[str] = ()

    @classmethod
    def of_arrays(cls, name: str, arrays: Mapping[str, Any]) -> "Learnt":
        """Undo `arrays`."""
        planes = Planes(arrays["weights"], arrays["intercepts"], arrays.get("hidden_layer"))
        classes, columns = np.arange(planes.n_classes), arrays.get("columns")
        return cls(name, classes, planes, columns, abilities=("pair_margins", "pair_planes"))

    def arrays(self) -> dict[str, Any]:
        """Give the planes, and the columns and hidden units that they read."""
        if "pair_planes" not in self.abilities:
            raise XcError(
                f"The classifier '{self.name}' cannot be stored as plain arrays, "
                "as its `abilities` lack `pair_planes`."
            )
        with blaming("classifier", self.name):
            weights, intercepts = self.estimator.pair_planes()
            arrays = {"weights": weights, "intercepts": intercepts, "columns": self.columns}
            if "hidden_layer" in self.abilities:
                arrays["hidden_layer"] = np.column_stack(self.estimator.hidden_layer())
        return arrays

    @property
    def pairwise(self) -> bool:
        """Whether the estimator has `pair_margins`."""
        return "pair_margins" in self.abilities

    def predict(self, features: Floats) -> Ids:
        """Label rows that have every column."""
        if self.estimator is None:
            return np.repeat(self.classes, len(features))
        with blaming("classifier", self.name):
            labels = np.asarray(self.estimator.predict(self._chosen(features)))
        return checked_labels(labels, self.classes, len(features), f"classifier '{self.name}'")

    def margins(self, features: Floats) -> Floats:
        """Give clips × pairs of classes: the estimator's own, or differences of its scores."""
        if self.estimator is None:
            return np.zeros((len(features), 0), np.float32)
        with blaming("classifier", self.name):
            if self.pairwise:
                margins = np.asarray(self.estimator.pair_margins(self._chosen(features)))
            else:
                margins = Answer.of(self._scores(features)).margins
        shape = len(features), len(self.classes) * (len(self.classes) - 1) // 2
        if margins.shape != shape or not np.isfinite(margins).all():
            raise XcError(f"The classifier '{self.name}' must give finite scores, without NaN.")
        return margins

    def _chosen(self, features: Floats) -> Floats:
        return features if self.columns is None else np.take(features, self.columns, axis=1)

    def _scores(self, features: Floats) -> Any:
        """scikit-learn's estimators tell what they can do by the methods that they have."""
        shape = len(features), len(self.classes)
        if hasattr(self.estimator, "decision_function"):
            scores = np.asarray(self.estimator.decision_function(self._chosen(features)), float)
            scores = np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
            if scores.shape == shape:
                return scores
        if hasattr(self.estimator, "predict_proba"):
            return np.log(np.maximum(self.estimator.predict_proba(self._chosen(features)), 1e-9))
        return (self.predict(features)[:, None] == self.classes).astype(float)


@dataclass(frozen=True)
class Learner:
    """The supervised part of a method."""

    classifier: Classifier
    selector: Selector | None = None
    select: int | None = None
    tune: bool = False
    seed: int = 0
    memory: tuple[Side, Ids, Learnt] | None = None
    """A fit that is known already, for an adapter that asks for it again."""
    parameters: Mapping[str, Any] | None = None
    """Of the estimator, if they were chosen elsewhere."""

    @classmethod
    def of(cls, experiment: Experiment, components: Components) -> "Learner":
        """Look up what an experiment names."""
        classifier = components.get("classifier", experiment.classifier)
        selector = components.get("selector", experiment.selector) if experiment.select else None
        with blaming("classifier", classifier.name):
            if experiment.tune and not classifier.grid(1):
                raise XcError(
                    f"The classifier '{classifier.name}' has nothing for --tune to search."
                )
        return cls(classifier, selector, experiment.select, experiment.tune, experiment.seed)

    @functools.cached_property
    def abilities(self) -> Collection[str]:
        """The classifier's."""
        abilities = self.classifier.abilities
        if unknown := set(abilities) - set(_ABILITIES):
            raise XcError(
                f"The classifier '{self.classifier.name}' declares '{min(unknown)}', which is not "
                f"one of {', '.join(_ABILITIES)}."
            )
        return abilities

    @property
    def shares_pairs(self) -> bool:
        """Whether one fit on all classes gives the same answers as a fit on each subset."""
        alone = "pair_margins" in self.abilities and "groups" not in self.abilities
        return alone and not (self.selector or self.tune)

    def grid(self, n_features: int) -> Sequence[Mapping[str, Any]]:
        """List the parameters to choose from, for so many features before selection."""
        with blaming("classifier", self.classifier.name):
            return self.classifier.grid(min(self.select or n_features, n_features))

    def free_grid(self, n_features: int) -> list[Mapping[str, Any]]:
        """Give `grid` without the parameters that the user has set, unless tuning was asked for."""
        changed = {} if self.tune else changed_settings("classifier", self.classifier)
        free = (
            {name: value for name, value in choice.items() if name.lower() not in changed}
            for choice in self.grid(n_features)
        )
        return list({repr(choice): choice for choice in free}.values())

    @property
    def largest_gram(self) -> int:
        """For how many clips it gains from their dot products."""
        return LARGEST_GRAM if "gram" in self.abilities and not self.selector else 0

    def __call__(self, side: Side, labels: Ids, gram: Floats | None = None) -> Learnt:
        """Fit on labelled rows."""
        if self.memory and side is self.memory[0] and np.array_equal(labels, self.memory[1]):
            return self.memory[2]
        parameters = self._tuned(side, labels, gram) if self.tune else self.parameters
        return self._fit(side, labels, self._selected(side.features, labels), parameters, gram)

    def _selected(self, features: Floats, labels: Ids) -> Rows | None:
        if not self.selector:
            return None
        with blaming("selector", self.selector.name):
            merits = np.asarray(self.selector.merits(features, labels), float)
        if merits.shape != features.shape[1:] or np.isnan(merits).any():
            raise XcError(
                f"The selector '{self.selector.name}' must give a number, not NaN, for each "
                "feature."
            )
        return np.sort(np.argsort(-merits, kind="stable")[: self.select])

    def _fit(
        self,
        side: Side,
        labels: Ids,
        columns: Rows | None,
        parameters: Any,
        gram: Floats | None,
    ) -> Learnt:
        name, classes = self.classifier.name, np.unique(labels)
        if len(classes) == 1:
            return Learnt(name, classes)
        with blaming("classifier", name):
            with _IMPORTING:
                estimator = self.classifier.estimator(self.seed)
            if parameters:
                estimator.set_params(**parameters)
            chosen = side.features if columns is None else np.take(side.features, columns, axis=1)
            more = {} if gram is None else {"gram": gram}
            if "groups" in self.abilities:
                more |= {"speakers": side.speakers, "corpora": side.corpora}
            estimator.fit(chosen, labels, **more)
        return Learnt(name, classes, estimator, columns, parameters, self.abilities)

    def _tuned(self, side: Side, labels: Ids, gram: Floats | None) -> Any:
        """Choose by UAR on speaker-disjoint folds, selecting features afresh within each."""
        features = side.features
        grid = self.grid(features.shape[1])
        if gram is None and len(features) <= self.largest_gram:
            gram = features @ features.T
        right = np.zeros((len(grid), len(labels)), bool)
        for train, test in speaker_folds(side.speakers, _TUNING_FOLDS):
            inner, held_out = side.take(train), features[test]
            columns = self._selected(inner.features, labels[train])
            products = None if gram is None else gram[np.ix_(train, train)]
            for at, parameters in enumerate(grid):
                learnt = self._fit(inner, labels[train], columns, parameters, products)
                right[at, test] = learnt.predict(held_out) == labels[test]
        recalls = np.sort(
            [right[:, labels == label].mean(axis=1) for label in np.unique(labels)], 0
        )
        return grid[int(recalls.mean(axis=0).argmax())]


def class_moments(features: Floats, labels: Ids) -> Floats:
    """Give the classes' means and their variances, as 2 × classes × features."""
    moments = [Moments.of(features, np.flatnonzero(labels == label)) for label in np.unique(labels)]
    return np.array(moments, np.float32).swapaxes(0, 1)


def checked_labels(labels: Ids, classes: Ids, count: int, who: str) -> Ids:
    """Refuse anything but one of the classes for each of `count` rows."""
    if labels.shape != (count,) or not np.isin(labels, classes).all():
        raise XcError(f"The {who} must give a class for each row, and never NaN.")
    return labels.astype(classes.dtype)
