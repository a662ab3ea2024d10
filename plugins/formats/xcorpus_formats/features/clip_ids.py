"""The cheapest feature set, for those who need only what extraction learns about the audio."""

import numpy as np

from xcorpus import FeatureExtractor, Floats


class ClipIds(FeatureExtractor):
    """Extracting it finds the usable clips, their ids and their copies, as any run does."""

    name, version = "clip ids", "1"

    def names(self) -> list[str]:
        return ["zero"]

    def groups(self) -> list[str]:
        return ["spectral"]

    def extract(self, signal: Floats) -> Floats:
        return np.zeros(1, np.float32)
