"""What every feature extractor must do. A check's docstring is what users see."""

import functools
from collections import Counter

import numpy as np

from xcorpus.features.extractor_calls import checked_vectors
from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import FeatureExtractor
from xcorpus.system.workers import Workers
from xcorpus.testing.examples import buzz, hard_audio

_GROUPS = ("prosodic", "spectral", "voice quality")


def describes_its_features(extractor: FeatureExtractor) -> None:
    """It has a version, and a distinct name and a group for each feature."""
    names, groups = list(extractor.names()), list(extractor.groups())
    if not isinstance(getattr(extractor, "version", None), str):
        raise AssertionError('Set version = "1", and raise it whenever the values change.')
    if twice := [
        name for name, count in Counter(["file", "speaker", "emotion", *names]).items() if count > 1
    ]:
        raise AssertionError(f"The name '{twice[0]}' is used twice, or is a column of the clip.")
    if not names or len(groups) != len(names):
        raise AssertionError(f"It has {len(names)} names and {len(groups)} groups.")
    if unknown := set(groups) - set(_GROUPS):
        raise AssertionError(f"The group '{min(unknown)}' is not one of {', '.join(_GROUPS)}.")


def is_deterministic(extractor: FeatureExtractor) -> None:
    """It gives one value per name, the same each time, and leaves its input alone."""
    signal = buzz()
    first, _, again = (_alone(extractor, [given])[0] for given in (signal, buzz(220), buzz()))
    _same(extractor, first, again, 0, "on a second call. Seed any randomness and keep no state")
    if not np.array_equal(signal, buzz()):
        raise AssertionError("It wrote into the signal that it was given. Work on a copy.")


def is_finite(extractor: FeatureExtractor) -> None:
    """It is finite on hard audio."""
    with np.errstate(all="ignore"):
        for description, signal in hard_audio().items():
            checked_vectors(extractor, [signal], [description])


def ignores_its_batch(extractor: FeatureExtractor) -> None:
    """It gives the same in a batch as alone."""
    batch = checked_vectors(extractor, _signals(), ["a voiced sound"] * len(_signals()))
    for signal, together in zip(_signals(), batch, strict=True):
        alone = np.asarray(extractor.extract(signal))
        _same(extractor, alone, together, 1e-3, "in a batch. Keep padding out of the result")


def works_in_a_worker(extractor: FeatureExtractor) -> None:
    """It gives the same in a worker process."""
    work = functools.partial(_alone, extractor)
    ((_, there),) = Workers(jobs=1).in_processes(work, [buzz()], 1)
    if there is None:
        raise AssertionError("The worker died. Can another process import and unpickle it?")
    _same(extractor, work([buzz()])[0], there, 1e-3, "in another process")


FEATURES = (
    describes_its_features,
    is_deterministic,
    is_finite,
    ignores_its_batch,
    works_in_a_worker,
)


def _signals() -> list[Floats]:
    return [buzz(120, 0.3), buzz(200, 1.1), buzz(160, 0.3)]


def _alone(extractor: FeatureExtractor, signals: list[Floats]) -> list[Floats]:
    return [checked_vectors(extractor, [signal], ["a voiced sound"])[0] for signal in signals]


def _same(extractor: FeatureExtractor, a: Floats, b: Floats, tolerance: float, when: str) -> None:
    typical = float(np.median(np.abs(a)))
    if not (close := np.isclose(a, b, tolerance, tolerance * typical)).all():
        at = int(close.argmin())
        raise AssertionError(f"'{extractor.names()[at]}' was {a[at]:.6g}, but {b[at]:.6g} {when}.")
