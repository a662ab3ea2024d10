"""Audio and video files to samples, at the file's own rate and with all its channels."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from xcorpus.errors import UnusableAudio
from xcorpus.protocols import Floats

LONGEST_CLIP = 30 * 60
"""Seconds. A recording may be of any length if it is read in segments."""

_PAST_THE_END = 0.1  # seconds by which a rounded end time may overshoot its recording
_UNKNOWN_SIZE = 0x7FFF_0000  # programs that write to a pipe put this or more in the header
_SHORT_CHUNK = re.compile(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", re.MULTILINE)
_SPHERE_COUNT = re.compile(rb"sample_count -i (\d+)")


class Decoded(NamedTuple):
    """Samples as frames × channels with full scale at 1, and their rate."""

    samples: Floats
    rate: int
    truncated: bool


def decode(file: Path, start: float | None = None, end: float | None = None) -> Decoded:
    """Read a file, or seek to one segment of it. Raises `UnusableAudio`."""
    try:
        stream = file.open("rb")
    except OSError as error:
        raise UnusableAudio("unreadable", error.strerror or str(error)) from error
    with stream:
        head = stream.read(1024)
    if head.startswith(b"version https://git-lfs"):
        raise UnusableAudio("unreadable", "a Git LFS pointer, not audio; run `git lfs pull`")
    try:
        sound = soundfile.SoundFile(file)
    except (soundfile.LibsndfileError, TypeError, UnicodeError):
        return _with_ffmpeg(file, start or 0.0, end)
    with sound:
        return _with_libsndfile(sound, head, start or 0.0, end)


def _with_libsndfile(
    sound: soundfile.SoundFile, head: bytes, start: float, end: float | None
) -> Decoded:
    rate = sound.samplerate
    truncated = _promises_more(sound, head)
    if not sound.frames:
        raise UnusableAudio("unreadable", "no audio" + (", incomplete file" if truncated else ""))
    _check_segment(start, end, sound.frames / rate)
    first = round(start * rate)
    last = sound.frames if end is None else min(sound.frames, round(end * rate))
    _check_length((last - first) / rate)
    try:
        if first:
            sound.seek(first)
        samples = sound.read(last - first, dtype="float32", always_2d=True)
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


def _with_ffmpeg(file: Path, start: float, end: float | None) -> Decoded:
    import av

    if end is not None:
        _check_length(end - start)
    try:
        # A playlist posing as audio must not make FFmpeg open other files or addresses.
        with (
            file.open("rb") as stream,
            av.open(stream, "r", options={"protocol_whitelist": "none"}) as container,
        ):
            if not container.streams.audio:
                raise UnusableAudio("unreadable", "no audio track")
            track = container.streams.audio[0]
            tick = float(track.time_base or 0)
            promised = (track.duration or 0) * tick
            if end is None:
                _check_length(promised - start)
            origin = track.start_time or 0
            seek = start > 1 and tick > 0
            if seek:  # a second early, so that the decoder has settled by the segment's start
                container.seek(origin + int((start - 1) / tick), stream=track)
            planar = av.AudioResampler(format="fltp")
            frames = (out for frame in container.decode(track) for out in planar.resample(frame))
            first = next(frames, None)
            if first is None:
                _check_segment(start, end, promised)
                raise UnusableAudio("unreadable", "no audio")
            rate = first.sample_rate
            at = round(((first.time or 0) - origin * tick) * rate) if seek else 0
            blocks = (
                np.asarray(frame.to_ndarray().T, np.float32)
                for part in ([first], frames)
                for frame in part
            )
            samples, reached = _cut(blocks, at, rate, start, end)
    except (av.FFmpegError, ValueError) as error:
        raise UnusableAudio("unreadable", "not audio, or damaged") from error
    _check_segment(start, end, reached / rate)
    return Decoded(samples, rate, end is None and reached / rate < promised - _PAST_THE_END)


def _cut(
    blocks: Iterable[Floats], at: int, rate: int, start: float, end: float | None
) -> tuple[Floats, int]:
    """Join what lies in a segment of blocks that begin at sample `at`; say how far they went."""
    first = round(start * rate)
    last = None if end is None else round(end * rate)
    kept = []
    for block in blocks:
        kept.append(block[max(0, first - at) : None if last is None else max(0, last - at)])
        at += len(block)
        if last is not None and at >= last:
            break
        _check_length((at - first) / rate)
    return np.concatenate(kept), at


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
