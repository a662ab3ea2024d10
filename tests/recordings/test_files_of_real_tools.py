"""The habits of the programs that write turns, and what xc saves of them. Audio is synthetic."""

import json

import numpy as np
import pytest
import soundfile
from praatio import textgrid

import xcorpus
from xcorpus import XcError
from xcorpus_recordings.turns.reading import read_turns


def read(path, content=None, audio="talk.wav"):
    if content is not None:
        path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    notes, loader = [], xcorpus.Components().get("corpus", "table")
    return read_turns(path, str(audio), "", loader, notes), " ".join(notes)


def srt(*texts):
    return "".join(
        f"{at + 1}\n00:00:0{at},000 --> 00:00:0{at},900\n{text}\n\n"
        for at, text in enumerate(texts)
    )


@pytest.mark.parametrize(
    ("texts", "speakers", "note"),
    [
        (["Ann: a", "b", "Bo: c", "Ann: d"], ["Ann", "Ann", "Bo", "Ann"], "1 of 4"),
        (["Ann: a", "b", "Bo: c", "d"], ["Ann", "Ann", "Bo", "Bo"], "2 of 4"),
        (["Ann: a", "He said: b", "c", "Bo: d", "e", "f"], ["Ann"] * 3 + ["Bo"] * 3, "4 of 6"),
        (["a", "Ann: b", "c", "Bo: d"], [""] * 4, "not as a speaker"),
        (["Note: a", "b", "c"], [""] * 3, "not as a speaker"),
        (["[S0]: a", "[S1]: b", "c"], ["S0", "S1", ""], ""),
        (["no", "no", "no"], [""] * 3, ""),
    ],
)
def test_a_name_holds_until_the_next(tmp_path, texts, speakers, note):
    turns, notes = read(tmp_path / "a.srt", srt(*texts))
    assert [turn.speaker for turn in turns] == speakers
    assert note in notes if note else not notes


def test_rolling_lines_are_read_once(tmp_path):
    turns, notes = read(
        tmp_path / "a.vtt",
        "WEBVTT\n\n00:01.000 --> 00:03.000\n \none<00:00:02.000><c> two</c>\n\n"
        "00:03.000 --> 00:03.010\none two\n \n\n00:03.010 --> 00:05.000\none two\nthree\n",
    )
    assert [turn[:4] for turn in turns] == [(1, 3, "", "one two"), (3.01, 5, "", "three")]
    assert "roll" in notes


def test_only_the_last_chunk_may_run_to_the_end(tmp_path):
    soundfile.write(audio := tmp_path / "a.wav", np.zeros(20_000), 8000)
    chunks = [{"timestamp": [0, 1]}, {"timestamp": [1, None]}]
    turns, _ = read(tmp_path / "a.json", {"chunks": chunks}, audio)
    assert [turn[:2] for turn in turns] == [(0, 1), (1, 2.5)]
    with pytest.raises(XcError, match="segment 1"):
        read(tmp_path / "a.json", {"chunks": chunks[::-1]}, audio)


def test_speakers_beside_chunks_are_read(tmp_path):
    chunk = {"timestamp": [0, 1], "text": "a"}
    for speakers, name in ([chunk | {"speaker": "S0"}], "S0"), ([], ""), (["S0"], ""):
        turns, _ = read(tmp_path / "a.json", {"speakers": speakers, "chunks": [chunk]})
        assert [turn[:4] for turn in turns] == [(0, 1, name, "a")]


def test_a_question_mark_is_nobody_and_a_list_keeps_its_fields(tmp_path):
    entry = {"start": 0, "end": 1, "speaker": "?", "turn": 7, "words": []}
    (turn,), _ = read(tmp_path / "a.json", [entry])
    assert (turn.speaker, turn.columns) == ("", {"turn": "7"})


def test_praats_silences_are_no_turns(tmp_path):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("silences", [(0, 1, "silent"), (1, 2, "sounding")], 0, 2))
    grid.save(str(tmp_path / "a.TextGrid"), "short_textgrid", includeBlankSpaces=True)
    turns, _ = read(tmp_path / "a.TextGrid")
    assert [turn[:4] for turn in turns] == [(1, 2, "", "")]
