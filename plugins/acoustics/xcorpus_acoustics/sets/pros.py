"""The prosodic set of Marchi et al. (2012)."""

from dataclasses import dataclass

import xcorpus_acoustics as acoustics
from xcorpus import FeatureExtractor, Floats, hookimpl
from xcorpus_acoustics.sets.feature_set import Block
from xcorpus_acoustics.sets.narrow_band import NarrowBandSet

_LEVELS = {name: name for name in ("mean", "stddev", "percentile1", "percentile99")}
_VOICED = {"length_mean": "run_mean", "length_stddev": "run_stddev", "share": "nonzero_share"}


@dataclass(frozen=True)
class Pros(NarrowBandSet):
    """Marchi's prosodic set: 15 features of loudness, energy, pitch and voiced segments."""

    name = "pros"
    citation = (
        "Marchi, Batliner, Schuller, Fridenzon, Tal and Golan, Speech, Emotion, Age, Language, "
        "Task, and Typicality: Trying to Disentangle Performance and Feature Relevance, 2012"
    )
    blocks = (
        Block(("loudness", "energy"), _LEVELS),
        Block(("f0",), _LEVELS, skip_zeros=True),
        Block(("voiced",), _VOICED),
    )

    def contours(self, signal: Floats) -> dict[str, Floats]:
        pitch = acoustics.world_pitch(signal, narrow_band=self.narrow_band)
        pitch = acoustics.smooth(pitch, skip_zeros=True)
        return {
            "loudness": acoustics.smooth(acoustics.loudness(signal)),
            "energy": acoustics.smooth(acoustics.rms_energy(signal)),
            "f0": pitch,
            "voiced": pitch,
        }

    def group(self, contour: str) -> str:
        return "prosodic"


@hookimpl
def xcorpus_features() -> list[FeatureExtractor]:
    return [Pros()]
