"""A clip's manner of speaking in a few plain numbers.

It is not offered as a feature set. Being an extractor gets it the cache and the workers.
"""

import numpy as np

import xcorpus
import xcorpus_acoustics
from xcorpus import Corpora, FeatureExtractor, Floats, Workers

MEASURES = ("pitch", "melody", "energy", "tempo")
"""Median pitch and its interquartile range in semitones, level in dB, and syllables a second."""

_SYLLABLE_DIP = 3.0  # dB


class Manner(FeatureExtractor):
    """The `MEASURES`, which are all 0 for a clip without voicing."""

    name, version = "pitch, energy and tempo", "3"

    def names(self) -> list[str]:
        return list(MEASURES)

    def groups(self) -> list[str]:
        return ["prosodic"] * len(MEASURES)

    def extract(self, signal: Floats) -> Floats:
        from scipy.signal import find_peaks

        rate, hertz = xcorpus_acoustics.FRAME_RATE, xcorpus_acoustics.world_pitch(signal)
        if not len(voiced := np.flatnonzero(hertz > 0)):
            return np.zeros(len(MEASURES), np.float32)
        level = xcorpus_acoustics.level(signal)
        low, median, high = np.percentile(12 * np.log2(hertz[voiced]), [25, 50, 75])
        peaks = find_peaks(level, prominence=_SYLLABLE_DIP, distance=rate // 10)[0]
        syllables = max(1, int(np.isin(peaks, voiced).sum()))
        tempo = syllables * rate / (voiced[-1] - voiced[0] + 1)
        return np.array([median, high - low, np.median(level[voiced]), tempo], np.float32)


def described(
    extractor: FeatureExtractor, corpora: Corpora, keep_pauses: bool, workers: Workers
) -> Floats:
    """Give a row for each utterance. One that has become unusable gets zeros."""
    chosen = xcorpus.FeatureSet([extractor], keep_pauses)
    found = xcorpus.extract_features(corpora, chosen, workers, lenient=True)
    matrix = np.zeros((len(corpora.utterances), found.matrix.shape[1]), np.float32)
    matrix[found.kept] = found.matrix
    return matrix
