"""Audio and video files to samples, at the file's own rate and with all its channels."""

import itertools
import math
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import soundfile

from xcorpus.errors import UnusableAudio, XcError
from xcorpus.hooks.component import Floats

if TYPE_CHECKING:
    from av.container import InputContainer

LONGEST_CLIP = 30 * 60
"""Seconds. A recording may be of any length if it is read in segments."""

_RUN_UP = 2.0  # seconds decoded before a segment, for a lossy decoder to settle
_PROBE = 16  # frames whose timestamps tell where a seek landed
_PAST_THE_END = 0.1  # seconds by which a rounded end time may overshoot its recording
_UNKNOWN_SIZE = 0x7FFF_0000  # programs that write to a pipe put this or more in the header
_SHORT_CHUNK = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_SPHERE_COUNT = re.compile(rb"sample_count -i (\d+)")


class Decoded(NamedTuple):
    """Samples as frames × channels with full scale at 1, and their rate."""

    samples: Floats
    rate: int
    truncated: bool


class _Sound(soundfile.SoundFile):  # type: ignore[misc]
    """Spares the seek that soundfile makes after each read, which in FLAC costs half as much."""

    def seekable(self) -> bool:
        return False


class _Frame(NamedTuple):
    samples: Floats
    rate: int
    time: float


def decode(file: Path, start: float | None = None, end: float | None = None) -> Decoded:
    """Read a file, or seek to one segment of it. Raises `UnusableAudio`."""
    if not 0 <= (start or 0) < (math.inf if end is None else end):
        raise XcError(f"A segment of {file} cannot run from {start} to {end} s.")
    try:
        stream = file.open("rb")
    except OSError as error:
        raise UnusableAudio("unreadable", error.strerror or str(error)) from error
    with stream:
        head = stream.read(1024)
    if head.startswith(b"version https://git-lfs"):
        raise UnusableAudio("unreadable", "a Git LFS pointer, not audio; run `git lfs pull`")
    try:
        sound = _Sound(file)
    except (soundfile.LibsndfileError, TypeError, UnicodeError):
        return _with_ffmpeg(file, start or 0.0, end)
    with sound:
        if sound.subtype.startswith("MPEG") and not _states_its_length(file, head):
            return _with_ffmpeg(file, start or 0.0, end)
        return _with_libsndfile(sound, head, start or 0.0, end)


def _with_libsndfile(
    sound: soundfile.SoundFile, head: bytes, start: float, end: float | None
) -> Decoded:
    rate = sound.samplerate
    truncated = _promises_more(sound, head)
    if not sound.frames:
        raise UnusableAudio("unreadable", "no audio" + (", incomplete file" if truncated else ""))
    if truncated and max(start, end or 0) > sound.frames / rate:
        raise UnusableAudio("unreadable", "truncated: it ends before this segment does")
    _check_segment(start, end, sound.frames / rate)
    first = round(start * rate)
    last = sound.frames if end is None else min(sound.frames, round(end * rate))
    _check_length((last - first) / rate)
    run_up = round(_RUN_UP * rate) if sound.format in ("MP3", "OGG") else 0
    begin = max(0, first - run_up) if soundfile.SoundFile.seekable(sound) else 0
    try:
        if begin:
            sound.seek(begin)
        samples = sound.read(last - begin, dtype="float32", always_2d=True)[first - begin :]
    except soundfile.LibsndfileError as error:
        raise UnusableAudio("unreadable", f"damaged or truncated ({error.error_string})") from error
    cut_short = len(samples) < last - first - _PAST_THE_END * rate
    return Decoded(samples, rate, cut_short or (truncated and last == sound.frames))


def _promises_more(sound: soundfile.SoundFile, head: bytes) -> bool:
    """libsndfile reads a truncated file without complaint, so compare with the header."""
    if sound.format == "NIST" and (count := _SPHERE_COUNT.search(head)):
        return bool(int(count[1]) > sound.frames)
    chunk = _SHORT_CHUNK.search(sound.extra_info)
    return chunk is not None and int(chunk[2]) + 1 < int(chunk[1]) < _UNKNOWN_SIZE


def _states_its_length(file: Path, head: bytes) -> bool:
    """Without a Xing or Info frame, an MP3's length is a guess at which libsndfile would stop."""
    tag = 10 + sum(b << 7 * at for at, b in enumerate(head[9:5:-1])) if head[:3] == b"ID3" else 0
    with file.open("rb") as stream:
        stream.seek(tag)
        return re.search(b"Xing|Info", stream.read(64)) is not None


def _with_ffmpeg(file: Path, start: float, end: float | None, run_up: float = _RUN_UP) -> Decoded:
    import av

    if end is not None:
        _check_length(end - start)
    try:
        # A playlist posing as audio must not make FFmpeg open other files or addresses.
        with (
            file.open("rb") as stream,
            av.open(
                stream, "r", options={"protocol_whitelist": "none"}, metadata_errors="replace"
            ) as container,
        ):
            if not container.streams.audio:
                raise UnusableAudio("unreadable", "no audio track")
            promised = _stated_seconds(container)
            if end is None:
                _check_length(promised - start)
            frames = _frames(container)
            ahead, at = list(itertools.islice(frames, _PROBE)), 0
            if not ahead:
                raise UnusableAudio("unreadable", "no audio")
            rate = ahead[0].rate
            if start > run_up and len(ahead) == _PROBE:
                opening, track = ahead, container.streams.audio[0]
                tick = float(track.time_base or 1)
                container.seek(int((opening[0].time + start - run_up) / tick), stream=track)
                frames = _frames(container, after_seek=True)
                ahead = list(itertools.islice(frames, _PROBE))
                at = _position(opening, ahead, tick) if len(ahead) == _PROBE else sys.maxsize
                if at > (start - _RUN_UP / 2) * rate:  # it landed too late, or too near the end
                    return _with_ffmpeg(file, start, end, 10 * run_up)
            samples, reached, clock = _cut(itertools.chain(ahead, frames), at, ahead[0], start, end)
    except (av.FFmpegError, ValueError) as error:
        raise UnusableAudio("unreadable", "not audio, or damaged") from error
    _check_segment(start, end, reached / rate)
    cut_short = max(clock, reached / rate) < promised - _PAST_THE_END or _avi_is_cut_short(file)
    return Decoded(samples, rate, end is None and cut_short)


def _avi_is_cut_short(file: Path) -> bool:
    """Writers disagree on the unit of an AVI track's length, but not on the file's size."""
    with file.open("rb") as stream:
        head = stream.read(12)
    stated = int.from_bytes(head[4:8], "little")
    return head[8:] == b"AVI " and file.stat().st_size < stated < _UNKNOWN_SIZE


def _stated_seconds(container: "InputContainer") -> float:
    """Give the audio's length if the container records it, or 0 where FFmpeg would estimate."""
    track, kind = container.streams.audio[0], container.format.name.partition(",")[0]
    if kind == "matroska" and len(container.streams) == 1:
        return ((container.duration or 0) - (container.start_time or 0)) / 1e6
    return float((track.duration or 0) * (track.time_base or 0)) if kind == "mov" else 0.0


def _frames(container: "InputContainer", *, after_seek: bool = False) -> Iterator[_Frame]:
    import av

    planar = av.AudioResampler(format="fltp")
    for packet in container.demux(container.streams.audio[0]):
        try:
            decoded = packet.decode()
        except av.InvalidDataError:
            if not after_seek:  # a seek may land in the middle of a frame
                raise
            continue
        for frame in itertools.chain.from_iterable(map(planar.resample, decoded)):
            after_seek = False
            samples = np.asarray(frame.to_ndarray().T, np.float32)
            yield _Frame(samples, frame.sample_rate, frame.time or 0.0)


def _position(opening: list[_Frame], later: list[_Frame], tick: float) -> int:
    """Count the samples from the first frame of `opening` to that of `later`, by timestamps.

    Matroska, FLV and ASF round those to milliseconds. But frames come in fixed sizes, so the
    true count is the nearest one at which a frame can begin.
    """
    rate = opening[0].rate

    def begin(frames: list[_Frame]) -> float:
        before = np.cumsum([0] + [len(frame.samples) for frame in frames[:-1]])
        return float(np.median([frame.time * rate for frame in frames] - before))

    estimate = begin(later) - begin(opening)
    step = math.gcd(*(len(frame.samples) for frame in opening[2:] + later[2:-1]))
    phase = sum(len(f.samples) for f in opening[:2]) - sum(len(f.samples) for f in later[:2])
    nearest = phase + step * round((estimate - phase) / step)
    return nearest if abs(nearest - estimate) < 2 * tick * rate - 1 else round(estimate)


def _cut(
    frames: Iterable[_Frame], at: int, like: _Frame, start: float, end: float | None
) -> tuple[Floats, int, float]:
    """Join what lies in a segment of frames that begin at sample `at`.

    Also says how far they went, in samples and by their timestamps, which may have gaps.
    """
    first = round(start * like.rate)
    last = None if end is None else round(end * like.rate)
    kept, clock = [like.samples[:0]], like.time
    for block, rate, time in frames:
        if (rate, block.shape[1]) != (like.rate, like.samples.shape[1]):
            raise UnusableAudio("unreadable", "its rate or channels change; convert it to WAV")
        if at + len(block) > first:
            kept.append(block[max(0, first - at) : None if last is None else max(0, last - at)])
        at, clock = at + len(block), time + len(block) / rate
        if last is not None and at >= last:
            break
        _check_length((at - first) / rate)
    return np.concatenate(kept), at, clock


def _check_segment(start: float, end: float | None, duration: float) -> None:
    if (start and start >= duration) or (end is not None and end > duration + _PAST_THE_END):
        raise UnusableAudio(
            "unreadable",
            f"the segment runs past the end of the {duration:.2f} s recording; times are seconds",
        )


def _check_length(seconds: float) -> None:
    if seconds > LONGEST_CLIP:
        raise UnusableAudio(
            "too long", f"over {LONGEST_CLIP // 60} minutes; give start and end times in a table"
        )
