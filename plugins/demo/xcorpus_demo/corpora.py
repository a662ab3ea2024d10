"""Three synthetic corpora that differ as real ones do: in speakers, acting and recording."""

import csv
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import soundfile

from xcorpus import SAMPLE_RATE, Doubles, Workers, publishing
from xcorpus_demo.voice import EMOTIONS, SPREAD, Manner, Voice, speak

SPEAKERS = 6
TAKES = 4

_Channel = Callable[[Doubles, np.random.Generator], Doubles]


def _studio(speech: Doubles, random: np.random.Generator) -> Doubles:
    return speech + random.normal(0, 1e-4, len(speech))


def _telephone(speech: Doubles, random: np.random.Generator) -> Doubles:
    hertz = np.fft.rfftfreq(len(speech), 1 / SAMPLE_RATE)
    band = np.interp(hertz, [150, 350, 3200, 3700], [0, 1, 1, 0])
    return np.fft.irfft(band * np.fft.rfft(speech + random.normal(0, 1e-3, len(speech))))


def _room(speech: Doubles, random: np.random.Generator) -> Doubles:
    time = np.arange(SAMPLE_RATE // 3) / SAMPLE_RATE
    echo = 0.03 * random.normal(size=len(time)) * np.exp(-time / 0.06)
    echo[0] = 1
    size = 1 << (len(speech) + len(echo)).bit_length()
    heard = np.fft.irfft(np.fft.rfft(speech, size) * np.fft.rfft(echo, size))[: len(speech)]
    return 0.3 * heard + random.normal(0, 6e-4, len(heard))


CHANNELS: dict[str, _Channel] = {
    "synthetic-studio": _studio,
    "synthetic-phone": _telephone,
    "synthetic-room": _room,
}


def synthesize(folder: Path, workers: Workers | None = None) -> list[Path]:
    """Write the corpora, the same each time, and return their tables."""
    total = len(CHANNELS) * SPEAKERS * len(EMOTIONS) * TAKES
    with publishing(folder, "demo") as staged:
        rows = (workers or Workers()).track(_record_all(staged), total, "Synthesising speech")
        recorded = list(rows)
        for name in CHANNELS:
            with (staged / f"{name}.csv").open("w", newline="", encoding="utf-8") as stream:
                table = csv.writer(stream)
                table.writerow(["file", "speaker", "emotion"])
                table.writerows(row for row in recorded if row[0].startswith(f"{name}/"))
    return [folder / f"{name}.csv" for name in CHANNELS]


def _record_all(folder: Path) -> Iterator[tuple[str, str, str]]:
    for seed, (name, channel) in enumerate(CHANNELS.items()):
        random = np.random.default_rng(seed)
        (folder / name).mkdir()
        acting = {emotion: _varied(manner, random) for emotion, manner in EMOTIONS.items()}
        for number in range(SPEAKERS):
            speaker = f"{name.removeprefix('synthetic-')}{number + 1}"
            pitch, tract = (200, 1.15) if number % 2 else (110, 1.0)
            voice = Voice(pitch * random.uniform(0.85, 1.15), tract * random.uniform(0.95, 1.05))
            habit = random.normal(0, SPREAD)
            for emotion, manner in acting.items():
                for take in range(TAKES):
                    this_take = _varied(Manner(*np.add(manner, habit)), random)
                    said = speak(voice, this_take, random)
                    file = f"{name}/{speaker}-{emotion}-{take + 1}.wav"
                    soundfile.write(folder / file, channel(said, random).clip(-1, 1), SAMPLE_RATE)
                    yield file, speaker, emotion


def _varied(manner: Manner, random: np.random.Generator) -> Manner:
    return Manner(*random.normal(manner, np.multiply(0.7, SPREAD)))
