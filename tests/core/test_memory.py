"""The number of workers follows the memory that a container or a batch job really has."""

import os

import pytest

import xcorpus
from xcorpus_encoders import memory

MB = 2**20


@pytest.fixture
def groups(tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)

    def lay_out(own, files):
        for name, text in {"own": own, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    return lay_out


def test_a_limit_on_a_group_further_up_counts_without_its_idle_files(groups):
    files = {
        "job/step/memory.max": "max",
        "job/step/memory.current": MB,
        "job/memory.max": 100 * MB,
    }
    files |= {"job/memory.current": 70 * MB, "job/memory.stat": f"anon 1\ninactive_file {20 * MB}"}
    groups("0::/job/step", files)
    assert xcorpus.free_memory() == 50 * MB


def test_a_container_of_the_first_version_shows_its_limit_at_the_root(groups):
    files = {"memory/memory.limit_in_bytes": 64 * MB, "memory/memory.usage_in_bytes": 4 * MB}
    groups("5:cpu,cpuacct:/docker/x\n4:memory:/docker/x", files)
    assert xcorpus.free_memory() == 60 * MB


@pytest.mark.parametrize("job", [{"MEM_PER_NODE": 8}, {"MEM_PER_CPU": 2, "CPUS_ON_NODE": 4}])
def test_a_slurm_job_that_is_used_up_leaves_one_worker(job, monkeypatch):
    assert xcorpus.free_memory() > 0
    for name, value in job.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert xcorpus.free_memory() == 0


def test_most_jobs_holds_on_a_cluster_also_when_the_chosen_worker_dies():
    distributed = pytest.importorskip("distributed")

    def work(items):
        return [os.getpid() for _ in items]

    options = dict(n_workers=3, threads_per_worker=1, dashboard_address=None, host="127.0.0.1")
    with distributed.LocalCluster(**options) as cluster:
        workers, pids = xcorpus.Workers(scheduler=cluster.scheduler_address), []
        for _, pid in workers.in_processes(work, range(24), 1, lambda: 1):
            pids.append(pid)
            if len(pids) == 8:
                os.kill(pid, 9)
    assert len(pids) == 24
    assert len(set(pids[:8])) == len(set(pids[-8:])) == 1
    assert pids[0] != pids[-1]
