"""Signals to vectors: windows, batches by length, and each layer's mean over the speech."""

import functools
import itertools
import math
import threading
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from xcorpus import SAMPLE_RATE, Floats, XcError
from xcorpus_embeddings import devices, encoders
from xcorpus_embeddings.checkpoints import Checkpoint

_GPU_BATCH = 120 * SAMPLE_RATE  # samples, padding included
_PAUSE = 10 ** (-35 / 10)  # a frame 35 dB below its clip's loudest is a pause
_ONE_AT_A_TIME = threading.Lock()  # threads share the loaded model and its hooks


def embed(
    checkpoint: Checkpoint, signals: Sequence[Floats], batch_samples: int | None = None
) -> list[Floats]:
    """Give each signal's layer means, joined. Pauses are encoded, but left out of the means.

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


def frame_energies(window: Floats, hop: int) -> Floats:
    """Give the mean square of each `hop` samples, the last filled up with zeros."""
    energies: Floats = np.square(np.pad(window, (0, -len(window) % hop))).reshape(-1, hop).mean(1)
    return energies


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
    sums: dict[int, torch.Tensor] = {}
    energies: dict[int, Floats] = {}
    loudest = [0.0] * len(signals)
    for at, (clip, window) in enumerate(pieces):
        energies[at] = frame_energies(window, encoder.hop)[: encoder.count_frames(len(window))]
        loudest[clip] = max(loudest[clip], energies[at].max())
    sounding = [energies[at] >= _PAUSE * loudest[clip] for at, (clip, _) in enumerate(pieces)]

    for batch in batches([len(window) for _, window in pieces], most):
        frames, real = encoders.padded([encoder.frames(pieces[at][1]) for at in batch])
        counted, _ = encoders.padded([torch.from_numpy(sounding[at]) for at in batch])
        counted = counted.to(frames.device)[..., None]
        layers = [
            (state * counted).sum(1, dtype=torch.float64) for state in encoder.states(frames, real)
        ]
        sums.update(zip(batch, torch.cat(layers, 1).cpu(), strict=True))

    means = []
    for _, group in itertools.groupby(range(len(pieces)), key=lambda at: pieces[at][0]):
        own = list(group)
        total = torch.stack([sums[at] for at in own]).sum(0)
        means.append((total / sum(int(sounding[at].sum()) for at in own)).float().numpy())
    return means
