"""Judges 200 recordings on one Dask worker, on two and on none, for docs/large-runs.md.

python tests/benchmarks/many.py [MODEL] [RECORDINGS]

The speech is synthetic. The cluster is local, its workers have loaded the model before the clock
starts, and every run has an empty cache. Run it on an idle machine with two cores or more.
"""

import contextlib
import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import numpy as np
import pandas as pd
import psutil
import soundfile
from distributed import LocalCluster

import xcorpus
from disguises import RATE
from long_recordings import joined
from synthetic_speech import THREE, utterance
from xcorpus_models import load_model, predict

WARM_UP = 6  # recordings


def write_recordings(folder, count):
    clips = [xcorpus.prepare_audio(utterance(e, 150, n), RATE) for n, e in enumerate(THREE)]
    files = [folder / f"{n}.flac" for n in range(count)]
    for n, file in enumerate(files):
        soundfile.write(file, joined(clips, np.random.default_rng(n), 50)[0], RATE)
    return files


def timed(model, files, **choices):
    start = time.perf_counter()
    table = predict(model, *files, timeline=True, **choices)
    return table, time.perf_counter() - start


def cpu_seconds():
    """Of this process, and then of those that it has started."""
    own = psutil.Process()
    return {each.pid: sum(each.cpu_times()[:2]) for each in [own, *own.children(recursive=True)]}


@contextlib.contextmanager
def place(workers):
    if not workers:
        yield {"jobs": 2}
        return
    options = dict(threads_per_worker=1, dashboard_address=None, host="127.0.0.1")
    with LocalCluster(n_workers=workers, **options) as cluster:
        yield {"scheduler": cluster.scheduler_address}


def main(name="starter", count=200):
    model, tables, seconds = load_model(name), {}, {}
    with tempfile.TemporaryDirectory() as folder:
        files = write_recordings(Path(folder), WARM_UP + int(count))
        spare, files = files[:WARM_UP], files[WARM_UP:]
        audio = sum(soundfile.info(file).duration for file in files)
        print(f"{len(files)} recordings, {audio / 60:.0f} minutes in all", flush=True)
        for workers in (1, 2, 0):
            use_empty_cache(Path(folder) / f"cache-{workers}")
            with place(workers) as choices:
                timed(model, spare, **choices)
                before = cpu_seconds()
                tables[workers], seconds[workers] = timed(model, files, **choices)
                here, *others = (now - before.get(pid, 0) for pid, now in cpu_seconds().items())
            busy = " + ".join(f"{used:.1f}" for used in others if used > 0.5)
            print(
                f"{workers} Dask workers: {seconds[workers]:.1f} s. CPU: {here:.1f} s for judging "
                f"and the scheduler, {busy} s in workers.",
                flush=True,
            )
        tables["cached"], again = timed(model, files, **choices)
        print(f"From the cache: {again:.1f} s")
    for table in tables.values():
        pd.testing.assert_frame_equal(table, tables[0], check_exact=True)
    print(f"All {len(tables[0])} rows are identical.")
    print(f"Two workers are {seconds[1] / seconds[2]:.2f} times as fast as one.")


def use_empty_cache(folder, models=xcorpus.cache_folder() / "models"):  # noqa: B008
    """Keep only the encoders' weights."""
    folder.mkdir()
    models.mkdir(parents=True, exist_ok=True)
    (folder / "models").symlink_to(models)
    os.environ["XC_CACHE"] = str(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
