"""Measures every figure of docs/performance.md, each beside its peer in the same run.

    XC_TEST_DATA=DATA python tests/benchmarks/performance.py [PART...]

The parts are extraction, w2v_bert, whisper, subsets, startup, solvers and length.
Needs the extra `peers`, and for the encoders the embeddings plugin.
"""

import functools
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import numpy as np
from sklearn.svm import SVC

import xcorpus

DATA = Path(os.environ["XC_TEST_DATA"]) / "corpora"
EMODB, RAVDESS, NEMO = (f"{name}={DATA / name}" for name in ("emodb", "ravdess", "nemo"))
XC = [sys.executable, "-m", "xcorpus"]
OPENSMILE = """
import pathlib, sys, opensmile
smile = opensmile.Smile(opensmile.FeatureSet.IS12)
for file in sorted(pathlib.Path(sys.argv[1]).rglob("*.flac")):
    smile.process_file(str(file))
"""
PADDED = """
import pathlib, sys, soundfile, torch, transformers
torch.set_num_threads(1)
encoder = transformers.WhisperModel.from_pretrained("openai/whisper-small").encoder.eval()
mel = transformers.WhisperFeatureExtractor()
for file in sorted(pathlib.Path(sys.argv[1]).rglob("*.wav"))[: int(sys.argv[2])]:
    with torch.inference_mode():
        encoder(mel(soundfile.read(file)[0], sampling_rate=16000, return_tensors="pt").input_features)
"""
WHOLE_W2V_BERT = """
import pathlib, sys, soundfile, torch, transformers
torch.set_num_threads(1)
model = transformers.AutoModel.from_pretrained("facebook/w2v-bert-2.0").eval()
front_end = transformers.AutoFeatureExtractor.from_pretrained("facebook/w2v-bert-2.0")
for file in sorted(pathlib.Path(sys.argv[1]).rglob("*.wav"))[:: int(sys.argv[2])]:
    with torch.inference_mode():
        model(**front_end(soundfile.read(file)[0], sampling_rate=16000, return_tensors="pt"))
"""
WORKER = """
import sys, numpy, xcorpus
xcorpus.feature_set(sys.argv[1]).extract(numpy.random.default_rng(0).normal(0, 0.1, 480_000), 16_000)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def timed(*command, **variables):
    """Give the CPU seconds of a process and its workers, and the wall seconds."""
    before, start = os.times(), time.perf_counter()
    subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4]), time.perf_counter() - start


def median_cpu(work, repeats=5):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return float(np.median(times)), result


def extraction(scratch):
    def extract(corpus, features, jobs):
        shutil.rmtree(scratch / "empty", ignore_errors=True)
        flags = ["--features", features, "--jobs", str(jobs), "--out", scratch / "f.parquet"]
        return timed(*XC, "extract", corpus, *flags, XC_CACHE=str(scratch / "empty"))

    extract(EMODB, "is12+supra1406+pros", 1)  # compiles the kernels
    rounds = [  # by turns, since a shared machine's speed drifts
        [
            *extract(RAVDESS, "is12", 1),
            extract(RAVDESS, "is12", 2)[1],
            timed(sys.executable, "-c", OPENSMILE, DATA / "ravdess")[0],
            *extract(RAVDESS, "is12", 1),
        ]
        for _ in range(3)
    ]
    table = np.array(rounds)
    cpu, wall = table[:, [0, 4]].mean(axis=1), np.median(table[:, [1, 5]])
    two, theirs = np.median(table[:, 2:4], axis=0)
    ratios = ", ".join(f"{ratio:.1f}" for ratio in table[:, 3] / cpu)
    yield f"is12 on RAVDESS: {np.median(cpu):.1f} s CPU; openSMILE {theirs:.1f} s; {theirs / np.median(cpu):.1f}× faster (rounds: {ratios})"
    yield f"two jobs: {two:.1f} s wall; one job {wall:.1f} s; {wall / two:.2f}× faster"
    for name in ("supra1406", "pros"):
        cpu = extract(RAVDESS, name, 1)[0]
        yield f"{name} on RAVDESS: {cpu:.1f} s CPU; {theirs / cpu:.1f}× faster than openSMILE's IS12"


def encoded(scratch, *flags):
    """Give the CPU seconds of `xc extract` on EMO-DB, with the graph but no features cached."""
    shutil.rmtree(scratch / "cache" / "features", ignore_errors=True)
    flags = "--features", *flags, "--jobs", "1", "--out", scratch / "f.parquet"
    return timed(*XC, "extract", EMODB, *flags, XC_CACHE=str(scratch / "cache"))[0]


def peak_of(scratch, name):
    variables = os.environ | {"XC_CACHE": str(scratch / "cache")}
    peak = subprocess.check_output([sys.executable, "-c", WORKER, name], env=variables)
    return f"a process that encodes 30 s with {name} peaks at {int(peak) / 1024:.0f} MB"


def w2v_bert(scratch):
    def peer(step):
        files = sorted((DATA / "emodb").rglob("*.wav"))[::step]
        cpu = timed(sys.executable, "-c", WHOLE_W2V_BERT, DATA / "emodb", str(step))[0]
        return np.array([cpu, sum(file.stat().st_size for file in files)])

    peer(1000)  # fetches the weights
    first, before = encoded(scratch, "w2v-bert"), encoded(scratch, "w2v-bert")
    # Its time is a start-up plus so much per second of audio, so every fifth clip stands for all.
    one, fifth = peer(1000), peer(5)
    cpu, size = fifth - one
    whole = sum(file.stat().st_size for file in (DATA / "emodb").rglob("*.wav"))
    theirs, ours = (
        one[0] + cpu / size * (whole - one[1]),
        (before + encoded(scratch, "w2v-bert")) / 2,
    )
    yield f"w2v-bert on EMO-DB: {ours:.1f} s CPU ({first:.1f} s with building the graph); the whole model in transformers {theirs:.0f} s ({theirs / ours:.1f}×)"
    yield peak_of(scratch, "w2v-bert")


def whisper(scratch):
    extract = functools.partial(encoded, scratch)
    first, before = extract("whisper"), extract("whisper")
    torch = extract("embeddings", "--keep-pauses")
    # Every clip costs the same when it is padded to 30 s, so twelve stand for all 535.
    two, fourteen = (timed(sys.executable, "-c", PADDED, DATA / "emodb", n)[0] for n in ("2", "14"))
    padded, ours = two + (fourteen - two) / 12 * 533, (before + extract("whisper")) / 2
    yield f"whisper on EMO-DB: {ours:.1f} s CPU ({first:.1f} s with building the graph); PyTorch unpadded {torch:.0f} s ({torch / ours:.1f}×); padded {padded:.0f} s ({padded / ours:.0f}×)"
    yield peak_of(scratch, "whisper")


def subsets(_):
    found = xcorpus.extract(EMODB, RAVDESS)
    experiment = xcorpus.declare(train=EMODB, test=RAVDESS, task="subsets")
    ours, results = median_cpu(lambda: xcorpus.evaluate(experiment, found, xcorpus.Workers(1)))

    clips = found.corpora.utterances
    features = xcorpus.normalize(
        found.matrix, clips["person"], clips["corpus"], results.scores["normalizer"][0]
    )

    def one_machine_each():
        for classes in results.scores["classes"]:
            wanted = clips["emotion"].isin(classes.split("+"))
            train, test = (wanted & (clips["corpus"] == name) for name in ("emodb", "ravdess"))
            machine = SVC(kernel="linear", C=1 / features.shape[1], class_weight="balanced")
            machine.fit(features[train], clips["emotion"][train]).predict(features[test])

    theirs = median_cpu(one_machine_each, 3)[0]
    count = len(results.scores)
    yield f"{count} subsets: {ours:.2f} s CPU; an SVC each {theirs:.1f} s; {theirs / ours:.0f}× faster"


def startup(scratch):
    commands = {
        "imports": [sys.executable, "-c", "import pandas, sklearn.svm, matplotlib.pyplot"],
        "cached run within EMO-DB": [*XC, "run", EMODB, "--out", scratch / "run"],
        "xc --help": [*XC, "--help"],
        "xc list-plugins": [*XC, "list-plugins"],
    }
    rounds = [[timed(*command)[1] for command in commands.values()] for _ in range(6)]
    peer, *ours = np.median(rounds[1:], axis=0)
    for name, wall in zip(list(commands)[1:], ours, strict=True):
        yield f"{name}: {wall:.2f} s wall; the imports {peer:.2f} s; {wall / peer:.2f}× as long"


def solvers(_):
    gram, descent = (
        xcorpus.run(EMODB, RAVDESS, NEMO, task="shared", settings={"svm.solver": solver}).scores[
            "uar"
        ]
        for solver in ("gram", "descent")
    )
    yield f"solvers: UAR differs by at most {100 * (gram - descent).abs().max():.2f} points in {len(gram)} evaluations"


def length(_):
    speech = np.concatenate(
        [xcorpus.load_audio(f, keep_pauses=True) for f in xcorpus.audio_files(DATA / "emodb")]
    )
    for name in ("is12", "supra1406", "pros"):
        extract = xcorpus.feature_set(name).extract
        extract(speech[:16_000], 16_000)
        one, ten = (
            median_cpu(lambda n=minutes, f=extract: f(speech[: n * 60 * 16_000], 16_000), 3)[0]
            for minutes in (1, 10)
        )
        yield f"{name}: 1 minute {one:.3f} s CPU, 10 minutes {ten:.2f} s; {ten / one:.1f}× as long"


PARTS = {
    part.__name__: part
    for part in (extraction, w2v_bert, whisper, subsets, startup, solvers, length)
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        chosen = [PARTS[name](Path(folder)) for name in sys.argv[1:] or PARTS]
        for line in itertools.chain(*chosen):
            print(line, flush=True)
