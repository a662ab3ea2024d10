"""The Degradation hook: what `--degrade` and `--augment` do to audio."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from xcorpus.hooks.component import Component, Floats

if TYPE_CHECKING:
    import numpy as np


class Degradation(Component, Protocol):
    """Spoils a signal by some amount. The cache trusts `version`: raise it when the sound changes.

    ```python
    class Quiet(xcorpus.Degradation):
        "Lowers the level."

        name, version, unit, limits = "quiet", "1", "dB", (0, 60)

        def degrade(self, signal, amount, random):
            return signal * 10 ** (-amount / 20)
    ```
    """

    version: str = "1"
    unit: str = ""
    """Of the amount in `NAME:AMOUNT`."""
    limits: tuple[float, float] | None = None
    """The least and the greatest amount. Without them it takes none, and is given 0."""

    def degrade(self, signal: Floats, amount: float, random: np.random.Generator) -> Floats:
        """Give as many finite samples at 16 kHz. Draw only from `random`."""
