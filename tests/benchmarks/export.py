"""Measures the figures in docs/deploying.md: how often the exported starter says what xc predict says.

XC_TEST_DATA=DATA python tests/benchmarks/export.py PYTHON [CLIPS]

PYTHON is an interpreter with ONNX Runtime and soundfile, and without xcorpus. CLIPS are drawn from
each source.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pandas as pd
import soundfile

import everyday_speech
import real_corpora
import xcorpus
from xcorpus_models import export, predict

ELSEWHERE = """
import importlib.util, pathlib, sys, time
import numpy, onnxruntime, soundfile
assert not importlib.util.find_spec("xcorpus")
folder, options = pathlib.Path(sys.argv[1]), onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(folder / "starter.onnx", options)
clips = [soundfile.read(file, dtype="float32")[0] for file in sorted(folder.glob("*.wav"))]
start = time.process_time()
numpy.save(folder / "answers", [session.run(None, {"audio": clip})[0] for clip in clips])
speed = sum(map(len, clips)) / 16000 / (time.process_time() - start)
print(f"ONNX Runtime {onnxruntime.__version__}: {speed:.0f} times real time on one core")
"""


def write_cut_clips(data, folder, count):
    sources = {
        name: xcorpus.load_corpora(real_corpora.argument(name, data)).utterances
        for name in ("ravdess", "nemo", "emotale", "urdu")
    }
    sources |= {name: everyday_speech.clips(name, data) for name in ("speechocean", "coraa")}
    for name, clips in sources.items():
        for number, file in enumerate(clips["file"].sample(count, random_state=0)):
            signal = xcorpus.load_audio(file)
            soundfile.write(folder / f"{name}-{number}.wav", signal.clip(-1, 1), 16_000)
    return sorted(folder.glob("*.wav"))


def main(python, count=150):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = write_cut_clips(Path(os.environ["XC_TEST_DATA"]), folder, int(count))
        export("starter", folder / "starter.onnx")
        print(f"{(folder / 'starter.onnx').stat().st_size / 1e6:.0f} MB", flush=True)
        subprocess.run([python, "-I", "-c", ELSEWHERE, folder], check=True)
        theirs = np.load(folder / "answers.npy")
        ours = predict("starter", *files, timeline=False, jobs=1).iloc[:, 2:6].to_numpy()
        uncut = [len(xcorpus.load_audio(file)) == soundfile.info(file).frames for file in files]
    rows = pd.DataFrame(
        {
            "source": [file.name.partition("-")[0] for file in files],
            "cut no further": uncut,
            "same emotion": ours.argmax(axis=1) == theirs.argmax(axis=1),
            "largest difference": np.abs(ours - theirs).max(axis=1),
        }
    ).dropna()
    print(f"xc predict answers for {len(rows)} of {len(files)} clips")
    for key in (lambda _: "all", "source", "cut no further"):
        groups = rows.groupby(key)
        print(groups[["same emotion", "largest difference"]].mean().assign(clips=groups.size()))
    print(rows["largest difference"].quantile([0.5, 0.99, 1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
