"""The method `fusion`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import xcorpus
from xcorpus import Ids, Method, State, Use, XcError

if TYPE_CHECKING:
    from xcorpus import Answer, Clips, Components, Experiment


class Fusion(Method):
    """A classifier for each feature set, weighted by how it does on held-out training speakers."""

    name, wraps, raw, uses_test_audio = "fusion", True, True, False

    def for_run(self, experiment: Experiment, components: Components) -> Method:
        for name in experiment.features:
            parts, columns = xcorpus.FeatureSet.parse(name)
            if experiment.corpora and (len(parts) < 2 or columns):
                raise XcError(
                    f"Fusion needs two or more whole feature sets, unlike {name}. Write "
                    "--features A --features B --fuse."
                )
        return self

    def fit(self, train: Clips, labels: Ids) -> State:
        from xcorpus_methods.fusion import fitting

        return fitting.fit(self.inner, train, labels)

    def predict(self, state: State, test: Clips) -> Answer:
        from xcorpus_methods.fusion import fitting

        return fitting.predict(self.inner, state, test)

    def teach(self, state: State, shots: Clips, labels: Ids, unlabelled: Clips) -> State:
        from xcorpus_methods.fusion import fitting

        return fitting.teach(self.inner, state, shots, labels, unlabelled)

    def grid(self, n_features: int) -> list[dict[str, Any]]:
        from xcorpus_methods.fusion.fitting import STEP

        return [{STEP: step} for step in range(len(self.inner.grid(n_features)))]

    def describe_use(self, use: Use) -> str:
        return (
            "late fusion: each feature set was normalised and classified on its own, and their "
            "margins were summed with non-negative weights, fitted by class-balanced logistic "
            "regression on held-out training corpora or, failing that, on up to five folds of "
            "training speakers"
        )
