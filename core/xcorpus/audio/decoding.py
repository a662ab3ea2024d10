"""Asks the registry for a file's decoder. The core itself knows no audio format."""

from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Protocol, TypeAlias, cast

import xcorpus
from xcorpus.audio.blocks import AudioInfo, Block
from xcorpus.audio.flaws import Flaw
from xcorpus.hooks.component import Floats
from xcorpus.system.digests import Seen, settled_stamp

File: TypeAlias = str | PathLike[str] | bytes
"""A path, or a file's bytes."""
Samples: TypeAlias = tuple[Floats, int, list[Flaw]]  # one channel, its rate, and what went amiss


class Decoder(Protocol):
    """Reads files of one format, and raises `UnusableAudio`. It needs no registry to do so."""

    key: str  # for a clip's cache key; empty for the default format

    def info(self, file: File, track: int) -> AudioInfo: ...
    def blocks(
        self, file: File, start: float | None, end: float | None, track: int
    ) -> Iterator[Block]: ...
    def clip(
        self, file: File, start: float | None, end: float | None, channel: int | None
    ) -> Samples: ...
    def flaws(self, channel: Floats, rate: int, power: Floats) -> list[Flaw]: ...


def decoder_for(file: File) -> Decoder:
    """Go by the extension. The default format takes bytes, and the files that no other claims."""
    return cast(Decoder, xcorpus.plugins().get("format", "media").decoder_for(file))


def seen_files(files: Sequence[str]) -> list[Seen]:
    """Hash files. The default format may remember a digest under a settled stamp."""
    stamps = [settled_stamp(file) for file in files]
    return list(map(Seen, xcorpus.plugins().get("format", "media").digests(files, stamps), stamps))
