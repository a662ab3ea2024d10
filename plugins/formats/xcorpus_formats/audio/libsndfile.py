"""Reads WAV, FLAC, SPHERE, Ogg and the like, for which libsndfile is quicker than FFmpeg."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from xcorpus import AudioInfo, Block, Floats, UnusableAudio
from xcorpus_formats.audio.containers import Container
from xcorpus_formats.audio.ffmpeg import RUN_UP, FfmpegReader
from xcorpus_formats.audio.headers import TOLERANCE, Part, Window, cut_short

_BLOCK = 1 << 20  # samples, of all channels together
_NO_LENGTH = 2**62  # frames; libsndfile gives about this many if the header gives none
_LARGEST_WAV = 2**32


class _Sound(soundfile.SoundFile):  # type: ignore[misc]
    """Spares the seek that soundfile makes after each read, which in FLAC costs half as much."""

    def seekable(self) -> bool:
        return False

    def floats(self, count: int) -> Floats:
        """Read frames × channels. NumPy scales plain 16-bit samples faster than libsndfile."""
        if self.subtype != "PCM_16" or self.format == "FLAC":
            return np.asarray(self.read(count, dtype="float32", always_2d=True))
        samples = self.read(count, dtype="int16", always_2d=True).astype(np.float32)
        samples *= 2**-15
        return np.asarray(samples)


class NotForLibsndfile(Exception):
    """It cannot read this file, or would read it wrongly."""


class LibsndfileReader:
    """One part of a file. `alone` says that the file has no other."""

    def __init__(self, file: Container, part: Part, alone: bool) -> None:
        self._file, self._part = file, part
        self._window = (
            None if alone and not part.mends and isinstance(file, Path) else Window(file, part)
        )
        self._sound: _Sound | None = None
        try:
            if part.mpeg or (part.mends and part.end - part.begin >= _LARGEST_WAV):
                raise NotForLibsndfile
            sound = self._opened()
            reordered = sound.format == "OGG" and sound.channels > 2
            if reordered or sound.subtype.startswith("MPEG") or not 0 < sound.frames < _NO_LENGTH:
                raise NotForLibsndfile
            if sound.format == "OGG" and self._needs_timestamps():
                raise NotForLibsndfile
        except (soundfile.LibsndfileError, TypeError, UnicodeError, NotForLibsndfile) as error:
            self.release()
            raise NotForLibsndfile from error
        rate, dialogue = sound.samplerate, None
        if sound.channels > 2:  # soundfile does not tell which loudspeaker each is for
            with contextlib.suppress(UnusableAudio), self._ffmpeg() as other:
                dialogue = other.info.dialogue
        self.info = AudioInfo(rate, sound.channels, sound.frames / rate, dialogue)

    def blocks(self, first: int, last: int | None) -> Iterator[Block]:
        """Yield blocks from the frame `first` or before it, up to `last` or the end."""
        sound, rate = self._opened(), self.info.rate
        kind, frames = sound.format, sound.frames
        stop = frames if last is None else min(last, frames)
        run_up = round(RUN_UP * rate) if kind == "OGG" else 0
        at = max(0, min(first, frames - 1) - run_up) if soundfile.SoundFile.seekable(sound) else 0
        try:
            if at:
                sound.seek(at)
            while at < stop:
                count = min(stop - at, _BLOCK // sound.channels)
                if not len(samples := sound.floats(count)):
                    break
                yield Block(samples, rate, at)
                at += len(samples)
        except soundfile.LibsndfileError:
            kind = "damaged"
        finally:
            self.release()
        if at < stop and kind in ("FLAC", "damaged"):  # FFmpeg goes on after a damaged frame
            with self._ffmpeg() as other:
                yield from other.blocks(max(at, first), last)
        elif kind == "OGG" and at < stop - TOLERANCE * rate / 5:  # it passes over damaged pages
            for place in range(at, stop, _BLOCK):
                silence = np.zeros((min(_BLOCK, stop - place), self.info.channels), np.float32)
                yield Block(silence, rate, place, "damaged")
        elif self._part.truncated or at < stop - TOLERANCE * rate:
            raise cut_short(at / rate)

    def release(self) -> None:
        """Let go of the file until the next read."""
        if self._sound is not None:
            self._sound.close()
        if self._window:
            self._window.release()
        self._sound = None

    close = release

    def _needs_timestamps(self) -> bool:
        """libsndfile would close an Ogg stream's gaps, and pass over its further tracks."""
        with contextlib.suppress(UnusableAudio), self._ffmpeg() as other:
            return other.info.tracks > 1 or other.has_gaps()
        return False

    def _opened(self) -> _Sound:
        if self._sound is None:
            if self._window:
                self._window.seek(0)
            self._sound = _Sound(self._window or self._file)
        return self._sound

    def _ffmpeg(self) -> "contextlib.closing[FfmpegReader]":
        return contextlib.closing(FfmpegReader(self._file, self._part))
