"""Ways in which a recording is saved again, and room noise to put around or over it."""

import io

import av
import numpy as np
import soxr
from scipy import signal

RATE = 16_000
COLOURS = ("white", "pink", "brown", "hum")


def noise(count, colour, random):
    """Give noise of unit variance. `hum` also swells and fades by 30%."""
    values, time = random.normal(size=count + 2000), np.arange(count + 2000) / RATE
    if colour == "pink":
        spectrum = np.fft.rfft(values)
        values = np.fft.irfft(spectrum / np.sqrt(1 + np.arange(len(spectrum))), len(values))
    elif colour == "brown":
        values = signal.lfilter([1], [1, -0.98], values)
    elif colour == "hum":
        swell = 1 + 0.3 * np.sin(4.4 * time + random.uniform(0, 6))
        values = signal.lfilter([1], [1, -0.9], values) * swell + 2 * np.sin(100 * np.pi * time)
    return (values[2000:] - values[2000:].mean()) / values[2000:].std()


def in_a_room(speech, below, before, after, colour, random):
    """Put so many samples of noise, `below` dB under the speech, before and after it."""
    room = noise(before + after, colour, random) * speech.std() * 10 ** (-below / 20)
    return np.r_[room[:before], speech, room[before:]].astype(np.float32)


def noisy(speech, below, colour, random):
    room = noise(len(speech), colour, random) * speech.std() * 10 ** (-below / 20)
    return (speech + room).astype(np.float32)


def encoded(speech, codec, container, bits):
    stream = io.BytesIO()
    with av.open(stream, "w", format=container) as target:
        track = target.add_stream(codec, rate=RATE, layout="mono")
        track.bit_rate = bits
        frame = av.AudioFrame.from_ndarray(0.9 * speech[None], format="fltp", layout="mono")
        frame.sample_rate = RATE
        for packet in [*track.encode(frame), *track.encode(None)]:
            target.mux(packet)
    stream.seek(0)
    with av.open(stream) as source:
        frames = list(source.decode(audio=0))
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames]).astype(np.float32)
    return soxr.resample(samples, frames[0].sample_rate, RATE)


_TELEPHONE = signal.butter(4, [300, 3400], "band", fs=RATE, output="sos")

COPIES = {
    "resampled to 8 kHz": lambda x, _: soxr.resample(soxr.resample(x, RATE, 8000), 8000, RATE),
    "26 dB quieter, in 16 bits": lambda x, _: np.round(x * 1638) / 32768,
    "padded with room noise": lambda x, random: in_a_room(x, 30, 12_345, 23_456, "pink", random),
    "MP3 at 24 kbit/s": lambda x, _: encoded(x, "libmp3lame", "mp3", 24_000),
    "AAC at 24 kbit/s": lambda x, _: encoded(x, "aac", "adts", 24_000),
    "Opus at 12 kbit/s": lambda x, _: encoded(x, "libopus", "ogg", 12_000),
    "telephone band": lambda x, _: signal.sosfilt(_TELEPHONE, x).astype(np.float32),
    "white noise at 10 dB": lambda x, random: noisy(x, 10, "white", random),
    "pink noise at 10 dB": lambda x, random: noisy(x, 10, "pink", random),
}
