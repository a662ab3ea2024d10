"""Three small corpora of synthetic speech. The samples in `stored/` were made from these."""

import numpy as np
import soundfile

from tones import write_rows
from xcorpus_demo.voice import EMOTIONS, SPREAD, Manner, Voice, speak

THREE = ["anger", "neutral", "sadness"]


def utterance(emotion="neutral", pitch=130, seed=0):
    random = np.random.default_rng(seed)
    return speak(Voice(pitch, 1), Manner(*random.normal(EMOTIONS[emotion], SPREAD)), random)


def write_corpora(folder):
    random = np.random.default_rng(0)
    for name in "abc":
        rows = []
        (folder / name).mkdir(parents=True)
        for speaker, pitch in ((f"{name}1", 110), (f"{name}2", 190)):
            for emotion in THREE * 3:
                manner = Manner(*random.normal(EMOTIONS[emotion], SPREAD))
                rows.append(dict(file=f"{name}/{len(rows)}.wav", speaker=speaker, emotion=emotion))
                speech = speak(Voice(pitch, 1), manner, random)
                soundfile.write(folder / rows[-1]["file"], speech, 16_000)
        write_rows(folder / f"{name}.csv", rows)
    return [folder / f"{name}.csv" for name in "abc"]
