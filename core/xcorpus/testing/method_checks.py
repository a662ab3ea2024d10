"""What normalisers, evaluators and adapters must do. A check's docstring is what users see."""

from dataclasses import replace

import numpy as np

from xcorpus.evaluation.plan import proposed_splits
from xcorpus.experiment import LONE_NORMALIZER, Experiment
from xcorpus.hooks.component import Floats
from xcorpus.hooks.evaluator import Evaluator
from xcorpus.hooks.normalizer import Normalizer, Side
from xcorpus.hooks.others import Adapter
from xcorpus.hooks.settings import Components
from xcorpus.testing.examples import example_utterances
from xcorpus.training.learning import Learner
from xcorpus.training.method import Method


def keeps_the_shape_and_stays_finite(normalizer: Normalizer) -> None:
    """It keeps the shape, and stays finite for a constant column and a speaker with one clip."""
    side = _side()
    with np.errstate(all="ignore"):
        result = np.asarray(normalizer.normalize(*side))
    if result.shape != side.features.shape:
        raise AssertionError(f"It turned shape {side.features.shape} into {result.shape}.")
    if not np.isfinite(result).all():
        where = "the constant column" if np.isfinite(result[:, 1:]).all() else "its result"
        raise AssertionError(f"There is NaN or infinity in {where}. Do not divide by zero.")


def is_deterministic(normalizer: Normalizer) -> None:
    """It gives the same each time, and leaves its input alone."""
    side = _side()
    first = np.array(normalizer.normalize(*side))
    if not np.array_equal(side.features, _side().features):
        raise AssertionError("It wrote into the features that it was given. Return a new array.")
    if not np.array_equal(first, normalizer.normalize(*side), equal_nan=True):
        raise AssertionError("A second call gave other values. Seed any randomness.")


def ignores_the_order_of_rows(normalizer: Normalizer) -> None:
    """It does not depend on the order of the clips."""
    forward: Floats = normalizer.normalize(*_side())
    backward = normalizer.normalize(*(np.ascontiguousarray(part[::-1]) for part in _side()))
    if not np.allclose(forward, backward[::-1], atol=1e-3, equal_nan=True):
        raise AssertionError("Reversed rows gave other values. Return rows in the order given.")


def works_with_a_classifier(normalizer: Normalizer) -> None:
    """Its `refine`, `gauge` and `trust`, if it has them, give what a run needs."""
    side, components = _side(), Components()
    labels = np.arange(len(side.features)) % 3
    side.features[:, 1] += 3 * labels
    method = Method(normalizer, Learner.of(Experiment(()), components))
    if method.normalizer.blends:
        method = replace(method, lone=method.alone(components))
    with np.errstate(all="ignore"):
        clips, (train, test) = (
            method.prepare(side),
            (np.flatnonzero(side.corpora == n) for n in (0, 1)),
        )
        method.fit(clips, train, labels[train]).predict(clips, test)


def keeps_speakers_apart(evaluator: Evaluator) -> None:
    """No speaker is on both sides of a fold."""
    table = example_utterances()
    for split in proposed_splits(evaluator, table):
        for train, test in split.folds:
            if both := set(table["person"].iloc[train]) & set(table["person"].iloc[test]):
                raise AssertionError(
                    f"The speaker {min(both)} is on both sides when testing on {split.test}. "
                    "Split by the column `person`."
                )


def names_its_splits_truly(evaluator: Evaluator) -> None:
    """Its folds have two sides, from the corpora that it names, and test no clip twice."""
    table = example_utterances()
    if not (splits := list(proposed_splits(evaluator, table))):
        raise AssertionError("It made no split of three corpora with six speakers each.")
    for split in splits:
        tested = [row for _, test in split.folds for row in table.index[test]]
        if not tested or len(set(tested)) < len(tested):
            raise AssertionError(f"It tests no clip of {split.test}, or one twice.")
        for fold in split.folds:
            for rows, named in zip(fold, (split.train, (split.test,)), strict=True):
                if not (found := set(table["corpus"].iloc[rows])) or not found <= set(named):
                    raise AssertionError(f"A side named {named} has rows of {found or 'nothing'}.")


def repeats_its_splits(evaluator: Evaluator) -> None:
    """Its splits need no labels, and are the same each time."""
    first, second = (
        [[list(rows) for fold in split.folds for rows in fold] for split in splits]
        for splits in (proposed_splits(evaluator, example_utterances()) for _ in range(2))
    )
    if first != second:
        raise AssertionError("They changed. Seed any randomness.")


def labels_every_row(adapter: Adapter) -> None:
    """It gives every test clip a known class, the same each time, even if there is only one."""
    train, labels = _side(), np.arange(len(_side().features)) % 3
    train.features[:, 1] += 3 * labels
    learn = Learner.of(Experiment(()), Components())
    for rows in (slice(1), slice(30)):
        test = Side(train.features[rows] + 1, train.speakers[rows] + 9, 0 * train.corpora[rows] + 2)
        first, second = (adapter.predict(learn, train, labels, test) for _ in range(2))
        if np.shape(first) != test.speakers.shape or not np.isin(first, labels).all():
            raise AssertionError(f"For {len(test.speakers)} clips it gave {first!r}.")
        if not np.array_equal(first, second):
            raise AssertionError("A second call gave other labels. Seed any randomness.")


def is_blind_to_sorting(adapter: Adapter) -> None:
    """It gives each clip the same class whether or not the test table is sorted by class."""
    side, labels = _side(), np.arange(len(_side().features)) % 3
    side.features[:, 1] += labels
    components = Components()
    learner = Learner.of(Experiment(()), components)
    method = Method(components.get("normalizer", LONE_NORMALIZER), learner, adapter)
    clips, (train, test) = method.prepare(side), (np.flatnonzero(side.corpora == n) for n in (0, 1))
    fitted, order = method.fit(clips, train, labels[train]), labels[test].argsort(kind="stable")
    if (
        fitted.predict(clips, test).labels[order] != fitted.predict(clips, test[order]).labels
    ).any():
        raise AssertionError("Sorted clips got other classes. Keep nothing between calls.")


NORMALIZER = (
    keeps_the_shape_and_stays_finite,
    is_deterministic,
    ignores_the_order_of_rows,
    works_with_a_classifier,
)
EVALUATOR = (keeps_speakers_apart, names_its_splits_truly, repeats_its_splits)
ADAPTER = (labels_every_row, is_blind_to_sorting)


def _side() -> Side:
    """Two corpora with their speakers' rows mixed. Column 0 is constant; speaker 6 has one clip."""
    random = np.random.default_rng(0)
    speakers = random.permutation(np.r_[np.arange(60) % 6, 6])
    features = random.normal(size=(61, 5)).astype(np.float32)
    features[:, 0] = 7
    return Side(features, speakers, speakers % 2)
