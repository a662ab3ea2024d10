"""Two classifiers from scikit-learn that reviewers ask for."""

from dataclasses import dataclass
from typing import Any

from xcorpus import Classifier, Use, XcError, hookimpl

_CITATION = "Pedregosa et al., Scikit-learn: Machine Learning in Python, JMLR 12, 2011"
_STEPS = (1, 1 / 4, 4, 1 / 16, 16)  # the default first, since it wins ties


@dataclass
class Logreg(Classifier):
    """Multinomial logistic regression with balanced classes. `c` defaults to 16 / features."""

    name, citation, abilities = "logreg", _CITATION, ("pair_planes",)
    random = False
    c: float | None = None

    def __post_init__(self) -> None:
        if self.c is not None and self.c <= 0:
            raise XcError("logreg.c must be above 0.")

    def estimator(self, seed: int) -> Any:
        from xcorpus_methods.classifiers.softmax_estimators import Logistic

        return Logistic(self.c)

    def grid(self, n_features: int) -> list[dict[str, float]]:
        return [{"C": step * (self.c or 16 / n_features)} for step in _STEPS]

    def describe_use(self, use: Use) -> str:
        centre = f"{self.c:g}" if self.c else "16 / (number of features)"
        if use.tuned:
            centre += " times a power of four from 1/16 to 16"
        return (
            "multinomial logistic regression with an L2 penalty, classes weighted to balance and "
            f"C = {centre}"
        )


@dataclass
class Mlp(Classifier):
    """A perceptron with one hidden layer. Its result depends on --seed."""

    name, citation, abilities = "mlp", _CITATION, ("hidden_layer", "pair_planes")
    random = True
    units: int = 64
    steps: int = 200
    """Of Adam, at the least. Each takes 64 clips, and each clip is taken five times or more."""
    alpha: float = 1.0

    def __post_init__(self) -> None:
        if min(self.units, self.steps) < 1 or self.alpha < 0:
            raise XcError("mlp.units and mlp.steps must be 1 or more, and mlp.alpha 0 or more.")

    def estimator(self, seed: int) -> Any:
        from xcorpus_methods.classifiers.softmax_estimators import Perceptron

        return Perceptron(self.units, self.steps, self.alpha, seed)

    def grid(self, n_features: int) -> list[dict[str, float]]:
        return [{"alpha": step * self.alpha} for step in _STEPS[:3]]

    def describe_use(self, use: Use) -> str:
        tuning = " times 1/4, 1 or 4" if use.tuned else ""
        return (
            f"a perceptron with {self.units} rectified hidden units, trained by Adam for at least "
            f"{self.steps} steps and five epochs, with classes repeated to balance and an L2 "
            f"penalty of {self.alpha:g}{tuning}"
        )


@hookimpl
def xcorpus_classifiers() -> list[Classifier]:
    return [Logreg(), Mlp()]
