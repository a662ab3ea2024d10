"""The other kinds of component."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Protocol

from xcorpus.hooks.component import Component, Floats, Ids
from xcorpus.hooks.normalizer import Side

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray

    from xcorpus import Learn
    from xcorpus.corpus.utterances import Corpora
    from xcorpus.experiment import Experiment
    from xcorpus.results.run_results import Exhibit, Results
    from xcorpus.system.workers import Workers

_ODD_SEED = 918_273  # which no other parameter has


class Classes(NamedTuple):
    """One classification problem: a column of the utterance table and the values to tell apart."""

    column: str
    names: tuple[str, ...]


class Rating(NamedTuple):
    """One regression problem: `arousal`, `valence` or `dominance`, and how to learn it."""

    dimension: str
    regressor: Callable[[int], Any]
    """From a seed, an object with `fit(features, ratings, speakers)` and `predict(features)`.

    A model also needs its `coef_` and `intercept_`.
    """


class Task(Component, Protocol):
    """Decides which classes are told apart, or which ratings are predicted."""

    def problems(
        self, train: pd.DataFrame, test: pd.DataFrame, wanted: Sequence[str], run: pd.DataFrame
    ) -> Iterable[Classes | Rating]:
        """List the problems for two sides' utterances, out of all those in the `run`.

        If the user asked for classes they are in `wanted`, and the tables hold no others.
        """


class Classifier(Component, Protocol):
    """Makes scikit-learn estimators."""

    abilities: ClassVar[Collection[str]] = ()
    """What its estimators can do beyond `fit` and `predict`.

    - `gram`: `fit` takes the training clips' dot products, computed once for all folds.
    - `pair_margins`: `pair_margins(X)` gives a column per pair of sorted classes, positive for
      the first and independent of the other classes, and `predict` is their `vote`. One fit
      then scores every subset of the classes.
    - `pair_planes`: `pair_planes()` gives the weights and intercepts behind each pair's margin,
      so that a model can store them.
    - `hidden_layer`: `hidden_layer()` gives the weights, as units × features, and the
      intercepts of rectified units, which are what `pair_planes` then reads.
    - `groups`: `fit` takes `speakers` and `corpora`, with a number for each clip. Its pairs may
      then depend on the other classes, and each subset is fitted afresh.
    """

    @property
    def random(self) -> bool:
        """Whether the seed changes its answers. Comparisons then need several seeds.

        By default that is so if its estimators are given the seed. Set it as a class attribute.
        """
        estimator = self.estimator(_ODD_SEED)
        given = getattr(estimator, "get_params", lambda: getattr(estimator, "__dict__", {}))()
        return any(
            type(value).__name__ in ("RandomState", "Generator")
            or (isinstance(value, int) and value == _ODD_SEED)
            for value in given.values()
        )

    def estimator(self, seed: int) -> Any:
        """Return an unfitted estimator."""

    def grid(self, n_features: int) -> Sequence[Mapping[str, Any]]:
        """List the estimator parameters that `--tune` tries. Ties go to the earlier."""
        return ()


class Selector(Component, Protocol):
    """Ranks features for `--select`. It sees the training side only."""

    def merits(self, features: Floats, labels: Ids) -> NDArray[np.float64]:
        """Give each column's merit. The highest are kept, and ties go to the earlier column."""


class Adapter(Component, Protocol):
    """Uses the test side's features, never its labels or class shares, to predict it better."""

    random: bool = False
    """Whether the seed changes its answers. Comparisons then need several seeds."""

    def predict(self, learn: Learn, train: Side, labels: Ids, test: Side) -> Ids:
        """Label every test row. `learn(side, labels)` fits the run's classifier on any rows."""


class Reporter(Component, Protocol):
    """A step that runs on finished results."""

    def report(self, results: Results, folder: Path) -> None:
        """Write files into `folder`. They reach the run's folder together with the results."""

    def show(self, results: Results) -> None:
        """Print what a command should end with, if anything."""


class Study(Component, Protocol):
    """A paper's protocol, for `xc reproduce`."""

    corpora: Sequence[str] = ()
    """The loaders of the paper's own corpora."""
    subsets: Mapping[str, Sequence[str]] = {}
    """By loader, the subsets that stand for a corpus when the user names none."""

    def plan(self, corpora: Corpora | None) -> Sequence[Exhibit]:
        """Describe what would run on these corpora, or on the paper's own if None."""

    def experiments(self, corpora: Corpora) -> Sequence[Experiment]:
        """Declare what to run."""

    def exhibits(self, results: Results, workers: Workers) -> Sequence[Exhibit]:
        """Make the paper's tables and figures from the results."""


class Command(Component, Protocol):
    """A subcommand of `xc`."""

    def function(self) -> Any:
        """Return the function that typer turns into the command."""

    @staticmethod
    def of(function: Callable[..., None]) -> Command:
        """Make a command with a function's name and docstring."""
        return _Function(function)


class _Function(Command):
    def __init__(self, function: Callable[..., None]) -> None:
        self.name, self.__doc__ = function.__name__.replace("_", "-"), function.__doc__
        self._function = function

    def function(self) -> Any:
        return self._function
