"""The method of `--norm auto`: one classifier for normalised clips and one for lone ones."""

from dataclasses import dataclass, field, replace

import numpy as np

import xcorpus
from xcorpus import Answer, Clips, Floats, Ids, Method, Normalized, Normalizer, State
from xcorpus_methods.normalizers import speaker_gate
from xcorpus_methods.normalizers.speaker_classes import classes_per_speaker

_GAUGING_FOLDS = 5
_LEAST_VARIED = 0.25  # the share of each class that speakers with several classes must hold


@dataclass
class Blending(Method):
    """Blends the two classifiers' margins by how much each test speaker's clips vary."""

    name, wraps = "blending", True
    normalizer: Normalizer
    inner: Method = field()
    shrinkage: float

    def fit(self, train: Clips, labels: Ids) -> State:
        """Train on the speakers who show several classes: the others' z-scores hold none."""
        alone = self._lone.fit(train, labels)
        people = np.unique([train.speakers, train.corpora], axis=1, return_inverse=True)[1].ravel()
        varied = classes_per_speaker(people, labels)[people] > 1
        grouped, known, folds = self._grouped(train).take(varied).reused(), labels[varied], []
        if all(varied[labels == label].mean() >= _LEAST_VARIED for label in np.unique(labels)):
            folds = xcorpus.held_out_folds(grouped.speakers, grouped.corpora, known, _GAUGING_FOLDS)
        if not folds:
            return {**self.inner.fit(self._lone.applied(alone, train), labels), "alone": alone}
        state, plain = self.inner.fit(grouped, known), self.inner.alone()
        grouped = replace(grouped, parameters=xcorpus.chosen_parameters(state))
        count = labels.max() + 1
        held_out = np.zeros((len(known), count * (count - 1) // 2), np.float32)
        for rows, others in folds:
            fitted = plain.fit(grouped.take(rows), known[rows])
            held_out[others] = self._margins(fitted, grouped.take(others))
        gauged = speaker_gate.spreads(held_out, people[varied], known)
        return {**state, "alone": alone, "gauged": gauged}

    def predict(self, state: State, test: Clips) -> Answer:
        labels, margins, _ = self._lone.predict(state["alone"], test)
        trust, named = np.zeros(len(test), np.float32), test.speakers >= 0
        if not named.any():
            return Answer(labels, margins, trust)
        grouped = self._grouped(test).take(named)
        if "gauged" in state:
            normalized = self._margins(state, grouped)
            trust[named] = speaker_gate.trust(
                state["gauged"], normalized, margins[named], grouped.speakers, self.shrinkage
            )
            margins[named] += trust[named, None] * (normalized - margins[named])
            count = int(np.sqrt(2 * margins.shape[1])) + 1
            labels = np.where(trust > 0, xcorpus.vote(margins, count), labels)
        if _has_adapter(self.inner):  # which then has the last word, on blended features
            lone = self._lone.applied(state["alone"], test.take(named)).features
            blend = grouped.with_features(lone + trust[named, None] * (grouped.features - lone))
            labels[named] = Answer.of(self.inner.predict(state, blend)).labels
        return Answer(labels, margins, trust)

    def teach(self, state: State, shots: Clips, labels: Ids, unlabelled: Clips) -> State:
        alone = self._lone.teach(state["alone"], shots, labels, unlabelled)
        if "gauged" in state:
            shots, unlabelled = self._grouped(shots), self._grouped(unlabelled)
        else:
            shots, unlabelled = (self._lone.applied(alone, part) for part in (shots, unlabelled))
        return {**state, **self.inner.teach(state, shots, labels, unlabelled), "alone": alone}

    @property
    def _lone(self) -> Normalized:
        return Normalized(None, self.inner.alone())

    def _grouped(self, clips: Clips) -> Clips:
        return Normalized(self.normalizer, self.inner).applied({}, clips)

    def _margins(self, state: State, clips: Clips) -> Floats:
        return Answer.of(self.inner.alone().predict(state, clips)).margins


def _has_adapter(method: Method) -> bool:
    return _has_adapter(method.inner) if method.inner else bool(getattr(method, "adapter", None))
