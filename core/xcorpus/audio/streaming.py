"""A recording of any length and format as a series of blocks, in bounded memory."""

import contextlib
from collections.abc import Iterator
from os import PathLike, fspath

from xcorpus.audio.blocks import AudioInfo, Block
from xcorpus.audio.decoding import File, decoder_for
from xcorpus.errors import UnusableAudio
from xcorpus.system.argument_types import typed


@contextlib.contextmanager
def naming(file: File) -> Iterator[None]:
    """Put the file's name into its faults."""
    try:
        yield
    except UnusableAudio as error:
        name = "the audio in memory" if isinstance(file, bytes) else fspath(file)
        raise UnusableAudio(error.fault, error.detail, name) from error


@typed
def audio_info(file: str | PathLike[str] | bytes, *, track: int = 0) -> AudioInfo:
    """Give the rate, channels and stated length of a path or bytes. Raises `UnusableAudio`."""
    with naming(file):
        return decoder_for(file).info(file, track)


@typed
def audio_blocks(
    file: str | PathLike[str] | bytes,
    start: float | None = None,
    end: float | None = None,
    *,
    track: int = 0,
) -> Iterator[Block]:
    """Decode a recording of any length once, as blocks at its own rate with all its channels.

    The blocks follow each other without a break, and none is over 4 MB. A fault raises
    `UnusableAudio` when it is met, so truncation shows after the last block.
    """
    with naming(file):
        yield from decoder_for(file).blocks(file, start, end, track)
