"""Fits feature selection, tuning and the classifier. It is only ever shown training rows."""

import functools
import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np

from xcorpus.errors import XcError
from xcorpus.experiment import Experiment
from xcorpus.hooks.component import Floats, Ids, Rows
from xcorpus.hooks.normalizer import Side
from xcorpus.hooks.others import Classifier, Selector
from xcorpus.hooks.settings import Components

LARGEST_GRAM = 4000
"""Clips. Above this, the matrix of their dot products costs more than it saves."""

_TUNING_FOLDS = 5


@dataclass(frozen=True)
class Fitted:
    """An estimator and the columns that it reads (None for all)."""

    estimator: Any
    columns: Rows | None = None

    def predict(self, features: Floats) -> Ids:
        """Label rows that have every column."""
        return np.asarray(self.estimator.predict(self.chosen(features)))

    def chosen(self, features: Floats) -> Floats:
        """Keep the columns that the estimator reads."""
        return features if self.columns is None else np.take(features, self.columns, axis=1)


@dataclass(frozen=True)
class Learner:
    """The supervised part of a method."""

    classifier: Classifier
    selector: Selector | None = None
    select: int | None = None
    tune: bool = False
    seed: int = 0

    @classmethod
    def of(cls, experiment: Experiment, components: Components) -> "Learner":
        """Look up what an experiment names."""
        classifier = components.get("classifier", experiment.classifier)
        selector = components.get("selector", experiment.selector) if experiment.select else None
        if experiment.tune and not classifier.grid(1):
            raise XcError(f"The classifier '{classifier.name}' has nothing for --tune to search.")
        classifier.estimator(experiment.seed)  # imports its libraries before threads race to
        return cls(classifier, selector, experiment.select, experiment.tune, experiment.seed)

    @property
    def shares_pairs(self) -> bool:
        """Whether one fit on all classes gives the same answers as a fit on each subset."""
        return not (self.selector or self.tune) and hasattr(self._prototype, "pair_margins")

    def gram(self, features: Floats) -> Floats | None:
        """Compute the rows' dot products, if several fits would gain from them."""
        takes_gram = "gram" in inspect.signature(self._prototype.fit).parameters
        if self.selector or not takes_gram or len(features) > LARGEST_GRAM:
            return None
        return features @ features.T

    def __call__(self, side: Side, labels: Ids, gram: Floats | None = None) -> Fitted:
        """Fit on labelled rows."""
        parameters = self._tuned(side, labels, gram) if self.tune else {}
        return self._fit(
            side.features, labels, self._selected(side.features, labels), parameters, gram
        )

    @functools.cached_property
    def _prototype(self) -> Any:
        return self.classifier.estimator(self.seed)

    def _selected(self, features: Floats, labels: Ids) -> Rows | None:
        if not self.selector:
            return None
        merits = np.asarray(self.selector.merits(features, labels))
        return np.sort(np.argsort(-merits, kind="stable")[: self.select])

    def _fit(
        self,
        features: Floats,
        labels: Ids,
        columns: Rows | None,
        parameters: Any,
        gram: Floats | None,
    ) -> Fitted:
        if (labels == labels[0]).all():
            from sklearn.dummy import DummyClassifier

            return Fitted(DummyClassifier().fit(features, labels))
        estimator = self.classifier.estimator(self.seed)
        if parameters:
            estimator.set_params(**parameters)
        fitted = Fitted(estimator, columns)
        estimator.fit(fitted.chosen(features), labels, **({} if gram is None else {"gram": gram}))
        return fitted

    def _tuned(self, side: Side, labels: Ids, gram: Floats | None) -> Any:
        """Choose by UAR on speaker-disjoint folds, selecting features afresh within each."""
        features = side.features
        grid = self.classifier.grid(min(self.select or features.shape[1], features.shape[1]))
        gram = self.gram(features) if gram is None else gram
        right = np.zeros((len(grid), len(labels)), bool)
        for train, test in speaker_folds(side.speakers, _TUNING_FOLDS):
            inner, held_out = features[train], features[test]
            columns = self._selected(inner, labels[train])
            products = None if gram is None else gram[np.ix_(train, train)]
            for at, parameters in enumerate(grid):
                fitted = self._fit(inner, labels[train], columns, parameters, products)
                right[at, test] = fitted.predict(held_out) == labels[test]
        recalls = np.sort(
            [right[:, labels == label].mean(axis=1) for label in np.unique(labels)], 0
        )
        return grid[int(recalls.mean(axis=0).argmax())]


def speaker_folds(speakers: Ids, most: int) -> list[tuple[Rows, Rows]]:
    """Leave out each speaker in turn, or each of `most` groups of about equal numbers of clips."""
    ids, first, speaker, sizes = np.unique(
        speakers, return_index=True, return_inverse=True, return_counts=True
    )
    if len(ids) < 2 or (ids.dtype.kind == "i" and ids[0] < 0):
        raise XcError(
            "Speaker-disjoint folds, as --tune uses, need an id for every training clip and two "
            "speakers on each training side, which within one corpus takes three."
        )
    group, loads = np.zeros(len(ids), np.intp), np.zeros(min(most, len(ids)))
    for at in np.lexsort((first, -sizes)):  # largest first, whatever the speakers are called
        group[at] = loads.argmin()
        loads[group[at]] += sizes[at]
    folds = (group[speaker] == number for number in range(len(loads)))
    return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in folds]
