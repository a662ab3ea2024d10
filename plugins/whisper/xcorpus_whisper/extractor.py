"""The feature set `whisper`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import xcorpus
from xcorpus import FeatureExtractor, Floats, hookimpl
from xcorpus_whisper.pretrained import Pretrained

if TYPE_CHECKING:
    from xcorpus import Workers
    from xcorpus_whisper.encoder import Encoder

_EXACT, _QUICK = "2", "3"
_DEPTHS = 1 / 3, 0.6  # earlier layers know little of emotion, and later ones turn to the words
_PROCESS_BYTES = 400 * 2**20  # the libraries, the audio, and the activations of a 30 s window


@dataclass
class Whisper(Pretrained):
    """The middle layers of Whisper's encoder, averaged over the speech.

    `model` is a folder, a name on the Hugging Face hub, or NAME@REVISION. `exact` gives every layer
    in float32, where the default multiplies in 8 bits and standardises each layer's mean.
    """

    name = "whisper"
    citation = (
        "Radford, Kim, Xu, Brockman, McLeavey and Sutskever, Robust Speech Recognition via "
        "Large-Scale Weak Supervision, ICML 2023"
    )
    architectures = ("whisper",)
    exact: bool = False

    @property
    def recipe(self) -> str:
        return _EXACT if self.exact else _QUICK

    def settings_for(self, version: str) -> Mapping[str, Any]:
        return {**super().settings_for(version), "exact": version.startswith(f"{_EXACT}+")}

    def states(self) -> range:
        first, last = (max(1, round(depth * self.checkpoint.layers)) for depth in _DEPTHS)
        return super().states() if self.exact else range(first, last + 1)

    def set_up(self, workers: Workers) -> None:
        self._encoder().build(workers)

    def most_jobs(self) -> int:
        weights = 12 * max(self.states()) * self.checkpoint.width**2 * (4 if self.exact else 1)
        return max(1, xcorpus.free_memory() // (2 * weights + _PROCESS_BYTES))  # as read and packed

    def extract_batch(self, signals: Sequence[Floats]) -> list[Floats]:
        return self._encoder().embed(signals)

    def _encoder(self) -> Encoder:
        from xcorpus_whisper.encoder import Encoder

        return Encoder(self.checkpoint, self.states(), self.exact)


@hookimpl
def xcorpus_features() -> list[FeatureExtractor]:
    return [Whisper()]
