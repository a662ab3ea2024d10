"""Measures the figures of docs/accuracy.md, with the starter model unless they say otherwise.

XC_TEST_DATA=DATA python tests/benchmarks/predicting.py [timeline] [confidence] [speech] [speed]
"""

import dataclasses
import functools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import soundfile
from sklearn.metrics import balanced_accuracy_score as uar

import disguises
import real_corpora
import xcorpus
import xcorpus_acoustics
from disguises import RATE, noisy
from long_recordings import best_rows, joined
from xcorpus_models import load_model, predict, train

UNSEEN = ("ravdess", "nemo", "emotale", "urdu")
XC = [sys.executable, "-m", "xcorpus"]
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024)
"""


def sample(argument, each=25):
    clips = xcorpus.load_corpora(argument).utterances
    clips = (
        clips[clips["emotion"].isin(real_corpora.FOUR)]
        .groupby("emotion")
        .sample(each, random_state=0)
    )
    clips = clips.sample(frac=1, random_state=0)
    return [xcorpus.load_audio(file) for file in clips["file"]], clips["emotion"].to_numpy()


def timeline(named, _):
    """Each turn is by another speaker, so each is judged alone."""
    model = dataclasses.replace(load_model("starter"), usual_voice=None)
    judged = functools.partial(predict, model, rate=RATE, priors="equal")
    figures = []
    for name in UNSEEN:
        signals, truth = sample(named[name])
        samples, turns = joined(signals, np.random.default_rng(0))
        rows = best_rows(turns, judged(samples))
        cut = [samples[round(a * RATE) : round(b * RATE)] for a, b in turns.to_numpy()]
        said = [
            rows["emotion"].where(rows["covered"] > 0.5),
            *(judged(*own)["emotion"] for own in (cut, signals)),
        ]
        figures.append(
            [
                (rows["covered"] > 0.5).mean(),
                *(np.mean([(own[truth == c] == c).mean() for c in set(truth)]) for own in said),
            ]
        )
    yield "turns found {:.1%}; UAR {:.1%}; cut at the true times {:.1%}; the clips without the noise {:.1%}".format(
        *np.mean(figures, axis=0)
    )


def confidence(named, _):
    random = np.random.default_rng(0)
    changes = {
        "clean": lambda x: x,
        "noise at 5 dB": lambda x: noisy(x, 5, random.choice(["white", "pink"]), random),
        "telephone": lambda x: disguises.encoded(
            disguises.COPIES["telephone band"](x, None), "libopus", "ogg", 8000
        ),
    }
    models = {"starter": load_model("starter")}
    for features in ("w2v-bert", "is12"):
        models[f"{features} on EMO-DB"] = train(
            named["emodb"], features=features, classes=real_corpora.FOUR
        )
    samples = [sample(named[name], 15) for name in UNSEEN]
    for change, changed in changes.items():
        signals, truth = (
            [changed(x) for own, _ in samples for x in own],
            np.concatenate([t for _, t in samples]),
        )
        for name, model in models.items():
            table = predict(model, *signals, rate=RATE, priors="equal")
            heard = table["emotion"].notna()
            yield f"{name}, {change}: confidence {table[real_corpora.FOUR].max(axis=1).mean():.1%}; UAR {uar(truth[heard], table['emotion'][heard]):.1%}"


def speech(named, _):
    random = np.random.default_rng(0)
    signals = [x for name in named for x in sample(named[name])[0]]
    sounds = {
        f"speech at {below} dB": [noisy(x, below, "white", random) for x in signals]
        for below in (60, 10, 0)
    }
    sounds |= {
        f"synthetic {make.__name__}": [make(random) for _ in range(100)]
        for make in (disguises.siren, disguises.music)
    }
    for name, own in sounds.items():
        yield f"{name}: {np.mean([xcorpus_acoustics.is_speech(xcorpus.prepare_audio(x, RATE)) for x in own]):.1%} pass as speech"


def timed(*command):
    """Give a process's CPU seconds, wall seconds and peak megabytes.

    A small process starts it, since a child's peak is at least what its parent held.
    """
    return [
        float(n) for n in subprocess.check_output([sys.executable, "-c", MEASURE, *command]).split()
    ]


def speed(named, scratch):
    signals, _ = sample(named["emodb"])
    three, model = np.resize(np.concatenate(signals), 3 * RATE), load_model("starter")
    calls = [
        lambda: predict(model, three, rate=RATE),
        lambda: model.components()[0].extract(three, RATE),
    ]
    rounds = [
        [-time.process_time() + (call(), time.process_time())[1] for call in calls]
        for _ in range(40)
    ]
    whole, features = np.median(rounds, axis=0)
    yield f"a warm call on 3 s: {1000 * whole:.0f} ms, {whole / features:.2f}× its features"

    soundfile.write(scratch / "one.wav", three, RATE)
    imports = "import numpy, onnxruntime, pandas, pydantic, rich.console, soundfile, soxr, typer"
    commands = [*XC, "predict", "starter", scratch / "one.wav"], [sys.executable, "-c", imports]
    one, peer = np.median([[timed(*command)[1] for command in commands] for _ in range(7)], axis=0)
    yield f"one clip from the command line: {one:.2f} s, {one / peer:.2f}× `{imports}`"

    folder = Path(xcorpus.parse_source(named["ravdess"]).path)
    given = [folder], [folder], xcorpus.audio_files(folder)
    _, as_folder, as_files = (timed(*XC, "predict", "starter", *own)[1] for own in given)
    yield f"1,440 cached files: {as_files:.1f} s as arguments, {as_folder:.1f} s as a folder"

    minutes = np.resize(joined(signals, np.random.default_rng(0))[0], (600 * RATE, 1))
    for hours in map(int, os.environ.get("XC_HOURS", "1").split()):
        with soundfile.SoundFile(scratch / "long.wav", "w", RATE, 1) as long:
            for _ in range(6 * hours):  # with noise of its own, or the cache would know it
                long.write(minutes + np.random.default_rng().normal(0, 1e-3, minutes.shape))
        for cache in ("empty", "filled"):
            cpu, wall, peak = timed(
                *XC, "predict", "starter", scratch / "long.wav", "--out", scratch / "t.csv"
            )
            yield f"{hours} h, {cache} cache: {cpu:.0f} s CPU, {wall:.0f} s wall, {peak:.0f} MB"


if __name__ == "__main__":
    parts = {part.__name__: part for part in (timeline, confidence, speech, speed)}
    with tempfile.TemporaryDirectory() as home:
        data = Path(os.environ["XC_TEST_DATA"])
        corpora = {name: real_corpora.argument(name, data) for name in real_corpora.NAMES}
        for part in sys.argv[1:] or parts:
            for line in parts[part](corpora, Path(home)):
                print(line, flush=True)
