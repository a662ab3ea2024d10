"""Measures the figures of docs/encoders.md, and how the best setting was chosen.

XC_TEST_DATA=DATA python tests/benchmarks/encoders.py [layers] [float32] [gain] [channels] [choices]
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
import soundfile

import real_corpora
import xcorpus
from benchmarks.accuracy import BEST, WHISPER
from real_corpora import FOUR, NAMES

ARGUMENTS = [real_corpora.argument(name, Path(os.environ["XC_TEST_DATA"])) for name in NAMES]
LONE = BEST._replace(norm="none", adapt=None)


def extracted(name="w2v-bert", each=None, **settings):
    """Describe every clip, or so many of each class and corpus, by at most 20 of its speakers."""
    corpora = xcorpus.load_corpora(ARGUMENTS)
    if each:
        clips = corpora.utterances.sample(frac=1, random_state=0)
        rank = clips.groupby("corpus")["person"].transform(lambda own: own.factorize()[0])
        clips = clips[clips["emotion"].isin(FOUR) & (rank < 20)]
        kept = clips.groupby(["corpus", "emotion"]).head(each).index
        corpora = corpora.without(corpora.utterances.drop(kept).assign(reason="", detail=""))
    components = xcorpus.Components({f"{name}.{key}": value for key, value in settings.items()})
    return xcorpus.extract_features(
        corpora, xcorpus.feature_set(name, components), xcorpus.Workers()
    )


class Trial:
    """One method on one set of features, with any corpora left out of training."""

    def __init__(self, features, setting, copies=(), settings=None):
        experiment = xcorpus.declare(**setting._asdict(), settings=settings)
        self.method = xcorpus.Method.of(experiment, features.feature_set)
        self.side = features.side()
        self.labels = pd.Index(FOUR).get_indexer(features.corpora.utterances["emotion"])
        self.prepared = self.method.prepare(self.side, copies=copies)

    def prepare(self, matrix):
        return self.method.prepare(self.side._replace(features=matrix))

    def answers(self, left_out, tested=()):
        """Give conditions × clips, with -1 for the clips that were trained on."""
        rows = np.flatnonzero(~np.isin(self.side.corpora, left_out))
        fitted = self.method.fit(self.prepared, rows, self.labels[rows])
        said = np.full((1 + len(tested), len(self.labels)), -1)
        for corpus in left_out:
            rows = np.flatnonzero(self.side.corpora == corpus)
            said[:, rows] = [fitted.predict(c, rows).labels for c in (self.prepared, *tested)]
        return said

    def each_left_out(self, *matrices):
        tested = [self.prepare(matrix) for matrix in matrices]
        return np.max([self.answers([corpus], tested) for corpus in range(len(NAMES))], axis=0)

    def uars(self, said):
        """Give each corpus's UAR in percent."""
        hits = pd.Series(said == self.labels)[self.labels >= 0]
        cells = [self.side.corpora[hits.index], self.labels[hits.index]]
        return 100 * hits.groupby(cells).mean().unstack().mean(axis=1).to_numpy()

    def inner_and_outer(self):
        """Give, for each corpus, the mean UAR on inner folds of the other six, and its own."""
        inner = np.full((len(NAMES), len(NAMES)), np.nan)
        for a, b in itertools.combinations(range(len(NAMES)), 2):
            inner[a, b], inner[b, a] = self.uars(self.answers([a, b])[0])[[b, a]]
        return np.nanmean(inner, axis=1), self.uars(self.each_left_out()[0])


def chosen(trials):
    """Say what the inner folds choose for each corpus, and what that choice then scores."""
    names, (inner, outer) = list(trials), np.array(list(trials.values())).swapaxes(0, 1)
    for name, (first, second) in trials.items():
        yield f"{name}: inner {first.mean():.1f}, outer {second.mean():.1f}"
    best = inner.argmax(axis=0)
    yield f"chosen: {[names[at] for at in best]}; they score {outer[best, range(len(NAMES))].mean():.1f}"


def layers():
    every = extracted(each=80, layers=range(1, 13))
    signals = [xcorpus.load_audio(file) for file in every.corpora.utterances["file"][::50]]
    trials = {}
    for deepest in range(3, 13):
        some = every.only(np.arange(1024 * (deepest - 3), 1024 * deepest))
        trials[deepest] = Trial(some, LONE).inner_and_outer()
        grouped = Trial(some, BEST._replace(adapt=None))
        yield f"up to layer {deepest}, with speakers: {grouped.uars(grouped.each_left_out()[0]).mean():.1f}"
    yield from chosen(trials)
    for deepest in (3, 6, 12):
        part = xcorpus.Components({"w2v-bert.layers": [deepest]}).get("features", "w2v-bert")
        part.extract(signals[0])
        start = time.process_time()
        part.extract_batch(signals)
        yield f"up to layer {deepest}: {time.process_time() - start:.2f} s CPU"


def float32():
    for settings in ({}, {"exact": True}, {"state": "output"}):
        features = extracted(each=50, **settings)
        trials = Trial(features, LONE), Trial(features, BEST)
        lone, whole = (trial.uars(trial.each_left_out()[0]).mean() for trial in trials)
        yield f"{settings}: alone {lone:.1f}, whole {whole:.1f}"


def gain():
    features = extracted()
    trial, files = Trial(features, LONE), features.corpora.utterances["file"]
    rows = np.flatnonzero(trial.labels >= 0)[::6]
    quiet, rounded = features.matrix.copy(), features.matrix.copy()
    for row in rows:
        samples, rate = soundfile.read(files[row])
        samples *= 10 ** (-30 / 20)
        quiet[row] = features.feature_set.extract(samples, rate)
        full_scale = np.round(samples / np.abs(samples).max() * 10 ** (-30 / 20) * 2**15) / 2**15
        rounded[row] = features.feature_set.extract(full_scale, rate)
    clean, *others = trial.each_left_out(quiet, rounded)[:, rows]
    yield "of {} answers, -30 dB leaves {:.1%}; a peak at -30 dB in 16 bits {:.1%}".format(
        len(rows), *(np.mean(said == clean) for said in others)
    )


def channels():
    def degraded(features, text, rows):
        condition = xcorpus.Condition.of(text, xcorpus.Components())
        return condition.matrix(features, rows, 0, xcorpus.Workers())[0]

    texts = "telephone", "reverb:0.5", "rooms"
    for setting in (LONE, LONE._replace(augment="rooms")):
        features = extracted(setting.features)
        scored = np.flatnonzero(features.corpora.utterances["emotion"].isin(FOUR))
        every = np.arange(len(features.matrix))
        trial = Trial(
            features, setting, [degraded(features, "rooms", every)] if setting.augment else []
        )
        said = trial.each_left_out(*(degraded(features, text, scored) for text in texts))
        scores = (
            f"{text} {trial.uars(own).mean():.1f}"
            for text, own in zip(("clean", *texts), said, strict=True)
        )
        yield f"{' '.join(filter(None, setting))}: {', '.join(scores)}"


def choices():
    features = extracted()
    yield from chosen(
        {
            (name, share, c): Trial(
                features,
                LONE._replace(classifier=name),
                settings={f"{name}.speaker_share": share, f"{name}.c": c / 3072},
            ).inner_and_outer()
            for name in ("offset-svm", "centred-svm")
            for share in (0.5, 1)
            for c in (1 / 4, 1 / 2, 1)
        }
    )
    adapters = [(BEST.adapt, 0.3), (BEST.adapt, 1), (BEST.adapt, 2), (WHISPER.adapt, 2)]
    yield from chosen(
        {
            (name, penalty): Trial(
                features, BEST._replace(adapt=name), settings={f"{name}.penalty": penalty}
            ).inner_and_outer()
            for name, penalty in adapters
        }
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (layers, float32, gain, channels, choices)}
    for part in sys.argv[1:] or parts:
        for line in parts[part]():
            print(line, flush=True)
