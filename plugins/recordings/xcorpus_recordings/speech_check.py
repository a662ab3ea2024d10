"""Whether a clip holds speech, as one more feature."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

import xcorpus
import xcorpus_acoustics
from xcorpus import FeatureExtractor, FeatureSet, Floats, Workers
from xcorpus_recordings.many.remembering import digest_of


class SpeechCheck(FeatureExtractor):
    """1 for speech, and otherwise 0. Being an extractor gets it the cache and the workers."""

    name, version = "signs of speech", "2"

    def names(self) -> list[str]:
        return ["speech"]

    def groups(self) -> list[str]:
        return ["prosodic"]

    def extract(self, signal: Floats) -> Floats:
        return np.array([xcorpus_acoustics.is_speech(signal)], np.float32)


class _Checking(FeatureExtractor):
    """An extractor's values and then the check's, from one decoding."""

    def __init__(self, part: FeatureExtractor) -> None:
        self._part, self.name, self.batch_size = part, part.name, part.batch_size
        self.version = digest_of(part.version, xcorpus.settings_of(part), SpeechCheck.version)

    def names(self) -> list[str]:
        return [*self._part.names(), SpeechCheck.name]

    def groups(self) -> list[str]:
        return [*self._part.groups(), *SpeechCheck().groups()]

    def extract(self, signal: Floats) -> Floats:
        return self.extract_batch([signal])[0]

    def extract_batch(self, signals: Sequence[Floats]) -> list[Floats]:
        checks = SpeechCheck().extract_batch(signals)  # first: the part may change the signals
        return list(map(np.append, self._part.extract_batch(signals), checks))

    def set_up(self, workers: Workers) -> None:
        self._part.set_up(workers)

    def most_jobs(self) -> int | None:
        return self._part.most_jobs()


def in_fewer_passes(checked: FeatureSet) -> FeatureSet:
    """Give the same values as a set that ends with the check, which joins the first part.

    Each part is a pass over the files. One that hears another signal, or none, stays apart.
    """
    first, *others, _ = checked.parts
    if first.as_saved or type(first).look_up is not FeatureExtractor.look_up:
        return checked
    columns = checked.columns
    if others:
        check, width = len(first.names()), sum(len(part.names()) for part in checked.parts)
        places = [*range(check), *range(check + 1, width), check]
        columns = tuple(places[column] for column in columns or range(width))
    return replace(checked, parts=[_Checking(first), *others], columns=columns)
