"""Gives self-training a better start where one class holds most of the test clips."""

import numpy as np

from xcorpus import Floats, Guide, Ids
from xcorpus_methods.adapters.self_training import FEWEST_PER_CLASS, corner_scores
from xcorpus_methods.normalizers.class_mixture import fit_mixture


def restarted(features: Floats, guide: Guide) -> tuple[Floats, Guide]:
    """If a mixture of the scores finds a majority, move the clips to match and start from it.

    A classifier cuts one large, shifted class into several, and self-training would confirm that.
    """
    count = len(guide.classes)
    if guide.margins is None or count < 2 or len(features) < FEWEST_PER_CLASS * count:
        return features, guide
    points, corners = corner_scores(features, guide)
    if points.std(axis=0).max() < 1e-9:
        return features, guide
    mixture = fit_mixture(points, corners, lambda rows: 0 * rows + rows.mean(axis=0))
    shares, labels = mixture.memberships.mean(axis=0), mixture.memberships.argmax(axis=1)
    if shares.max() <= _majority_share(count):
        return features, guide
    if np.mean(guide.predict(features) == guide.classes[shares.argmax()]) < 0.5 / count:
        return features, guide  # no shift makes a majority of what the classifier hardly ever says
    moved = (features - features.mean(axis=0)) / np.float32(mixture.scale)
    moved += (shares @ guide.means).astype(np.float32)
    return moved, guide._replace(predict=lambda _: guide.classes[labels])


def has_majority(labels: Ids, n_classes: int) -> bool:
    """Whether one class holds most of these labels."""
    return bool(
        np.unique(labels, return_counts=True)[1].max() > _majority_share(n_classes) * len(labels)
    )


def _majority_share(n_classes: int) -> float:
    return max(0.5, 1.5 / n_classes)  # of two classes, one always holds half
