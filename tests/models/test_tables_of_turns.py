"""Turns, own columns and the summary, in `xc predict` and `xc extract`. The speech is synthetic."""

import json
import re
import shlex
import sys
import types
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid

import xcorpus
import xcorpus_formats
import xcorpus_models
from disguises import RATE
from long_recordings import joined
from synthetic_speech import THREE, utterance, write_corpora
from xcorpus import XcError
from xcorpus_models import predict
from xcorpus_models.outputs.summary import summary as summary_of
from xcorpus_models.outputs.turns import Predictions, Turn, heated_moments
from xcorpus_recordings import Row, input_features

SAID = ["=1+1", "a <b> & c", '-so, "yes"', "größer", "03", "x --> y"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    xcorpus_models.train(*write_corpora(folder), features="pros", out=folder / "model", jobs=1)
    return folder / "model"


@pytest.fixture(scope="module")
def speech():
    clips = [utterance(e, (110, 190)[n % 2], n) for n, e in enumerate(THREE * 2)]
    samples, turns = joined(
        [xcorpus.prepare_audio(c, RATE) for c in clips], np.random.default_rng(0)
    )
    return samples, turns.round(3).assign(speaker=["Ann", "Ann 2"] * 3, text=SAID)


@pytest.fixture
def turns(speech, tmp_path, monkeypatch):
    """The turns of talk.wav, which is in the working folder with talk.json."""
    monkeypatch.chdir(tmp_path)
    soundfile.write("talk.wav", speech[0], RATE)
    Path("talk.json").write_text(json.dumps({"segments": speech[1].to_dict("records")}))
    return speech[1][["start", "end", "speaker", "text"]]


def cells(table, columns=("start", "end", "speaker", "text")):
    return table[list(columns)].values.tolist()


@pytest.mark.parametrize("form", ["csv", "json", "vtt", "TextGrid"])
def test_saved_rows_are_read_back_as_the_same_turns(model, turns, form):
    overlap = {"start": turns["start"][0] + 0.2, "end": turns["end"][0], "speaker": "Ann"}
    turns = pd.DataFrame([*turns.to_dict("records"), overlap | {"text": "too"}]).round(3)
    turns = turns.sort_values("start")
    turns.to_csv("turns.csv", index=False)
    first = predict(model, "talk.wav", turns="turns.csv", out=f"out.{form}")
    assert cells(first) == cells(turns)
    again = predict(model, "talk.wav", turns=f"out.{form}")
    kept = ["start", "end", "speaker", *THREE, "emotion", "text"]
    assert cells(again, kept) == cells(first, kept)
    assert list(again) == list(first)


@pytest.mark.parametrize("source", ["turns", "table", "call"])
@pytest.mark.parametrize("form", ["csv", "json", "frame"])
def test_saved_rows_as_the_input_give_themselves_again(model, speech, turns, source, form):
    turns.assign(file="talk.wav").to_csv("t.csv", index=False)
    soundfile.write("call.wav", np.c_[speech[0], speech[0][::-1]], RATE)
    given = {"turns": "talk.wav", "table": "t.csv", "call": "call.wav"}[source]
    out = None if form == "frame" else f"rows.{form}"
    flags = dict(turns="talk.json") if source == "turns" else {}
    first = predict(model, given, explain=True, out=out, jobs=1, **flags)
    again = predict(model, out or first, explain=True, jobs=1)
    assert list(again) == list(first)
    place = ["file", "start", "end", "speaker", "channel"]
    pd.testing.assert_frame_equal(again[place], first[place])


def test_turns_get_the_very_features_of_the_same_rows_in_a_table(speech, turns):
    soundfile.write("talk.wav", soxr.resample(speech[0], RATE, 22_050) / 2 + 0.1, 22_050)
    table, features = turns.assign(file="talk.wav"), xcorpus.feature_set("pros")
    by_turns = dict(segmenter="turns", components=xcorpus.Components({"turns.path": "talk.json"}))
    cut, listed = (
        input_features(given, features=features, workers=xcorpus.Workers(1), **choices)[1]
        for given, choices in (("talk.wav", by_turns), (table, {}))
    )
    assert len(cut) == len(turns)
    np.testing.assert_array_equal(cut, listed)


def test_whispers_tables_beside_recordings_are_no_labels(xc, turns):
    Path("talk.tsv").write_text("start\tend\ttext\n0\t2000\tGood morning.\n")
    flags = dict(features="pros", all_columns=True, jobs=1)
    found = xcorpus.extract(".", **flags)
    pd.testing.assert_frame_equal(found.frame(), xcorpus.extract("talk.wav", **flags).frame())
    assert "folder.tier=" in found.corpora.notes[0]
    Path("metadata.csv").write_text("file_name,emotion\ntalk.wav,angry\n")
    assert any("talk.tsv show no emotions" in note for note in xcorpus.load_corpora(["."]).notes)
    Path("metadata.csv").unlink()
    named = xcorpus.extract(".", settings={"folder.pattern": "{speaker}"}, **flags).frame()
    assert named["speaker"].tolist() == ["talk"]
    assert named["emotion"].isna().all()
    shown = xc("extract", ".", "--turns", "talk.tsv", "--features=pros", "--out=m.csv", "--jobs=1")
    assert "Saved 1 clip ×" in shown.out
    with pytest.raises(XcError, match=r"folder\.tier"):
        xcorpus.load_corpora(["."])
    Path("talk.tsv").write_text("start\tend\ttext\n0\t2000\tangry\n")
    assert xcorpus.load_corpora(["."]).utterances["emotion"].tolist() == ["anger"]


def test_a_table_keeps_its_columns_whatever_its_labels_are(model, turns):
    labels = ["Angray", "angry", '["a", "b"]', "#N/A", "", "3"]
    table = turns.assign(file="talk.wav", turn=range(6), label=labels, emotion="x", arousal="3.5?")
    pd.concat([table, table[:1].assign(emotion="sad")]).to_csv("t.csv", index=False)
    rows = predict(model, "t.csv", out="t.TextGrid", jobs=1)
    assert rows["emotion"].count() == 6
    assert cells(rows, ["text", "turn"]) == [[text, str(n)] for n, text in enumerate(SAID)]
    assert rows["label"].fillna("").tolist() == labels
    assert list(rows)[-4:] == ["text", "turn", "label", "arousal"]
    assert set(rows["arousal"]) == {"3.5?"}
    tiers = textgrid.openTextgrid("t.TextGrid", False).tierNames
    assert tiers == ("Ann", "Ann - text", "Ann 2", "Ann 2 - text")
    assert cells(predict(model, "talk.wav", turns="t.TextGrid"), ["start"]) == cells(
        turns, ["start"]
    )
    Path("t.TextGrid").rename("talk.TextGrid")
    assert sorted(predict(model, "talk.TextGrid", jobs=1)["speaker"]) == sorted(turns["speaker"])
    whole = pd.DataFrame({"file": ["talk.wav"], "ward": ["7"]})
    assert cells(predict(model, whole, turns="talk.json"), ["ward", "text"]) == [
        ["7", text] for text in SAID
    ]


def test_the_summary_agrees_with_the_rows(model, turns):
    soundfile.write("without.wav", np.zeros(RATE), RATE)
    rows = predict(model, ".", turns=".", summary="summary.csv").dropna(subset="emotion")
    summary = pd.read_csv("summary.csv")
    assert list(summary) == ["file", "speaker", "seconds", *THREE, "peak_start"]
    assert summary["seconds"][2] == 0
    assert summary.loc[2, [*THREE, "peak_start"]].isna().all()
    rows["seconds"] = rows["end"] - rows["start"]
    times = rows.pivot_table("seconds", "speaker", "emotion", "sum", 0).reindex(columns=THREE)
    np.testing.assert_allclose(summary["seconds"][:2], times.sum(axis=1))
    np.testing.assert_allclose(summary[THREE][:2], times.div(times.sum(axis=1), axis=0).fillna(0))
    assert summary["peak_start"][:2].tolist() == [turns["start"][0], turns["start"][3]]
    for wrong in ({"summary": "s.xlsx"}, {"summary": "s.csv", "out": "s.csv"}):
        with pytest.raises(XcError, match="--summary"):
            predict(model, "talk.wav", **wrong)


def test_the_summary_of_ratings_has_their_means_over_time():
    card = types.SimpleNamespace(scale=(1, 5), classes=["arousal", "valence"])
    rows = [Row(0, "a", "a", *times, "ann") for times in ((0, 3), (100, 101))]
    rows.append(Row(1, "input 2", "input 2"))
    ratings = np.array([[1.0, 2.0], [5.0, 4.0], [3.0, 3.0]])
    table = summary_of(Predictions(None, rows, ratings, types.SimpleNamespace(card=card), None))
    assert table.values.tolist()[0] == ["a", "ann", 4, 2, 2.5, 100]
    np.testing.assert_equal(table.values.tolist()[1][2:], [np.nan, 3, 3, 0])


def test_one_rater_s_label_does_not_stand_for_all(turns):
    Path("t.csv").write_text("file,rater,label,ward\ntalk.wav,a,sad,7\ntalk.wav,b,angry,7\n")
    assert xcorpus.load_inputs(["t.csv"]).utterances["columns"].tolist() == [
        {"label": None, "ward": "7"}
    ]


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(0, 40), st.floats(0, 1)), max_size=20))
def test_no_minute_from_a_heated_turn_beats_the_first_moment(parts):
    turns, each_second = [], list[float]()
    for length, pause, heat in parts:
        turns.append(Turn(len(each_second), len(each_second) + length, "", "", 1, heat=heat))
        each_second += [heat] * length + [0] * pause
    minutes = [sum(each_second[turn.start :][:60]) for turn in turns if turn.heat >= 0.5]
    moments = heated_moments(turns)
    assert [moment.heat for moment in moments[:1]] == pytest.approx(sorted(minutes)[-1:])
    times = [time for moment in sorted(moments) for time in moment[:2]]
    assert times == sorted(times)


@pytest.mark.parametrize("form", ["csv", "parquet", "arff"])
def test_extracted_turns_have_their_columns_and_their_own_features(turns, form, xc):
    flags = ["--features", "pros", "--jobs", 1, "--out"]
    xc("extract", "talk.wav", "--turns", "talk.json", "--all-columns", *flags, f"all.{form}")
    turns.assign(file="talk.wav").to_csv("t.csv", index=False)
    xc("extract", "t.csv", *flags, f"plain.{form}")
    table, plain = (xcorpus_formats.read_features(f"{name}.{form}") for name in ("all", "plain"))
    assert list(table)[:7] == ["file", "speaker", "emotion", "start", "end", "channel", "text"]
    assert cells(table) == cells(turns)
    pd.testing.assert_frame_equal(table.iloc[:, 7:], plain.iloc[:, 3:])


def test_plain_recordings_are_extracted_in_the_rows_that_predict_gives(model, speech, turns):
    samples, clips = speech[0][:, 0], np.zeros((2, len(speech[0])), np.float32)
    for number, (start, end) in enumerate(RATE * turns[["start", "end"]].to_numpy()):
        clips[number % 2, int(start) : int(end)] = samples[int(start) : int(end)]
    soundfile.write("call.wav", clips.T, RATE)
    soundfile.write("noise.wav", np.random.default_rng(0).normal(0, 0.1, RATE), RATE)
    choices = {"features": "pros", "jobs": 1, "all_columns": True}
    table = xcorpus.extract(".", **choices).frame()
    rows = predict(model, ".", out="rows.csv", speakers="none", jobs=1)
    place = ["file", "start", "end", "speaker", "channel"]
    pd.testing.assert_frame_equal(table[place], rows[place], check_dtype=False)
    assert table["channel"].dropna().tolist() == ["left", "right"] * 3
    again = xcorpus.extract("rows.csv", **choices).frame()
    pd.testing.assert_frame_equal(again[place], table[place])
    np.testing.assert_array_equal(again["f0_mean"], table["f0_mean"])
    assert len(xcorpus.extract("talk.wav", timeline=False, **choices).matrix) == 1
    with pytest.raises(XcError, match="apart"):
        xcorpus.extract("talk.wav", "rows.csv", **choices)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("talk.wav --turns talk.json --no-timeline", "only one"),
        ("talk.wav --turns talk.json --segmenter speech", "only one"),
        ("talk.wav --segmenter turns", "with --turns"),
        ("talk.wav --rate 8000", "standard input"),
        ("- --rate 8000 --summary s.csv", "Leave out --summary"),
        ("- talk.wav --rate 8000", "Leave out talk.wav"),
    ],
)
def test_flags_that_cannot_all_be_obeyed_are_refused(model, turns, flags, message, xc):
    assert message in xc("predict", model, *flags.split(), status=1).err


def test_many_recordings_get_one_progress_bar(model, speech, turns, xc):
    soundfile.write("more.wav", speech[0], RATE)
    assert xc("predict", model, ".", "--timeline", "--speakers", "none").err.count("Listen") == 1


def test_the_page_on_interviews(real_data, tmp_path, monkeypatch, xc):
    """pyannote is not installed, so a stand-in writes the true turns in its form."""
    monkeypatch.chdir(tmp_path)
    Path("interviews").mkdir()
    true = {}
    for name, calm, angry in (("ann", "03", "08"), ("bo", "13", "11")):
        takes = [
            sorted(real_data.glob(f"corpora/emodb/**/{who}*{code}?.*"))
            for who, code in ((calm, "N"), (angry, "W"))
        ]
        files = [file for pair in zip(takes[0][:3], takes[1], strict=False) for file in pair]
        samples, true[name] = joined(list(map(xcorpus.load_audio, files)), np.random.default_rng(0))
        soundfile.write(f"interviews/{name}.wav", samples, RATE)

    def pipeline(audio, num_speakers):
        lines = [
            f"SPEAKER {audio.stem} 1 {start:.3f} {end - start:.3f} <NA> <NA> "
            f"SPEAKER_{number % num_speakers:02} <NA> <NA>\n"
            for number, (start, end) in enumerate(cells(true[audio.stem], ["start", "end"]))
        ]
        annotation = types.SimpleNamespace(write_rttm=lambda file: file.writelines(lines))
        return types.SimpleNamespace(speaker_diarization=annotation)

    loader = types.SimpleNamespace(from_pretrained=lambda _: pipeline)
    monkeypatch.setitem(sys.modules, "pyannote.audio", types.SimpleNamespace(Pipeline=loader))
    page = (Path(__file__).parents[2] / "docs" / "interviews.md").read_text(encoding="utf-8")
    for language, code in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", page):
        if language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                xc(*shlex.split(line)[1:], "--jobs", 1)
        summary = pd.read_csv("summary.csv")
        assert len(summary) == 4
        assert (summary["anger"] > 0.5).groupby(summary["file"]).sum().tolist() == [1, 1]
    assert summary["speaker"].tolist() == ["SPEAKER_00", "SPEAKER_01"] * 2
    assert summary["peak_start"][1] == pytest.approx(true["ann"]["start"][1], abs=0.001)
    both = pd.read_csv("both.csv")
    assert both["emotion"].count() == len(pd.read_csv("measures.csv")) == 12


def test_saved_rows_are_turns_although_a_short_file_has_no_times(model, turns):
    samples, rate = soundfile.read("talk.wav")
    soundfile.write("short.wav", samples[: 2 * rate], rate)
    saved = predict(model, "talk.wav", "short.wav", out="rows.csv", jobs=1)
    assert saved["start"].isna().sum() == 1
    again = predict(model, "talk.wav", "short.wav", turns="rows.csv", jobs=1)
    assert again["start"].tolist() == saved["start"].fillna(0).tolist()
    assert again["end"].tolist() == saved["end"].fillna(2).tolist()
