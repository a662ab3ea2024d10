"""The step that normalises clips for another method."""

from dataclasses import dataclass, field

import numpy as np

from xcorpus import Answer, Clips, Ids, Method, Normalizer, State
from xcorpus_methods.normalizers.moments import Moments


@dataclass
class Normalized(Method):
    """Hands `inner` normalised clips. With no normaliser, the training side's statistics serve."""

    normalizer: Normalizer | None
    inner: Method = field()
    name, wraps = "normalized", True

    def fit(self, train: Clips, labels: Ids) -> State:
        state = {}
        if not (self.normalizer and self.normalizer.standardizes):
            state["scaling"] = np.array(Moments.of(*self._unscaled(train).in_matrix(whole=True)))
        return {**self.inner.fit(self.applied(state, train), labels), **state}

    def predict(self, state: State, test: Clips) -> Answer:
        return Answer.of(self.inner.predict(state, self.applied(state, test)))

    def teach(self, state: State, shots: Clips, labels: Ids, unlabelled: Clips) -> State:
        shots, unlabelled = self.applied(state, shots), self.applied(state, unlabelled)
        return {**state, **self.inner.teach(state, shots, labels, unlabelled)}

    def applied(self, state: State, clips: Clips) -> Clips:
        """Give the clips as `inner` gets them."""
        clips = self._unscaled(clips)
        if "scaling" not in state:
            return clips
        features = clips.copy()
        Moments(*state["scaling"]).standardize(features, out=features)
        if clips.weights is not None:
            features *= clips.weights
        return clips.with_features(features)

    def _unscaled(self, clips: Clips) -> Clips:
        return clips.normalized(self.normalizer) if self.normalizer else clips
