"""Times every command, from the command line and from Python, for docs/performance.md.

    python tests/benchmarks/commands.py FOLDER [COMMAND...]

FOLDER keeps the input, which is synthetic speech that serves nothing else: two corpora of each size.
"""

import functools
import http.server
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import numpy as np
import pandas as pd
import soundfile
import soxr

import xcorpus
import xcorpus_corpora
import xcorpus_models
import xcorpus_papers
from xcorpus_demo.voice import EMOTIONS, SPREAD, Manner, Voice, speak

SIZES = {"small": (4, 3), "large": (50, 25)}  # speakers of each corpus, and takes of each emotion
RATE = 44_100
PLUGIN = """
import pathlib, xcorpus, xcorpus_corpora
@xcorpus.hookimpl
def xcorpus_corpora(found=xcorpus_corpora.described_corpora(pathlib.Path(__file__).parent)):
    return found
"""


def record(folder, takes, seed):
    random = np.random.default_rng(seed)
    voice, rows = Voice(random.uniform(90, 230), random.uniform(0.95, 1.2)), []
    for emotion, take in ((emotion, take) for emotion in EMOTIONS for take in range(takes)):
        speech = speak(voice, Manner(*random.normal(EMOTIONS[emotion], SPREAD)), random)
        speech = soxr.resample(speech + random.normal(0, 2e-4, len(speech)), 16_000, RATE)
        rows.append((f"{folder.name}/{seed}-{emotion}-{take}.flac", seed, emotion))
        soundfile.write(folder.parent / rows[-1][0], speech.clip(-1, 1), RATE)
    return rows


def make(folder, speakers, takes):
    for at, name in enumerate("ab"):
        (folder / name).mkdir(parents=True, exist_ok=True)
        first = 1000 * speakers + 100 * at
        with ProcessPoolExecutor() as pool:
            work = functools.partial(record, folder / name, takes)
            rows = [row for own in pool.map(work, range(first, first + speakers)) for row in own]
        table = pd.DataFrame(rows, columns=["file", "speaker", "emotion"])
        table.to_csv(folder / f"{name}.csv", index=False)
    with soundfile.SoundFile(folder / "long.flac", "w", RATE, 1) as long:
        for file in table["file"][: len(table) // 4]:
            long.write(np.pad(soundfile.read(folder / file)[0], (0, RATE)))
    shutil.make_archive(folder / "a", "zip", folder / "a")


def commands(data, home):
    """Give each command's arguments and its call. Both write to `home/out`, which starts empty."""
    a, b, out, run = data / "a.csv", data / "b.csv", home / "out", xcorpus.run
    runs, model, long = [home / "svm", home / "logreg"], home / "model.npz", data / "long.flac"
    return {
        "extract": (["extract", a, "--out", out / "f.parquet"], lambda: xcorpus.extract(a, out=out / "f.parquet")),
        "inspect": (["inspect", a], lambda: xcorpus_corpora.inspect_corpus(a)),
        "run": (["run", a, b, "--out", out], lambda: run(a, b, out=out)),
        "compare": (["compare", *runs, "--out", out], lambda: xcorpus.compare_runs(*runs).save(out)),
        "score": (["score", a, a, "--out", out], lambda: xcorpus.score_system(a, a, out=out)),
        "reproduce": (["reproduce", "schuller2010", a, b, "--out", out], lambda: xcorpus_papers.reproduce("schuller2010", a, b, out=out)),
        "relevance": (["relevance", a, b, "--out", out], lambda: xcorpus_papers.rank_features(a, b, out=out)),
        "train": (["train", a, "--out", out / "m.npz"], lambda: xcorpus_models.train(a, out=out / "m.npz")),
        "predict": (["predict", model, b, "--out", out / "p.csv"], lambda: xcorpus_models.predict(model, b, out=out / "p.csv")),
        "predict starter": (["predict", "starter", long, "--out", out / "p.csv"], lambda: xcorpus_models.predict("starter", long, out=out / "p.csv")),
        "predict live": (["predict", model, "-", "--rate", str(RATE)], lambda: list(xcorpus_models.predict_live(model, soundfile.blocks(long, RATE), rate=RATE))),
        "teach": (["teach", model, b, "--labels", out / "l.csv", "--ask", "20"], lambda: xcorpus_models.teach(model, b, labels=out / "l.csv", ask=20)),
        "export": (["export", "starter", "--out", out / "m.onnx"], lambda: xcorpus_models.export("starter", out=out / "m.onnx")),
        "download": (["download", "served"], lambda: xcorpus_corpora.download_corpus("served")),
        "check-plugin": (["check-plugin", "served", "--data", data / "a"], lambda: xcorpus.testing.check_plugin("served", data / "a")),
        "cache": (["cache"], xcorpus.cache_usage),
        "corpora": (["corpora"], xcorpus_corpora.list_corpora),
        "list-plugins": (["list-plugins"], lambda: xcorpus.plugins().entries()),
        "new-plugin": (["new-plugin", "mine", "--kind", "features", "--out", out], lambda: xcorpus.new_plugin("mine", "features", out)),
        "demo": (["demo", "--out", out], None),
    }  # fmt: skip


EXTRACTING = ["extract", "inspect", "run", "score", "reproduce", "relevance", "train", "predict", "predict starter", "teach", "demo"]  # fmt: skip


def measure(data, home, chosen):
    """Yield seconds: from the command line with an empty cache and again, then so from Python."""

    def seconds(work, empty):
        shutil.rmtree(home / "out", ignore_errors=True)
        if empty:
            xcorpus.clear_cache()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def xc(*arguments):
        piped = soundfile.read(data / "long.flac", dtype="int16")[0].tobytes() if "-" in arguments else None  # fmt: skip
        subprocess.run([sys.executable, "-m", "xcorpus", *arguments], input=piped, check=True, capture_output=True)  # fmt: skip

    files = sorted((data / "a").iterdir())
    yield "soundfile.read of one corpus", [np.nan, np.nan, seconds(lambda: [len(soundfile.read(f, dtype="float32")[0]) for f in files], False), np.nan]  # fmt: skip
    for name, (arguments, call) in commands(data, home).items():
        if chosen and name not in chosen:
            continue
        for classifier in ("svm", "logreg") * (name == "compare"):
            tables = dict(train=data / "a.csv", test=data / "b.csv")
            xcorpus.run(**tables, classifier=classifier, out=home / classifier)
        if name in ("predict", "predict live", "teach") and not (home / "model.npz").exists():
            xcorpus_models.train(data / "a.csv", out=home / "model.npz")
        if name == "cache":
            xcorpus.extract(data / "a.csv", data / "b.csv")
        row = []
        for work in (functools.partial(xc, *arguments), call):
            row += [seconds(work, True) if work and name in EXTRACTING else np.nan]
            row += [seconds(work, False) if work else np.nan]
        yield name, row


def install_plugin(home, url):
    """Add the corpus `served`, which a server on this machine publishes."""
    (about := home / "served-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: served\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[xcorpus]\nserved = served\n")
    (home / "served.py").write_text(PLUGIN)
    (home / "served.toml").write_text(f'# Synthetic.\npatterns = "{{speaker}}-{{emotion}}-*"\n[[downloads]]\nurl = "{url}"')  # fmt: skip
    sys.path.append(str(home))
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def main(folder, chosen, home):
    server = http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Quiet, directory=home))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    install_plugin(home, f"http://127.0.0.1:{server.server_port}/a.zip")
    os.environ |= dict(XC_CACHE=str(folder / "cache"), XC_DATA=str(home / "out"), no_proxy="127.0.0.1")  # fmt: skip
    for size, shape in SIZES.items():
        if not (folder / size / "a.zip").exists():
            make(folder / size, *shape)
    small = folder / "small"
    xcorpus.extract(small / "a.csv", features="is12+supra1406")  # compiles, and fetches the encoder
    xcorpus_models.predict("starter", small / "long.flac")
    print("| Command | Input | Command line | Again | Python | Again |")
    for size in SIZES:
        (home / "a.zip").unlink(missing_ok=True)
        (home / "a.zip").symlink_to(folder / size / "a.zip")
        for name, row in measure(folder / size, home, chosen):
            cells = ("" if np.isnan(value) else f"{value:.2f}" for value in row)
            print(f"| {name} | {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), sys.argv[2:], Path(scratch))
