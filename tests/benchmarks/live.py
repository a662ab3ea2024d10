"""Measures the figures in docs/deploying.md, with the starter. Accuracy is on unseen corpora.

XC_TEST_DATA=DATA python tests/benchmarks/live.py [accuracy] [delay] [memory]

Delay is counted on a clock that advances with the audio and with this process's CPU time, so it is
what one core would show, however busy the machine is.
"""

import itertools
import os
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pandas as pd
import psutil
import soundfile
import soxr

import real_corpora
import xcorpus
from long_recordings import best_rows, joined
from real_corpora import FOUR
from xcorpus_models import predict, train
from xcorpus_models.live import predict_live

RATE, FIRST_TURNS = 16_000, 10


def timed(samples, rate=RATE):
    """Give the answers to blocks of 20 ms, each with its delay."""
    clock, spent = 0.0, None

    def tick():
        nonlocal clock, spent
        now = time.process_time()
        clock, spent = clock + now - (spent or now), now

    def blocks():
        nonlocal clock
        for at in range(0, len(samples), size := rate // 50):
            tick()
            clock = max(clock, (at + size) / rate)
            yield samples[at : at + size]

    rows = []
    for answer in predict_live("starter", blocks(), rate=rate):
        tick()
        rows.append(answer | {"delay": clock - answer["end"]})
    return pd.DataFrame(rows)


def recordings(data, name, speakers=8):
    """Join up to 15 of a speaker's neutral clips and 5 of each other class, in a random order."""
    clips = xcorpus.load_corpora(real_corpora.argument(name, data)).utterances
    clips, random = clips[clips["emotion"].isin(FOUR)], np.random.default_rng(0)
    for _, spoken in itertools.islice(clips.groupby("speaker"), speakers):
        spoken = spoken.sample(frac=1, random_state=random)
        most = np.where(spoken["emotion"] == "neutral", 15, 5)
        spoken = spoken[spoken.groupby("emotion").cumcount() < most]
        spoken = spoken.sample(frac=1, random_state=random)
        samples, turns = joined(list(map(xcorpus.load_audio, spoken["file"])), random)
        yield samples[:, 0], turns.assign(emotion=spoken["emotion"].to_numpy())


def delays(table):
    middle, high, highest = table["delay"].quantile([0.5, 0.99, 1])
    late = (table["delay"] > 1).sum()
    return f"{len(table)} answers after {middle:.2f} s; 99% {high:.2f} s, longest {highest:.2f} s; {late} over 1 s"


def accuracy(data):
    for name in ("nemo", "emotale", "ravdess"):
        scored, answers = [], []
        for samples, turns in recordings(data, name):
            answers.append(timed(samples))
            tables = {"live": answers[-1], "file": predict("starter", samples, rate=RATE, jobs=1)}
            for way, table in tables.items():
                rows = best_rows(turns, table)
                turns[way] = (rows["emotion"] == turns["emotion"]) & (rows["covered"] > 0)
            scored.append(turns[FIRST_TURNS:])
        turns = pd.concat(scored)
        live, file = turns.groupby("emotion")[["live", "file"]].mean().mean()
        yield f"{name}, {len(turns)} turns: UAR {live:.1%} live, {file:.1%} as a file"
        yield delays(pd.concat(answers))


def delay(data):
    def read(pattern, count):
        files = sorted((data / "everyday").glob(pattern))[:count]
        return np.concatenate([soundfile.read(file, dtype="float32")[0] for file in files])

    meetings = read("ami/*.opus", 10)
    yield "reading, with few pauses: " + delays(timed(read("librispeech/*.opus", 120)))
    yield "spontaneous talk: " + delays(timed(read("coraa/*.opus", 200)))
    yield "meetings: " + delays(timed(meetings))
    yield "meetings at 8 kHz: " + delays(timed(soxr.resample(meetings, RATE, 8000), 8000))


def memory(data):
    """The starter runs for an hour, which fills its memory of the voice."""
    samples, _ = next(recordings(data, "nemo"))
    quick = train(real_corpora.argument("emodb", data), features="pros", jobs=1)
    for name, model, hours in (("pros", quick, 10), ("starter", "starter", 1)):
        blocks = itertools.repeat(samples, int(hours * 3600 * RATE / len(samples)))
        start, used = time.process_time(), {}
        for answer in predict_live(model, blocks, rate=RATE):
            used[answer["end"] // (360 * hours)] = psutil.Process().memory_info().rss // 10**6
        speed = hours * 3600 / (time.process_time() - start)
        yield f"{name}, MB at each tenth of {hours} h: {list(used.values())}; {speed:.0f} times real time"


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "delay", "memory"):
        for line in globals()[part](Path(os.environ["XC_TEST_DATA"])):
            print(line, flush=True)
