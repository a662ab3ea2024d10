"""Small synthetic corpora of harmonic tones, whose pitch and brightness carry the label."""

import csv
import zlib

import numpy as np
import soundfile

LABELS = ("anger", "joy", "neutral")


def tone(label="neutral", speaker="", take=0, seconds=0.3, rate=16_000, blur=0.03):
    """Make a clip that no other arguments give. A larger `blur` makes the labels overlap."""
    kind = np.random.default_rng(zlib.crc32(label.encode())).uniform(size=2)
    voice = np.random.default_rng(zlib.crc32(speaker.encode())).normal()
    random = np.random.default_rng(zlib.crc32(f"{label} {speaker} {take}".encode()))
    pitch = 110 * 2 ** (1.5 * kind[0] + 0.05 * voice + blur * random.normal())
    tilt = 0.5 + 2 * kind[1] + blur * random.normal()
    time = np.arange(round(seconds * rate)) / rate
    harmonics = np.arange(1, 9)[:, None]
    signal = (np.sin(2 * np.pi * pitch * harmonics * time) / harmonics**tilt).sum(axis=0)
    signal = 0.3 * signal / np.abs(signal).max() + 0.003 * random.normal(size=len(time))
    return signal.astype(np.float32)


def write_tone(path, *arguments, rate=16_000, **keywords):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, tone(*arguments, rate=rate, **keywords), rate)
    return path


def write_rows(path, rows):
    """Save dicts as a table."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.DictWriter(stream, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def write_corpus(folder, name, speakers=3, labels=LABELS, takes=3, blur=0.03):
    """Write `folder/name.csv` and its audio in `folder/name/`. `speakers` is a count or ids."""
    ids = [f"{name}{n}" for n in range(speakers)] if isinstance(speakers, int) else speakers
    rows = []
    for number, speaker in enumerate(ids):
        for label in labels:
            for take in range(takes):
                file = f"{name}/{number}-{len(rows)}.wav"
                write_tone(folder / file, label, name + speaker, take, blur=blur)
                rows.append({"file": file, "speaker": speaker, "emotion": label})
    return write_rows(folder / f"{name}.csv", rows)
