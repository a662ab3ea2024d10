"""Keeps a recording's gain from a model's features."""

from dataclasses import replace
from typing import Any

import numpy as np

from xcorpus import Condition, Degradation, FeatureSet, Floats

LEVEL = 0.05
"""The RMS to which new models bring each clip: 26 dB below full scale, as is usual for speech."""


class Level(Degradation):
    """Brings every clip to the RMS that is its amount."""

    name = "level"

    def degrade(self, signal: Floats, amount: float, random: Any) -> Any:
        return signal * (amount / max(signal.std(dtype=np.float64), 1e-30))


def levelled(features: FeatureSet, level: float | None) -> FeatureSet:
    """Let each part that would hear the gain get every clip at one level."""
    if level is None:
        return features
    condition = Condition(Level.name, Level(), level)
    parts = [part if part.ignores_gain else condition.before(part, 0) for part in features.parts]
    return replace(features, parts=parts)
