"""A linear SVM that is not told which corpus or speaker a training clip comes from.

Corpora and speakers differ in their mix of classes, so a plain classifier learns to recognise them,
which is worthless on a new corpus. Here their offsets are taken out of the training clips first.
Test clips are left as they are, so each can be judged alone.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from xcorpus import Floats, Ids, gathered
from xcorpus_methods.classifiers.pairwise_svm import PairwiseSVM

_ROUNDS = 3
_BLOCK = 1024


@dataclass(eq=False)
class OffsetSVM(PairwiseSVM):
    """`speaker_share` of a speaker's offset is removed. The rest teaches what voices differ in."""

    C_DIVISOR = 4
    speaker_share: float = 0.5

    def fit(  # type: ignore[override]
        self, X: ArrayLike, y: ArrayLike, speakers: Ids, corpora: Ids
    ) -> Self:
        """Fit on clips × features, given each clip's class, speaker and corpus."""
        features, labels = gathered(np.asarray(X), np.arange(len(speakers))), np.asarray(y)
        remove_offsets(features, labels, corpora, 1.0)
        voices = np.unique([speakers, corpora], axis=1, return_inverse=True)[1].reshape(-1)
        remove_offsets(features, labels, voices, self.speaker_share)
        return super().fit(features, labels)


class CentredSVM(OffsetSVM):
    """Learns only from how each speaker's classes differ, and sums each class's margins.

    On a new corpus the classes lie closer together, so a vote favours those in the middle. A sum
    also counts how far a clip lies from the classes that it is least like.
    """

    C_DIVISOR = 2

    def fit(  # type: ignore[override]
        self, X: ArrayLike, y: ArrayLike, speakers: Ids, corpora: Ids
    ) -> Self:
        """Fit, and make each pair's margin the difference of its classes' mean margins."""
        super().fit(X, y, speakers, corpora)
        classes = np.eye(len(self.classes_))
        first, second = np.triu_indices(len(classes), 1)
        signs = classes[first] - classes[second]
        summing = signs @ signs.T / len(classes)
        self.coef_, self.intercept_ = summing @ self.coef_, summing @ self.intercept_
        return self


def remove_offsets(features: Floats, labels: Ids, groups: Ids, share: float) -> None:
    """Subtract, in place, a share of each group's offset in the model: class + group + noise.

    The classes are fitted first, so what could be either stays with the classes.
    """
    (of_class, class_means), (of_group, group_means) = _members(labels), _members(groups)
    by_class, by_group = class_means @ features, group_means @ features
    offsets = np.zeros_like(by_group)
    for _ in range(_ROUNDS):
        centres = by_class - (class_means @ of_group) @ offsets
        offsets = by_group - (group_means @ of_class) @ centres
    for at in range(0, len(features), _BLOCK):
        features[at : at + _BLOCK] -= of_group[at : at + _BLOCK] @ (share * offsets)


def _members(ids: Ids) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Give clips × groups that marks each clip's group, and groups × clips that averages them."""
    _, numbers, sizes = np.unique(ids, return_inverse=True, return_counts=True)
    rows = np.arange(len(ids))
    marks = sparse.csr_array((np.ones(len(ids), np.float32), (rows, numbers)))
    return marks, sparse.csr_array(((1 / sizes[numbers]).astype(np.float32), (numbers, rows)))
