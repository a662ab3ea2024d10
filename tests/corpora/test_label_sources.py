"""Answers, raters, speakers, partitions and links, as other tools write them."""

import base64
import json

import numpy as np
import pandas as pd
import pytest
import soundfile
from pympi import Elan

import xcorpus
from corpora.loading import lay_out, load
from tones import read_rows, tone, write_corpus, write_rows, write_tone
from xcorpus import XcError


def written(path, text):
    path.write_text(text)
    return path


def cells(corpora, *names):
    return corpora.utterances[list(names)].to_numpy().tolist()


@pytest.mark.parametrize("name", ["prediction", "mine"])
def test_the_truth_is_not_taken_for_the_answers(tmp_path, name):
    rows = read_rows(write_corpus(tmp_path, "c", speakers=2, takes=1))
    table = write_rows(tmp_path / "c.csv", [row | {name: "angry"} for row in rows])
    with pytest.raises(XcError, match=f"emotion, {name}.*--column"):
        xcorpus.score_system(table, table, jobs=1)
    scores = xcorpus.score_system(table, table, column=name, jobs=1).scores
    assert scores["uar"].item() == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    "text",
    [
        "path;from;to;label\nl.wav;0,5;0:01.25;joy\nl.wav;1,5000001;2;joy",
        'file,emotion\n"l.wav#t=0.5,1.25",joy\n"l.wav#t=1.5,2",joy',
    ],
)
def test_answers_are_read_as_any_table(tmp_path, text):
    write_tone(tmp_path / "l.wav", seconds=2.5)
    table = written(
        tmp_path / "t.csv", "file,start,end,emotion\nl.wav,.5,1.25,joy\nl.wav,1.5,2,sad"
    )
    scores = xcorpus.score_system(written(tmp_path / "a.csv", text), table, jobs=1).scores
    assert scores["uar"].item() == 0.5


def test_unknown_is_no_speaker(tmp_path):
    lay_out(tmp_path, ["a.wav", "b.wav", "c.wav"])
    text = "file,speaker,emotion\na.wav,Unknown,joy\nb.wav,?,joy\nc.wav,NA,joy"
    people = load(written(tmp_path / "t.csv", text)).utterances["person"]
    assert people.isna().tolist() == [True, True, False]


@pytest.mark.parametrize("settings", [{}, {"folder_pattern": "{speaker}_*"}])
def test_folders_give_the_partition(tmp_path, settings):
    lay_out(tmp_path, ["devel/sad/a_1.wav", "train_set/angry/b_1.wav"])
    assert sorted(cells(load(tmp_path, **settings), "split")) == [["devel"], ["train"]]


def test_raters_under_other_names_and_a_bad_rating(tmp_path):
    lay_out(tmp_path, ["a.wav"])
    text = "file,{},emotion,arousal\na.wav,r1,joy,3\na.wav,r2,joy,{}"
    table = written(tmp_path / "t.csv", text.format("annotator", 5))
    assert cells(load(table), "arousal_rating") == [[4]]
    with pytest.raises(XcError, match=r"differs in who, arousal.*table\.rater"):
        load(written(table, text.format("who", 5)))
    assert cells(load(table, table_rater="who"), "arousal_rating") == [[4]]
    with pytest.raises(XcError, match=r"'3\.5\?'"):
        load(written(table, text.format("rater", "3.5?")))


@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/1/0a1b2c3d-take_2.wav",
        "azure-blob://store/take (2).wav",
        "/tasks/1/presign/?fileuri=" + base64.urlsafe_b64encode(b"s3://b/take (2).wav").decode(),
    ],
)
def test_label_studio_annotators_rate_one_clip(tmp_path, address):
    write_tone(tmp_path / "take (2).wav", seconds=3)
    regions = [dict(start=start, end=2, labels=["joy"]) for start in (0.5, 0.54)]
    done = [
        dict(completed_by=at, result=[dict(from_name="emotion", value=region)])
        for at, region in enumerate(regions)
    ]
    text = json.dumps([dict(data=dict(audio=address), annotations=done)])
    assert cells(load(written(tmp_path / "e.json", text)), "start", "votes_joy") == [[0.52, 2]]


def test_elan_links_offsets_and_nested_tiers(tmp_path):
    lay_out(tmp_path, ["audio/Ann.wav", "audio/Bob.wav"])
    document = Elan.Eaf()
    for who, origin in (("Ann", 0), ("Bob", 3000)):
        document.add_linked_file(f"file:///C:/{who}.wav", f"audio/{who}.wav", time_origin=origin)
        document.add_tier(f"emotion {who}", part=who)
        document.add_annotation(f"emotion {who}", 1000, 3000, "joy")
    document.add_tier("words", parent="emotion Ann")
    document.add_annotation("words", 1000, 2000, "hi")
    document.add_tier("pos", parent="words")
    document.add_ref_annotation("pos", "words", 1500, "INTJ")
    document.to_file(str(tmp_path / "a.eaf"))
    assert cells(load(tmp_path / "a.eaf"), "file", "start") == [
        [str(tmp_path / "audio/Ann.wav"), 1],
        [str(tmp_path / "audio/Bob.wav"), 4],
    ]


@pytest.mark.parametrize("times", ["1000\t3000\t2000", "1000\t3000", "1.0\t1000\t3.0\t3000"])
def test_an_elan_participant_may_be_a_number(tmp_path, times):
    lay_out(tmp_path, ["a.wav"])
    export = written(tmp_path / "a.txt", f"emotion\t12\t{times}\tanger\n")
    assert cells(load(export), "speaker", "start", "end") == [["12", 1, 3]]


@pytest.mark.parametrize("cell", ["", "0.5"])
def test_the_truth_is_not_scored_in_place_of_faulty_predictions(tmp_path, cell):
    table = write_corpus(tmp_path, "a")
    rows = [row | {"prediction": cell} for row in read_rows(table)]
    with pytest.raises(XcError, match=r"emotion, prediction\. Say which"):
        xcorpus.score_system(write_rows(tmp_path / "copy.csv", rows), table, jobs=1)


def test_an_answer_s_channel_is_the_one_that_the_corpus_writes_so(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.c_[tone("anger"), tone("joy")], 16_000)
    table = written(tmp_path / "t.csv", "file,channel,emotion\na.wav,0,anger\na.wav,1,joy\n")
    (tmp_path / "far").mkdir()
    answers = written(tmp_path / "far" / "b.csv", "file,emotion\na.wav#channel=1,joy\n")
    said = xcorpus.score_system(answers, table, jobs=1).predictions
    assert said.loc[said["prediction"] == "joy", "truth"].tolist() == ["joy"]


def test_text_that_was_guarded_against_formulas_is_read_back_as_it_was(tmp_path):
    speakers = ["+4917", "@bo", "'=x", "'t Hart"]
    files = [tmp_path / f"{n}.wav" for n in range(4)]
    for file in files:
        write_tone(file)
    table = pd.DataFrame({"file": list(map(str, files)), "speaker": speakers, "emotion": "joy"})
    xcorpus.write_csv(table, tmp_path / "t.csv")
    assert xcorpus.load_corpora(tmp_path / "t.csv").utterances["speaker"].tolist() == speakers
