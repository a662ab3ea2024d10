"""Matrices that are mapped from disk, and jobs that take only their part, change no answer."""

import numpy as np
import pytest

import xcorpus
from tones import write_corpus
from xcorpus.evaluation import engine
from xcorpus.system import matrices
from xcorpus.training import clips

pytestmark = pytest.mark.usefixtures("toys")


@pytest.fixture
def run(tmp_path):
    tables = [write_corpus(tmp_path, name, takes=3, blur=0.6) for name in "abc"]
    flags = {"features": "bands", "norm": ["auto", "none"], "evaluator": "pairwise"}
    return lambda **more: xcorpus.run(*tables, **flags, **more).predictions


def test_mapped_matrices_give_the_same_and_leave_no_file(run, monkeypatch):
    expected, before = run(), set(xcorpus.cache_folder().iterdir())
    monkeypatch.setattr(matrices, "LARGEST_IN_MEMORY", 0)
    assert not matrices.gathered(np.eye(3), np.arange(2)).flags.owndata
    assert run().equals(expected)
    assert set(xcorpus.cache_folder().iterdir()) == before


def test_a_job_needs_only_its_own_part(run, monkeypatch):
    flags = {"degrade": "noise:10", "augment": "noise:20"}
    expected, whole, shares = run(**flags), engine.run_job, []

    def narrowed(matrix, job):
        part, job = job.own_part(matrix)
        shares.append(len(part) / len(matrix))
        return whole(part, job)

    monkeypatch.setattr(engine, "run_job", narrowed)
    assert run(**flags).equals(expected)
    assert set(shares) == {2 / 3}


def test_degraded_copies_stay_mapped(run, monkeypatch):
    flags = {"degrade": "noise:10", "augment": "noise:20", "jobs": 1}
    expected, whole, owned = run(**flags), clips._Pool.__init__, []

    def watched(pool, matrix, places, facts):
        owned.append(matrix.flags.owndata)
        whole(pool, matrix, places, facts)

    monkeypatch.setattr(matrices, "LARGEST_IN_MEMORY", 0)
    monkeypatch.setattr(clips._Pool, "__init__", watched)
    assert run(**flags).equals(expected)
    assert set(owned) == {False}
