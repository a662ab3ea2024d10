"""What normalisers, adapters and methods must do. A check's docstring is what users see."""

import numpy as np

from xcorpus import (
    Adapter,
    Clips,
    Components,
    Experiment,
    FittedMethod,
    Floats,
    Method,
    Normalizer,
    Pipeline,
    Side,
)
from xcorpus.testing.fitting import plain_method, separable, trained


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
    """It gives what a run needs."""
    side, labels = separable(0)
    pipeline = Pipeline(normalizer, plain_method())
    with np.errstate(all="ignore"):
        clips = pipeline.prepare(side)
        pipeline.fit(clips, np.arange(60), labels[:60]).predict(clips, np.arange(60, 90))


def labels_every_row(adapter: Adapter) -> None:
    """It gives every test clip a known class, the same each time, even if there is only one."""
    fitted, test = trained(plain_method(adapter=adapter))
    for rows in (np.arange(1), np.arange(30)):
        first, second = (fitted.predict(test, rows).labels for _ in range(2))
        if not np.array_equal(first, second):
            raise AssertionError("A second call gave other labels. Seed any randomness.")


def is_blind_to_sorting(adapter: Adapter) -> None:
    """It gives each clip the same class whether or not the test table is sorted by class."""
    fitted, test = trained(plain_method(adapter=adapter))
    order = separable(1)[1].argsort(kind="stable")
    if (fitted.predict(test).labels[order] != fitted.predict(test, order).labels).any():
        raise AssertionError("Sorted clips got other classes. Keep nothing between calls.")


def learns(method: Method) -> None:
    """It learns classes that lie far apart, the same each time, and says if the seed matters."""
    answers = [fitted.predict(test) for fitted, test in (_trained(method, n) for n in (0, 0, 1))]
    if (right := np.mean(answers[0].labels.round() == separable(1)[1])) < 0.8:
        raise AssertionError(f"It got {right:.0%} of three well-separated classes right.")
    first, again, reseeded = (answer.margins for answer in answers)
    if not np.allclose(first, again, atol=1e-5):
        raise AssertionError("A second fit gave other scores. Draw only from `train.seed`.")
    moved = not np.allclose(first, reseeded, atol=0.02 * np.abs(first).max(initial=0))
    if moved and not method.random:
        raise AssertionError("Another seed gave other scores. Declare `random = True`.")


def declares_its_use_of_test_audio(method: Method) -> None:
    """It judges each clip by itself, unless it says that it uses the test audio."""
    fitted, test = _trained(method)
    alone, together = fitted.predict(test, np.arange(1)).margins, fitted.predict(test).margins[:1]
    if not (method.uses_test_audio or np.allclose(alone, together, atol=1e-3)):
        raise AssertionError("Other clips changed a clip's scores. Set `uses_test_audio = True`.")


def can_be_stored(method: Method) -> None:
    """It gives the same after its state has been saved as arrays and loaded."""
    fitted, test = _trained(method)
    if method.teaches:
        fitted = fitted.taught(test, np.arange(12), separable(1)[1][:12], np.arange(12, 90))
    stored = FittedMethod.of_arrays(fitted.method, fitted.arrays())
    if not np.allclose(stored.predict(test).margins, fitted.predict(test).margins, atol=1e-3):
        raise AssertionError("The loaded state gave other scores. `load` must undo `save`.")


def _trained(method: Method, seed: int = 0) -> tuple[FittedMethod, Clips]:
    method = method.for_run(Experiment((), seed=seed), Components())
    return trained(plain_method() if method.wraps else None, [method], seed)


NORMALIZER = (
    keeps_the_shape_and_stays_finite,
    is_deterministic,
    ignores_the_order_of_rows,
    works_with_a_classifier,
)
ADAPTER = (labels_every_row, is_blind_to_sorting)
METHOD = (learns, declares_its_use_of_test_audio, can_be_stored)


def _side() -> Side:
    """Two corpora with their speakers' rows mixed. Column 0 is constant; speaker 6 has one clip."""
    random = np.random.default_rng(0)
    speakers = random.permutation(np.r_[np.arange(60) % 6, 6])
    features = random.normal(size=(61, 5)).astype(np.float32)
    features[:, 0] = 7
    return Side(features, speakers, speakers % 2)
