"""The FeatureExtractor hook: a signal becomes a vector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from xcorpus.hooks.component import Component, Floats

SAMPLE_RATE = 16_000


class FeatureExtractor(Component, Protocol):
    """Turns a signal into a vector. The cache trusts `version`: raise it when values change."""

    version: str
    batch_size: int = 1
    """How many signals `extract_batch` gains from seeing at once."""
    as_saved: bool = False
    """Whether it gets the DC offset, and with the pauses any padding, to match another program."""

    def names(self) -> Sequence[str]:
        """Name each feature."""

    def groups(self) -> Sequence[str]:
        """Give each feature's group: `prosodic`, `spectral` or `voice quality`."""

    def extract(self, signal: Floats) -> Floats:
        """Describe 16 kHz mono audio that lasts 100 ms or more. Every value must be finite."""

    def extract_batch(self, signals: Sequence[Floats]) -> Sequence[Floats]:
        """Give what `extract` gives for each signal."""
        return [self.extract(signal) for signal in signals]

    def most_jobs(self) -> int | None:
        """Limit how many processes extract at once on this machine, as for a large model."""
        return None
