"""Measures how pauses and copies are handled, for docs/methods.md.

XC_TEST_DATA=DATA python tests/benchmarks/guards.py [pauses] [copies]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import soundfile

import real_corpora
import xcorpus
import xcorpus_models
from disguises import COLOURS, COPIES, RATE, in_a_room
from xcorpus.audio.fingerprints import fingerprints_of

SAMPLE = 100  # clips of each corpus


def pauses(arguments, scratch):
    """Judge each corpus's clips alone, by a default model of the others, bare and in a room."""
    random, same = np.random.default_rng(0), {}
    for name, argument in zip(real_corpora.NAMES[:6], arguments, strict=True):
        model = xcorpus_models.train(
            *(a for a in arguments if a != argument), classes=real_corpora.FOUR
        )
        files = random.choice(xcorpus.load_corpora(argument).utterances["file"], SAMPLE, False)
        bare = xcorpus_models.predict(model, *files)["emotion"].fillna("")
        for level, limits in {"30 to 60 dB": (30, 60), "30 dB": (30, 30)}.items():
            padded = [scratch / f"{number}.wav" for number in range(SAMPLE)]
            for file, target in zip(files, padded, strict=True):
                ends = random.integers(RATE // 10, 5 * RATE, 2)
                whole = xcorpus.load_audio(file, keep_pauses=True)
                clip = in_a_room(
                    whole, random.uniform(*limits), *ends, random.choice(COLOURS), random
                )
                soundfile.write(target, clip, RATE, "FLOAT")
            found = xcorpus_models.predict(model, *padded)["emotion"].fillna("")
            same.setdefault(level, {})[name] = float((found == bare).mean())
    for level, own in same.items():
        yield f"noise {level} down: {np.mean(list(own.values())):.1%} of answers stay; {own}"


def copies(arguments, _):
    """Hide copies among all clips of the corpora, and then among 100,000."""
    random, clips = np.random.default_rng(0), xcorpus.load_corpora(arguments).utterances
    marks = [xcorpus.examine_audio(file).fingerprint for file in clips["file"]]
    yield f"{len(marks) - len(set(xcorpus.recordings(marks, clips['file'])))} copies among {len(marks)} clips"
    rows = clips.groupby("corpus").sample(SAMPLE, random_state=0).index
    ripples = np.frombuffer(bytes.fromhex("".join(marks)), np.int8).reshape(len(marks), -1)
    signs = random.choice(np.array([-1, 1], np.int8), (100_000 - len(marks), ripples.shape[1]))
    others = [bytes(row).hex() for row in np.resize(ripples, signs.shape) * signs]
    for name, disguise in COPIES.items():
        signals = (xcorpus.load_audio(file, keep_pauses=True) for file in clips["file"][rows])
        own = [
            *fingerprints_of(*(xcorpus.prepare_audio(disguise(x, random), RATE) for x in signals))
        ]
        for crowd in ([], others[: 10_000 - len(marks)], others)[: 3 if "white" in name else 1]:
            start, everything = time.process_time(), [*marks, *own, *crowd]
            names = np.array(xcorpus.recordings(everything, range(len(everything))))
            found = (names[rows] == names[len(marks) :][: len(own)]).mean()
            yield f"{name}: {found:.1%} found among {len(everything):,} in {time.process_time() - start:.2f} s"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        data = Path(os.environ["XC_TEST_DATA"])
        named = [real_corpora.argument(name, data) for name in real_corpora.NAMES[:6]]
        for part in sys.argv[1:] or ["pauses", "copies"]:
            for line in {"pauses": pauses, "copies": copies}[part](named, Path(folder)):
                print(line, flush=True)
