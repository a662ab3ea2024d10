"""The FeatureExtractor hook: a signal becomes a vector."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from xcorpus.hooks.component import Component, Floats

if TYPE_CHECKING:
    from pandas import DataFrame

    from xcorpus.system.workers import Workers

SAMPLE_RATE = 16_000
"""Hertz, of every signal that an extractor gets."""


class FeatureExtractor(Component, Protocol):
    """Turns a signal into a vector. The cache trusts `version`: raise it when values change.

    ```python
    class Level(xcorpus.FeatureExtractor):
        "The level in decibels."

        name, version = "level", "1"

        def names(self):
            return ["level"]

        def groups(self):
            return ["prosodic"]

        def extract(self, signal):  # (samples,) to (features,)
            return [10 * np.log10(np.mean(signal**2) + 1e-12)]
    ```
    """

    version: str
    batch_size: int = 1
    """How many signals `extract_batch` gains from seeing at once."""
    as_saved: bool = False
    """Whether it gets the DC offset, and with the pauses any padding, to match another program."""
    ignores_gain: bool = False
    """Whether a louder copy gives the same values. If not, a model brings clips to one level."""

    def names(self) -> Sequence[str]:
        """Name each feature."""

    def groups(self) -> Sequence[str]:
        """Give each feature's group: `prosodic`, `spectral` or `voice quality`."""

    def extract(self, signal: Floats) -> Floats:
        """Describe 16 kHz mono audio that lasts 100 ms or more. Every value must be finite."""

    def extract_batch(self, signals: Sequence[Floats]) -> Sequence[Floats]:
        """Give what `extract` gives for each signal."""
        return [self.extract(signal) for signal in signals]

    def covering(self, others: Sequence[FeatureExtractor]) -> FeatureExtractor:
        """Give an extractor that has its features and those of its namesakes in the run.

        That one is run and cached in its place, as when one pass gives several layers.
        """
        return self

    def look_up(self, utterances: DataFrame) -> Floats | None:
        """Give the usable clips' vectors, if they were made elsewhere and not from the audio."""
        return None

    def set_up(self, workers: Workers) -> None:
        """Do slow work once before local workers start, such as fetching a model."""
        return

    def settings_for(self, version: str) -> Mapping[str, Any]:
        """Give the settings under which it has this `version`, such as a model's commit.

        Stored models use them, and so do not move with a default or a download.
        """
        return {}

    def most_jobs(self) -> int | None:
        """Limit how many processes extract at once on a machine, as for a large model or a GPU."""
        return None
