"""Turns get the right recording, channel and person. The audio is synthetic."""

import numpy as np
import pytest
import soundfile

import xcorpus
from xcorpus import XcError
from xcorpus_recordings.listening import Listener

RATE = 8000
SRT = "1\n00:00:01,000 --> 00:00:03,000\n{}\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def noise(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.random.default_rng(0).normal(0, 0.1, 4 * RATE), RATE)
    return path


def cut(turns, *inputs):
    components = xcorpus.Components({"turns.path": str(turns)})
    choices = {"segmenter": "turns", "workers": xcorpus.Workers(1)}
    return xcorpus.load_inputs(inputs, components, cutting=choices)


@pytest.fixture
def call(tmp_path):
    """Ann is on the left until 2 s, and Bo, who is louder, on the right from 0.5 s."""
    samples = np.random.default_rng(0).normal(0, (0.05, 0.2), (4 * RATE, 2))
    samples[2 * RATE :, 0] = samples[: RATE // 2, 1] = 0
    soundfile.write(tmp_path / "call.wav", samples, RATE)
    return tmp_path / "call.wav"


@pytest.mark.parametrize(
    ("lines", "channels"),
    [
        (["B ann 0 0.7"], ["right"]),
        (["2 ann 0 0.7"], ["right"]),
        (["A bo 1 4"], ["right"]),
        (["1 ann 0 2", "1 bo 0.5 4"], ["left", "right"]),
        (["1 all 0 0.4", "1 all 2 4"], ["", "right"]),
    ],
)
def test_each_turn_is_heard_on_its_side(call, lines, channels, tmp_path):
    turns = write(tmp_path / "t.stm", "".join(f"call {line}\n" for line in lines))
    corpora = cut(turns, call)
    assert corpora.utterances["channel"].fillna("").tolist() == channels
    assert any("strongest" in note for note in corpora.notes) == (lines[0][0] in "A1")


@pytest.mark.parametrize("names", ["AB", "11", ("left", "right")])
@pytest.mark.parametrize(("side", "speaker"), [("left", "ann"), ("right", "bo")])
def test_a_row_of_one_side_gets_only_its_turns(call, names, side, speaker, tmp_path):
    turns = write(tmp_path / "t.stm", "call {} ann 0 2\ncall {} bo 0.5 4\n".format(*names))
    rows = cut(turns, write(tmp_path / "t.csv", f"file,channel\n{call},{side}\n")).utterances
    assert rows[["speaker", "channel"]].values.tolist() == [[speaker, side]]


@pytest.mark.parametrize(
    ("name", "people"), [("Speaker 1", 2), ("A", 2), ("0", 2), ("spk_0", 2), ("Ann", 1), ("03", 1)]
)
def test_a_label_is_another_person_in_each_recording(name, people, tmp_path):
    files = [noise(tmp_path / "a.wav"), noise(tmp_path / "b.wav")]
    lines = [f"{file},{start},{start + 1},{name}\n" for file in files for start in (0, 2)]
    table = write(tmp_path / "t.csv", "".join(["file,start,end,speaker\n", *lines]))
    listener = Listener(xcorpus.feature_set("pros"), workers=xcorpus.Workers(1))
    assert len({row.person for batch in listener.batches([table]) for row in batch.rows}) == people
    assert ("--turns" in listener.notes[-1]) == (people == 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [("talk.srt", SRT), ("all.rttm", "SPEAKER talk 1 1 2 <NA> <NA> A <NA> <NA>\n")],
)
def test_a_namesake_s_turns_are_left_to_it(name, text, tmp_path):
    first, second = (noise(tmp_path / "a" / folder / "talk.wav") for folder in ("p1", "p2"))
    write(tmp_path / "t" / "p1" / name, text)
    with pytest.raises(XcError):
        cut(tmp_path / "t", second)
    corpora = cut(tmp_path / "t", tmp_path / "a")
    assert corpora.utterances["file"].tolist() == [str(first)]
    assert corpora.skipped["file"].tolist() == [str(second)]
    first.unlink()
    assert "subfolder p1" in cut(tmp_path / "t", second).notes[0]


@pytest.mark.parametrize("form", ["wav", "mp3"])
def test_a_repeat_is_used_once_and_a_small_overrun_is_clipped(form, tmp_path):
    turns = write(tmp_path / "t.stm", "a 1 A 0 1\na 1 A 0 1\na 1 B 0 1\na 1 A 2 4.8\na 1 B 3 40\n")
    corpora = cut(turns, noise(tmp_path / f"a.{form}"))
    assert corpora.utterances["end"].tolist() == pytest.approx([1, 1, 4], abs=0.2)
    assert corpora.skipped["end"].tolist() == [40]
    assert "repeated" in corpora.notes[0]
    assert "clipped" in corpora.notes[1]


def test_what_xc_wrote_is_read_last_until_it_is_edited(tmp_path):
    audio, saved = noise(tmp_path / "a.wav"), tmp_path / "a.vtt"
    with xcorpus.publishing_file(saved) as draft:
        draft.write_text("WEBVTT\n\n00:01.000 --> 00:03.000\nsaved\n")
    assert cut(tmp_path, audio).utterances["text"].tolist() == ["saved"]
    write(tmp_path / "a.srt", SRT.format("mine"))
    assert cut(tmp_path, audio).utterances["text"].tolist() == ["mine"]
    saved.write_text(saved.read_text().replace("saved", "edited"))
    assert cut(tmp_path, audio).utterances["text"].tolist() == ["edited"]


def test_contradictions_about_voices_are_refused():
    features, three = xcorpus.feature_set("pros"), xcorpus.Components({"voices.speakers": "3"})
    with pytest.raises(XcError, match="--speakers none"):
        Listener(features, segmenter="voices", speakers="none")
    with pytest.raises(XcError, match="contradicts"):
        Listener(features, three, speakers=2)
    assert Listener(features, three, speakers=3).timeline
