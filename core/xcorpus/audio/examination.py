"""Reads one clip, and gives everything that is known of it before features."""

import filecmp
from pathlib import Path
from typing import NamedTuple

from xcorpus.audio.cues import HERTZ
from xcorpus.audio.decoding import Decoder, decoder_for
from xcorpus.audio.fingerprints import fingerprints_of, folded_spectra, recordings
from xcorpus.audio.flaws import Flaw
from xcorpus.audio.preparation import prepare_audio, without_pauses
from xcorpus.errors import UnusableAudio
from xcorpus.hooks.component import Floats


class Examined(NamedTuple):
    """A usable clip."""

    signal: Floats
    """At 16 kHz, with its pauses."""
    speech: Floats
    """The same without the silence or room noise at its ends."""
    rate: int
    """The file's own, and `seconds` is the length there."""
    seconds: float
    flaws: list[Flaw]
    samples: Floats
    """The channel as it was decoded, at `rate`."""
    power: Floats
    """Of the speech, at every 5 Hz."""

    @property
    def fingerprint(self) -> str:
        """For `recordings`."""
        return next(fingerprints_of(self.speech))


def examine_audio(
    file: str | bytes,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    *,
    decoder: Decoder | None = None,
) -> Examined:
    """Decode, prepare and check a file or a segment, as extraction does. Raises `UnusableAudio`."""
    decoder = decoder or decoder_for(file)
    return examine_samples(decoder, *decoder.clip(file, start, end, channel))


def examine_samples(decoder: Decoder, samples: Floats, rate: int, flaws: list[Flaw]) -> Examined:
    """Go on from a decoded channel."""
    signal = prepare_audio(samples, rate, keep_pauses=True)
    speech = without_pauses(signal)
    power = folded_spectra([speech], HERTZ)[0] ** 2
    flaws += decoder.flaws(samples, rate, power)
    return Examined(signal, speech, rate, len(samples) / rate, flaws, samples, power)


def same_recording(one: Path, other: Path) -> bool | None:
    """Say whether two files hold one recording, however each was saved. None if one is unusable."""
    try:
        if filecmp.cmp(one, other, shallow=False):
            return True
        marks = [examine_audio(str(file)).fingerprint for file in (one, other)]
    except (OSError, UnusableAudio):
        return None
    return len(set(recordings(marks, [one, other]))) == 1
