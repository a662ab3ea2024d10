"""The method `few-labels`, which `xc run --shots` puts around any other."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

from xcorpus import Doubles, Floats, Ids, Method, State, Use, hookimpl

if TYPE_CHECKING:
    from xcorpus import Answer, Clips, Components, Experiment, Normalizer

_ROOM = 0.25  # of the usual prior variance, since a normaliser leaves less to correct


class FewLabels(Method):
    """Corrects another method's scores with a few labelled clips of the target."""

    name = "few-labels"
    wraps = raw = teaches = True
    _normalizer: Normalizer | None = None

    def for_run(self, experiment: Experiment, components: Components) -> Method:
        """Correct on the run's normalised features, or the speakers' offsets would come back."""
        normalizer, method = (
            components.get("normalizer", experiment.normalizers[0]),
            copy.copy(self),
        )
        if normalizer.standardizes and not normalizer.needs_classes:
            method._normalizer = normalizer
        return method

    def fit(self, train: Clips, labels: Ids) -> State:
        return {"inner": self.inner.fit(train, labels)}

    def teach(self, state: State, shots: Clips, labels: Ids, unlabelled: Clips) -> State:
        import numpy as np

        from xcorpus_models.teaching.correction import Corrector, Examples

        if not len(shots):
            return state
        parts = [clips for clips in (shots, unlabelled) if len(clips)]
        scores = [self._scores(state, clips) for clips in parts]
        features = np.concatenate([self._features(clips) for clips in parts])
        corrector = Corrector.of(features, np.concatenate(scores))
        examples = Examples(features[: len(shots)], scores[0], shots.speakers, labels)
        correction, _ = corrector.fit(
            examples, scores[0].shape[1], _ROOM if self._normalizer else 1
        )
        return {**state, "correction": correction._asdict()}

    def predict(self, state: State, test: Clips) -> Answer:
        from xcorpus import Answer
        from xcorpus_models.teaching.correction import Correction

        if "correction" not in state:
            return Answer.of(self.inner.predict(state["inner"], test))
        correction = Correction(**state["correction"])
        return Answer.of(correction.logits(self._features(test), self._scores(state, test)))

    def describe_use(self, use: Use) -> str:
        return (
            "a logistic regression on the labelled target clips, whose Gaussian prior is centred "
            "on the source model's scores"
        )

    def _features(self, clips: Clips) -> Floats:
        return (clips.normalized(self._normalizer) if self._normalizer else clips).features

    def _scores(self, state: State, clips: Clips) -> Doubles:
        """An adapter may overrule the margins. Its class then changes places with their best."""
        import numpy as np

        from xcorpus import Answer

        answer = Answer.of(self.inner.predict(state["inner"], clips))
        scores, rows = answer.scores.astype(float), np.arange(len(clips))
        best, chosen = (rows, scores.argmax(axis=1)), (rows, answer.labels)
        scores[best], scores[chosen] = scores[chosen], scores[best]
        return scores


@hookimpl
def xcorpus_methods() -> list[Method]:
    return [FewLabels()]
