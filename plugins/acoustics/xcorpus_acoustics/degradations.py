"""Noise, a room, a telephone line and a codec, for `--degrade` and `--augment`."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from xcorpus import SAMPLE_RATE, Degradation, Floats, Use, hookimpl

if TYPE_CHECKING:
    from numpy.random import Generator


@dataclass
class Noise(Degradation):
    """Gaussian noise, so many decibels below the clip's mean power."""

    name, unit, limits = "noise", "dB", (-20, 80)
    colour: Literal["white", "pink"] = "white"

    def describe_use(self, use: Use) -> str:
        return f"{self.colour} Gaussian noise {{amount}} below the clip's mean power"

    def degrade(self, signal: Floats, amount: float, random: Generator) -> Any:
        import numpy as np

        noise = random.normal(size=len(signal))
        if self.colour == "pink":
            hertz = np.fft.rfftfreq(len(noise), 1 / SAMPLE_RATE)
            noise = np.fft.irfft(np.fft.rfft(noise) / np.sqrt(np.maximum(hertz, 50)), len(noise))
        return signal + noise * signal.std() / noise.std() / 10 ** (amount / 20)


class Reverb(Degradation):
    """A synthetic room: decaying noise with this RT60, as strong as the direct sound."""

    name, unit, limits = "reverb", "s", (0.05, 5)

    def describe_use(self, use: Use) -> str:
        return "a synthetic room with an RT60 of {amount}, as strong as the direct sound"

    def degrade(self, signal: Floats, amount: float, random: Generator) -> Any:
        return _in_room(signal, _decayed(random.normal(size=round(amount * SAMPLE_RATE))), 0)


class Telephone(Degradation):
    """A telephone line: 300 to 3,400 Hz, at 8 kHz in G.711's µ-law."""

    name = "telephone"

    def describe_use(self, use: Use) -> str:
        return "a telephone line (300 to 3,400 Hz, at 8 kHz in G.711's µ-law)"

    def degrade(self, signal: Floats, amount: float, random: Generator) -> Any:
        import soundfile
        from scipy.signal import butter, resample_poly, sosfilt

        band = sosfilt(butter(6, (300, 3400), "bandpass", fs=SAMPLE_RATE, output="sos"), signal)
        narrow, line = resample_poly(band, 1, 2), io.BytesIO()
        gain = max(1, abs(narrow).max())
        soundfile.write(line, narrow / gain, 8000, "ULAW", format="WAV")
        line.seek(0)
        return gain * resample_poly(soundfile.read(line)[0], 2, 1)[: len(signal)]


class Opus(Degradation):
    """The Opus codec at so many kbit/s."""

    name, unit, limits = "opus", "kbit/s", (6, 128)

    def describe_use(self, use: Use) -> str:
        return "the Opus codec at {amount}"

    def degrade(self, signal: Floats, amount: float, random: Generator) -> Any:
        import av
        import numpy as np
        import soundfile

        stream, gain = io.BytesIO(), max(1.0, float(abs(signal).max()))
        with av.open(stream, "w", format="ogg") as target:
            track: Any = target.add_stream("libopus", rate=SAMPLE_RATE, layout="mono")
            track.codec_context.bit_rate = round(1000 * amount)
            frame = av.AudioFrame.from_ndarray(signal[None] / gain, format="fltp", layout="mono")
            frame.sample_rate, frame.pts = SAMPLE_RATE, 0
            target.mux([*track.encode(frame), *track.encode(None)])
        stream.seek(0)
        return gain * np.pad(soundfile.read(stream)[0], (0, SAMPLE_RATE))[: len(signal)]


class Rooms(Degradation):
    """A synthetic room, noise and channel, drawn anew for each clip.

    The RT60 is 0.15 to 0.9 s, and up to half as long in the treble. The echoes are from 12 dB below
    the direct sound to 6 dB above it. The noise is white or pink, and 10 to 40 dB down. One clip in
    three then goes through `telephone`.
    """

    name = "rooms"

    def degrade(self, signal: Floats, amount: float, random: Generator) -> Any:
        from scipy.signal import butter, sosfilt

        seconds = random.uniform(0.15, 0.9)
        echoes = random.normal(size=round(seconds * SAMPLE_RATE))
        bass = sosfilt(butter(1, 2000, fs=SAMPLE_RATE, output="sos"), echoes)
        tail = _decayed(bass) + _decayed(echoes - bass, random.uniform(1, 2))
        heard = _in_room(signal, tail, random.uniform(-12, 6))
        noise = Noise("white" if random.random() < 0.5 else "pink")
        heard = noise.degrade(heard, random.uniform(10, 40), random)
        return Telephone().degrade(heard, 0, random) if random.random() < 1 / 3 else heard


def _decayed(noise: Any, speed: float = 1) -> Any:
    """Fade by 60 dB over its length, or so many times as fast."""
    import numpy as np

    return noise * np.logspace(0, -3 * speed, len(noise))


def _in_room(signal: Floats, tail: Any, decibels: float) -> Any:
    """Add the echoes `tail`, so much stronger than the direct sound, and keep the level."""
    import numpy as np
    from scipy.signal import oaconvolve

    response = np.r_[1, tail / np.linalg.norm(tail) * 10 ** (decibels / 20)]
    wet = oaconvolve(signal, response)[: len(signal)]
    return wet * signal.std() / max(wet.std(), 1e-12)


@hookimpl
def xcorpus_degradations() -> list[Degradation]:
    return [Noise(), Reverb(), Telephone(), Opus(), Rooms()]
