"""What the TextGrid, the summary and the page keep of given rows. The audio is silence."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import xcorpus
import xcorpus_models
from xcorpus_models.outputs import forms, timeline_page
from xcorpus_models.outputs.summary import summary
from xcorpus_models.outputs.turns import Predictions
from xcorpus_recordings import Row
from xcorpus_recordings.turns.reading import read_turns


@pytest.fixture
def audio(tmp_path):
    (tmp_path / "iv").mkdir()
    soundfile.write(tmp_path / "iv/call.wav", np.zeros(80_000), 8000)
    return str(tmp_path / "iv/call.wav")


def predictions(audio, turns):
    rows = [Row(0, audio, audio, a, b, who or None, columns=more) for a, b, who, more in turns]
    shares = np.full((len(rows), 4), 0.25)
    return Predictions(pd.DataFrame(), rows, shares, xcorpus_models.load_model("starter"), "equal")


@pytest.mark.parametrize("who", ["Ann", ""])
@pytest.mark.parametrize("texts", [("yes", "", 'a "b"'), ("", "", "")])
def test_a_textgrid_gives_back_its_words_and_no_emotions(audio, tmp_path, who, texts):
    turns = [(1, 3, who, texts[0]), (4, 7, who, texts[1]), (5, 6, who, texts[2])]
    saved = predictions(audio, [(*turn[:3], {"text": turn[3]}) for turn in turns])
    forms.save(saved, grid := Path(audio).with_suffix(".TextGrid"))
    loader = xcorpus.Components().get("corpus", "table")
    assert sorted(turn[:4] for turn in read_turns(grid, audio, "", loader, [])) == turns
    as_corpus = xcorpus.load_inputs([grid]).utterances
    assert sorted(as_corpus["start"]) == [1, 4, 5]


def test_the_summary_says_which_speakers_are_guessed(audio):
    known, guessed = (1, 2, "left", None), (3, 4, "voice 1", {"guessed": True})
    assert list(summary(predictions(audio, [known])))[-1] == "peak_start"
    table = summary(predictions(audio, [known, guessed]))
    assert list(table)[-2:] == ["peak_start", "guessed"]
    assert table["guessed"].tolist() == [False, True]
    saved = [(*known[:3], {"guessed": "False"}), (*guessed[:3], {"guessed": "True"})]
    assert summary(predictions(audio, saved))["guessed"].tolist() == [False, True]


@pytest.mark.parametrize("above", [0, 1])
def test_a_page_of_several_folders_looks_for_each_beside_itself(audio, tmp_path, above):
    shared_depth = len(tmp_path.parts) - 1 - above
    places = timeline_page._places(audio, tmp_path / "out", "call.wav", shared_depth)
    assert [place.address for place in places][-2:] == ["iv/call.wav", "call.wav"]


def test_extract_names_a_recording_without_turns(audio, tmp_path, xc):
    soundfile.write(tmp_path / "iv/other.wav", np.sin(np.arange(32_000) / 9), 16_000)
    (tmp_path / "iv/other.json").write_text('[{"start": 0, "end": 1}]')
    folder, out = tmp_path / "iv", tmp_path / "m.csv"
    shown = xc("extract", folder, "--turns", folder, "--features", "pros", "--out", out, "--jobs=1")
    assert "Skipped 1 of the recordings or clips, which get no row" in shown.out
    assert "no label" not in shown.out
    assert len(pd.read_csv(out)) == 1
