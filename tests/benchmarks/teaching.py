"""Measures the figures in docs/teaching.md.

XC_TEST_DATA=DATA python tests/benchmarks/teaching.py [curve speakers calls new wrong coverage speed]
"""

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pandas as pd
import soundfile

import real_corpora
import simulated_lessons
import xcorpus
from simulated_lessons import CALLS, FOUR, answered, at_random, heard, taught
from xcorpus_models import load_model, predict
from xcorpus_models.judging import Place, judge
from xcorpus_models.priors import Priors
from xcorpus_recordings.hearing import Heard
from xcorpus_recordings.many.spreading import Spreader

UNSEEN, DRAWS = ("ravdess", "nemo", "emotale", "urdu"), 20
STARTER = load_model("starter")


@functools.cache
def corpus(name, condition=None, classes=tuple(FOUR)):
    """Give features, emotions and speakers."""
    argument = real_corpora.argument(name, Path(os.environ["XC_TEST_DATA"]))
    features = xcorpus.extract(argument, features="w2v-bert", jobs=1)
    clips, matrix = features.corpora.utterances, features.matrix
    if condition:
        conditions = [xcorpus.Condition.of(condition, xcorpus.Components())]
        (matrix,) = xcorpus.degraded_copies(features, conditions, 0, xcorpus.Workers(1))
    voices = clips["person"].to_numpy(str)
    kept = clips["emotion"].isin(classes).to_numpy()
    return matrix[kept], clips["emotion"].to_numpy(str)[kept], voices[kept]


def said(model, features, speakers=None, priors=None):
    """Give the emotions that `xc predict` names."""
    count, classes = len(features), model.card.classes
    voices = np.full(count, -1) if speakers is None else pd.factorize(speakers)[0]
    assumed = Priors.of(priors or model.card.priors, classes)
    side, places = xcorpus.Side(features, voices, 0 * voices), [Place("")] * count
    shares = judge(model, assumed, places, side, np.ones(count, bool), None, None).shares
    return np.where(np.isnan(shares[:, 0]), "", np.array(classes)[shares.argmax(axis=1)])


def uar(truth, answers):
    return 100 * pd.Series(truth == answers).groupby(truth).mean().mean()


def splits(name, *, by_speaker=False, **which):
    """Yield a generator, 60% of the clips or the speakers, and the rest. Both hold every class."""
    clips = corpus(name, **which)
    for draw in range(DRAWS):
        random = np.random.default_rng(draw)
        units = pd.factorize(clips[2])[0] if by_speaker else np.arange(len(clips[1]))
        while True:
            pool = random.permutation(units.max() + 1)[units] < round(0.6 * (units.max() + 1))
            if set(clips[1][pool]) == set(clips[1][~pool]):
                break
        yield random, [column[pool] for column in clips], [column[~pool] for column in clips]


def table(rows):
    """Average (corpus, way, labels, figure) over the draws."""
    means = pd.DataFrame(rows, columns=[*"cwnx"]).pivot_table("x", ["w", "n"], "c", sort=False)
    return means.assign(mean=means.mean(axis=1)).round(1)


def curve(*, by_speaker=False, sizes=(20, 40, 80)):
    rows, rounds = [], [10] * (max(sizes) // 10)
    for name in UNSEEN:
        for random, (features, emotions, speakers), test in splits(name, by_speaker=by_speaker):
            rows.append((name, "starter", 0, uar(test[1], said(STARTER, test[0], priors="equal"))))
            named, unnamed = heard(STARTER, features, speakers), heard(STARTER, features)
            ways = {
                "chosen": (named, answered(named, emotions, rounds)),
                "no speaker ids": (unnamed, answered(unnamed, emotions, rounds)),
                "at random": (named, at_random(named, emotions, max(sizes), random)),
            }
            for way, (lesson, labels) in ways.items():
                for size in sizes:
                    answers = said(taught(lesson, labels[:size]), test[0], priors="equal")
                    rows.append((name, way, size, uar(test[1], answers)))
    return table(rows)


def speakers():
    return curve(by_speaker=True, sizes=(40,))


def calls():
    """Each corpus's neutral clips, and a twelfth as many of each other class."""
    rows = []
    for draw in range(DRAWS):
        random, parts = np.random.default_rng(draw), {}
        for name in UNSEEN:
            clips = corpus(name, "telephone")
            each = [random.permutation(np.flatnonzero(clips[1] == emotion)) for emotion in FOUR]
            neutral = each.pop(2)
            kept = np.concatenate([neutral, *(some[: round(len(neutral) / 12)] for some in each)])
            parts[name] = [column[kept] for column in clips]
        features, emotions, voices = map(np.concatenate, zip(*parts.values(), strict=True))
        pool = random.permutation(len(emotions)) < 0.6 * len(emotions)
        for way, known in (("lone", None), ("by speaker", voices)):
            lesson = heard(STARTER, features[pool], None if known is None else known[pool])
            labels = answered(lesson, emotions[pool], [20] * 4)
            for size, model in ((0, STARTER), (80, taught(lesson, labels))):
                truth, answers = emotions[~pool], said(model, features, known)[~pool]
                rows.append(("accuracy", way, size, 100 * np.mean(truth == answers)))
                rows.append(("UAR", way, size, uar(truth, answers)))
                rows.append(("always neutral", way, size, 100 * np.mean(truth == "neutral")))
            neutral_labels = np.mean([label.emotion == "neutral" for label in labels])
            rows.append(("neutral labels", way, 80, 100 * neutral_labels))
            rows.append(("neutral prior", way, 80, 100 * model.card.priors["neutral"]))
    return table(rows).drop(columns="mean")


def new():
    """A fifth class, which the starter lacks."""
    rows = []
    for name, emotion in (("ravdess", "disgust"), ("nemo", "fear"), ("emotale", "boredom")):
        for _, (features, emotions, voices), test in splits(name, classes=(*FOUR, emotion)):
            lesson = heard(STARTER, features, voices)
            answers = said(taught(lesson, answered(lesson, emotions, [20] * 4)), test[0])
            rows.append((name, "UAR", 80, uar(test[1], answers)))
            rows.append((name, "recall", 80, 100 * np.mean(answers[test[1] == emotion] == emotion)))
    return table(rows)


def wrong():
    """Of 80 chosen labels, some are changed to another class."""
    rows = []
    for name in UNSEEN:
        for random, (features, emotions, voices), test in splits(name):
            lesson = heard(STARTER, features, voices)
            labels, slips = answered(lesson, emotions, [20] * 4), random.permutation(80)
            for count in (0, 4, 8):
                given = list(labels)
                for at in slips[:count]:
                    others = [emotion for emotion in FOUR if emotion != labels[at].emotion]
                    given[at] = labels[at]._replace(emotion=random.choice(others))
                answers = said(taught(lesson, given), test[0])
                rows.append((name, "wrong", count, uar(test[1], answers)))
    return table(rows)


def coverage():
    """300 synthetic collections for each row. Classes that lie far apart leave only odd errors."""
    rows, classes = {}, {"equal": [0.25] * 4, "80% neutral": CALLS}
    for name, clips, labels, odd in [
        ("equal", 600, 100, 0),
        ("equal", 600, 160, 0),
        ("80% neutral", 600, 100, 0),
        ("80% neutral", 600, 160, 0),
        ("equal", 150, 100, 0),
        ("equal", 200, 100, 0.04),
        ("80% neutral", 200, 130, 0.04),
        ("80% neutral", 600, 100, 0.12),
    ]:
        kind = {"apart": 1.2, "odd": odd} if odd else {}
        before, after, *shares = simulated_lessons.coverage(
            range(300), classes[name], [40, labels - 40], clips, **kind
        )
        rows[name, clips, labels, odd] = before, after, np.mean(shares), min(shares)
    columns = ["accuracy before", "after", "shares", "worst class"]
    return (100 * pd.DataFrame(rows, columns).T).round(1)


def speed():
    """50,000 stretches of 1,000 recordings, whose features are noisy copies of real ones."""
    real, random = corpus("nemo")[0], np.random.default_rng(0)

    def from_workers(spreader, jobs):
        for job in jobs:
            noise = random.standard_normal((50, real.shape[1]), np.float32) * real.std(axis=0) / 4
            vectors = enumerate(random.choice(real, 50) + noise)
            segments = [xcorpus.Segment(at / 7, at / 7 + 3, features=each) for at, each in vectors]
            spreader._cache.put(job.key, recording := Heard(segments))
            yield job.sound.row.number, recording

    with tempfile.TemporaryDirectory() as folder:
        (audio := Path(folder, "calls")).mkdir()
        for number in range(1000):
            soundfile.write(audio / f"{number}.wav", random.normal(0, 0.1, 88_000), 8000)
        time.sleep(2.1)  # newer files are hashed again
        Spreader._from_workers = from_workers
        os.environ["XC_CACHE"] = _cache_with_models(Path(folder))
        predict("starter", audio)  # which leaves the features in the cache
        labels = Path(folder, "labels.csv")
        command = [sys.executable, "-m", "xcorpus", "teach", "starter", audio, "--labels", labels]
        figures = {}
        rounds = ["--ask", "20"], ["--ask", "100"], ["--ask", "20", "--out", f"{folder}/model"]
        for number, flags in enumerate(rounds, 1):
            process = subprocess.Popen([*command, *flags], stdout=subprocess.DEVNULL)
            _, status, used = os.wait4(process.pid, 0)
            assert status == 0
            cost = f"{used.ru_utime + used.ru_stime:.1f} CPU s, {used.ru_maxrss / 2**20:.2f} GB"
            figures[f"round {number}: {' '.join(flags[:3])}"] = cost
            rows = pd.read_csv(labels)
            rows.assign(emotion=random.choice(FOUR, len(rows))).to_csv(labels, index=False)
        return pd.Series(figures | {"next clip": _next_clips(command)})


def _cache_with_models(folder):
    (cache := folder / "cache").mkdir()
    (cache / "models").symlink_to(xcorpus.cache_folder() / "models")
    return str(cache)


def _next_clips(command):
    """Answer a clip every half second, and time the reply and the next audio."""
    with subprocess.Popen([*command, "--page"], stdout=subprocess.PIPE, text=True) as process:
        root, token = process.stdout.readline().split()[-1].split("?")

        def call(path, body=None):
            return urllib.request.urlopen(f"{root}{path}&{token}", body).read()

        clip, waits = json.loads(call("state?"))["clip"], []
        for _ in range(40):
            time.sleep(0.5)
            start = time.perf_counter()
            clip = json.loads(call(f"answer?emotion=joy&clip={clip}", b""))["clip"]
            call(f"audio?clip={clip}")
            waits.append(time.perf_counter() - start)
        call("finish?", b"")
        process.communicate()
    return f"median {np.median(waits):.3f} s, longest {max(waits):.3f} s"


if __name__ == "__main__":
    every = curve, speakers, calls, new, wrong, coverage, speed
    for part in every:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n{part.__name__}\n{part().to_string()}", flush=True)
