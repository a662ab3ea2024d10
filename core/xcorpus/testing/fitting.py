"""A small problem, and pipelines that are fitted on it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from xcorpus import (
    Clips,
    Components,
    Experiment,
    FittedMethod,
    Ids,
    Method,
    Pipeline,
    Side,
    plugins,
)
from xcorpus.testing.examples import example_utterances

TELLING = 3
"""The first of the columns that carry the class."""


def separable(seed: int) -> tuple[Side, Ids]:
    """Give clips of three corpora with a constant column, two of noise, and one for each class."""
    labels, speakers = np.arange(90) % 3, np.arange(90) // 15
    features = np.random.default_rng(seed).normal(0, 0.4, (90, TELLING + 3))
    features[:, 0] = 0
    features[:, TELLING:] += 2 * np.eye(3)[labels] - 0.7
    return Side(features.astype(np.float32), speakers, speakers // 2), labels


class _Given(Components):
    """Hands out some components in place of the registry's."""

    def __init__(self, given: dict[str, Any]) -> None:
        super().__init__()
        self._given = given

    def get(self, kind: str, name: str) -> Any:
        return self._given.get(kind) or super().get(kind, name)


def plain_method(seed: int = 0, *, tune: bool = False, **components: Any) -> Method:
    """Give the plain method with a `classifier` or an `adapter` that need not be installed."""
    adapt = "given" if components.get("adapter") else None
    experiment = Experiment((), seed=seed, tune=tune, adapt=adapt)
    method: Method = plugins().get("method", "plain").for_run(experiment, _Given(components))
    return method


def trained(
    plain: Method | None, methods: Sequence[Method] = (), seed: int = 0, classes: Sequence[int] = ()
) -> tuple[FittedMethod, Clips]:
    """Fit on `separable(0)`, or on some classes of it, and give `separable(1)` to be judged."""
    pipeline = Pipeline(plugins().get("normalizer", "none"), plain, methods, seed=seed)
    side, labels = separable(0)
    labels = np.where(np.isin(labels, classes or labels), labels, -1)
    clips = replace(pipeline.prepare(side), classes=("anger", "neutral", "sadness"))
    if any(method.rates for method in methods):
        table = example_utterances().assign(arousal_rating=0.5)
        (rating,) = plugins().get("task", "ratings").problems(table, table, (), table)
        clips, labels = replace(clips, rating=rating), labels.astype(float)
    fitted = pipeline.fit(clips, np.arange(len(labels)), labels)
    return fitted, pipeline.prepare(separable(1)[0])
