"""The collection that is kept between rounds never goes stale. The speech is synthetic."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

import xcorpus
from xcorpus import Segment, Workers, hookimpl
from xcorpus.system import digests
from xcorpus_formats.audio import stamps
from xcorpus_models import load_model
from xcorpus_models.teaching import remembering
from xcorpus_models.teaching.collection import Collection
from xcorpus_models.usual_voice.judging import UsualVoice
from xcorpus_recordings.many import remembering as recordings_cache


@pytest.fixture
def model(parent):
    return load_model(parent)


@pytest.fixture
def files(collection, tmp_path, empty_cache, monkeypatch):
    """Their stamps count as settled at once."""
    monkeypatch.setattr(digests, "_COARSEST_CLOCK", -(10**9))
    return [shutil.copy(file, tmp_path) for file in list(collection[1])[:5]]


@pytest.fixture
def heard(monkeypatch):
    """Gains an item each time a collection is listened to."""
    calls, listen = [], Collection.of
    monkeypatch.setattr(Collection, "of", lambda *given: calls.append(1) or listen(*given))
    return calls


def collect(model, files, settings=None, **choices):
    return remembering.remembered(model, files, settings or {}, Workers(1), **choices)


@pytest.mark.parametrize("timeline", [True, False])
def test_a_recording_that_crashed_its_worker_is_tried_again(
    model, files, heard, monkeypatch, timeline
):
    crashing = [files[0]]

    def in_processes(self, work, jobs, *limits):
        for job in jobs:
            file = job.sound.row.file if timeline else job.file
            yield job, None if file in crashing else work([job])[0]

    monkeypatch.setattr(Workers, "in_processes", in_processes)
    assert "crashed" in collect(model, files, timeline=timeline).rejected[crashing.pop()]
    for _ in range(2):
        assert {each.file for each in collect(model, files, timeline=timeline).stretches} == {
            *files
        }
    assert len(heard) == 2


def test_a_lasting_fault_is_remembered(model, files, heard):
    first, second = (collect(model, files[:1], max_seconds=0.1) for _ in range(2))
    assert "too long" in first.rejected[files[0]]
    assert (second.rejected, len(heard)) == (first.rejected, 1)


@pytest.mark.parametrize("speakers", [None, 1])
def test_a_plugins_segmenter_always_runs_again(model, files, registry, tmp_path, speakers):
    class FromFile(xcorpus.Segmenter):
        """Cuts where a file of its own says."""

        name, finds_speech = "from-file", True

        def segments(self, recording):
            return [Segment(0, float((tmp_path / "end").read_text()))]

    registry.add(type("Plugin", (), {"xcorpus_segmenters": hookimpl(lambda self: [FromFile()])})())
    for end in (0.6, 0.8):
        (tmp_path / "end").write_text(str(end))
        collection = collect(model, files[:1], segmenter="from-file", speakers=speakers)
        assert [stretch.end for stretch in collection.stretches] == [end]


def test_stamps_count_for_nothing_on_an_untrusted_disk(model, files, heard, monkeypatch):
    monkeypatch.setattr(stamps, "_trusted_devices", set)
    monkeypatch.setattr(digests, "file_stamp", lambda file: (1, 1, 1, 1))
    before = collect(model, files[:2]).features
    assert np.array_equal(collect(model, files[:2]).features, before)
    assert len(heard) == 1
    shutil.copy(files[1], files[0])
    assert np.array_equal(collect(model, files[:2]).features, before[[1, 1]])


def test_a_later_round_reads_no_audio_on_a_trusted_disk(model, files, heard, monkeypatch):
    monkeypatch.setattr(stamps, "_records_changes", lambda file: True)
    collect(model, files[:2])
    monkeypatch.setattr(stamps, "file_digest", pytest.fail)
    collect(model, files[:2])
    assert len(heard) == 1


def test_a_file_that_changes_meanwhile_is_not_remembered(model, files, monkeypatch):
    listen, original = Collection.of, shutil.copy(files[0], files[2])
    with monkeypatch.context() as patch:
        patch.setattr(Collection, "of", lambda *a: shutil.copy(files[1], files[0]) and listen(*a))
        other = collect(model, files[:1]).features
    shutil.copy(original, files[0])
    assert not np.array_equal(collect(model, files[:1]).features, other)


@pytest.mark.parametrize("source", ["stretches.py", "judging.py", "xcorpus_methods"])
def test_changed_code_listens_again(model, files, heard, monkeypatch, source):
    digest = xcorpus.file_digest
    for module in (remembering, recordings_cache):
        monkeypatch.setattr(module, "code_digests", module.code_digests.__wrapped__)
    collect(model, files[:1])
    monkeypatch.setattr(xcorpus, "file_digest", lambda f: "edited" if source in f else digest(f))
    collect(model, files[:1])
    assert len(heard) == 2


def test_other_factors_give_other_scores(model, files):
    before = collect(model, files[:2]).lone
    heads = {name: head._replace(factors=head.factors / 2) for name, head in model.heads.items()}
    assert not np.allclose(collect(replace(model, heads=heads), files[:2]).lone, before)


def test_another_usual_voice_listens_again(model, files, monkeypatch):
    collection, calls = collect(model, files[:1]), []
    monkeypatch.setattr(Collection, "of", lambda *given: calls.append(1) or collection)
    for value in (0, 0, 1):
        voice = UsualVoice._make(np.full(2, value) for _ in UsualVoice._fields)
        collect(replace(model, usual_voice=voice), files[:1])
    assert len(calls) == 2
