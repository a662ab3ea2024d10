"""What feature sets from pretrained encoders share."""

from __future__ import annotations

import copy
import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import xcorpus
from xcorpus import FeatureExtractor, Floats, XcError

if TYPE_CHECKING:
    from xcorpus import Workers
    from xcorpus_encoders.checkpoints import Checkpoint
    from xcorpus_encoders.encoder import Encoder
    from xcorpus_encoders.network import Network

_PROCESS_BYTES = 400 * 2**20  # the libraries, the audio, and the activations of the longest window


@dataclass
class Pretrained(FeatureExtractor):
    """A subclass gives `extract_batch`, and perhaps other `states` and another `recipe`."""

    architectures: ClassVar[Sequence[str]] = ("whisper", "wav2vec2", "hubert", "wavlm")
    batch_size = 32
    model: str = "openai/whisper-small"

    def __post_init__(self) -> None:
        if (folder := Path(self.model).expanduser()).is_dir():
            self.model = str(folder.resolve())  # so that runs and models work from any folder

    @functools.cached_property
    def checkpoint(self) -> Checkpoint:
        """The weights that `model` names. Workers receive this, and so load the same ones."""
        from xcorpus_encoders.checkpoints import find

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

    def states(self) -> Sequence[int]:
        """List the states that are averaged: n is the nth layer's output, and 0 the input."""
        return range(self.checkpoint.layers + 1)

    def names(self) -> list[str]:
        return self._names("layer")

    def groups(self) -> list[str]:
        return ["spectral"] * len(self.names())

    def extract(self, signal: Floats) -> Floats:
        return self.extract_batch([signal])[0]

    def _names(self, word: str) -> list[str]:
        return _names(word, tuple(self.states()), self.checkpoint.width)


@dataclass
class OnnxEncoder(Pretrained):
    """An encoder on ONNX Runtime. A subclass gives its `network`, and a default for `layers`."""

    exact: bool = False
    """Whether products are in float32 and not in 8 bits."""
    layers: tuple[int, ...] = ()

    def network(self) -> Network:
        """Give the encoder's architecture, with `self.checkpoint`."""
        raise NotImplementedError

    @property
    def standardizes(self) -> bool:
        """Whether each state's mean is standardised: its size says little about the emotion."""
        return True

    @property
    def cuts_silence(self) -> bool:
        """Whether digital silence within a clip is cut out before it is encoded."""
        return False

    def states(self) -> Sequence[int]:
        depth = self.checkpoint.layers
        if not self.layers or not all(0 <= layer <= depth for layer in self.layers):
            raise XcError(
                f"{self.name}.layers must be numbers from 0 to {depth}, the depth of "
                f"{self.checkpoint.source}, not '{','.join(map(str, self.layers))}'."
            )
        return sorted(set(self.layers))

    def covering(self, others: Sequence[FeatureExtractor]) -> FeatureExtractor:
        """Give one pass that has the states of all who differ from this in `layers` alone."""
        settings = xcorpus.settings_of(self)
        siblings = [
            other
            for other in others
            if isinstance(other, OnnxEncoder)
            and other.layers != self.layers
            and xcorpus.settings_of(other) | {"layers": self.layers} == settings
        ]
        if not siblings:
            return self
        wider = copy.copy(self)  # which keeps the checkpoint
        wider.layers = tuple(
            sorted({state for each in (self, *siblings) for state in each.states()})
        )
        return wider

    def set_up(self, workers: Workers) -> None:
        self._encoder().build(workers)

    def most_jobs(self) -> int:
        weights = self.network().layer_size * max(self.states()) * self.checkpoint.width**2
        size = 2 * weights * (4 if self.exact else 1)  # as read and as packed
        return max(1, xcorpus.free_memory() // (size + _PROCESS_BYTES))

    def extract_batch(self, signals: Sequence[Floats]) -> list[Floats]:
        from xcorpus_encoders.silence import without_silence

        if self.cuts_silence:
            signals = list(map(without_silence, signals))
        means = self._encoder().embed(signals)
        return [self._standardized(mean) for mean in means] if self.standardizes else means

    def _encoder(self) -> Encoder:
        from xcorpus_encoders.encoder import Encoder
        from xcorpus_encoders.runtime import safe_products

        products = "float32" if self.exact else safe_products()
        return Encoder(self.network(), tuple(self.states()), products)

    def _standardized(self, mean: Floats) -> Floats:
        states = mean.reshape(-1, self.checkpoint.width)
        states = states - states.mean(axis=1, keepdims=True)
        scaled: Floats = states / (states.std(axis=1, keepdims=True) + 1e-12)
        return scaled.ravel()


@functools.cache
def _names(word: str, states: tuple[int, ...], width: int) -> list[str]:
    return [f"{word}{state}_{unit}" for state in states for unit in range(width)]
