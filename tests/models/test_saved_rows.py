"""Rows that `xc predict` saved get their answers again. The speech is synthetic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

import xcorpus
from disguises import RATE
from long_recordings import joined
from synthetic_speech import THREE, utterance
from xcorpus_models import load_model, predict
from xcorpus_recordings import listening

MODEL = load_model(Path(__file__).parents[1] / "stored" / "model-format-3-usual-voice.npz")
CLASSES = list(MODEL.card.classes)
PLACE = ["file", "start", "end", "speaker", "channel"]


@pytest.fixture(scope="module")
def speech():
    clips = [utterance(e, (110, 190)[n % 2], n) for n, e in enumerate(THREE * 2)]
    samples, turns = joined(
        [xcorpus.prepare_audio(clip, RATE) for clip in clips], np.random.default_rng(0)
    )
    return samples[:, 0], turns[["start", "end"]].round(3)


@pytest.fixture
def turns(speech, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples = speech[0]
    soundfile.write("talk.wav", samples, RATE)
    soundfile.write("fine.flac", soxr.resample(samples, RATE, 44_100) / 2, 44_100)
    soundfile.write("call.wav", soxr.resample(np.c_[samples, samples[::-1]], RATE, 8000) / 2, 8000)
    return speech[1]


def assert_same(again, first):
    assert first["emotion"].count() > 2
    pd.testing.assert_frame_equal(again, first, check_dtype=False, atol=1e-6, rtol=0)


@pytest.mark.parametrize(
    ("inputs", "flags", "out"),
    [
        (["talk.wav"], {}, "rows.csv"),
        (["fine.flac", "talk.wav"], {}, "rows.json"),
        (["call.wav"], {}, None),
        (["fine.flac"], {"speakers": 2}, None),
    ],
)
def test_a_timeline_is_read_back_with_its_answers(turns, inputs, flags, out):
    first = predict(MODEL, *inputs, timeline=True, out=out, jobs=1, **flags)
    again = predict(MODEL, out or first, jobs=1)
    kept = [*PLACE, "emotion", *CLASSES]
    assert_same(again[kept], first[kept])


def test_a_timeline_as_turns_gives_its_answers(turns):
    first = predict(MODEL, "fine.flac", timeline=True, out="rows.csv", jobs=1)
    assert_same(predict(MODEL, "fine.flac", turns="rows.csv", jobs=1), first)


def test_sorted_rows_keep_their_order_and_the_company_they_were_judged_in(turns, monkeypatch):
    monkeypatch.setattr(listening, "GROUP", 4)
    first = predict(MODEL, "talk.wav", "fine.flac", timeline=True, jobs=1)
    first = first.sort_values(CLASSES[0], ignore_index=True)
    assert_same(predict(MODEL, first, jobs=1), first)


def test_saved_speakers_stay_within_their_recording_whichever_model_saved_them(turns):
    Path("turns").mkdir()
    turns[:4].assign(speaker="Ann").to_csv("turns/talk.csv", index=False)
    turns[2:].assign(speaker="Ann").to_csv("turns/fine.csv", index=False)
    first = predict(MODEL, "talk.wav", "fine.flac", turns="turns", jobs=1)
    others = first.rename(columns={name: f"not {name}" for name in CLASSES})
    again = predict(MODEL, others, jobs=1)
    assert_same(again[list(first)], first)
    assert not again.attrs["notes"]
    assert xcorpus.load_inputs([first]).utterances["person"].nunique() == 2
    assert xcorpus.load_inputs([first[PLACE]]).utterances["person"].nunique() == 1


def test_a_user_s_rows_without_a_speaker_are_judged_alone_and_so_are_they_when_saved(turns):
    own = turns.assign(file="talk.wav", emotion="anger", a=1, b=0, speaker=None, channel=None)
    own = own[["file", "emotion", "a", "b", *PLACE[1:]]]
    alone = pd.concat(predict(MODEL, own[at : at + 1], jobs=1) for at in range(len(own)))
    first = predict(MODEL, own, out="rows.csv", jobs=1)
    np.testing.assert_allclose(first[CLASSES], alone[CLASSES], atol=1e-6)
    assert_same(predict(MODEL, "rows.csv", jobs=1), first)


def test_a_table_of_times_beside_its_recording_keeps_its_words(turns):
    Path("talk.tsv").write_text("start\tend\ttext\n0\t2000\tGood morning.\n2000\t5000\tHello\n")
    flags = dict(features="pros", all_columns=True, jobs=1)
    measured = xcorpus.extract("talk.tsv", **flags)
    assert not measured.corpora.notes
    for table in predict(MODEL, "talk.tsv", jobs=1), measured.frame():
        assert table[["end", "text"]].values.tolist() == [[2, "Good morning."], [5, "Hello"]]
    Path("talk.tsv").write_text("start\tend\temotion\ttext\tward\n0\t2\tangry\tGo away.\t7\n")
    assert predict(MODEL, "talk.tsv", jobs=1).loc[0, ["text", "ward"]].tolist() == ["Go away.", "7"]
    labelled = xcorpus.extract("talk.tsv", **flags).frame()
    assert labelled.loc[0, ["emotion", "text"]].tolist() == ["anger", "Go away."]
