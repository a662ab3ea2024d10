"""Formats as a stranger would write them. Workers import them from here."""

import numpy as np
import pandas as pd
import soundfile

import xcorpus


class Npy(xcorpus.AudioFormat):
    """NumPy's files, at 16 kHz."""

    name, extensions = "npy", [".npy"]

    def read(self, file):
        return np.load(file), 16_000


class Backwards(xcorpus.AudioFormat):
    name, extensions = "backwards", [".WAV"]

    def read(self, file):
        samples, rate = soundfile.read(file)
        return samples[::-1], rate


class Spaced(xcorpus.TableFormat):
    name, extensions = "spaced", [".lst"]

    def read(self, file):
        return (line.split() for line in file.read_text().splitlines())


class Feather(xcorpus.FeatureFormat):
    name, extensions = "feather", [".feather"]

    def write(self, table, file):
        table.to_feather(file)

    def read(self, file):
        return pd.read_feather(file)
