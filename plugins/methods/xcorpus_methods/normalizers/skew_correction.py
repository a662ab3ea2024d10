"""Gives back to z-scored test speakers the mix of emotions that z-scoring took from them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from xcorpus import Answer, Clips, Doubles, Floats, Ids, Method, State
from xcorpus_methods.normalizers.class_mixture import fit_mixture
from xcorpus_methods.plain.learning import class_moments

FEWEST_PER_CLASS = 2
"""Test clips. Fewer say too little about their mix, and are left as they are."""

_BLOCK = 1024


@dataclass
class Refining(Method):
    """Corrects the normalised test clips after training, with the classifier's help."""

    name, wraps = "refining", True
    inner: Method = field()
    shrinkage: float

    def fit(self, train: Clips, labels: Ids) -> State:
        moments = class_moments(train.features, labels)
        return {**self.inner.fit(train, labels), "class_moments": moments}

    def teach(self, state: State, shots: Clips, labels: Ids, unlabelled: Clips) -> State:
        return {**state, **self.inner.teach(state, shots, labels, unlabelled)}

    def predict(self, state: State, test: Clips) -> Answer | Floats:
        def margins(features: Floats) -> Floats:
            clips = test.take(np.arange(len(features)) % len(test)).with_features(features)
            return Answer.of(self.inner.alone().predict(state, clips)).margins

        features = corrected(test, state["class_moments"][0], margins, self.shrinkage)
        return self.inner.predict(state, test.with_features(features))


def corrected(
    test: Clips, class_means: Floats, margins: Callable[[Floats], Floats], shrinkage: float
) -> Floats:
    """Move and scale each test corpus so that its classes lie where the training classes do."""
    features = np.array(test.features, np.float32)
    if len(class_means) < 2:
        return features
    points, means = margins(features), margins(class_means).astype(np.float64)
    axes = np.linalg.svd(means - means.mean(axis=0))[2][: len(means) - 1].T
    points, means = points @ axes, means @ axes

    for corpus in np.unique(test.corpora):
        rows = np.flatnonzero(test.corpora == corpus)
        by_speaker = functools.partial(_by_speaker, _members(test.speakers[rows]), shrinkage)
        if len(rows) < FEWEST_PER_CLASS * len(means):
            continue
        if min(means.std(), (points[rows] - by_speaker(points[rows])).std()) < 1e-9:
            continue  # the classifier tells nothing apart
        mixture = fit_mixture(points[rows], means, by_speaker)
        mixes = by_speaker(mixture.memberships)
        centre = features.mean(axis=0, dtype=np.float64, where=(test.corpora == corpus)[:, None])
        for at in range(0, len(rows), _BLOCK):
            block, offsets = rows[at : at + _BLOCK], mixes[at : at + _BLOCK] @ class_means
            features[block] = (features[block] - centre) / mixture.scale + offsets
    return features


def _members(speakers: Ids) -> sparse.csr_array:
    """Mark each clip's speaker, as clips × speakers. Clips without an id count as one speaker."""
    numbers = np.unique(speakers, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(numbers)), (np.arange(len(numbers)), numbers)))


def _by_speaker(members: sparse.csr_array, shrinkage: float, values: Doubles) -> Doubles:
    """Replace each row with its speaker's mean, shrunk towards the corpus's as the z-scores are."""
    whole = values.mean(axis=0)
    own = members.T @ (values - whole) / (members.sum(axis=0)[:, None] + shrinkage)
    return np.asarray(whole + members @ own)
