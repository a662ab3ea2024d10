"""A clip's manner of speaking in a few plain numbers, and whether it is speech at all."""

import dataclasses

import numpy as np
import pandas as pd

import xcorpus
import xcorpus_acoustics
from xcorpus import Corpora, FeatureExtractor, Floats, Workers

MEASURES = ("pitch", "melody", "energy", "tempo")
"""Median pitch and its interquartile range in semitones, level in dB, and syllables a second."""

_LEAST_VOICED = 0.05  # seconds without a break
_LEAST_SWING = 4.0  # dB between loud and quiet frames: steady noise, hums and beeps have less
_LEAST_MELODY = 0.3  # semitones between the highest and lowest pitch
_SYLLABLE_DIP = 3.0  # dB


class Manner(FeatureExtractor):
    """Not offered as a feature set; being an extractor gets it the cache and the workers."""

    name, version = "manner", "1"

    def names(self) -> list[str]:
        return [*MEASURES, "speech"]

    def groups(self) -> list[str]:
        return ["prosodic"] * len(self.names())

    def extract(self, signal: Floats) -> Floats:
        from scipy.signal import find_peaks

        rate = xcorpus_acoustics.FRAME_RATE
        hertz = xcorpus_acoustics.world_pitch(signal)
        voiced = np.flatnonzero(hertz > 0)
        run = round(_LEAST_VOICED * rate)
        if not (voiced[run - 1 :] - voiced[: max(0, len(voiced) - run + 1)] == run - 1).any():
            return np.zeros(len(self.names()), np.float32)
        level = _level(signal)
        lowest, low, median, high, highest = np.percentile(
            12 * np.log2(hertz[voiced]), [5, 25, 50, 75, 95]
        )
        whitened = np.diff(signal, prepend=signal[:1])  # rumble alone makes the level swing
        swing = np.ptp(np.percentile(_level(whitened), [5, 95]))
        peaks = find_peaks(level, prominence=_SYLLABLE_DIP, distance=rate // 10)[0]
        syllables = max(1, int(np.isin(peaks, voiced).sum()))
        tempo = syllables * rate / (voiced[-1] - voiced[0] + 1)
        short = len(hertz) < 0.3 * rate  # a clipped word need not swing
        speech = (swing >= _LEAST_SWING or short) and highest - lowest >= _LEAST_MELODY
        return np.array([median, high - low, np.median(level[voiced]), tempo, speech], np.float32)


def measure(corpora: Corpora, workers: Workers) -> pd.DataFrame:
    """Give the measures for each utterance. They are missing where there is no speech."""
    numbered = corpora.utterances.assign(row=range(len(corpora.utterances)))
    found = xcorpus.extract_features(
        dataclasses.replace(corpora, utterances=numbered),
        xcorpus.FeatureSet([Manner()]),
        workers,
        lenient=True,
    )
    table = pd.DataFrame(found.matrix, found.corpora.utterances["row"], Manner().names(), float)
    return table.loc[table["speech"] > 0, list(MEASURES)].reindex(range(len(numbered)))


def _level(signal: Floats) -> Floats:
    """Give each frame's level in dB, over 50 ms."""
    power = np.convolve(xcorpus_acoustics.rms_energy(signal) ** 2, np.ones(5) / 5, "valid")
    return np.asarray(10 * np.log10(np.pad(power, 2, "edge") + 1e-12), np.float32)
