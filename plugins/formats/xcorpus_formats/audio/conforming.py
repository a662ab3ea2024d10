"""Recordings in which the rate or the number of channels changes."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from xcorpus import Block, check_form

_MOST_SAMPLES = 1 << 19  # in a converted block, of all channels together


def conformed(blocks: Iterable[Block], rate: int, channels: int, at: int) -> Iterator[Block]:
    """Give blocks one rate and number of channels, and number their frames from `at`.

    Where the number of channels differs, each channel gets the mean of those that there are.
    """
    for form, run in itertools.groupby(blocks, lambda b: (b.rate, b.samples.shape[1])):
        check_form(*form)
        for block in run if form == (rate, channels) else _converted(run, form[0], rate, channels):
            yield block._replace(first=at)
            at += len(block.samples)


def _converted(blocks: Iterable[Block], own: int, rate: int, channels: int) -> Iterator[Block]:
    resampler = soxr.ResampleStream(own, rate, channels)
    step = max(1, _MOST_SAMPLES * min(own, rate) // (rate * channels))
    for block in blocks:
        for at in range(0, len(block.samples), step):
            samples = block.samples[at : at + step]
            if samples.shape[1] != channels:
                samples = samples.mean(axis=1, keepdims=True).repeat(channels, axis=1)
            yield Block(resampler.resample_chunk(np.ascontiguousarray(samples)), rate, 0, block.gap)
    yield Block(resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True), rate, 0)
