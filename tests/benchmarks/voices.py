"""Measures the figures of docs/voices.md, on speakers that neither model has learnt from.

XC_TEST_DATA=DATA python tests/benchmarks/voices.py [PART]...

The parts are two, count, further, meetings, calls, speed and memory.
"""

import functools
import os
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pandas as pd
import soundfile

import everyday_speech
import real_corpora
import xcorpus
from benchmarks.predicting import XC, timed
from conversations import diarisation_error, right_voices, rows_of, voices_in
from disguises import RATE
from long_recordings import joined
from xcorpus_acoustics.degradations import Telephone
from xcorpus_models import load_model, predict

UNSEEN = ("ravdess", "nemo", "emotale")
UNACTED = ("urdu", "coraa")
CALM = ("neutral", "calm")
APART, HURRIED = (0.6, 2.0), (0.05, 1.0)  # seconds between turns

load_audio = functools.cache(xcorpus.load_audio)


@functools.cache
def corpus(name):
    data = Path(os.environ["XC_TEST_DATA"])
    if name in everyday_speech.SOURCES:
        return everyday_speech.clips(name, data)
    return xcorpus.load_corpora(real_corpora.argument(name, data)).utterances


def conversations(
    each,
    counts,
    turns=(8, 20),
    gaps=APART,
    choose=None,
    stereo=False,
    *,
    seed=7,
    names=UNSEEN,
    lead=None,
):
    """Yield recordings of one corpus's speakers in random order, and their turns.

    `lead` is the first voice's own range of turns.
    """
    random, choose = np.random.default_rng(seed), choose or any_emotion
    for name in names:
        voices = [rows for _, rows in corpus(name).groupby("speaker") if len(rows) >= 8]
        for count in counts * each:
            ranges = [lead or turns] + [turns] * (count - 1)
            clips = pd.concat(
                choose(voices[at], random.integers(*limits, endpoint=True), random)
                for at, limits in zip(random.permutation(len(voices)), ranges, strict=False)
            ).sample(frac=1, random_state=random)
            signals = [load_audio(file) for file in clips["file"]]
            sides = clips["speaker"].factorize()[0] if stereo else None
            samples, times = joined(signals, random, gaps=gaps, channels=sides)
            yield name, samples, times.join(clips[["speaker", "emotion"]].reset_index(drop=True))


def any_emotion(clips, count, random):
    return clips.sample(min(count, len(clips)), random_state=random)


def calm(clips, count, random):
    return any_emotion(clips[clips["emotion"].isin(CALM)], count, random)


def mostly_calm(clips, count, random):
    """Up to so many calm clips, and one each of anger, joy and sadness."""
    others = clips[clips["emotion"].isin(["anger", "joy", "sadness"])].groupby("emotion")
    return pd.concat([calm(clips, count, random), others.sample(random_state=random)])


def by_corpus(figures):
    means = pd.DataFrame(figures).groupby(0, sort=False)[1].mean()
    return f"{means.mean():.1%} of {len(figures)} recordings {means.round(3).to_dict()}"


def two(_):
    for words, gaps in (("clean", APART), ("telephone", APART), ("hurried", HURRIED)):
        figures = []
        for name, samples, turns in conversations(15, [2], gaps=gaps):
            if words == "telephone":
                samples = Telephone().degrade(samples[:, 0], 0, None)
            figures.append((name, right_voices(turns, voices_in(samples, 2))))
        yield f"two voices, {words}: turns with the right voice {by_corpus(figures)}"


def count(_):
    kinds = {
        "all emotions": conversations(10, [1, 2, 3, 4]),
        "mostly calm": conversations(4, [1, 2, 3, 4], choose=mostly_calm),
        "all emotions, 40 to 60 turns each": conversations(2, [1, 2, 3, 4], (40, 60)),
    }
    return counted(kinds)


def counted(kinds):
    for words, recordings in kinds.items():
        rows = [
            (name, turns["speaker"].nunique(), voices_in(samples, "auto")["speaker"].nunique())
            for name, samples, turns in recordings
        ]
        yield f"auto, {words}: the right number in {by_corpus([(n, a == b) for n, a, b in rows])}"
        table = pd.DataFrame(rows, columns=["corpus", "voices", "found"])
        yield str(pd.crosstab(table["voices"], table["found"]))


def further(_):
    """Other draws, and corpora, that had no say in the method."""
    pairs = {
        "not acted": conversations(12, [2], seed=103, names=UNACTED),
        "one says little": conversations(6, [2], (3, 6), seed=104, lead=(25, 35)),
    }
    for words, recordings in pairs.items():
        figures = [(name, right_voices(turns, voices_in(s, 2))) for name, s, turns in recordings]
        yield f"two voices, {words}: turns with the right voice {by_corpus(figures)}"
    kinds = {
        "all emotions, again": conversations(10, [1, 2, 3, 4], seed=101),
        "40 to 60 turns each, again": conversations(2, [1, 2, 3, 4], (40, 60), seed=105),
        "not acted": conversations(6, [1, 2, 3, 4], seed=102, names=UNACTED),
    }
    yield from counted(kinds)


def meetings(_):
    errors = {"none": [], "auto": [], "the true number": []}
    for file in sorted((Path(os.environ["XC_TEST_DATA"]) / "everyday" / "ami").glob("*.rttm")):
        turns = pd.read_csv(file, sep=" ", usecols=[3, 4, 7], names=["start", "end", "speaker"])
        turns["end"] += turns["start"]
        choices = "none", "auto", turns["speaker"].nunique()
        for words, speakers in zip(errors, choices, strict=True):
            rows = voices_in(file.with_suffix(".opus"), speakers).fillna({"speaker": ""})
            errors[words].append(diarisation_error(turns, rows))
    for words, parts in errors.items():
        *wrong, speech = np.sum(parts, axis=0)
        yield "AMI, {}: error {:.1%}: missed {:.1%}, false {:.1%}, confused {:.1%}".format(
            words, sum(wrong) / speech, *np.array(wrong) / speech
        )


def calls(scratch):
    model = load_model("starter")
    for words, gaps in (("apart", APART), ("hurried", HURRIED)):
        truth, said = [], {"stereo": [], "none": [], "auto": [], 2: []}
        for _, samples, turns in conversations(6, [2], (8, 10), gaps, mostly_calm, stereo=True):
            truth += turns["emotion"].replace("calm", "neutral").tolist()
            for form, answers in said.items():
                stereo = form == "stereo"
                soundfile.write(
                    scratch / "a.wav", samples if stereo else samples.mean(1), RATE, "FLOAT"
                )
                table = predict(model, scratch / "a.wav", speakers=None if stereo else form, jobs=1)
                if stereo:  # a turn's row is on its own side
                    sides = np.array(["left", "right"])[turns["speaker"].factorize()[0]]
                    rows = [
                        rows_of(turns[sides == s], table[table["channel"] == s]) for s in set(sides)
                    ]
                else:
                    rows = [rows_of(turns, table)]
                answers += pd.concat(rows).sort_index()["emotion"].fillna("none").tolist()
        recalls = pd.DataFrame(said).eq(truth, axis=0).groupby(truth).mean()
        yield f"calls, {words}: UAR of {len(truth)} turns {recalls.mean().round(3).to_dict()}"


def talk(minutes):
    _, samples, _ = next(conversations(1, [2], (60, 60), HURRIED))
    return np.resize(samples, minutes * 60 * RATE)


def speed(_):
    """Audio in memory never meets the cache, so the encoder runs each time."""
    model, samples, seconds = load_model("starter"), talk(3), {"none": [], "auto": []}
    for speakers in [*seconds] * 4:
        start = time.process_time()
        predict(model, samples, rate=RATE, speakers=speakers, jobs=1)
        seconds[speakers].append(time.process_time() - start)
    plain, told = (np.median(each[1:]) for each in seconds.values())
    yield f"3 minutes: {plain:.2f} s of CPU, and {told / plain - 1:.1%} more with auto"
    start = time.process_time()
    voices_in(samples, "none")
    yield f"finding the speech again, as in a long one: {(time.process_time() - start) / plain:.1%}"


def memory(scratch):
    """The same minutes come again and again, so the cache spares most of the encoder's time."""
    samples, hours = talk(2)[: 7 << 18], float(os.environ.get("XC_HOURS", "10"))
    with soundfile.SoundFile(scratch / "long.wav", "w", RATE, 1) as long:
        for _ in range(int(hours * 3600 * RATE / len(samples)) + 1):
            long.write(samples)
    command = *XC, "predict", "starter", scratch / "long.wav", "--out", scratch / "t.csv"
    cpu, _, peak = timed(*command, "--speakers", "auto", "--jobs", "1")
    yield f"{hours:g} h: {peak:.0f} MB, {cpu:.0f} s of CPU"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (two, count, further, meetings, calls, speed, memory)}
    with tempfile.TemporaryDirectory() as home:
        for part in sys.argv[1:] or parts:
            for line in parts[part](Path(home)):
                print(line, flush=True)
