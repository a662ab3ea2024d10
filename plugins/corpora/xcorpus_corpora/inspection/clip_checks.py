"""Listens to a clip for speech. This is all that a worker of `xc inspect` imports."""

import numpy as np

import xcorpus_acoustics
from xcorpus import FeatureExtractor, Floats


class VoiceCheck(FeatureExtractor):
    """Whether a clip is speech, and whether it is at least voiced.

    It is not offered as a feature set. Being an extractor gets it the cache and the workers.
    """

    name, version = "inspection", "2"

    def names(self) -> list[str]:
        return ["speech", "voiced"]

    def groups(self) -> list[str]:
        return ["prosodic", "prosodic"]

    def extract(self, signal: Floats) -> Floats:
        speech = xcorpus_acoustics.is_speech(signal)
        return np.array([speech, speech or xcorpus_acoustics.is_voiced(signal)], np.float32)
