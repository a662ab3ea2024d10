"""Compares the sizes that a file states with the bytes that it has.

The decoders do not: they stop without a word where a file was cut, where a recorder last wrote
down its length, or where a second file was appended.
"""

import io
import os
import re
import struct
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, Literal, NamedTuple

from xcorpus import UnusableAudio
from xcorpus_formats.audio.containers import Container

TOLERANCE = 0.1
"""Seconds by which a stated time may overshoot its recording."""

_MOST_CHUNKS = 1000  # before the audio
_MOST_PADDING = 4096  # bytes of no known kind after the audio that are not taken for more of it
_SCAN = 1 << 20
_TAG = re.compile(rb"ID3|TAG|APETAGEX")
_CHUNK_NAME = re.compile(rb"[\w ]{4}")
_MATROSKA, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_ASF, _ASF_PROPERTIES = b"\x30\x26\xb2\x75", b"\xa1\xdc\xab\x8c\x47\xa9\xcf\x11"
_OGG_START = b"OggS\0\2"
_LARGEST_PAGE = 1 << 16


class Part(NamedTuple):
    """The bytes from `begin` to `end`, which are a file of their own."""

    begin: int
    end: int
    truncated: bool = False
    mends: tuple[tuple[int, bytes], ...] = ()
    """Places in the header, and the sizes that its writer never came back to put there."""
    mpeg: bool = False


class Window(io.RawIOBase):
    """A part as a file. After `release` it holds no handle until it is read again."""

    def __init__(self, file: Container, part: Part) -> None:
        self.name, self._file, self._part = str(file), file, part
        self._at = part.begin
        self._stream: BinaryIO | None = None

    def readinto(self, buffer: Any) -> int:
        self._stream = self._stream or self._file.open("rb")
        self._stream.seek(self._at)
        data = bytearray(self._stream.read(max(0, min(len(buffer), self._part.end - self._at))))
        for place, mended in self._part.mends:
            for at, byte in enumerate(mended, start=place - self._at):
                if 0 <= at < len(data):
                    data[at] = byte
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        begin = self._part.begin
        self._at = min(max(begin, (begin, self._at, self._part.end)[whence] + offset), 1 << 40)
        return self._at - begin

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def release(self) -> None:
        """Close the file behind it."""
        if self._stream:
            self._stream.close()
        self._stream = None


class _Bytes:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.size = stream, stream.seek(0, os.SEEK_END)

    def at(self, place: int, count: int) -> bytes:
        self._stream.seek(min(place, self.size))
        return self._stream.read(count)

    def number(self, place: int, count: int, order: Literal["big", "little"] = "big") -> int:
        return int.from_bytes(self.at(place, count), order)

    def find(self, marker: bytes, place: int) -> int:
        """Give the marker's next place, or the end."""
        for at in range(place, self.size, _SCAN):
            if (found := self.at(at, _SCAN + len(marker)).find(marker)) >= 0:
                return at + found
        return self.size


class _Chunks(NamedTuple):
    """How a format of named chunks is laid out."""

    audio: bytes
    order: Literal["big", "little"]
    first: int = 12
    name: int = 4
    width: int = 4
    align: int = 2
    counts_header: bool = False


_CHUNKED = {
    b"RIFF": _Chunks(b"data", "little"),
    b"RIFX": _Chunks(b"data", "big"),
    b"RF64": _Chunks(b"data", "little"),
    b"BW64": _Chunks(b"data", "little"),
    b"FORM": _Chunks(b"SSND", "big"),
    b"riff": _Chunks(b"data", "little", first=40, name=16, width=8, align=8, counts_header=True),
    b"caff": _Chunks(b"data", "big", first=8, width=8, align=1),
}


def cut_short(seconds: float) -> UnusableAudio:
    """Word the fault of a file that holds less than it states."""
    if not seconds:
        return UnusableAudio("unreadable", "no audio, incomplete file")
    return UnusableAudio("truncated", f"it ends after {seconds:.2f} s, before its header says")


def parts_of(stream: BinaryIO) -> list[Part]:
    """Split a file into the files that were joined to make it. Nearly all have one part."""
    data = _Bytes(stream)
    parts = [_part(data, 0)]
    while parts[-1].end < data.size:
        parts.append(_part(data, parts[-1].end))
    return parts


def _part(data: _Bytes, begin: int) -> Part:
    head, at = data.at(begin, 16), begin
    while head.startswith(b"ID3") and len(head) > 10:
        at += 10 + sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1]))
        head = data.at(at, 16)
    for marker, measure in _FORMATS.items():
        if marker.match(head):
            return measure(data, at)._replace(begin=begin)
    return Part(begin, data.size, mpeg=at > begin)


def _until(data: _Bytes, begin: int, stated: int) -> Part:
    """End a part where it says, if another of its kind follows."""
    joined = stated > begin and data.at(stated, 4) == data.at(begin, 4)
    return Part(begin, stated if joined else data.size, stated > data.size + 1)


def _is_unknown(size: int) -> bool:
    """Programs that write to a pipe put about the largest number that fits into the header."""
    return 0x7EFF_0000 <= size <= 0x8000_FFFF or 0xFFFF_0000 <= size < 2**32 or size >= 2**62


def _chunks(data: _Bytes, at: int, form: _Chunks) -> Iterator[tuple[bytes, int, int]]:
    """Yield each chunk's name, where its content begins, and the content's size."""
    header = form.name + form.width
    for _ in range(_MOST_CHUNKS):
        if len(raw := data.at(at, header)) < header:
            return
        size = max(0, int.from_bytes(raw[form.name :], form.order) - header * form.counts_header)
        yield raw[:4], at + header, size
        at += header + size + -size % form.align


def _chunked(data: _Bytes, begin: int) -> Part:
    magic = data.at(begin, 4)
    form = _CHUNKED[magic]
    chunks = _chunks(data, begin + form.first, form)
    if not (found := next((chunk for chunk in chunks if chunk[0] == form.audio), None)):
        return Part(begin, data.size)
    _, content, size = found
    fields = [(content - form.width, form.width), (begin + form.name, form.width)]
    if magic in (b"RF64", b"BW64"):
        fields, size = [(begin + 28, 8), (begin + 20, 8)], data.number(begin + 28, 8, "little")
    outer = data.number(*fields[1], form.order) + begin + 8 * (not form.counts_header)
    if not _is_unknown(size) or content + size == data.size:
        if content + size >= data.size:
            return Part(begin, data.size, content + size > data.size + 1)
        end = content + size + -size % form.align
        for name, inside, length in chunks:
            if name == magic or not _CHUNK_NAME.match(name) or inside + length > data.size + 1:
                break
            end = inside + length + -length % form.align
        if (part := _until(data, begin, end)).end < data.size:
            return part
        empty = size <= 8  # AIFF and CAF begin their audio with a few bytes of their own
        explained = end > content + size + form.align or _TAG.match(data.at(end, 8))
        if explained or not (empty or (outer <= end and data.size - end > _MOST_PADDING)):
            return Part(begin, data.size)
    rest = data.size - content + (form.name + form.width) * form.counts_header
    sizes = [rest, data.size - begin - 8 * (not form.counts_header)][: 1 + (magic != b"caff")]
    mends = tuple(
        (place, min(value, 256**width - 1).to_bytes(width, form.order))
        for (place, width), value in zip(fields, sizes, strict=False)
    )
    return Part(begin, data.size, mends=mends)


def _avi(data: _Bytes, begin: int) -> Part:
    size = data.number(begin + 4, 4, "little")
    return Part(begin, data.size, not _is_unknown(size) and begin + size > data.size)


def _au(data: _Bytes, begin: int) -> Part:
    size = data.number(begin + 8, 4)
    if not size or _is_unknown(size):
        return Part(begin, data.size, mends=((begin + 8, b"\xff" * 4),))
    return _until(data, begin, begin + data.number(begin + 4, 4) + size)


def _sphere(data: _Bytes, begin: int) -> Part:
    head = data.at(begin, 1024)
    stated = dict(re.findall(rb"(sample_count|channel_count|sample_n_bytes) -\w+ (\d+)", head))
    if b"sample_count" not in stated or b"embedded" in head or not head[8:15].strip().isdigit():
        return Part(begin, data.size)
    frame = int(stated.get(b"channel_count", 1)) * int(stated.get(b"sample_n_bytes", 1))
    return _until(data, begin, begin + int(head[8:15]) + int(stated[b"sample_count"]) * frame)


def _voc(data: _Bytes, begin: int) -> Part:
    at = begin + data.number(begin + 20, 2, "little")
    while data.number(at, 1):
        at += 4 + data.number(at + 1, 3, "little")
    return Part(begin, data.size, at > data.size + _MOST_PADDING)


def _mpeg(data: _Bytes, begin: int) -> Part:
    frame, stated = data.at(begin, 64), 0
    if tag := re.search(rb"(?s)(?:Xing|Info)\0\0\0(.)", frame):
        stated = data.number(begin + tag.end() + 4 * (tag[1][0] & 1), 4) if tag[1][0] & 2 else 0
    elif frame[36:40] == b"VBRI":
        stated = data.number(begin + 46, 4)
    return Part(begin, data.size, begin + stated > data.size, mpeg=True)


def _mp4(data: _Bytes, begin: int) -> Part:
    at = begin
    while at + 8 <= data.size and _CHUNK_NAME.match(name := data.at(at + 4, 4)):
        if name == b"ftyp" and at > begin:
            return Part(begin, at)
        if (size := data.number(at, 4)) == 1:
            size = data.number(at + 8, 8)
        if size < 8:
            break
        at += size
    return Part(begin, data.size, at > data.size)


def _matroska(data: _Bytes, begin: int) -> Part:
    at = begin + data.at(begin, 256).find(_SEGMENT) + 4
    width = min(8, 9 - data.number(at, 1).bit_length())
    unknown = 2 ** (7 * width) - 1
    if at < begin + 4 or (size := data.number(at, width) & unknown) in (0, unknown):
        return _repeated(data, begin)
    return _until(data, begin, at + width + size)


def _asf(data: _Bytes, begin: int) -> Part:
    at = data.at(begin, _SCAN).find(_ASF_PROPERTIES) + begin
    broadcast = at < begin or data.number(at + 88, 1) & 1
    return _until(data, begin, begin + (0 if broadcast else data.number(at + 40, 8, "little")))


def _flv(data: _Bytes, begin: int) -> Part:
    stated = re.search(rb"(?s)\0\x08filesize\0(.{8})", data.at(begin, 2048))
    size = struct.unpack(">d", stated[1])[0] if stated else 0
    return _until(data, begin, begin + int(size)) if 0 < size < 2**62 else _repeated(data, begin)


def _sox(data: _Bytes, begin: int) -> Part:
    size = 4 * data.number(begin + 8, 8, "little")
    return _until(data, begin, begin + data.number(begin + 4, 4, "little") + size)


def _ogg(data: _Bytes, begin: int) -> Part:
    at = begin
    while data.at(at, 6) == _OGG_START:  # a video has one such page for each track
        at = _page_end(data, at)
    if (end := data.find(_OGG_START, max(at, begin + 1))) < data.size:
        return Part(begin, end)
    tail = max(begin, end - _LARGEST_PAGE)
    last = tail + data.at(tail, _LARGEST_PAGE).rfind(b"OggS\0")
    return Part(begin, end, last >= tail and _page_end(data, last) > end)


def _page_end(data: _Bytes, at: int) -> int:
    count = data.number(at + 26, 1)
    return at + 27 + count + sum(data.at(at + 27, count))


def _repeated(data: _Bytes, begin: int) -> Part:
    """End a part of unknown size where its first bytes come again."""
    return Part(begin, data.find(data.at(begin, 12), begin + 12))


def _marked(marker: bytes) -> Callable[[_Bytes, int], Part]:
    return lambda data, begin: Part(begin, data.find(marker, begin + 1))


_FORMATS: dict[re.Pattern[bytes], Callable[[_Bytes, int], Part]] = {
    re.compile(marker, re.DOTALL): measure
    for marker, measure in {
        rb"RIFF....AVI ": _avi,
        b"|".join(_CHUNKED): _chunked,
        rb"fLaC": _marked(b"fLaC\0\0\0\x22"),
        rb"OggS": _ogg,
        rb"\xff[\xe0-\xff]": _mpeg,
        rb"....ftyp": _mp4,
        re.escape(_MATROSKA): _matroska,
        re.escape(_ASF): _asf,
        rb"NIST_1A": _sphere,
        rb"\.snd": _au,
        rb"FLV\x01": _flv,
        rb"\.SoX": _sox,
        rb"TTA1": _repeated,
        rb"Creative Voice": _voc,
        rb"#!AMR\n": _marked(b"#!AMR\n"),
        rb"#!AMR-WB\n": _marked(b"#!AMR-WB\n"),
    }.items()
}
