"""Everything between raw features and a prediction, written once for runs and models.

clips = method.prepare(side)                 normalises, without labels
fitted = method.fit(clips, rows, labels)     sees the labels of the training rows
answer = fitted.predict(clips, other_rows)   sees no label, not even which rows have one
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from xcorpus.errors import XcError, blaming
from xcorpus.experiment import LONE_NORMALIZER, Experiment
from xcorpus.features.sets import FeatureSet
from xcorpus.hooks.component import Floats, Ids, Rows
from xcorpus.hooks.normalizer import Normalizer, Side
from xcorpus.hooks.others import Adapter
from xcorpus.hooks.settings import Components
from xcorpus.training.learning import Learner, Learnt, checked_labels
from xcorpus.training.moments import Moments
from xcorpus.training.planes import Planes
from xcorpus.training.row_order import in_order, row_keys
from xcorpus.training.speaker_folds import classes_per_speaker, held_out_folds
from xcorpus.training.voting import vote

_GAUGING_FOLDS = 5
_LEAST_VARIED = 0.25  # the share of each class that speakers with several classes must hold


class Prepared(NamedTuple):
    """Clips after normalisation, and before it if the method also judges them alone."""

    normalized: Side
    raw: Side | None = None
    keys: Ids | None = None
    """What sorts them into the order in which components get them."""

    def order(self, rows: Rows) -> Rows:
        """Give the positions in `rows` in that order."""
        keys = row_keys(self.normalized.features) if self.keys is None else self.keys
        return np.argsort(keys[rows], kind="stable")


class Answer(NamedTuple):
    """What a fitted method makes of some clips."""

    labels: Ids
    margins: Floats
    """Clips × pairs of the method's classes, positive for a pair's first."""
    trust: Floats
    """Each clip's weight, from 0 to 1, on normalised features against being judged alone."""


@dataclass(frozen=True)
class Method:
    """A normaliser, a classifier with its selection and tuning, and perhaps an adapter.

    ```python
    features = xcorpus.extract(table, features="pros")
    method = xcorpus.Method.of(xcorpus.declare(table), features.feature_set)
    clips, labels = method.prepare(features.side()), features.about()["emotion"].factorize()[0]
    fitted = method.fit(clips, np.arange(27), labels[:27])
    answer = fitted.predict(clips, np.arange(27, 36))
    ```
    """

    normalizer: Normalizer
    learner: Learner
    adapter: Adapter | None = None
    weights: Floats | None = None
    lone: "Method | None" = None
    """For clips on their own, if the normaliser blends."""

    @classmethod
    def of(
        cls, experiment: Experiment, chosen: FeatureSet, components: Components | None = None
    ) -> "Method":
        """Assemble what an experiment does with one feature set and its first normaliser."""
        components = components or Components(experiment.settings)
        if (experiment.select or 0) > len(chosen.names()):
            raise XcError(
                f"--select {experiment.select} is more than the {len(chosen.names())} of "
                f"{chosen.name}."
            )
        method = cls(
            components.get("normalizer", experiment.normalizers[0]),
            Learner.of(experiment, components),
            components.get("adapter", experiment.adapt) if experiment.adapt else None,
            None if experiment.select else chosen.weights(),
        )
        return (
            replace(method, lone=method.alone(components)) if method.normalizer.blends else method
        )

    def alone(self, components: Components) -> "Method":
        """Give the same method without the steps in which test clips affect each other."""
        normalizer = components.get("normalizer", LONE_NORMALIZER)
        return replace(self, normalizer=normalizer, adapter=None, lone=None)

    @property
    def adapts(self) -> bool:
        """Whether it fits something to the test side after training."""
        return bool(self.adapter or self.lone or self.normalizer.refines)

    def prepare(self, side: Side) -> Prepared:
        """Normalise clips × features. Training and test clips may come together or apart."""
        keys, features = row_keys(side.features), _read_only(side.features)
        if self.normalizer.name != LONE_NORMALIZER:  # that one changes nothing, so needs no copy
            features = self._normalized(side, np.argsort(keys, kind="stable"))
        if self.weights is not None and self.normalizer.standardizes:
            features *= self.weights
        return Prepared(side._replace(features=features), side if self.lone else None, keys)

    def _normalized(self, side: Side, order: Rows) -> Floats:
        given = in_order(side._replace(features=np.asarray(side.features, np.float32)), order)
        with blaming("normaliser", self.normalizer.name):
            returned = self.normalizer.normalize(_read_only(given.features), *given[1:])
            features = self._checked(returned, given.features.shape)
        restored = given.features  # its memory serves again, unless the answer lies in it
        restored[order] = features.copy() if np.may_share_memory(restored, features) else features
        return restored

    def fit(
        self, clips: Prepared, rows: Rows, labels: Ids, gram: Floats | None = None
    ) -> "FittedMethod":
        """Train on some rows, in any order and perhaps repeated, given a class number for each.

        Rows labelled -1 count only towards the scaling. `gram` may hold the dot products of the
        other rows' normalised features.
        """
        order = clips.order(rows)
        if gram is not None:
            places = (np.cumsum(labels >= 0) - 1)[order[labels[order] >= 0]]
            gram = gram[np.ix_(places, places)]
        rows, labels = rows[order], labels[order]
        if self.lone:
            return self._blended(self.lone, clips, rows, labels, gram)
        scaling = None
        if not self.normalizer.standardizes:
            scaling = Moments.of(clips.normalized.features, rows)
        training = self.scaled(clips.normalized, rows[labels >= 0], scaling)
        return self._trained(training, labels[labels >= 0], gram, scaling)

    def _trained(
        self, training: Side, labels: Ids, gram: Floats | None, scaling: Moments | None = None
    ) -> "FittedMethod":
        learnt = self.learner(training, labels, gram)
        moments = (
            learnt.class_moments(training.features, labels) if self.normalizer.refines else None
        )
        kept = (training, labels) if self.adapter else None
        return FittedMethod(self, learnt, scaling, moments, kept)

    def _blended(
        self, lone: "Method", clips: Prepared, rows: Rows, labels: Ids, gram: Floats | None
    ) -> "FittedMethod":
        """Train on the speakers who show several classes: the others' z-scores hold none."""
        assert clips.raw is not None
        alone = lone.fit(Prepared(clips.raw, None, clips.keys), rows, labels)
        rows, labels, side = rows[labels >= 0], labels[labels >= 0], clips.normalized
        cast = np.unique([side.speakers[rows], side.corpora[rows]], axis=1, return_inverse=True)[1]
        cast = cast.reshape(-1)
        varied = classes_per_speaker(cast, labels)[cast] > 1
        folds = []
        if all(varied[labels == label].mean() >= _LEAST_VARIED for label in alone.classes):
            training, own = in_order(side, rows[varied]), labels[varied]
            folds = held_out_folds(training.speakers, training.corpora, own, _GAUGING_FOLDS)
        if not folds:
            unblended = self._trained(self.scaled(clips.raw, rows, alone.scaling), labels, None)
            return replace(unblended, alone=alone)

        gram = (
            self.learner.gram(training.features) if gram is None else gram[np.ix_(varied, varied)]
        )
        fitted = self._trained(training, own, gram)
        held_out = np.zeros((len(own), len(alone.classes) * (len(alone.classes) - 1) // 2), "f4")
        for train, test in folds:
            products = None if gram is None else gram[np.ix_(train, train)]
            learnt = self.learner.like(fitted.learnt, training.take(train), own[train], products)
            held_out[test] = learnt.margins(training.features[test])
        with blaming("normaliser", self.normalizer.name):
            gauged = np.asarray(self.normalizer.gauge(held_out, cast[varied], own), np.float32)
        return replace(fitted, alone=alone, gauged=gauged)

    def scaled(self, side: Side, rows: Rows, scaling: Moments | None) -> Side:
        """Take rows, and z-score them if the normaliser has not."""
        taken = in_order(side, rows)
        if scaling is None:
            return taken
        scaling.standardize(taken.features, out=taken.features)
        if self.weights is not None:
            np.multiply(taken.features, self.weights, out=taken.features)
        return taken

    def _checked(self, returned: Floats, shape: tuple[int, ...]) -> Floats:
        values = np.ascontiguousarray(returned, dtype=np.float32)
        if values.shape != shape or not np.isfinite([values.min(), values.max()]).all():
            raise XcError(
                f"The normaliser '{self.normalizer.name}' must return finite values of the shape "
                "that it was given."
            )
        return values


@dataclass(frozen=True)
class FittedMethod:
    """What `Method.fit` returns. Whatever its method has no use for is None."""

    method: Method
    learnt: Learnt
    scaling: Moments | None = None
    """Of the training clips, if the normaliser does not standardise."""
    class_moments: Floats | None = None
    """2 × classes × features, if the normaliser refines."""
    training: tuple[Side, Ids] | None = None
    """The normalised training clips and their labels, if there is an adapter."""
    alone: "FittedMethod | None" = None
    gauged: Floats | None = None
    """What a blending normaliser learnt. Without it, every clip is judged alone."""

    @property
    def classes(self) -> Ids:
        """The class numbers that it was trained on, sorted."""
        return self.learnt.classes

    def arrays(self) -> dict[str, Any]:
        """Give all but `alone` as named arrays, if the classes are 0, 1, ... and it has planes."""
        with blaming("classifier", self.learnt.name):
            weights, intercepts = self.learnt.estimator.pair_planes()
        arrays = {"weights": weights, "intercepts": intercepts, "columns": self.learnt.columns}
        arrays |= {key: getattr(self, key) for key in ("scaling", "class_moments", "gauged")}
        if "hidden_layer" in self.method.learner.abilities:
            arrays["hidden_layer"] = np.column_stack(self.learnt.estimator.hidden_layer())
        if self.training:
            side, labels = self.training
            arrays |= {"features": side.features, "identities": [*side[1:], labels]}
        return {name: np.asarray(array) for name, array in arrays.items() if array is not None}

    @classmethod
    def of_arrays(
        cls, method: Method, arrays: Mapping[str, Any], alone: "FittedMethod | None" = None
    ) -> "FittedMethod":
        """Undo `arrays`. A method that blends also needs what was fitted for lone clips."""
        planes = Planes(arrays["weights"], arrays["intercepts"], arrays.get("hidden_layer"))
        training = None
        if "features" in arrays:
            speakers, corpora, labels = arrays["identities"]
            training = Side(arrays["features"], speakers, corpora), labels
        name, classes = method.learner.classifier.name, np.arange(planes.n_classes)
        return cls(
            method,
            Learnt(name, classes, planes, arrays.get("columns"), pairwise=True, planar=True),
            Moments(*arrays["scaling"]) if "scaling" in arrays else None,
            arrays.get("class_moments"),
            training,
            alone if method.lone else None,
            arrays.get("gauged"),
        )

    def predict(self, clips: Prepared, rows: Rows | None = None) -> Answer:
        """Judge some rows together, or else all."""
        rows = np.arange(len(clips.normalized.features)) if rows is None else rows
        order = clips.order(rows)
        back = order.argsort()
        return Answer(*(column[back] for column in self._answer(clips, rows[order])))

    def _answer(self, clips: Prepared, rows: Rows) -> Answer:
        if self.alone:
            return self._blend(self.alone, clips, rows)
        test = self._refined(self.method.scaled(clips.normalized, rows, self.scaling))
        margins = self.learnt.margins(test.features)
        if self.training:
            labels = self._adapted(test)
        elif self.learnt.pairwise:
            labels = self.classes[vote(margins, len(self.classes))]
        else:
            labels = self.learnt.predict(test.features)
        return Answer(labels, margins, np.ones(len(rows), np.float32))

    def _blend(self, alone: "FittedMethod", clips: Prepared, rows: Rows) -> Answer:
        assert clips.raw is not None
        lone = alone.predict(Prepared(clips.raw, None, clips.keys), rows)
        labels, margins, trust = lone.labels, lone.margins, np.zeros(len(rows), np.float32)
        if not (named := clips.raw.speakers[rows] >= 0).any():
            return Answer(labels, margins, trust)
        test, normalizer = (
            self._refined(in_order(clips.normalized, rows[named])),
            self.method.normalizer,
        )
        if self.gauged is not None:
            own = self.learnt.margins(test.features)
            with blaming("normaliser", normalizer.name):
                weights = normalizer.trust(self.gauged, own, margins[named], test.speakers)
                trust[named] = self.method._checked(weights, test.speakers.shape)
            if not 0 <= trust.min() <= trust.max() <= 1:
                raise XcError(f"The normaliser '{normalizer.name}' must give trust from 0 to 1.")
            margins[named] += trust[named, None] * (own - margins[named])
            labels = np.where(trust > 0, self.classes[vote(margins, len(self.classes))], labels)
        if self.training:
            blend = self.method.scaled(clips.raw, rows[named], alone.scaling)
            blend.features[:] += trust[named, None] * (test.features - blend.features)
            labels[named] = self._adapted(blend)
        return Answer(labels, margins, trust)

    def _refined(self, test: Side) -> Side:
        if self.class_moments is None:
            return test
        given, normalizer = (
            test._replace(features=_read_only(test.features)),
            self.method.normalizer,
        )
        with blaming("normaliser", normalizer.name):
            refined = normalizer.refine(given, self.learnt.guide(*self.class_moments))
            return test._replace(features=self.method._checked(refined, test.features.shape))

    def _adapted(self, test: Side) -> Ids:
        assert self.method.adapter
        assert self.training
        adapter, (training, known), learner = (
            self.method.adapter,
            self.training,
            self.method.learner,
        )
        training = training._replace(features=_read_only(training.features))
        with blaming("adapter", adapter.name):
            learn = replace(learner, memory=(training, known, self.learnt))
            labels = np.asarray(adapter.predict(learn, training, known, test))
        return checked_labels(labels, self.classes, len(test.features), f"adapter '{adapter.name}'")


def stacked(copies: Sequence[Prepared], rows: Rows, values: Ids) -> tuple[Prepared, Rows, Ids]:
    """Give what `fit` takes for some rows, from each copy of the same clips."""
    if len(copies) == 1:
        return copies[0], rows, values

    def joined(sides: Sequence[Side]) -> Side:
        return Side(*map(np.concatenate, zip(*(side.take(rows) for side in sides), strict=True)))

    raw = [copy.raw for copy in copies if copy.raw]
    keys = [copy.keys[rows] for copy in copies if copy.keys is not None]
    clips = Prepared(
        joined([copy.normalized for copy in copies]),
        joined(raw) if raw else None,
        np.concatenate(keys) if keys else None,
    )
    return clips, np.arange(len(copies) * len(rows)), np.tile(values, len(copies))


def part(side: Side, rows: Rows) -> Side:
    """Select rows. Neighbours give a read-only view instead of a copy."""
    if (np.diff(rows) != 1).any():
        return side.take(rows)
    features = _read_only(side.features[rows[0] : rows[-1] + 1])
    return Side(features, side.speakers[rows], side.corpora[rows])


def _read_only(matrix: Floats) -> Floats:
    view = matrix.view()
    view.flags.writeable = False
    return view


def check_rates(experiment: Experiment, components: Components) -> None:
    """Refuse the steps that only classes can have."""
    normalizers = [components.get("normalizer", name) for name in experiment.normalizers]
    steps = (
        experiment.select,
        experiment.tune,
        experiment.adapt,
        experiment.classifier != Experiment.classifier,
    )
    if any(steps) or any(each.blends or each.refines for each in normalizers):
        raise XcError(
            "Ratings have a regressor of their own, which takes no --classifier, --select, --tune "
            "or --adapt, and no --norm that needs classes, as auto does. Make a separate run."
        )
