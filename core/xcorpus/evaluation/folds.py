"""Normalises, trains and predicts for one split, on plain arrays. No test label comes in here."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xcorpus.errors import XcError
from xcorpus.hooks.component import Floats, Ids, Rows
from xcorpus.hooks.normalizer import Normalizer, Side
from xcorpus.hooks.others import Adapter
from xcorpus.training.learning import Fitted, Learner
from xcorpus.training.moments import Moments
from xcorpus.training.voting import vote


class Guide(NamedTuple):
    """All that a normaliser's `refine` may know of the training side: no clips, only summaries.

    The arrays describe normalised features, and have a row for each of `classes`.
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
    def of(cls, predict: Callable[[Floats], Ids], features: Floats, labels: Ids) -> "Guide":
        """Summarise the rows that `predict` was trained on."""
        classes = np.unique(labels)
        moments = [Moments.of(features, np.flatnonzero(labels == label)) for label in classes]
        means, variances = np.array(moments, np.float32).swapaxes(0, 1)
        return cls(predict, classes, means, variances)

    @classmethod
    def of_fitted(cls, fitted: Fitted, features: Floats, labels: Ids) -> "Guide":
        """Summarise what a `Learn` returned, and the rows that it was given."""
        guide = cls.of(fitted.predict, features, labels)
        if not hasattr(fitted.estimator, "pair_margins"):
            return guide
        return guide._replace(
            margins=lambda rows: fitted.estimator.pair_margins(fitted.chosen(rows))
        )


@dataclass(frozen=True)
class Method:
    """Everything between raw features and a prediction."""

    normalizer: Normalizer
    learner: Learner
    adapter: Adapter | None = None
    weights: Floats | None = None

    def normalized(self, side: Side) -> Side:
        """Apply the normaliser, and check that it kept the shape and stayed finite."""
        raw = _read_only(side.features)
        features = self._checked(self.normalizer.normalize(raw, side.speakers, side.corpora), raw)
        if self.weights is not None and self.normalizer.standardizes:
            features = np.multiply(
                features, self.weights, out=features if features.flags.writeable else None
            )
        return side._replace(features=features)

    def scale(self, training: Moments, features: Floats) -> None:
        """Standardise in place with the training side's moments, for normalisers that do not."""
        training.standardize(features, out=features)
        if self.weights is not None:
            features *= self.weights

    @property
    def refines(self) -> bool:
        """Whether the normaliser has a second step, which needs a trained classifier."""
        return hasattr(self.normalizer, "refine")

    def refined(self, test: Side, guide: Guide) -> Side:
        """Apply the normaliser's `refine`, if it has one, to test rows that are normalised."""
        if not (refine := getattr(self.normalizer, "refine", None)):
            return test
        given = test._replace(features=_read_only(test.features))
        return test._replace(features=self._checked(refine(given, guide), given.features))

    def _checked(self, returned: Floats, given: Floats) -> Floats:
        features = np.ascontiguousarray(returned, dtype=np.float32)
        if features.shape != given.shape or not np.isfinite([features.min(), features.max()]).all():
            raise XcError(
                f"The normaliser '{self.normalizer.name}' must return finite values of the shape "
                "that it was given."
            )
        return features


@dataclass(frozen=True)
class Question:
    """One problem on one split. All rows count from the start of the job's."""

    column: str
    classes: Sequence[int]
    """Class numbers, shared by the questions on one column."""
    labels: Ids
    """A class number for each row that some fold trains on, and otherwise -1."""
    scored: Ids
    """Marks the rows that belong to the problem."""


@dataclass(frozen=True)
class Job:
    """One method on one split: the rows of its corpora, its folds and its questions."""

    method: Method
    rows: Rows
    speakers: Ids
    corpora: Ids
    folds: Sequence[tuple[Rows, Rows]]
    questions: Sequence[Question]


def answer(matrix: Floats, job: Job) -> list[Ids]:
    """Give, for each question, each row's predicted class number (-1 where it is not tested)."""
    answers = [np.full(len(job.rows), -1, np.int16) for _ in job.questions]
    everyone = np.ones(len(job.rows), bool)
    whole = job.method.normalizer.statistics == "all"
    side = None
    for group in _sharing(job):
        questions = [job.questions[at] for at in group]
        scored = np.logical_or.reduce([question.scored for question in questions])
        labels = np.max([question.labels for question in questions], axis=0)
        seen = everyone if whole else scored
        if side is None or not whole:
            side = None  # free the last matrix before making the next
            side = job.method.normalized(
                Side(_take(matrix, job.rows[seen]), job.speakers[seen], job.corpora[seen])
            )
        for test, predictions in _folds(job, side, seen, scored, labels, questions):
            for at, predicted in zip(group, predictions, strict=True):
                answers[at][test] = np.where(job.questions[at].scored[test], predicted, -1)
    return answers


def _sharing(job: Job) -> list[list[int]]:
    """Group the questions that one fit can answer."""
    method = job.method
    adapts = method.adapter or method.refines  # then the other classes change the answers
    shared = method.learner.shares_pairs and not adapts and method.normalizer.statistics == "all"
    groups = defaultdict(list)
    for at, question in enumerate(job.questions):
        groups[question.column if shared else at].append(at)
    return list(groups.values())


def _folds(
    job: Job, side: Side, seen: Ids, scored: Ids, labels: Ids, questions: Sequence[Question]
) -> Iterator[tuple[Rows, list[Ids]]]:
    method = job.method
    in_side, in_gram = np.cumsum(seen) - 1, np.cumsum(scored) - 1
    gram = None
    fits = method.refines or not method.adapter  # an adapter does its own fitting
    if len(job.folds) > 1 and method.normalizer.standardizes and fits:
        gram = method.learner.gram(_take(side.features, in_side[scored]))

    for everything, test in job.folds:
        train, test = everything[scored[everything]], test[scored[test]]
        if not len(test):
            continue
        own = not method.normalizer.standardizes
        training, testing = (_part(side, in_side[rows], copy=own) for rows in (train, test))
        if own:
            moments = Moments.of(side.features, in_side[everything[seen[everything]]])
            method.scale(moments, training.features)
            method.scale(moments, testing.features)

        if fits:
            products = None if gram is None else gram[np.ix_(in_gram[train], in_gram[train])]
            fitted = method.learner(training, labels[train], products)
            del products
        if method.refines:
            guide = Guide.of_fitted(fitted, training.features, labels[train])
            testing = method.refined(testing, guide)

        if method.adapter:
            predicted = method.adapter.predict(method.learner, training, labels[train], testing)
            if np.shape(predicted) != test.shape or not np.isin(predicted, labels[train]).all():
                raise XcError(
                    f"The adapter '{method.adapter.name}' must give a class for each row."
                )
            yield test, [predicted]
        elif len(questions) == 1 or not hasattr(fitted.estimator, "pair_margins"):
            yield test, [fitted.predict(testing.features)] * len(questions)
        else:
            known = fitted.estimator.classes_
            margins = fitted.estimator.pair_margins(testing.features)
            yield test, [_vote_among(margins, known, q.classes) for q in questions]
        del training, testing


def _vote_among(margins: Floats, known: Ids, classes: Sequence[int]) -> Ids:
    among = [at for at, label in enumerate(known) if label in classes]
    # With none of the classes learnt, the plan has made sure that the fold tests none of them.
    return known[vote(margins, len(known), among or None)]


def _part(side: Side, rows: Rows, *, copy: bool) -> Side:
    features = side.features[rows] if copy else _take(side.features, rows)
    return Side(features, side.speakers[rows], side.corpora[rows])


def _take(matrix: Floats, rows: Rows) -> Floats:
    """Select sorted rows; neighbours give a read-only view instead of a copy."""
    if rows[-1] - rows[0] + 1 != len(rows):
        return matrix[rows]
    return _read_only(matrix[rows[0] : rows[-1] + 1])


def _read_only(matrix: Floats) -> Floats:
    view = matrix.view()
    view.flags.writeable = False
    return view
