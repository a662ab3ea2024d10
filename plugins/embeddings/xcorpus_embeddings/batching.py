"""Signals to vectors, in batches of windows of about one length."""

import functools
import threading
from collections.abc import Iterator, Sequence

import torch

from xcorpus import SAMPLE_RATE, Floats, XcError
from xcorpus_embeddings import devices, encoders
from xcorpus_encoders import Checkpoint, Window, pooled

_GPU_BATCH = 120 * SAMPLE_RATE  # samples, padding included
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
            encode = functools.partial(_sums, encoder, batch_samples if encoder.pads else 0)
            return pooled(signals, encode, encoder.longest, encoder.hop, encoder.count_frames)
        except torch.OutOfMemoryError as error:
            raise XcError(
                f"The GPU has no room for {checkpoint.source}. Use --jobs 1 or a smaller model, "
                "or set CUDA_VISIBLE_DEVICES to nothing to use the CPU."
            ) from error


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


def _sums(encoder: encoders.Encoder, most: int, windows: list[Window]) -> list[Floats]:
    sums: dict[int, Floats] = {}
    for batch in batches([len(window.samples) for window in windows], most):
        frames, real = encoders.padded([encoder.frames(windows[at].samples) for at in batch])
        weights, _ = encoders.padded([torch.from_numpy(windows[at].weights) for at in batch])
        weights = weights.to(frames.device)[..., None]
        layers = [
            (state * weights).sum(1, dtype=torch.float64) for state in encoder.states(frames, real)
        ]
        sums.update(zip(batch, torch.cat(layers, 1).float().cpu().numpy(), strict=True))
    return [sums[at] for at in range(len(windows))]
