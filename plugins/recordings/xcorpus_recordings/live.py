"""Audio that is still being spoken: from a pipe's bytes to blocks, and from blocks to stretches."""

import contextlib
import numbers
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import numpy as np
import soxr
from numpy.typing import ArrayLike

import xcorpus
from xcorpus import SAMPLE_RATE, Components, Floats, Segment, UnusableAudio, XcError, screen
from xcorpus_recordings.stretches import live_stretches

_MOST_BYTES = 1 << 16
_HEADERS = b"RIFF", b"RF64", b"FORM", b"OggS", b"fLaC", b"ID3\3", b"ID3\4", b"\x1aE\xdf\xa3"
_RAW = "ffmpeg -i INPUT -f s16le -ac 1 -ar 16000 -"


def raw_blocks(stream: BinaryIO) -> Iterator[Floats]:
    """Give a stream's 16-bit little-endian samples as they arrive, until its end or Ctrl-C."""
    if stream.isatty():
        raise XcError(f"Nothing is piped in. Send raw audio, as from `{_RAW}`.")
    read, held, begun = getattr(stream, "read1", stream.read), b"", False
    with contextlib.suppress(KeyboardInterrupt):
        while received := read(_MOST_BYTES):
            held += received
            if not begun and len(held) < len(_HEADERS[0]):
                continue
            if not begun and held.startswith(_HEADERS):
                raise XcError(
                    "The pipe holds an audio file, and must hold raw 16-bit samples. Name the "
                    f"file in place of -, or decode it with `{_RAW}`."
                )
            whole, begun = len(held) // 2, True
            samples, held = np.frombuffer(held, "<i2", whole), held[2 * whole :]
            yield samples / np.float32(32768)
        if not begun:
            raise XcError("The pipe closed without any audio. Check the command that feeds it.")
        if held:
            screen.say("The audio ended within a sample, whose byte is left out.", stderr=True)


def heard(blocks: Iterable[ArrayLike], rate: float, components: Components) -> Iterator[Segment]:
    """Cut one channel's blocks of float samples into stretches, with their signals at 16 kHz."""
    if not isinstance(rate, numbers.Real):
        raise XcError(f"The rate must be a number of hertz, not {rate!r:.60}.")
    try:
        xcorpus.check_form(rate, 1)
    except UnusableAudio as error:
        raise XcError(f"This audio cannot be used: {error.detail}. Check --rate.") from error
    pause = xcorpus.settings_of(components.get("segmenter", "speech"))["pause"]
    return live_stretches(_resampled(map(_checked, blocks), rate), pause)


def _checked(block: ArrayLike) -> Floats:
    samples = xcorpus.checked_samples(block)
    if samples.shape[1] != 1:
        raise XcError(f"Live audio has one channel, not {samples.shape[1]}. Choose or mix them.")
    if not np.isfinite(samples).all():
        raise XcError("A block of live audio holds NaN or infinite samples.")
    return samples[:, 0].astype(np.float32)


def _resampled(blocks: Iterable[Floats], rate: float) -> Iterator[Floats]:
    if rate == SAMPLE_RATE:
        yield from blocks
        return
    resampler = soxr.ResampleStream(rate, SAMPLE_RATE, 1)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)
