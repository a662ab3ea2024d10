"""Runs in real processes that are interrupted, killed, doubled, or spread over a cluster."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import xcorpus
from tones import write_corpus

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")

TESTS = Path(__file__).parent.parent


@pytest.fixture
def start(tmp_path, empty_cache):
    """Start Python modules that see the toy plugins as installed, and end them all afterwards."""
    (info := tmp_path / "site" / "toys-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: toys\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[xcorpus]\ntoys = toy_plugins\n")
    path = os.pathsep.join(map(str, [info.parent, TESTS]))
    path = os.pathsep.join(filter(None, [path, os.environ.get("PYTHONPATH")]))
    started = []

    def start(*arguments, **variables):
        with (tmp_path / f"{len(started)}.log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", *map(str, arguments)],
                env=os.environ | {"PYTHONPATH": path} | variables,
                stdout=log, stderr=log, start_new_session=True, cwd=tmp_path,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
            )  # fmt: skip
        process.log = Path(log.name)
        started.append(process)
        return process

    yield start
    for process in started:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def job(tmp_path, toys, monkeypatch):
    """The arguments of a run that takes a moment, and the results.csv that it should give."""
    tables = [write_corpus(tmp_path, name, takes=8, blur=0.4) for name in "ab"]
    settings = {"bands.delay": 0.02}
    with monkeypatch.context() as patch:
        patch.setenv("XC_CACHE", str(tmp_path / "other cache"))
        results = xcorpus.run(*tables, features="bands", settings=settings, jobs=2)
    xcorpus.write_csv(results.scores, tmp_path / "expected.csv")
    arguments = ["xcorpus", "run", *tables, "--features", "bands", "--set", "bands.delay=0.02"]
    return arguments, (tmp_path / "expected.csv").read_bytes()


def wait_for(condition, process):
    deadline = time.monotonic() + 180
    while not condition():
        assert process.poll() is None, process.log.read_text()
        assert time.monotonic() < deadline, process.log.read_text()
        time.sleep(0.01)


def entries(cache):
    return len([path for path in cache.glob("features/*/*/*") if not path.suffix])


def test_a_run_killed_at_any_moment_resumes_and_leaves_earlier_output_whole(
    tmp_path, start, job, empty_cache
):
    (arguments, expected), out = job, tmp_path / "out"
    xcorpus.open_run(TESTS / "stored" / "run-format-1").save(out)
    earlier = {path: path.read_bytes() for path in out.glob("*.*") if path.is_file()}
    moments = [
        (signal.SIGINT, lambda: entries(empty_cache) >= 16),
        (signal.SIGKILL, lambda: entries(empty_cache) >= 80),
        (signal.SIGKILL, lambda: any(out.glob(".xc/staging-*/ready/files/results.csv"))),
    ]
    for blow, moment in moments:
        process = start(*arguments, "--jobs", 1, "--out", out)
        wait_for(moment, process)
        os.killpg(process.pid, blow)
        assert process.wait(60) != 0
        assert "Traceback" not in process.log.read_text()
        assert {path: path.read_bytes() for path in earlier} == earlier
    process = start(*arguments, "--out", out)
    assert process.wait(180) == 0
    assert "Extracted 0 " in process.log.read_text()
    assert (out / "results.csv").read_bytes() == expected


def test_workers_do_not_outlive_a_killed_run(start, job, empty_cache):
    process = start(*job[0], "--jobs", 1, "--out", "out")
    wait_for(lambda: entries(empty_cache), process)
    children = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    alive = psutil.wait_procs(children, timeout=8)[1]
    assert children
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []


def test_two_runs_share_one_cache(tmp_path, start, job, empty_cache):
    arguments, expected = job
    processes = [start(*arguments, "--jobs", 1, "--out", name) for name in "12"]
    assert [process.wait(180) for process in processes] == [0, 0]
    assert [(tmp_path / name / "results.csv").read_bytes() for name in "12"] == [expected] * 2
    assert entries(empty_cache) == 144


def test_a_cluster_that_loses_a_worker_gives_the_local_results(tmp_path, start, job, empty_cache):
    distributed = pytest.importorskip("distributed")
    (arguments, expected), found = job, tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", found]
    without_toys = os.environ.get("PYTHONPATH", "")
    scheduler = start("dask", "scheduler", "--port", 0, *local, PYTHONPATH=without_toys)
    wait_for(lambda: found.exists() and found.read_text().endswith("}"), scheduler)
    unshared = str(tmp_path / "unused cache")
    workers = [
        start("dask", "worker", "--nthreads", 1, "--no-nanny", *local, XC_CACHE=unshared)
        for _ in range(2)
    ]
    with distributed.Client(scheduler_file=found, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=180)
        address = client.scheduler.address

    process = start(*arguments, "--scheduler", address, "--out", "out")
    wait_for(lambda: entries(empty_cache) >= 16, process)
    workers[0].kill()
    assert entries(empty_cache) < 144
    assert process.wait(180) == 0, process.log.read_text()
    assert (tmp_path / "out" / "results.csv").read_bytes() == expected
    assert not Path(unshared).exists()
