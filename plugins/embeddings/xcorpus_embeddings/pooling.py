"""Signals to vectors: windows, batches by length, and each layer's mean over time."""

import functools
import math
import threading
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from xcorpus import SAMPLE_RATE, Floats, XcError
from xcorpus_embeddings import devices, encoders
from xcorpus_embeddings.checkpoints import Checkpoint

_GPU_BATCH = 120 * SAMPLE_RATE  # samples, padding included
_ONE_AT_A_TIME = threading.Lock()  # threads share the loaded model and its hooks


def embed(
    checkpoint: Checkpoint, signals: Sequence[Floats], batch_samples: int | None = None
) -> list[Floats]:
    """Give each signal's layer means, joined.

    A CPU gains nothing from batches, so there each window runs alone unless `batch_samples` says
    otherwise, and a clip's features are the same to the last bit whatever stands beside it.
    """
    with _ONE_AT_A_TIME, torch.inference_mode():
        try:
            encoder = _loaded(checkpoint)
            if batch_samples is None:
                batch_samples = _GPU_BATCH if torch.cuda.is_available() else 0
            return _means(encoder, signals, batch_samples if encoder.pads else 0)
        except torch.OutOfMemoryError as error:
            raise XcError(
                f"The GPU has no room for {checkpoint.source}. Use --jobs 1 or a smaller model, "
                "or set CUDA_VISIBLE_DEVICES to nothing to use the CPU."
            ) from error


def windows(signal: Floats, longest: int) -> list[Floats]:
    """Cut a signal into the fewest windows of equal length, so that none is a short remainder."""
    return np.array_split(signal, math.ceil(len(signal) / longest))


def batches(lengths: Sequence[int], most: int) -> Iterator[list[int]]:
    """Group positions by length, so that a batch of several pads to at most `most` samples."""
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[at] > most:
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch


@functools.lru_cache(maxsize=1)
def _loaded(checkpoint: Checkpoint) -> encoders.Encoder:
    encoder = encoders.load(checkpoint)
    devices.place(encoder.network)
    return encoder


def _means(encoder: encoders.Encoder, signals: Sequence[Floats], most: int) -> list[Floats]:
    pieces = [
        (clip, window)
        for clip, signal in enumerate(signals)
        for window in windows(signal, encoder.longest)
    ]
    sums = [torch.zeros((), dtype=torch.float64)] * len(signals)
    counts = [0] * len(signals)
    for batch in batches([len(window) for _, window in pieces], most):
        frames = [encoder.frames(pieces[at][1]) for at in batch]
        stacked, real = encoders.padded(frames)
        layers = [
            (state if real is None else state * real[..., None]).sum(1, dtype=torch.float64)
            for state in encoder.states(stacked, real)
        ]
        for at, own, total in zip(batch, frames, torch.cat(layers, 1).cpu(), strict=True):
            clip = pieces[at][0]
            sums[clip], counts[clip] = sums[clip] + total, counts[clip] + len(own)
    return [(total / count).float().numpy() for total, count in zip(sums, counts, strict=True)]
