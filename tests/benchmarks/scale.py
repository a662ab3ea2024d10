"""Time and memory of training on very many clips.

    XC_TEST_DATA=FOLDER python tests/benchmarks/scale.py FEATURES CLIPS [NORMALIZER]

RAVDESS's and nEMO's vectors are repeated with noise as new speakers, in a matrix such as extraction
makes. EMO-DB is the test side.
"""

import dataclasses
import os
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import xcorpus

DATA = Path(os.environ["XC_TEST_DATA"], "corpora")
*TRAIN, TEST = (f"{name}={DATA / name}" for name in ("ravdess", "nemo", "emodb"))
FOUR = ["anger", "joy", "neutral", "sadness"]


def many(real, size):
    clips = real.corpora.utterances
    pool = np.flatnonzero((clips["corpus"] != "emodb") & clips["emotion"].isin(FOUR))
    rows = np.r_[np.sort(np.resize(pool, size)), np.flatnonzero(clips["corpus"] == "emodb")]
    matrix, random = xcorpus.gathered(real.matrix, rows), np.random.default_rng(0)
    spread = 0.5 * real.matrix[pool].std(axis=0)
    for block in np.array_split(matrix[:size], size // 500):
        block += spread * random.standard_normal(block.shape, np.float32)
    table = clips.iloc[rows].reset_index(drop=True)
    copy = pd.Series(rows).groupby(rows).cumcount().astype("str")
    table = table.assign(**{key: table[key] + copy for key in ("person", "recording", "digest")})
    corpora = dataclasses.replace(real.corpora, utterances=table)
    return dataclasses.replace(real, corpora=corpora, matrix=matrix)


def main(name, size, norm="speaker"):
    real = xcorpus.extract(*TRAIN, TEST, features=name)
    experiment = xcorpus.declare(train=TRAIN, test=TEST, features=name, classes=FOUR, norm=norm)
    xcorpus.evaluate(dataclasses.replace(experiment, settings={"svm.solver": "descent"}), real)
    features, start = many(real, int(size)), time.process_time()
    uar = xcorpus.evaluate(experiment, features).scores["uar"].item()
    seconds, unit = time.process_time() - start, 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
    print(
        f"{size} clips, {features.matrix.nbytes / 1e9:.1f} GB: {seconds:.1f} s CPU, peak {peak:.1f} GB, UAR {100 * uar:.1f}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
