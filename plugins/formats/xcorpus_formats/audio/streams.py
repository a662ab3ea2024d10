"""Opens a track in any audio format, and cuts segments from it."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from xcorpus import (
    AudioFormat,
    AudioInfo,
    AudioStream,
    Block,
    UnusableAudio,
    XcError,
    blaming,
    check_form,
    settled_stamp,
)
from xcorpus_formats.audio.containers import Bytes
from xcorpus_formats.audio.headers import TOLERANCE

_BLOCK = 1 << 20  # samples, of all channels together

_latest: dict[object, AudioStream] = {}


class _Whole(AudioStream):
    """A file whose format reads all of it at once."""

    def __init__(self, form: AudioFormat, file: Path, track: int) -> None:
        if track:
            raise UnusableAudio("unreadable", "no such track")
        samples, rate = form.read(file)
        if (array := np.asarray(samples)).dtype.kind != "f" or array.ndim not in (1, 2):
            raise TypeError("`read` must give floats, as frames or frames × channels")
        if not array.size:
            raise UnusableAudio("unreadable", "no audio")
        self._samples = array.astype(np.float32, copy=False).reshape(len(array), -1)
        self.info = AudioInfo(round(rate), self._samples.shape[1], len(array) / max(rate, 1))

    def blocks(self, first: int, last: int | None) -> Iterator[Block]:
        frames, step = len(self._samples), _BLOCK // self.info.channels
        for at in range(min(first, frames - 1), frames, step):
            yield Block(self._samples[at : at + step].copy(), self.info.rate, at)


@contextlib.contextmanager
def opened(
    form: AudioFormat, file: Any, track: int, start: float | None = None, end: float | None = None
) -> Iterator[AudioStream]:
    """Open a path or bytes. For a segment, remember where its frames lie until the next.

    To find a time in an MP3 or AAC file means to walk through it, so its segments would cost a
    pass each. Only the latest file is remembered, while it is unchanged, and it is not held open.
    """
    file = Bytes(file) if isinstance(file, bytes) else Path(file)
    if not 0 <= (start or 0) < (math.inf if end is None else end):
        raise XcError(f"A segment of {file} cannot run from {start or 0.0} to {end} s.")
    stamp = settled_stamp(str(file)) if (start or end) and isinstance(file, Path) else None
    key = form.name, form.version, file, track, stamp
    with blaming("format", form.name, f" on {file}"), contextlib.ExitStack() as stack:
        try:
            stream = _latest.pop(key, None) or form.open(file, track) or _Whole(form, file, track)
            stack.callback(stream.close)
            check_form(stream.info.rate, stream.info.channels)
            yield stream
        except OSError as error:
            raise UnusableAudio("unreadable", error.strerror or str(error)) from error
        if stamp:
            stream.release()
            stack.pop_all()
            with contextlib.suppress(KeyError):
                _latest.popitem()[1].close()
            _latest[key] = stream


def segment(stream: AudioStream, start: float | None, end: float | None) -> Iterator[Block]:
    """Yield exactly the seconds from `start` to `end`. Raises `UnusableAudio`."""
    rate, reached = stream.info.rate, 0
    at, last = round((start or 0) * rate), None if end is None else round(end * rate)
    for block in stream.blocks(at, last):
        reached = block.first + len(block.samples)
        if (stop := reached if last is None else min(last, reached)) > at:
            at = max(at, block.first)
            samples = block.samples[at - block.first : stop - block.first]
            yield block._replace(samples=samples, first=at)
            at = stop
        if last is not None and reached >= last:
            return
    if (start and start >= reached / rate) or (end or 0) > reached / rate + TOLERANCE:
        raise UnusableAudio(
            "unreadable",
            f"the segment runs past the end of the {reached / rate:.2f} s recording; "
            "times are seconds",
        )
