"""Many recordings, in workers and from the cache, get the answers of few. Speech is synthetic."""

import os
import shutil
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import xcorpus
from disguises import RATE
from long_recordings import joined
from synthetic_speech import THREE, utterance
from xcorpus import Components, Segment, Workers, XcError, hookimpl
from xcorpus_recordings import Listener, with_part
from xcorpus_recordings.hearing import Heard
from xcorpus_recordings.many import spreading
from xcorpus_recordings.speech_check import SpeechCheck, in_fewer_passes

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """Six recordings, of which one is a call, one is silent and the first is the longest."""
    folder = tmp_path_factory.mktemp("many")
    clips = [xcorpus.prepare_audio(utterance(e, 150, n), RATE) for n, e in enumerate(THREE)]
    for n in range(6):
        samples = joined(clips * (1 if n else 3), np.random.default_rng(n), 50)[0]
        if n == 1:
            samples = np.vstack([samples * [1, 0], samples * [0, 1]])
        soundfile.write(folder / f"{n}.wav", samples * (n != 2), RATE)
        (folder / f"{n}.srt").write_text(f"1\n00:00:00,500 --> 00:00:02,{n}00\nAnn: Take {n}\n")
    return folder


@pytest.fixture
def files(originals, tmp_path):
    return sorted(shutil.copytree(originals, tmp_path / "audio").glob("*.wav"))


@pytest.fixture
def sent(monkeypatch):
    """The names of the files that have gone to workers."""
    names, original = [], Workers.in_processes

    def in_processes(self, work, jobs, *others):
        names.extend(Path(job.sound.row.file).name for job in jobs)
        return original(self, work, jobs, *others)

    monkeypatch.setattr(Workers, "in_processes", in_processes)
    return names


def listener(settings=None, scheduler=None, features="pros", **choices):
    workers, components = Workers(2, scheduler), Components(settings)
    return Listener(xcorpus.feature_set(features), components, workers, timeline=True, **choices)


def outcome(*groups, **choices):
    """Listen to each group of inputs in turn."""
    ears = listener(**choices)
    batches = [batch for group in groups for batch in ears.batches(group)]
    ears.components.check_all_used()
    described = [(b.rows, b.matrix.tobytes(), b.speech.tolist()) for b in batches]
    return described, ears.unusable, ears.notes


def as_few(files, **choices):
    return outcome(files[:3], files[3:], **choices)


def install(registry, segments):
    kind = type("Theirs", (xcorpus.Segmenter,), {"name": "theirs", "segments": segments})
    registry.add(type("Plugin", (), {"xcorpus_segmenters": hookimpl(lambda self: [kind()])})())
    return kind.name


@pytest.mark.parametrize(("segmenter", "speakers"), [(None, None), (None, 2), ("turns", 2)])
def test_workers_and_the_cache_give_the_answers_of_few(files, sent, segmenter, speakers):
    settings = {"turns.path": str(files[0].parent)} if segmenter else {"speech.pause": 0.3}
    choices = dict(segmenter=segmenter, speakers=speakers, settings=settings)
    expected = as_few(files, **choices)
    assert len(expected[0]) == 5
    assert not sent
    assert outcome(files, **choices) == expected
    assert outcome(files, **choices) == expected
    assert sent == [file.name for file in files]


def test_a_cluster_gives_the_same_answers(files):
    distributed = pytest.importorskip("distributed")
    options = dict(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1")
    with distributed.LocalCluster(**options) as cluster:
        answers = outcome(files, scheduler=cluster.scheduler_address)
    assert list(xcorpus.cache_usage()) == ["recordings"]
    assert answers == as_few(files)


def test_only_what_is_unfinished_or_changed_is_heard_again(files, sent, empty_cache):
    batches = listener().batches(files)
    next(batches)
    batches.close()
    finished = xcorpus.cache_usage()["recordings"][0]
    sent.clear()
    outcome(files)
    assert len(sent) == 6 - finished < 6

    sent.clear()
    soundfile.write(files[3], soundfile.read(files[3])[0][::-1], RATE)
    files[4] = files[4].rename(files[4].with_name("moved.wav"))
    assert outcome(files) == as_few(files)
    assert sent == ["3.wav"]

    for entry in empty_cache.glob("features/recordings-*/*/*"):
        entry.write_bytes(entry.read_bytes()[:-1])
    for choices in ({}, {"settings": {"speech.pause": 2}}, {"features": "pros[0 3]"}):
        sent.clear()
        outcome(files, **choices)
        assert len(sent) == 6


def test_edited_turns_are_noticed_and_missing_ones_cost_one_recording(files, sent):
    choices = dict(segmenter="turns", settings={"turns.path": str(files[0].parent)})
    outcome(files, **choices)
    files[3].with_suffix(".srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nBob: Other\n")
    files[4].with_suffix(".srt").unlink()
    assert outcome(files, **choices) == as_few(files, **choices)
    assert sent[6:] == ["3.wav"]
    with pytest.raises(XcError, match="would serve both"):
        outcome(files, segmenter="turns", settings={"turns.path": str(files[0])[:-3] + "srt"})


def test_a_plugin_s_segmenter_is_never_cached_and_its_crash_costs_one_recording(files, registry):
    def segments(self, recording):
        if recording.name.endswith("3.wav"):
            os._exit(1)
        list(recording.cut_by("speech"))
        yield Segment(0.5, float(Path(recording.name).with_name("end").read_text()))

    name = install(registry, segments)
    for end in (2, 2.5):
        files[0].with_name("end").write_text(str(end))
        described, unusable, _ = outcome(files, segmenter=name, settings={"speech.pause": 1})
        assert [rows[0].end for rows, *_ in described] == [end] * 4
        assert [row.file for row in unusable if "crashed" in row.reason] == [str(files[3])]


def test_a_segmenter_that_cannot_be_sent_runs_here(files, registry, sent):
    lock = threading.Lock()
    name = install(registry, lambda self, recording: [Segment(0.5, 2 + lock.locked())])
    assert len(outcome(files, segmenter=name)[0]) == 5
    assert not sent


def test_bytes_and_broken_files_keep_their_places(files):
    files[3].write_bytes(b"not audio")
    inputs = [*files[:2], files[4].read_bytes(), *files[2:]]
    assert outcome(inputs) == outcome(inputs[:4], inputs[4:])


@pytest.mark.parametrize("name", ["pros", "pros[4 1]", "pros+bands", "pros+bands[16 2]"])
def test_the_speech_check_shares_a_pass_and_changes_no_value(toys, name):
    apart = with_part(xcorpus.feature_set(name), SpeechCheck())
    together, clip = in_fewer_passes(apart), utterance("anger", 150, 0)
    assert len(together.parts) == len(apart.parts) - 1
    np.testing.assert_array_equal(together.extract(clip, RATE), apart.extract(clip, RATE))


def test_outcomes_come_back_in_the_order_of_the_inputs():
    numbers = list(range(0, 100, 2))
    for seed in range(20):
        shuffled = pd.Series(numbers).sample(frac=1, random_state=seed)
        finished = ((number, Heard(notes=[number])) for number in shuffled)
        assert [heard.notes[0] for heard in spreading._in_turn(finished, numbers)] == numbers
