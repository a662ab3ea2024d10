"""The Method hook: everything between features and predictions."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import xcorpus
from xcorpus.hooks.component import Component, Floats, Ids

if TYPE_CHECKING:
    from xcorpus import Answer, Clips, Components, Experiment, FeatureSet, Pipeline

State: TypeAlias = Mapping[str, Any]
"""What a method has learnt: arrays by name, and the states of the methods that it wraps."""


class Method(Component, Protocol):
    """Learns from the training side and judges the test side, whose labels it never sees.

    A model stores only the state that `fit` returns. Classes are numbered from 0.

    ```python
    class NearestMean(xcorpus.Method):
        "Chooses the class whose mean is nearest."

        name, uses_test_audio = "nearest-mean", False

        def fit(self, train, labels):
            return {"means": np.array([train.features[labels == c].mean(0) for c in set(labels)])}

        def predict(self, state, test):
            return -np.square(test.features[:, None] - state["means"]).sum(axis=2)
    ```
    """

    wraps: bool = False
    """Whether it builds on `inner`, the rest of the run's method. If not, that is left out."""
    inner: Any = None
    raw: bool = False
    """Whether it wraps the normaliser too, and so gets features as they were extracted."""
    uses_test_audio: bool = True
    """Whether one test clip can change another's answer. The report says so."""
    random: bool = False
    """Whether `Clips.seed` changes its answers. Comparisons then need several seeds."""
    rates: bool = False
    """Whether its labels are ratings, not classes. `predict` then gives one for each clip."""
    teaches: bool = False
    """Whether it has a `teach` of its own. If not, `--shots` puts `few-labels` around it."""
    shares_pairs: bool = False
    """Whether a pair's margin is the same whatever other classes it was trained on."""

    def fit(self, train: Clips, labels: Ids) -> State:
        """Learn from clips and their classes."""

    def predict(self, state: State, test: Clips) -> Answer | Floats:
        """Give clips × classes of scores, the highest winning, or an `Answer`."""

    def teach(self, state: State, shots: Clips, labels: Ids, unlabelled: Clips) -> State:
        """Give a new state after a few labelled clips of the target, beside its other clips."""
        return state

    def save(self, state: State) -> State:
        """Turn into arrays whatever in the state is none, so that a model can store it."""
        return state

    def load(self, state: State) -> State:
        """Undo `save`."""
        return state

    def grid(self, n_features: int) -> Sequence[Mapping[str, Any]]:
        """List the `Clips.parameters` to try on a dev set."""
        return self.inner.grid(n_features) if self.wraps else ()

    def for_run(self, experiment: Experiment, components: Components) -> Method:
        """Give the method as this experiment uses it, with any other components that it needs."""
        return self

    def around(self, inner: Method | None) -> Method:
        """Give a copy that wraps another method."""
        wrapper = copy.copy(self)
        object.__setattr__(wrapper, "inner", inner)
        return wrapper

    def alone(self) -> Method:
        """Give the same without `--adapt`. It takes the same states."""
        return self.around(self.inner.alone()) if self.wraps else self

    @staticmethod
    def of(
        experiment: Experiment, chosen: FeatureSet, components: Components | None = None
    ) -> Pipeline:
        """Assemble what an experiment does with one feature set and its first normaliser."""
        return xcorpus.Pipeline.of(experiment, chosen, components)
