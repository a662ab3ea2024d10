"""Reads MP3, AAC, the sound of videos, and whatever else FFmpeg decodes."""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from xcorpus import AudioInfo, Block, Floats, UnusableAudio, check_form
from xcorpus_formats.audio.conforming import conformed
from xcorpus_formats.audio.containers import Container
from xcorpus_formats.audio.headers import TOLERANCE, Part, Window, cut_short

if TYPE_CHECKING:
    from av import AudioStream

RUN_UP = 2.0
"""Seconds decoded before a segment, for a lossy decoder to settle."""

_PROBE = 16  # frames whose timestamps tell where a seek landed
_LONGEST_PACKET = 10  # seconds of silence that one packet may stand for
_SILENCE = 1 << 14  # frames in a block of it
_DELAYS = 0.1, 3600  # seconds: less is a codec's, and more a broken clock's
_MOST_IN_A_ROW = 5000  # undecodable packets at the start, beyond which it is not audio
_PAUSE_PACKET = 6  # bytes, at most, with which AMR marks a pause
_STATE_A_LENGTH = ("mov", "flac", "wv", "tta", "ape", "tak", "mxf")
_UNTIMED = ("aac", "loas", "ac3", "eac3", "dts")  # FFmpeg guesses their times from the first rate
# A segment's samples must not depend on which was read before it, and a seek does not reset the
# random numbers of every decoder. These need no more than their packets to begin afresh:
_RENEWED = ("aac", "ac3", "eac3", "mp2", "mp3")
_FORGETFUL = ("opus", "vorbis", "flac", "alac", "pcm")


class _Frame(NamedTuple):
    samples: Floats
    rate: int
    time: float
    gap: Literal["", "damaged", "unsent"] = ""


class FfmpegReader:
    """An audio track of one part of a file. Its index grows from one read to the next."""

    def __init__(self, file: Container, part: Part, track: int = 0) -> None:
        self._window, self._part, self._number = Window(file, part), part, track
        self._dialogue: int | None = None
        self._container: Any = None
        self._unread: Iterator[_Frame] | None = None
        try:
            self._rewind()
        except BaseException:
            self.close()
            raise
        first = self._opening[0]
        self._lead = round(self._delay() * first.rate)
        seconds = (
            None if part.truncated or not self._stated else self._stated + self._lead / first.rate
        )
        channels = first.samples.shape[1]
        self.info = AudioInfo(first.rate, channels, seconds, self._dialogue, self._tracks)

    def blocks(self, first: int, last: int | None) -> Iterator[Block]:
        """Yield blocks from the frame `first` or before it, to the end."""
        rate = self.info.rate
        at, frames = self._frames_from((first - self._lead) / rate)
        for start in range(0, 0 if at else self._lead, rate):
            count = min(rate, self._lead - start)
            yield Block(np.zeros((count, self.info.channels), np.float32), rate, start)
        clock = 0.0

        def decoded() -> Iterator[Block]:
            nonlocal clock
            for frame in frames:
                clock = frame.time + len(frame.samples) / frame.rate
                yield Block(frame.samples, frame.rate, 0, frame.gap)

        for block in conformed(decoded(), rate, self.info.channels, self._lead + at):
            yield block
            at += len(block.samples)
        short = max(clock, at / rate) < self._stated - TOLERANCE
        if short or (self._part.truncated and not self._part.mpeg):
            raise cut_short(at / rate)

    def has_gaps(self) -> bool:
        """Whether the timestamps run ahead of the packets. This uses the reader up."""
        self._unread, origin, passed = None, None, 0
        most = TOLERANCE / float(self._track.time_base or 1)
        self._open()
        for packet in self._packets():
            if packet.pts is not None:
                origin = packet.pts - passed if origin is None else origin
                if packet.pts - origin - passed > most:
                    return True
            passed += packet.duration or 0
        return False

    def release(self) -> None:
        """Let go of the file until the next read."""
        self._window.release()

    def close(self) -> None:
        """Free FFmpeg's memory too, which the garbage collector would be late to."""
        if self._container is not None:
            self._container.close()
        self._container = None
        self.release()

    def _open(self) -> None:
        import av

        # A playlist posing as audio must not make FFmpeg open other files or addresses.
        # These go to the container alone: before PyAV 18, `options=` crashes on FLV.
        options = {"protocol_whitelist": "none"}
        options |= {"ignore_length": "1"} if self._part.mends else {}
        # Before PyAV 19, which has no such argument, a tag that is not UTF-8 is an error.
        is_strict = int(av.__version__.partition(".")[0]) < 19
        lenient: dict[str, Any] = {"metadata_errors": "replace"} if is_strict else {}
        self.close()
        self._window.seek(0)
        try:
            self._container = av.open(self._window, "r", container_options=options, **lenient)
        except (av.FFmpegError, ValueError) as error:
            raise self._fault("not audio, or damaged") from error
        if len(tracks := self._container.streams.audio) <= self._number:
            raise UnusableAudio("unreadable", "no such track" if tracks else "no audio track")
        self._tracks: int = len(tracks)
        default = av.stream.Disposition.default
        main = next((t for t in tracks if t.disposition & default), tracks[0])
        self._track: AudioStream = [main, *(t for t in tracks if t is not main)][self._number]

    def _rewind(self) -> None:
        self._open()
        self._timed = self._container.format.name not in _UNTIMED
        if not (decoder := self._track.codec_context):
            raise UnusableAudio("unreadable", "its codec is not one that FFmpeg decodes")
        self._codec = decoder.codec.canonical_name.partition("_")[0]
        if self._codec == "flac":
            decoder.options = {"err_detect": "crccheck+explode"}
        self._stated = self._stated_seconds()
        self._unread = self._frames(decoder)
        self._opening = list(itertools.islice(self._unread, _PROBE))
        if not self._opening:
            raise self._fault("no audio")

    def _fault(self, detail: str) -> UnusableAudio:
        cut = self._part.truncated and detail != "no audio"
        incomplete = ", incomplete file" * (self._part.truncated and not cut)
        return UnusableAudio("unreadable", "truncated or damaged" if cut else detail + incomplete)

    def _delay(self) -> float:
        """Give the seconds by which the sound starts after the picture, or the first track."""
        import av

        starts = [
            float(video.start_time * video.time_base)
            for video in self._container.streams.video
            if video.start_time is not None
            and not video.disposition & av.stream.Disposition.attached_pic
        ]
        if not starts and len(tracks := self._container.streams.audio) > 1:
            starts = [float(t.start_time * t.time_base) for t in tracks if t.start_time is not None]
        delay = self._opening[0].time - min(starts, default=math.inf)
        return delay if _DELAYS[0] < delay < _DELAYS[1] else 0.0

    def _stated_seconds(self) -> float:
        """Give the audio's length if the container records it, or 0 where FFmpeg would estimate."""
        container, track = self._container, self._track
        kind = container.format.name.partition(",")[0]
        if kind == "matroska" and len(container.streams) == 1:
            return max(0, (container.duration or 0) - (container.start_time or 0)) / 1e6
        stated = kind in _STATE_A_LENGTH or (kind == "mp3" and self._part.truncated)
        return float((track.duration or 0) * (track.time_base or 0)) if stated else 0.0

    def _frames_from(self, start: float) -> tuple[int, Iterator[_Frame]]:
        """Give frames that begin well before `start`, and the number of samples before them."""
        run_up = RUN_UP
        while start > run_up and len(self._opening) == _PROBE:
            if self._unread is None and self._codec not in _RENEWED + _FORGETFUL:
                self._rewind()
            self._unread, tick = None, float(self._track.time_base or 1)
            frames = self._frames_after(int((self._opening[0].time + start - run_up) / tick))
            if len(ahead := list(itertools.islice(frames, _PROBE))) == _PROBE:
                if not self._timed and ahead[0].rate != self.info.rate:
                    break
                at = _position(self._opening, ahead, tick)
                if at <= (start - RUN_UP / 2) * self.info.rate:
                    return at, itertools.chain(ahead, frames)
            run_up *= 10  # it landed too late, or too near the end
        if self._unread is None:
            self._rewind()
        frames, self._unread = itertools.chain(self._opening, self._unread or ()), None
        return 0, frames

    def _frames_after(self, stamp: int) -> Iterator[_Frame]:
        import av

        try:
            self._container.seek(stamp, stream=self._track)
        except av.FFmpegError:
            return iter(())
        own = self._track.codec_context
        if self._codec not in _RENEWED:
            return self._frames(own, sought=True)
        decoder: Any = av.CodecContext.create(own.name, "r")
        decoder.sample_rate, decoder.layout = own.sample_rate, own.layout
        if own.extradata:
            decoder.extradata = own.extradata
        return self._frames(decoder, sought=True, earliest=stamp)

    def _frames(
        self, decoder: Any, *, sought: bool = False, earliest: float = -math.inf
    ) -> Iterator[_Frame]:
        """Decode. Silence stands in for what cannot be, so that later times stay right."""
        import av

        failed: list[tuple[float, int]] = []  # each packet's seconds and bytes
        before: _Frame | None = None
        packed, form, behind = None, None, 0.0
        least_gap = 0.005 if self._codec == "flac" else TOLERANCE  # others' timestamps jitter
        for packet in self._packets():
            if packet.pts is not None and packet.pts < earliest:
                continue
            try:
                decoded = decoder.decode(packet)
            except av.FFmpegError:
                if len(failed) > _MOST_IN_A_ROW and not before:
                    raise self._fault("not audio, or damaged") from None
                if self._codec == "flac":  # its packets are not its frames once it is damaged
                    continue
                if before or not sought:  # a seek may land in the middle of a frame
                    seconds = float((packet.duration or 0) * (packet.time_base or 0))
                    failed.append((seconds, packet.size))
                continue
            for raw in decoded:
                if form != (form := (raw.format.name, raw.layout.name, raw.sample_rate)):
                    check_form(raw.sample_rate, raw.layout.nb_channels)
                    packed = av.AudioResampler(format="flt")
                    names = [channel.name for channel in raw.layout.channels]
                    self._dialogue = names.index("FC") if len(names) > 2 and "FC" in names else None
                as_it_is = raw.format.name == "fltp" and raw.layout.nb_channels == 1
                for own in [raw] if as_it_is or not packed else packed.resample(raw):
                    samples = np.asarray(own.to_ndarray(), np.float32).reshape(own.samples, -1)
                    due = before.time + len(before.samples) / before.rate if before else 0.0
                    due += sum(seconds for seconds, _ in failed)
                    frame = _Frame(samples, own.sample_rate, due if raw.time is None else raw.time)
                    # Demuxers pass over what they cannot follow, and only the timestamps show it.
                    # Small gaps add up, while jitter does not.
                    if before and self._timed:
                        behind = max(behind + frame.time - due, 0 if due - frame.time > 1 else -1)
                    if behind > _DELAYS[1]:
                        raise self._fault("its timestamps jump by over an hour; convert it to WAV")
                    if behind > least_gap:
                        failed.append((behind, 0))
                        behind = 0.0
                    if failed:
                        yield from self._silence(failed, frame, frame.time)
                    failed, before = [], frame
                    yield frame
        if before and not self._part.truncated:
            end = before.time + len(before.samples) / before.rate + sum(s for s, _ in failed)
            yield from self._silence(failed, before, end)
        elif failed and not before:
            raise self._fault("not audio, or damaged")

    def _packets(self) -> Iterator[Any]:
        import av

        try:
            for packet in self._container.demux(self._track):
                yield packet
                if not packet.size and packet.dts is None:
                    # The end. PyAV would go on to streams that began on the way, as they can in
                    # FLV and MPEG-TS, and read past its own table of them.
                    return
        except (av.FFmpegError, ValueError) as error:
            raise self._fault("damaged or truncated: its packets cannot be followed") from error

    def _silence(
        self, failed: list[tuple[float, int]], like: _Frame, end: float
    ) -> Iterator[_Frame]:
        time = end - sum(seconds for seconds, _ in failed)
        for seconds, size in failed:
            length = min(seconds, _LONGEST_PACKET) if size else seconds
            count = round(length * like.rate) or len(like.samples)
            paused = size <= _PAUSE_PACKET if self._codec == "amr" else not size
            paused &= self._codec != "flac"
            for at in range(0, count, _SILENCE):
                silence = np.zeros((min(_SILENCE, count - at), like.samples.shape[1]), np.float32)
                gap: Literal["unsent", "damaged"] = "unsent" if paused else "damaged"
                yield _Frame(silence, like.rate, time + at / like.rate, gap)
            time += seconds


def _position(opening: list[_Frame], later: list[_Frame], tick: float) -> int:
    """Count the samples from the first frame of `opening` to that of `later`, by timestamps.

    Matroska, FLV and ASF round those to milliseconds. But frames come in fixed sizes, so the
    true count is the nearest one at which a frame can begin.
    """
    rate = opening[0].rate

    def begin(frames: list[_Frame]) -> float:
        before = np.cumsum([0] + [len(f.samples) * rate / f.rate for f in frames[:-1]])
        return float(np.median([frame.time * rate for frame in frames] - before))

    estimate = begin(later) - begin(opening)
    step = math.gcd(*(len(frame.samples) for frame in opening[2:] + later[2:-1]))
    phase = sum(len(f.samples) for f in opening[:2]) - sum(len(f.samples) for f in later[:2])
    nearest = phase + step * round((estimate - phase) / step)
    return nearest if abs(nearest - estimate) < 2 * tick * rate - 1 else round(estimate)
