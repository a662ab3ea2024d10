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
        track.codec_context.bit_rate = bits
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


def _harmonics(hertz, count, tilt=1.0):
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    return sum(np.sin(k * phase) / k**tilt for k in range(1, count))


def siren(random):
    """Four synthetic seconds of a wail or of two notes, which may swell."""
    time = np.arange(4 * RATE) / RATE
    swing = np.sin(time * random.uniform(1, 30))
    hertz = random.uniform(300, 900) * (
        1 + 0.35 * (swing if random.integers(2) else np.sign(swing))
    )
    swell = 1 + random.uniform(0, 0.8) * np.sin(time * random.uniform(1, 20))
    return (0.1 * _harmonics(hertz, random.integers(2, 8)) * swell).astype(np.float32)


def music(random):
    """Four synthetic seconds of up to three plucked or held voices, perhaps with a drum."""
    time, beat = np.arange(4 * RATE) / RATE, random.uniform(0.12, 0.6)
    sound = (
        (random.integers(3) == 0)
        * random.normal(size=len(time))
        * np.exp(-30 * (time % (2 * beat)))
    )
    for voice in range(random.integers(1, 4)):
        notes = 110 * 2 ** (
            (random.choice([0, 2, 4, 5, 7, 9, 11, 12, 16, 19], 40) + 7 * voice) / 12
        )
        hertz = notes[(time / beat).astype(int)] * (1 + random.uniform(0, 0.01) * np.sin(35 * time))
        envelope = np.exp(-(time % beat) * random.uniform(0, 8)) * np.minimum(1, time % beat * 100)
        sound += _harmonics(hertz, 10, random.uniform(0.7, 2)) * envelope
    return (0.1 * sound).astype(np.float32)
