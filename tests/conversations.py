"""Tells a recording's voices apart without judging them, and scores that against its true turns."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import xcorpus
from disguises import RATE
from xcorpus_recordings import input_features


class Length(xcorpus.FeatureExtractor):
    name, version = "length", "1"

    def names(self):
        return ["samples"]

    def groups(self):
        return ["prosodic"]

    def extract(self, signal):
        return np.float32([len(signal)])


def voices_in(given, speakers, **choices):
    """Give the rows, with the samples that each one's features were made from."""
    features = xcorpus.FeatureSet([Length()])
    choices = {"timeline": True, "workers": xcorpus.Workers(1)} | choices
    table, matrix = input_features(
        given, features=features, rate=RATE, speakers=speakers, **choices
    )
    table["samples"] = matrix[:, 0]
    return table


def rows_of(turns, table):
    """Give the row that overlaps each turn most, or an empty one."""
    first, last = (turns[[name]].to_numpy() for name in ("start", "end"))
    shared = np.minimum(table["end"].to_numpy(), last) - np.maximum(
        table["start"].to_numpy(), first
    )
    rows = table.iloc[shared.argmax(axis=1)].set_axis(turns.index)
    return rows[shared.max(axis=1) > 0].reindex(turns.index)


def right_voices(turns, table):
    """Give the share of turns that have their speaker's voice, under the best pairing."""
    counts = pd.crosstab(turns["speaker"], rows_of(turns, table)["speaker"]).to_numpy()
    return counts[linear_sum_assignment(-counts)].sum() / len(turns)


def diarisation_error(turns, table):
    """Give the milliseconds missed, false, confused and spoken, with overlap and with no collar."""
    length = round(1000 * max([*turns["end"], *table["end"]]))
    true, said = _activity(turns, length), _activity(table, length)
    shared, spoken, heard = true @ said.T, true.sum(axis=0), said.sum(axis=0)
    confused = np.minimum(spoken, heard).sum() - shared[linear_sum_assignment(-shared)].sum()
    return (spoken - heard).clip(0).sum(), (heard - spoken).clip(0).sum(), confused, spoken.sum()


def _activity(rows, length):
    active = np.zeros((rows["speaker"].nunique(), length))
    for voice, start, end in zip(
        rows["speaker"].factorize()[0], rows["start"], rows["end"], strict=True
    ):
        active[voice, round(1000 * start) : round(1000 * end)] = 1
    return active
