"""The classifier of both papers."""

from dataclasses import dataclass
from typing import Any, Literal

from xcorpus import Classifier, Use, XcError, hookimpl

_STEPS = (1, 1 / 4, 4, 1 / 16, 16, 1 / 64, 64)  # nearest the default first, since it wins ties


@dataclass
class Svm(Classifier):
    """A linear SVM, one against one, with each pair of classes weighted to balance.

    `c` defaults to 1 / (number of features), and `c_grid`, which `--tune` searches, to powers of
    four around that.
    """

    name = "svm"
    abilities = ("gram", "pair_margins", "pair_planes")
    c: float | None = None
    c_grid: tuple[float, ...] = ()
    solver: Literal["auto", "gram", "descent"] = "auto"

    def __post_init__(self) -> None:
        if any(c is not None and c <= 0 for c in (self.c, *self.c_grid)):
            raise XcError("svm.c and the values of svm.c_grid must be above 0.")

    def estimator(self, seed: int) -> Any:
        from xcorpus_methods.pairwise_svm import PairwiseSVM

        return PairwiseSVM(C=self.c, solver=self.solver, random_state=seed)

    def grid(self, n_features: int) -> list[dict[str, float]]:
        centre = self.c or 1 / n_features
        return [{"C": c} for c in self.c_grid or [step * centre for step in _STEPS]]

    def describe_use(self, use: Use) -> str:
        centre = f"{self.c:g}" if self.c else "1 / (number of features)"
        grid = ", ".join(f"{c:g}" for c in self.c_grid)
        around = f"{centre} times the powers of four from 1/64 to 64"
        return (
            "a linear support vector machine, one against one, with each pair of classes weighted "
            f"to balance and {f'C among {grid or around}' if use.tuned else f'C = {centre}'}"
        )


@hookimpl
def xcorpus_classifiers() -> list[Classifier]:
    return [Svm()]
