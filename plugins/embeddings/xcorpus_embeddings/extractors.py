"""The feature sets `whisper` and `embeddings`."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from xcorpus import FeatureExtractor, Floats, hookimpl
from xcorpus_embeddings.checkpoints import Checkpoint, find

_RECIPE = 2  # raise it when the same weights would give other values


@dataclass
class Embeddings(FeatureExtractor):
    """Every layer of a Whisper, wav2vec 2.0, HuBERT or WavLM encoder, averaged over the speech.

    `model` is a folder, a name on the Hugging Face hub, or NAME@REVISION.
    """

    name = "embeddings"
    batch_size = 32
    model: str = "openai/whisper-small"

    @functools.cached_property
    def checkpoint(self) -> Checkpoint:
        """The weights that `model` names. Workers receive this, and so load the same ones."""
        return find(self.model, f"{self.name}.model")

    @property
    def version(self) -> str:  # type: ignore[override]
        return f"{_RECIPE}+{self.checkpoint.revision}"

    def names(self) -> list[str]:
        return _names(self.checkpoint.layers, self.checkpoint.width)

    def groups(self) -> list[str]:
        return ["spectral"] * len(self.names())

    def most_jobs(self) -> int:
        """How many processes have room for a copy of the model each."""
        from xcorpus_embeddings import devices

        return devices.most_jobs(self.checkpoint)

    def extract(self, signal: Floats) -> Floats:
        return self.extract_batch([signal])[0]

    def extract_batch(self, signals: Sequence[Floats]) -> list[Floats]:
        from xcorpus_embeddings import pooling

        return pooling.embed(self.checkpoint, signals)


@dataclass
class Whisper(Embeddings):
    """Every layer of Whisper's encoder, averaged over the speech."""

    name = "whisper"
    citation = (
        "Radford, Kim, Xu, Brockman, McLeavey and Sutskever, Robust Speech Recognition via "
        "Large-Scale Weak Supervision, ICML 2023"
    )


@functools.cache
def _names(layers: int, width: int) -> list[str]:
    return [f"layer{layer}_{unit}" for layer in range(layers + 1) for unit in range(width)]


@hookimpl
def xcorpus_features() -> list[FeatureExtractor]:
    return [Whisper(), Embeddings()]
