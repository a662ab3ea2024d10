"""What feature sets from pretrained encoders share."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from xcorpus import FeatureExtractor, Floats
from xcorpus_whisper.checkpoints import Checkpoint, find


@dataclass
class Pretrained(FeatureExtractor):
    """A subclass gives `extract_batch`, and perhaps other `states` and another `recipe`."""

    architectures: ClassVar[Sequence[str]] = ("whisper", "wav2vec2", "hubert", "wavlm")
    batch_size = 32
    model: str = "openai/whisper-small"

    def __post_init__(self) -> None:
        if Checkpoint.is_folder(self.model):  # so that runs and models work from any folder
            self.model = str(Path(self.model).expanduser().resolve())

    @functools.cached_property
    def checkpoint(self) -> Checkpoint:
        """The weights that `model` names. Workers receive this, and so load the same ones."""
        return find(self.model, f"{self.name}.model", self.architectures)

    @property
    def recipe(self) -> str:
        """Change it when the same weights would give other values."""
        return "2"

    @property
    def version(self) -> str:  # type: ignore[override]
        return f"{self.recipe}+{self.checkpoint.revision}"

    def settings_for(self, version: str) -> Mapping[str, Any]:
        if Path(self.model).is_absolute():
            return {}
        return {"model": f"{self.model.partition('@')[0]}@{version.partition('+')[2]}"}

    def states(self) -> range:
        """List the states that are averaged: n is layer n's input, and the last is the output."""
        return range(self.checkpoint.layers + 1)

    def names(self) -> list[str]:
        return _names(self.states(), self.checkpoint.width)

    def groups(self) -> list[str]:
        return ["spectral"] * len(self.names())

    def extract(self, signal: Floats) -> Floats:
        return self.extract_batch([signal])[0]


@functools.cache
def _names(states: range, width: int) -> list[str]:
    return [f"layer{state}_{unit}" for state in states for unit in range(width)]
