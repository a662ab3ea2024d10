"""Components for tests. They live in a module so that worker processes can import them."""

import os
import signal as signals
import time
from dataclasses import dataclass

import numpy as np

from xcorpus import FeatureExtractor, hookimpl


@dataclass
class Bands(FeatureExtractor):
    """Log energy in bands up to 2 kHz."""

    name = "bands"
    version = "1"
    count: int = 16
    delay: float = 0.0

    def names(self):
        return [f"band{n}" for n in range(self.count)]

    def groups(self):
        return ["spectral"] * self.count

    def extract(self, signal):
        time.sleep(self.delay)
        power = np.abs(np.fft.rfft(signal)) ** 2 / len(signal) ** 2
        bands = np.array_split(power[: len(power) // 4], self.count)
        return np.log([band.sum() + 1e-9 for band in bands]).astype(np.float32)


class Fragile(Bands):
    """Like `bands`, but a clip of exactly 0.5 s kills its process."""

    name = "fragile"

    def extract(self, signal):
        if len(signal) == 8000:
            os.kill(os.getpid(), signals.SIGKILL)
        return super().extract(signal)


@hookimpl
def xcorpus_features():
    return [Bands(), Fragile()]
