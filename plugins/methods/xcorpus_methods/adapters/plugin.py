"""Adaptation methods for `--adapt`. They see the test side's features, never its labels."""

from __future__ import annotations

from dataclasses import dataclass

from xcorpus import Adapter, Floats, Guide, Ids, Learn, Side, XcError, hookimpl

_EVEN, _SKEWED = 0.5, 1.2  # the weight of a class's predicted size, as its prior


@dataclass
class SelfTraining(Adapter):
    """Corrects each test clip's label from the other test clips' predicted labels, repeatedly.

    `penalty` is the ridge penalty, in units of a clip's mean squared length. Above 3,000 test
    clips, a sample that `--seed` draws teaches the rest.
    """

    name = "self-training"
    penalty: float = 0.3
    rounds: int = 10

    def __post_init__(self) -> None:
        if self.penalty <= 0 or self.rounds < 1:
            raise XcError(f"{self.name}.penalty and {self.name}.rounds must be above 0.")

    def predict(self, learn: Learn, train: Side, labels: Ids, test: Side) -> Ids:
        from xcorpus_methods.adapters import self_training

        guide = Guide.of_fitted(learn(train, labels), train.features, labels)
        features, guide, weight = self._start(test.features, guide)
        return self_training.relabel(features, guide, self.penalty, self.rounds, learn.seed, weight)

    def _start(self, features: Floats, guide: Guide) -> tuple[Floats, Guide, float]:
        """Give the clips and the classifier to start from, and the weight of a class's size."""
        return features, guide, _EVEN


@dataclass
class SkewedSelfTraining(SelfTraining):
    """Like `self-training`, for test sets in which one class may hold most of the clips."""

    name = "skewed-self-training"
    penalty: float = 2.0

    def _start(self, features: Floats, guide: Guide) -> tuple[Floats, Guide, float]:
        from xcorpus_methods.adapters import majority

        return *majority.restarted(features, guide), _SKEWED


@dataclass
class AutoSelfTraining(SkewedSelfTraining):
    """Like `skewed-self-training`, but large classes attract more only if one holds most clips."""

    name = "auto-self-training"
    penalty: float = 1.0

    def _start(self, features: Floats, guide: Guide) -> tuple[Floats, Guide, float]:
        from xcorpus_methods.adapters import majority

        features, guide, weight = super()._start(features, guide)
        skewed = majority.has_majority(guide.predict(features), len(guide.classes))
        return features, guide, weight if skewed else _EVEN


@dataclass
class Coral(Adapter):
    """Gives the training features the test side's correlations before training (CORAL).

    `regularization` is added to each covariance's diagonal, and `rank` directions of it are kept.
    """

    name, random = "coral", True  # its covariances come from a randomised SVD
    citation = "Sun, Feng and Saenko, Return of Frustratingly Easy Domain Adaptation, AAAI 2016"
    regularization: float = 1.0
    rank: int = 256

    def __post_init__(self) -> None:
        if self.regularization <= 0 or self.rank < 1:
            raise XcError("coral.regularization and coral.rank must be above 0.")

    def predict(self, learn: Learn, train: Side, labels: Ids, test: Side) -> Ids:
        from xcorpus_methods.adapters import coral

        if min(len(train.features), len(test.features)) > 1:  # one clip has no covariance
            moved = coral.aligned(
                train.features, test.features, self.regularization, self.rank, learn.seed
            )
            train = train._replace(features=moved)
        predicted: Ids = learn(train, labels).predict(test.features)
        return predicted


@dataclass
class InstanceSelection(Adapter):
    """Trains on the clips that most resemble test clips: the share `keep` of each class.

    Above 3,000 test clips, they are compared with a sample that `--seed` draws.
    """

    name = "instance-selection"
    keep: float = 0.5

    def __post_init__(self) -> None:
        if not 0 < self.keep <= 1:
            raise XcError(f"{self.name}.keep must be above 0 and at most 1, not {self.keep}.")

    def predict(self, learn: Learn, train: Side, labels: Ids, test: Side) -> Ids:
        from xcorpus_methods.adapters import instance_selection

        rows = instance_selection.nearest_rows(
            train.features, labels, test.features, self.keep, learn.seed
        )
        predicted: Ids = learn(train.take(rows), labels[rows]).predict(test.features)
        return predicted


@hookimpl
def xcorpus_adapters() -> list[Adapter]:
    return [SelfTraining(), SkewedSelfTraining(), AutoSelfTraining(), Coral(), InstanceSelection()]
