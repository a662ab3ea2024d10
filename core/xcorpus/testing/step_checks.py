"""What tasks, classifiers, selectors and degradations must do. Users see each docstring."""

import itertools

import numpy as np

from xcorpus.corpus.utterances import LABEL_COLUMNS
from xcorpus.features.degraded import Condition
from xcorpus.hooks.component import Ids
from xcorpus.hooks.degradation import Degradation
from xcorpus.hooks.normalizer import Side
from xcorpus.hooks.others import Classes, Classifier, Rating, Selector, Task
from xcorpus.testing.examples import example_utterances
from xcorpus.training.learning import Learner
from xcorpus.training.planes import Planes
from xcorpus.training.voting import vote

_TELLING = 3  # the first of the columns that carry the class


def poses_problems(task: Task) -> None:
    """It gives two or more classes of a column, which the training side has, the same each time."""
    table = example_utterances()
    table = table.assign(arousal_rating=np.linspace(1, 5, len(table)))
    train, test = table[table["corpus"] != "c"], table[table["corpus"] == "c"]
    first, second = (list(task.problems(train, test, (), table)) for _ in range(2))
    if not first:
        raise AssertionError("It gave no problem for corpora of anger, neutral and sadness.")
    for problem in first:
        if isinstance(problem, Rating):
            _regresses(problem)
            continue
        if not isinstance(problem, Classes) or problem.column not in table:
            raise AssertionError(
                f"It gave {problem!r}. Give Classes(column, names), with a column such as "
                f"{' or '.join(LABEL_COLUMNS[1:])}."
            )
        names = set(problem.names)
        if len(names) < max(2, len(problem.names)) or not names <= set(train[problem.column]):
            raise AssertionError(f"{problem.names} are not distinct values of '{problem.column}'.")
    if [p[: 1 + isinstance(p, Classes)] for p in first] != [
        p[: 1 + isinstance(p, Classes)] for p in second
    ]:
        raise AssertionError("A second call gave other problems. Sort them.")


def _regresses(rating: Rating) -> None:
    (side, labels), regressor = _separable(0), rating.regressor(0)
    regressor.fit(side.features, labels.astype(float), side.speakers)
    if not np.corrcoef(regressor.predict(side.features), labels)[0, 1] > 0.8:
        raise AssertionError(f"Its regressor for {rating.dimension} did not learn a plain trend.")


def learns(classifier: Classifier) -> None:
    """It learns classes that lie far apart, with finite scores, and the same for the same seed."""
    (train, labels), (test, truth) = _separable(0), _separable(1)
    first, second = (Learner(classifier)(train, labels) for _ in range(2))
    if (right := np.mean(first.predict(test.features) == truth)) < 0.8:
        raise AssertionError(f"It got {right:.0%} of three well-separated classes right.")
    if not np.allclose(first.margins(test.features), second.margins(test.features), atol=1e-5):
        raise AssertionError("A second fit gave other scores. Pass `seed` to the estimator.")
    other, margins = Learner(classifier, seed=1)(train, labels), first.margins(test.features)
    moved = np.abs(other.margins(test.features) - margins).max() > 0.02 * np.abs(margins).max()
    if moved and not classifier.random:
        raise AssertionError("Another seed gave other scores. Declare `random = True`.")


def can_be_tuned(classifier: Classifier) -> None:
    """Its estimators take every choice of its grid."""
    side, labels = _separable(0)
    if classifier.grid(side.features.shape[1]):
        Learner(classifier, tune=True)(side, labels)


def has_its_abilities(classifier: Classifier) -> None:
    """Its estimators have the abilities that it declares."""
    (side, labels), learner = _separable(0), Learner(classifier)
    learnt = learner(side, labels)
    margins = learnt.margins(side.features)
    others = {
        "With `gram`": learner(side, labels, learner.gram(side.features)).margins(side.features)
    }
    if "pair_planes" in learner.abilities:
        weights, intercepts = learnt.estimator.pair_planes()
        hidden = None
        if "hidden_layer" in learner.abilities:
            hidden = np.column_stack(learnt.estimator.hidden_layer())
        others["From `pair_planes`"] = Planes(weights, intercepts, hidden).pair_margins(
            side.features
        )
    if learnt.pairwise and (vote(margins, 3) != learnt.estimator.predict(side.features)).any():
        raise AssertionError("`predict` is not the vote of `pair_margins`.")
    if learner.shares_pairs:
        pairs = (np.isin(labels, pair) for pair in itertools.combinations(range(3), 2))
        apart = [learner(side.take(rows), labels[rows]).margins(side.features) for rows in pairs]
        others["Without the third class"] = np.hstack(apart)
    for how, other in others.items():
        if not np.allclose(other, margins, atol=0.02 * np.abs(margins).max()):
            raise AssertionError(f"{how}, the margins are different.")


def ranks_features(selector: Selector) -> None:
    """It gives each feature a merit, even a constant one, and ranks a telling feature first."""
    side, labels = _separable(0)
    with np.errstate(all="ignore"):
        first, second = (
            np.asarray(selector.merits(side.features, labels), float) for _ in range(2)
        )
    if first.shape != side.features.shape[1:] or np.isnan(first).any():
        raise AssertionError(f"For {side.features.shape[1]} features it gave {first!r}.")
    if not np.array_equal(first, second):
        raise AssertionError("A second call gave other merits. Seed any randomness.")
    if first.argmax() < _TELLING:
        raise AssertionError("It ranked noise above the class. The best feature needs the highest.")


def degrades(degradation: Degradation) -> None:
    """It changes a signal but not its length, at either limit, and alike for the same seed."""
    changed = False
    for amount, count in itertools.product(degradation.limits or [0], (1600, 20_001)):
        signal = np.random.default_rng(0).normal(0, 0.1, count).astype(np.float32)
        first, second = (Condition("", degradation, amount).apply(signal, 0) for _ in range(2))
        if not np.array_equal(first, second):
            raise AssertionError("A second call gave other samples. Draw only from `random`.")
        changed |= not np.array_equal(first, signal)
    if not changed:
        raise AssertionError("It left the signal as it was.")


DEGRADATION = (degrades,)
TASK = (poses_problems,)
CLASSIFIER = (learns, can_be_tuned, has_its_abilities)
SELECTOR = (ranks_features,)


def _separable(seed: int) -> tuple[Side, Ids]:
    """A constant column, two of noise, and one for each class."""
    labels, speakers = np.arange(90) % 3, np.arange(90) // 15
    features = np.random.default_rng(seed).normal(0, 0.4, (90, _TELLING + 3))
    features[:, 0] = 0
    features[:, _TELLING:] += 2 * np.eye(3)[labels] - 0.7
    return Side(features.astype(np.float32), speakers, 0 * speakers), labels
