"""The classifier of both papers, and two variants for training on several corpora."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from xcorpus import Classifier, Use, XcError, hookimpl

_STEPS = (1, 1 / 4, 4, 1 / 16, 16, 1 / 64, 64)  # nearest the default first, since it wins ties


@dataclass
class Svm(Classifier):
    """A linear SVM, one against one, with each pair of classes weighted to balance.

    `c` defaults to 1 / (number of features), and `c_grid`, which `--tune` searches, to powers of
    four around that.
    """

    name, random = "svm", False  # the seed only orders the solver's steps
    abilities: ClassVar[tuple[str, ...]] = ("gram", "pair_margins", "pair_planes")
    _divisor: ClassVar[int] = 1
    c: float | None = None
    c_grid: tuple[float, ...] = ()
    solver: Literal["auto", "gram", "descent"] = "auto"

    def __post_init__(self) -> None:
        if any(c is not None and c <= 0 for c in (self.c, *self.c_grid)):
            raise XcError(f"{self.name}.c and the values of {self.name}.c_grid must be above 0.")

    def estimator(self, seed: int) -> Any:
        from xcorpus_methods.classifiers.pairwise_svm import PairwiseSVM

        return PairwiseSVM(C=self.c, solver=self.solver, random_state=seed)

    def grid(self, n_features: int) -> list[dict[str, float]]:
        centre = self.c or 1 / (self._divisor * n_features)
        return [{"C": c} for c in self.c_grid or [step * centre for step in _STEPS]]

    def describe_use(self, use: Use) -> str:
        times = f"{self._divisor} × " if self._divisor > 1 else ""
        centre = f"{self.c:g}" if self.c else f"1 / ({times}number of features)"
        grid = ", ".join(f"{c:g}" for c in self.c_grid)
        around = f"{centre} times the powers of four from 1/64 to 64"
        return (
            "a linear support vector machine, one against one, with each pair of classes weighted "
            f"to balance and {f'C among {grid or around}' if use.tuned else f'C = {centre}'}"
        )


@dataclass
class OffsetSvm(Svm):
    """Like `svm`, without the training corpora's offsets, for clips that are judged alone.

    `speaker_share` of each training speaker's offset is removed too. `c` defaults to a quarter of
    that of `svm`.
    """

    name = "offset-svm"
    abilities = ("groups", "pair_margins", "pair_planes")
    _divisor = 4
    speaker_share: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.speaker_share <= 1:
            raise XcError(
                f"{self.name}.speaker_share must be from 0 to 1, not {self.speaker_share}."
            )

    def estimator(self, seed: int) -> Any:
        from xcorpus_methods.classifiers.offset_svm import OffsetSVM

        return OffsetSVM(self.c, self.solver, seed, self.speaker_share)

    def describe_use(self, use: Use) -> str:
        return (
            f"{super().describe_use(use)}, fitted after each training corpus's offset and "
            f"{self.speaker_share:.0%} of each training speaker's had been removed"
        )


@dataclass
class CentredSvm(OffsetSvm):
    """Like `offset-svm` without any of a speaker's offset, and with summed margins for a vote.

    `c` defaults to half of that of `svm`.
    """

    name = "centred-svm"
    _divisor = 2
    speaker_share: float = 1.0

    def estimator(self, seed: int) -> Any:
        from xcorpus_methods.classifiers.offset_svm import CentredSVM

        return CentredSVM(self.c, self.solver, seed, self.speaker_share)

    def describe_use(self, use: Use) -> str:
        return f"{super().describe_use(use)}, and deciding by each class's summed margins"


@hookimpl
def xcorpus_classifiers() -> list[Classifier]:
    return [Svm(), OffsetSvm(), CentredSvm()]
