"""Fits a model for everyday speech: a classifier for lone clips, and a `UsualVoice`.

Two logistic regressions turn features into scores. One learns from the clips as they are, and one
from how each speaker's clips differ. Both are fitted once without each source, and averaged.
Whatever turns scores into probabilities is fitted on the scores that each source got while it was
left out, and so expects a corpus that it has never heard.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg
from sklearn.linear_model import LogisticRegression

from xcorpus import Doubles, Floats, Ids, Moments
from xcorpus_models import calibration
from xcorpus_models.model import Head
from xcorpus_models.priors import NEUTRAL
from xcorpus_models.usual_voice.judging import UsualVoice, mapped

_AXES = 500  # principal ones, on which the regressions are many times as quick
_PLAIN_C, _CENTRED_C = 15, 5  # divided by the number of features
_PLAIN_COPY, _CENTRED_COPY = 0.5, 0.1  # a degraded copy's weight beside its clip's
_ANSWERED = 0.998  # the share of training clips that would get an answer
_CARRIED = 0.8  # of an emotion's shift in training, what is expected in other speech
_USUAL_SHARE, _USUAL_NEUTRAL_SHARE = 0.7, 0.15
_THROUGHOUT, _OTHERS_THROUGHOUT = {NEUTRAL: 1, "anger": 2}, 1 / 6
"""Lively and flat voices are common among people who feel nothing much, and one that is angry
throughout must not be missed."""


class Material(NamedTuple):
    """Clips × features, the same for a degraded copy of each clip, and numbers for each clip."""

    features: Floats
    copies: Floats
    labels: Ids
    speakers: Ids
    sources: Ids
    """A source whose clips are all neutral is everyday speech."""

    def take(self, rows: Ids) -> "Material":
        """Keep some clips."""
        return Material(*(column[rows] for column in self))


class Fitted(NamedTuple):
    """The parts of a model, and the novelty above which it should give no answer."""

    alone: Head
    usual_voice: UsualVoice
    most_novelty: float


def fit(material: Material, classes: Sequence[str]) -> Fitted:
    """Fit on two or more sources with every class, and any number of everyday ones."""
    neutral, both = classes.index(NEUTRAL), np.vstack([material.features, material.copies])
    scaling = Moments.of(both)
    most_novelty = np.quantile(calibration.novelty(both, np.array(scaling)), _ANSWERED)
    scaling.standardize(both, out=both)
    axes = linalg.eigh(both.T @ both)[1][:, -_AXES:]
    clean, copies = np.split(both @ axes, 2)
    material, width = material._replace(features=clean, copies=copies), len(axes)

    sources, held_out = np.unique(material.sources), np.zeros((2, len(clean), 2 * len(classes) - 2))
    each = [_scoring_planes(material.take(material.sources != s), neutral, width) for s in sources]
    for source, planes in zip(sources, each, strict=True):
        own = material.sources == source
        held_out[:, own] = mapped(planes, clean[own]), mapped(planes, copies[own])
    planes = np.mean(each, axis=0)
    planes = np.column_stack([planes[:, :-1] @ axes.T, planes[:, -1]])

    labels, weights, plain = material.labels, _weights(material, neutral), len(planes) // 2
    lone = _calibrated(held_out[0, :, :plain], labels, weights)
    logits = lone[:, :-1] @ planes[:plain]
    logits[:, -1] += lone[:, -1]
    first, second = np.triu_indices(len(logits), 1)
    pairs = logits[first] - logits[second]
    arrays: dict[str, Any] = {
        "weights": pairs[:, :-1],
        "intercepts": pairs[:, -1],
        "scaling": np.array(scaling),
    }

    arrays["classes"] = np.arange(len(classes))
    planes[:, :-1] /= np.where(scaling.variance > 0, np.sqrt(scaling.variance), np.inf)
    planes[:, -1] -= planes[:, :-1] @ scaling.mean
    throughout = np.array([_THROUGHOUT.get(name, _OTHERS_THROUGHOUT) for name in classes])
    shares = np.where(np.arange(len(classes)) == neutral, _USUAL_NEUTRAL_SHARE, _USUAL_SHARE)
    usual_voice = UsualVoice(
        planes,
        *_against_speakers(held_out, material, weights, neutral),
        throughout,
        shares,
    )
    return Fitted(Head(arrays, np.array([1.0, 0.0])), usual_voice, float(most_novelty))


def _scoring_planes(material: Material, neutral: int, width: int) -> Doubles:
    """Give the planes of both regressions, each with one fewer than there are classes."""
    clean, copies, labels, speakers, _ = material
    weights, offsets = _weights(material, neutral), _offsets(clean, labels, speakers)
    contrasts = linalg.null_space(np.ones((1, labels.max() + 1))).T
    planes = []
    for shift, c, copy in ((0, _PLAIN_C, _PLAIN_COPY), (offsets, _CENTRED_C, _CENTRED_COPY)):
        rows, shares = np.vstack([clean - shift, copies - shift]), np.r_[weights, copy * weights]
        planes.append(contrasts @ _regression(rows, np.tile(labels, 2), shares, c / width))
    return np.vstack(planes)


def _against_speakers(
    scores: Doubles, material: Material, weights: Doubles, neutral: int
) -> tuple[Doubles, Doubles, Doubles]:
    """Fit the `difference`, `voice` and `shifts`, from the scores of the clips and their copies."""
    labels, speakers = material.labels, material.speakers
    differences, medians = np.full(scores.shape, np.nan), np.zeros(scores.shape)
    for row, (label, speaker) in enumerate(zip(labels, speakers, strict=True)):
        own = np.flatnonzero(speakers == speaker)
        medians[:, row] = np.median(scores[:, own[labels[own] == label]], axis=1)
        if len(calm := own[(labels[own] == neutral) & (own != row)]):
            differences[:, row] = scores[:, row] - np.median(scores[:, calm], axis=1)
    known = ~np.isnan(differences[0, :, 0])
    shifts = pd.DataFrame(differences[0, known]).groupby(labels[known]).median().to_numpy().copy()
    shifts[neutral] = 0

    def calibrated(values: Doubles, rows: Any) -> Doubles:
        shares = np.r_[weights[rows], _PLAIN_COPY * weights[rows]]
        return _calibrated(np.vstack(list(values[:, rows])), np.tile(labels[rows], 2), shares)

    return calibrated(differences, known), calibrated(medians, slice(None)), _CARRIED * shifts


def _weights(material: Material, neutral: int) -> Doubles:
    """Let each class weigh 1, and everyday speech 1 more. A source counts by its size's root."""
    clips = pd.DataFrame({"label": material.labels, "source": material.sources})
    clips["everyday"] = (clips["label"] == neutral).groupby(clips["source"]).transform("all")
    roots = clips.groupby(["source", "label"])["label"].transform("size") ** -0.5
    return np.asarray(roots / roots.groupby([clips["label"], clips["everyday"]]).transform("sum"))


def _offsets(features: Floats, labels: Ids, speakers: Ids) -> Floats:
    """Give each clip its speaker's mean distance from their classes' means."""
    table = pd.DataFrame(features)
    offsets = 0 * table
    for _ in range(10):  # alternate, since speakers have different shares of the classes
        classes = (table - offsets).groupby(labels).transform("mean")
        offsets = (table - classes).groupby(speakers).transform("mean")
    return offsets.to_numpy(np.float32)


def _calibrated(scores: Doubles, labels: Ids, weights: Doubles) -> Doubles:
    """Give the planes of logits for equal priors."""
    return _regression(scores, labels, weights / np.bincount(labels, weights)[labels], 1)


def _regression(rows: Any, labels: Ids, weights: Doubles, c: float) -> Doubles:
    found = LogisticRegression(C=c, max_iter=1000).fit(rows, labels, weights / weights.mean())
    return np.column_stack([found.coef_, found.intercept_]).astype(float)
