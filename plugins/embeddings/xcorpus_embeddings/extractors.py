"""The feature set `embeddings`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from xcorpus import FeatureExtractor, Floats, hookimpl
from xcorpus_encoders import Pretrained


@dataclass
class Embeddings(Pretrained):
    """Every layer of a Whisper, wav2vec 2.0, HuBERT or WavLM encoder, averaged over the speech.

    `model` is a folder, a name on the Hugging Face hub, or NAME@REVISION.
    """

    name = "embeddings"

    def most_jobs(self) -> int:
        from xcorpus_embeddings import devices

        return devices.most_jobs(self.checkpoint)

    def extract_batch(self, signals: Sequence[Floats]) -> list[Floats]:
        from xcorpus_embeddings import batching

        return batching.embed(self.checkpoint, signals)


@hookimpl
def xcorpus_features() -> list[FeatureExtractor]:
    return [Embeddings()]
