"""What tasks, classifiers, selectors and degradations must do. Users see each docstring."""

import itertools

import numpy as np

from xcorpus import Answer, Condition, FittedMethod, vote
from xcorpus.corpus.utterances import LABEL_COLUMNS
from xcorpus.hooks.degradation import Degradation
from xcorpus.hooks.others import Classes, Classifier, Rating, Selector, Task
from xcorpus.testing.examples import example_utterances
from xcorpus.testing.fitting import TELLING, plain_method, separable, trained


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
    (side, labels), regressor = separable(0), rating.regressor(0)
    regressor.fit(side.features, labels.astype(float), side.speakers)
    if not np.corrcoef(regressor.predict(side.features), labels)[0, 1] > 0.8:
        raise AssertionError(f"Its regressor for {rating.dimension} did not learn a plain trend.")


def learns(classifier: Classifier) -> None:
    """It learns classes that lie far apart, with finite scores, and the same for the same seed."""
    fits = [trained(plain_method(seed, classifier=classifier)) for seed in (0, 0, 1)]
    first, again, reseeded = (fitted.predict(test) for fitted, test in fits)
    if (right := np.mean(first.labels == separable(1)[1])) < 0.8:
        raise AssertionError(f"It got {right:.0%} of three well-separated classes right.")
    if not np.allclose(first.margins, again.margins, atol=1e-5):
        raise AssertionError("A second fit gave other scores. Pass `seed` to the estimator.")
    moved = np.abs(reseeded.margins - first.margins).max() > 0.02 * np.abs(first.margins).max()
    if moved and not classifier.random:
        raise AssertionError("Another seed gave other scores. Declare `random = True`.")


def can_be_tuned(classifier: Classifier) -> None:
    """Its estimators take every choice of its grid."""
    if classifier.grid(TELLING + 3):
        trained(plain_method(classifier=classifier, tune=True))


def has_its_abilities(classifier: Classifier) -> None:
    """Its estimators have the abilities that it declares."""
    plain, (side, labels) = plain_method(classifier=classifier), separable(0)
    fitted, test = trained(plain)
    margins, estimator, others = fitted.predict(test).margins, fitted.state["learnt"].estimator, {}
    if "gram" in classifier.abilities:
        clips = fitted.method.prepare(side)
        states = [plain.fit(given, labels) for given in (clips, clips.reused())]
        without, shared = (Answer.of(plain.predict(state, test)).margins for state in states)
        others["With `gram`"] = margins + shared - without
    if "pair_planes" in classifier.abilities:
        stored = FittedMethod.of_arrays(fitted.method, fitted.arrays())
        others["From `pair_planes`"] = stored.predict(test).margins
    if "pair_margins" in classifier.abilities and any(
        vote(estimator.pair_margins(side.features), 3) != estimator.predict(side.features)
    ):
        raise AssertionError("`predict` is not the vote of `pair_margins`.")
    if plain.shares_pairs:
        pairs = [trained(plain, classes=pair)[0] for pair in itertools.combinations(range(3), 2)]
        others["Without the third class"] = np.hstack([p.predict(test).margins for p in pairs])
    for how, other in others.items():
        if not np.allclose(other, margins, atol=0.02 * np.abs(margins).max()):
            raise AssertionError(f"{how}, the margins are different.")


def ranks_features(selector: Selector) -> None:
    """It gives each feature a merit, even a constant one, and ranks a telling feature first."""
    side, labels = separable(0)
    with np.errstate(all="ignore"):
        first, second = (
            np.asarray(selector.merits(side.features, labels), float) for _ in range(2)
        )
    if first.shape != side.features.shape[1:] or np.isnan(first).any():
        raise AssertionError(f"For {side.features.shape[1]} features it gave {first!r}.")
    if not np.array_equal(first, second):
        raise AssertionError("A second call gave other merits. Seed any randomness.")
    if first.argmax() < TELLING:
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
