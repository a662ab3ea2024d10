"""Measures the figures for fusion, sweeps over layers and files of features.

XC_TEST_DATA=DATA python tests/benchmarks/ablations.py [fusion] [layers] [files]
"""

import dataclasses
import os
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pandas as pd
import psutil

import real_corpora
import xcorpus
from real_corpora import FOUR, NAMES

PAIRS = [("is12", "pros"), ("is12", "w2v-bert"), ("pros", "w2v-bert")]


def sampled(names, each):
    """Load so many clips of each corpus and class, by at most 10 of its speakers."""
    data = Path(os.environ["XC_TEST_DATA"])
    corpora = xcorpus.load_corpora([real_corpora.argument(name, data) for name in names])
    clips = corpora.utterances.sample(frac=1, random_state=0)
    rank = clips.groupby("corpus")["person"].transform(lambda people: people.factorize()[0])
    kept = (
        clips[clips["emotion"].isin(FOUR) & (rank < 10)].groupby(["corpus", "emotion"]).head(each)
    )
    return corpora.without(corpora.utterances.drop(kept.index).assign(reason="", detail=""))


def cpu_seconds():
    """Of this process and its workers."""
    me = psutil.Process()
    return sum(sum(process.cpu_times()[:4]) for process in [me, *me.children(recursive=True)])


def fusion():
    """Mean UAR on held-out corpora of two sets: apart, side by side and fused."""
    corpora, workers = sampled([name for name in NAMES if name != "urdu"], 50), xcorpus.Workers(1)
    arguments = [source.argument for source in corpora.sources]

    def scores(name, method=None):
        flags = dict(features=name, method=method, evaluator=["pairwise", "pooled"], classes=FOUR)
        features = xcorpus.extract_features(corpora, xcorpus.feature_set(name), workers)
        results = xcorpus.evaluate(xcorpus.declare(*arguments, **flags), features, workers)
        return 100 * results.scores.groupby("kind")["uar"].mean()

    apart = {name: scores(name) for name in dict.fromkeys(np.ravel(PAIRS).tolist())}
    print(len(corpora.utterances), "clips")
    for one, other in PAIRS:
        both = f"{one}+{other}"
        table = {one: apart[one], other: apart[other], both: scores(both)}
        print(pd.DataFrame(table | {"fused": scores(both, "fusion")}).round(1), flush=True)


def layers():
    """A sweep over twelve layers against a run on the twelfth, with nothing in the feature cache."""
    models = xcorpus.cache_folder() / "models"
    clips = sampled(["emodb"], 10).utterances[["file", "speaker", "emotion"]]
    for name in ("w2v-bert", "whisper"):
        key, every = f"{name}.layers", [[layer] for layer in range(1, 13)]
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XC_CACHE"] = folder
            Path(folder, "models").symlink_to(models)
            clips.to_csv(table := Path(folder, "clips.csv"), index=False)

            def cost(table=table, name=name, **flags):
                before = cpu_seconds()
                xcorpus.run(table, features=name, norm="corpus", jobs=1, **flags)
                return cpu_seconds() - before

            last = xcorpus.Components({key: [12]}).get("features", name)
            whole = dataclasses.replace(last, layers=tuple(range(1, 13)))
            for encoder in (last, whole):  # their graphs are built once, and kept
                encoder.set_up(xcorpus.Workers(1))
            xcorpus.run(table, features="pros", norm="corpus", jobs=1)  # imports and workers
            single, single_fits = (cost(settings={key: [12]}) for _ in range(2))
            sweep, fits = (cost(sweep={key: every}) for _ in range(2))
            own, shared = (
                xcorpus.extract(table, features=name, settings={key: chosen}, jobs=1).matrix
                for chosen in ([6], list(range(1, 13)))
            )
            gap = np.abs(own - np.split(shared, 12, axis=1)[5]).max()
            print(
                f"{name}, {len(clips)} clips: one extraction {single - single_fits:.1f} s of CPU, the sweep's {sweep - fits:.1f} s "
                f"({(sweep - fits) / (single - single_fits):.2f} times), its fits {fits:.1f} s. Layer 6 differs by at most {gap:.1e}.",
                flush=True,
            )


def files():
    """Load 100,000 rows of 1,024 features, and find each clip's."""
    names = [f"/data/speaker{n % 500}/clip{n // 500}.wav" for n in range(100_000)]
    matrix = np.random.default_rng(0).standard_normal((len(names), 1024), np.float32)
    clips = pd.DataFrame(
        dict(file=names, corpus="a", speaker="s", emotion=np.resize(FOUR, len(names)))
    )
    table = pd.concat([clips.drop(columns="corpus"), pd.DataFrame(matrix).add_prefix("f")], axis=1)
    for form, suffix in {"parquet": ".parquet", "feature-files": ".npz", "csv": ".csv"}.items():
        with tempfile.TemporaryDirectory() as folder:
            xcorpus.plugins().get("format", form).write(table, file := Path(folder, "x" + suffix))
            start = time.process_time()
            (part,) = xcorpus.feature_set(str(file)).parts
            loaded = time.process_time()
            vectors = part.look_up(clips)
            print(
                f"{suffix}: {loaded - start:.1f} s of CPU to load, {time.process_time() - loaded:.1f} s to match and check"
            )
            assert np.array_equal(vectors, matrix)
            del part, vectors


if __name__ == "__main__":
    for measure in (fusion, files, layers):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure()
