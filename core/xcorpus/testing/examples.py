"""Synthetic inputs for the checks and for plugins' own tests."""

from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from xcorpus.hooks.component import Floats
from xcorpus.hooks.feature_extractor import SAMPLE_RATE

_PITCHES = {"anger": 260.0, "neutral": 150.0, "sadness": 105.0}


def buzz(pitch: float = 140, seconds: float = 0.6, seed: int = 0) -> Floats:
    """Make a voice-like sound: harmonics of a gliding pitch that swell and fade, in faint noise."""
    share = np.linspace(0, 1, round(seconds * SAMPLE_RATE))
    phase = 2 * np.pi * np.cumsum(pitch * (1.05 - 0.1 * share)) / SAMPLE_RATE
    harmonics = np.arange(1, 13)[:, None]
    sound = 0.15 * (np.sin(harmonics * phase) / harmonics).sum(axis=0) * np.sin(np.pi * share)
    return np.asarray(sound + np.random.default_rng(seed).normal(0, 1e-3, len(share)), np.float32)


def hard_audio() -> dict[str, Floats]:
    """Give signals on which careless feature code divides by zero, each with a description."""
    silence = np.zeros(SAMPLE_RATE // 2)
    signals = {
        "silence": silence,
        "100 ms of sound": buzz(seconds=0.1),
        "white noise": np.random.default_rng(0).normal(0, 0.1, len(silence)),
        "clipped sound": np.clip(100 * buzz(), -1, 1),
        "very quiet sound": 1e-5 * buzz(),
        "one click": np.r_[silence, 1.0, silence],
        "sound around digital silence": np.r_[buzz(seconds=0.1), silence, buzz(seconds=0.1)],
    }
    return {name: np.asarray(signal, np.float32) for name, signal in signals.items()}


def example_utterances() -> pd.DataFrame:
    """Give a shuffled utterance table of three corpora that all have the speaker ids 01 to 06."""
    levels = [["a", "b", "c"], [f"0{n}" for n in range(1, 7)], list(_PITCHES), range(2)]
    table = pd.MultiIndex.from_product(
        levels, names=["corpus", "speaker", "emotion", "take"]
    ).to_frame()
    table = table.sample(frac=1, random_state=0, ignore_index=True)
    return table.assign(
        file=[f"{number}.wav" for number in table.index],
        start=np.nan,
        end=np.nan,
        label=table["emotion"],
        arousal=np.where(table["emotion"] == "anger", "high", "low"),
        valence=np.where(table["emotion"] == "neutral", "positive", "negative"),
        gender=np.where(table["speaker"] < "04", "female", "male"),
        group=np.where(table["speaker"].astype(int) % 2, "odd", "even"),
        partition=table["speaker"].map({"05": "dev", "06": "test"}).fillna("train"),
        origin=table["corpus"],
        scope=table["corpus"],
        person=table["corpus"] + ":" + table["speaker"],
    ).drop(columns="take")


def write_example_corpus(folder: Path) -> Path:
    """Write synthetic clips named `SPEAKER-EMOTION-TAKE.wav`, and return their table."""
    folder.mkdir(parents=True, exist_ok=True)
    index = pd.MultiIndex.from_product([range(1, 5), list(_PITCHES), range(1, 4)])
    rows = [(f"s{s}-{emotion}-{take}.wav", f"s{s}", emotion) for s, emotion, take in index]
    for seed, (file, _, emotion) in enumerate(rows):
        with (folder / file).open("xb") as stream:
            soundfile.write(stream, buzz(_PITCHES[emotion] + seed, seed=seed), SAMPLE_RATE)
    table = pd.DataFrame(rows, columns=["file", "speaker", "emotion"])
    table.to_csv(folder / "example.csv", index=False, mode="x")
    return folder / "example.csv"
