"""Puts a run's steps around each other, and runs them alike for runs and models.

clips = pipeline.prepare(side)                 hides the table's order
fitted = pipeline.fit(clips, rows, labels)     sees the labels of the training rows
answer = fitted.predict(clips, other_rows)     sees no label, not even which rows have one
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from xcorpus.errors import XcError, blaming
from xcorpus.experiment import LONE_NORMALIZER, PLAIN, TEACHER, Experiment
from xcorpus.features.sets import FeatureSet
from xcorpus.hooks.component import Floats, Ids, Rows
from xcorpus.hooks.method import Method, State
from xcorpus.hooks.normalizer import Normalizer, Side
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import Components
from xcorpus.training.clips import Clips
from xcorpus.training.states import Enclosed, flattened, nested
from xcorpus.training.voting import Answer

_FOR_RATINGS = "regression"


@dataclass(frozen=True)
class Pipeline:
    """A normaliser, the methods of `--method`, and the plain method within them.

    ```python
    features = xcorpus.extract(table, features="pros")
    method = xcorpus.Method.of(xcorpus.declare(table), features.feature_set)
    clips, labels = method.prepare(features.side()), features.about()["emotion"].factorize()[0]
    fitted = method.fit(clips, np.arange(27), labels[:27])
    answer = fitted.predict(clips, np.arange(27, 36))
    ```
    """

    normalizer: Normalizer
    plain: Method | None
    """Selection, the classifier and the adapter, unless a method takes their place."""
    methods: Sequence[Method] = ()
    """The outermost first."""
    widths: tuple[int, ...] = ()
    weights: Floats | None = None
    seed: int = 0

    @classmethod
    def of(
        cls, experiment: Experiment, chosen: FeatureSet, components: Components | None = None
    ) -> "Pipeline":
        """Assemble what an experiment does with one feature set and its first normaliser."""
        components = components or Components(experiment.settings)
        if (select := experiment.select or 0) > (width := len(chosen.names())):
            raise XcError(f"--select {select} is more than the {width} of {chosen.name}.")
        methods = []
        for name in experiment.methods:
            with blaming("method", name):
                methods.append(components.get("method", name).for_run(experiment, components))
        if experiment.shots and not any(method.teaches for method in methods):
            methods.insert(0, components.get("method", TEACHER).for_run(experiment, components))
        _check_nesting(methods, experiment)
        plain = None
        if all(method.wraps for method in methods):
            plain = plugins().get("method", PLAIN).for_run(experiment, components)
        return cls(
            components.get("normalizer", experiment.normalizers[0]),
            plain,
            methods,
            widths=() if chosen.columns else tuple(len(part.names()) for part in chosen.parts),
            weights=None if experiment.select else chosen.weights(),
            seed=experiment.seed,
        )

    @functools.cached_property
    def whole(self) -> Method:
        """All steps as one method."""

        def wrapped(inner: Any, *, raw: bool) -> Any:
            for method in reversed([method for method in self.methods if method.raw == raw]):
                inner = Enclosed(method.around(inner) if method.wraps else method)
            return inner

        whole: Method = wrapped(self.normalizer.around(wrapped(self.plain, raw=False)), raw=True)
        return whole

    def alone(self, components: Components) -> "Pipeline":
        """Give the same without the normaliser and the adapter, so that clips are judged alone."""
        normalizer = components.get("normalizer", LONE_NORMALIZER)
        return replace(self, normalizer=normalizer, plain=self.plain and self.plain.alone())

    @property
    def adapts(self) -> bool:
        """Whether it fits something to the test side after training."""
        steps = filter(None, [*self.methods, self.plain])
        return self.normalizer.needs_classes or any(step.uses_test_audio for step in steps)

    @property
    def shares_pairs(self) -> bool:
        """Whether one fit on all classes gives the same answers as a fit on each subset."""
        steps = filter(None, [*self.methods, self.plain])
        return not self.adapts and all(step.shares_pairs for step in steps)

    def prepare(self, side: Side, rows: Rows | None = None, copies: Sequence[Floats] = ()) -> Clips:
        """Take training and test clips, together or apart. `copies` are those of `Clips.of`."""
        clips = Clips.of(side, rows, copies)
        return replace(clips, widths=self.widths, weights=self.weights, seed=self.seed)

    def fit(self, clips: Clips, rows: Rows, labels: Ids) -> "FittedMethod":
        """Train on some rows, in any order and perhaps repeated, with their copies.

        Each has a class's number, or a rating if `clips.rating` is set. Rows with -1, or the rating
        NaN, count only towards the scaling.
        """
        everyone, order = clips.take(rows)._with_copies()._sorted()
        labels = labels[order % len(rows)]
        labelled = ~np.isnan(labels) if clips.rating else labels >= 0
        train, labels = replace(everyone, _whole=everyone._rows).take(labelled), labels[labelled]
        for method in self.methods:
            if method.rates != bool(clips.rating):
                wanted = "ratings" if method.rates else "classes"
                raise XcError(f"The method '{method.name}' is for {wanted}. See its `rates`.")
        if clips.rating:
            rater = replace(self, plain=plugins().get("method", _FOR_RATINGS))
            return FittedMethod(rater, rater.whole.fit(train, labels), None)
        classes, labels = np.unique(labels, return_inverse=True)
        train = replace(train, classes=[clips.classes[c] for c in classes if clips.classes])
        return FittedMethod(self, self.whole.fit(train, labels), classes)


@dataclass(frozen=True)
class FittedMethod:
    """What `Pipeline.fit` returns."""

    method: Pipeline
    state: State
    classes: Ids | None
    """The class numbers that it was trained on, sorted. None for ratings."""

    def predict(self, clips: Clips, rows: Rows | None = None) -> Answer:
        """Judge some rows together, or else all."""
        test, order = (clips if rows is None else clips.take(rows))._sorted()
        labels, margins, trust = Answer.of(self.method.whole.predict(self.state, test))
        count = 0 if self.classes is None else len(self.classes)
        shapes = (len(test),), (len(test), count * (count - 1) // 2)
        known = np.isin(labels, range(count)) if count else np.isfinite(labels)
        sound = known.all() and np.isfinite(margins).all() and (count or labels.dtype.kind == "f")
        if (labels.shape, margins.shape) != shapes or not sound:
            name = "+".join(method.name for method in self.method.methods) or PLAIN
            wanted = f"a score for each of {count} classes" if count else "a rating"
            shape = (len(test), count) if count else (len(test),)
            width = () if labels.dtype.kind == "f" else (int(np.sqrt(2 * margins.shape[-1])) + 1,)
            fault = "no NaN" if labels.shape + width == shape else f"not {labels.shape + width}"
            raise XcError(f"The method '{name}' must give every clip {wanted}: {shape}, {fault}.")
        if self.classes is not None:
            labels = self.classes[labels]
        return Answer(*(column[order.argsort()] for column in (labels, margins, trust)))

    def taught(self, clips: Clips, rows: Rows, labels: Ids, unlabelled: Rows) -> "FittedMethod":
        """Go on to learn from a few rows' classes, which must be among `classes`."""
        if self.classes is None or not np.isin(labels, self.classes).all():
            raise XcError("A shot has a class that its fold was not trained on. Choose --classes.")
        (shots, order), (others, _) = clips.take(rows)._sorted(), clips.take(unlabelled)._sorted()
        places = np.searchsorted(self.classes, labels[order])
        return replace(self, state=self.method.whole.teach(self.state, shots, places, others))

    def arrays(self) -> dict[str, Any]:
        """Give everything that it has learnt as named arrays."""
        return flattened({**self.state, "classes": self.classes})

    @classmethod
    def of_arrays(
        cls, method: Pipeline, arrays: Mapping[str, Any], alone: "FittedMethod | None" = None
    ) -> "FittedMethod":
        """Undo `arrays`. `alone`, as fitted for lone clips, stands in for the arrays `alone.*`."""
        state: dict[str, Any] = ({"alone": alone.state} if alone else {}) | nested(arrays)
        return cls(method, state, state.pop("classes", None))


def _check_nesting(methods: Sequence[Method], experiment: Experiment) -> None:
    for outer, inner in zip(methods, [*methods[1:], None], strict=False):
        if (inner or outer.raw) and not outer.wraps:
            raise XcError(f"The method '{outer.name}' wraps nothing. Name it last, and not raw.")
        if inner and inner.raw and not outer.raw:
            raise XcError(f"'{inner.name}' wraps the normaliser. Name it before '{outer.name}'.")
        teacher_within = any(method.teaches for method in methods[methods.index(outer) + 1 :])
        if experiment.shots and teacher_within and type(outer).teach is Method.teach:
            raise XcError(f"'{outer.name}' has no `teach` to pass the shots on to what it wraps.")
        if not outer.wraps and (flags := experiment.plain_flags):
            raise XcError(f"{flags[0]} has no effect, as '{outer.name}' replaces the classifier.")
