"""The format in which a TOML file describes a corpus."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid

import xcorpus
from corpora.loading import lay_out
from xcorpus import XcError
from xcorpus.testing import write_example_corpus
from xcorpus_corpora import inspect_corpus
from xcorpus_corpora.descriptions.schema import covers

PAGE = Path(__file__).parents[2] / "docs" / "own-corpus.md"


def described(folder, text, files, subset=""):
    lay_out(folder, files)
    (folder / "c.toml").write_text(text)
    return xcorpus.load_corpora(f"described{subset}={folder / 'c.toml'}")


def test_the_manual_s_description_is_a_corpus(tmp_path, xc):
    write_example_corpus(tmp_path)
    (tmp_path / "people.csv").write_text("id,sex\ns1,f\ns2,m\ns3,f\ns4,m\n")
    text = re.search(r"(?s)```toml\n(.*?)```", PAGE.read_text("utf-8"))[1]
    (tmp_path / "mine.toml").write_text(text)
    xc(
        "run",
        tmp_path / "mine.toml",
        "--features",
        "pros",
        "--by",
        "gender",
        "--out",
        tmp_path / "r",
    )
    assert xcorpus.rerun(tmp_path / "r", jobs=1).scores[["test", "n_test"]].values.tolist() == [
        ["mine", 24]
    ]
    for right, wrong, message in [
        ("patterns", "pattern", "patterns"),
        ("gender = { f", "genders = { f", "gives 'genders'"),
        ('"{sex}"', '"sex"', "in braces"),
        ('"{id}"', '"{sex}"', "No row"),
        ("*-3.wav", "practice", "fits no file"),
        ("take = { gender", 'take = { emotion = "{sex}", gender', "its path or an earlier row"),
        ('f = "female", m', '"1..5" = "female", "5..9"', "overlap"),
    ]:
        (tmp_path / "mine.toml").write_text(text.replace(right, wrong))
        with pytest.raises(XcError, match=message):
            xcorpus.load_corpora(tmp_path / "mine.toml")


def test_a_row_labels_only_the_file_in_its_folder(tmp_path):
    for day in ("day1", "day2"):
        (tmp_path / day).mkdir()
        (tmp_path / day / "1.wav").touch()
    (tmp_path / "t.csv").write_text("file,said\nday2/1.wav,sad\n")
    table = 'name = "t.csv"\nmatch = {file = "{file}"}\ntake = {emotion = "{said}"}'
    (tmp_path / "c.toml").write_text(f'patterns = ["{{day}}/{{#}}"]\n[[tables]]\n{table}')
    corpora = xcorpus.load_corpora(tmp_path / "c.toml")
    assert corpora.utterances["emotion"].fillna("").tolist() == ["", "sadness"]
    assert "have no row in t.csv" in corpora.notes[0]


def test_its_licence_citation_and_counts_reach_the_run_and_the_audit(tmp_path, toys):
    write_example_corpus(tmp_path)
    (file := tmp_path / "mine.toml").write_text(
        'licence = "ours"\ncitation = "Us, 2027"\nnote = "it is synthetic."\n'
        'patterns = "{speaker}-{emotion}-*"\n[expected]\nspeakers = 5\nclasses = { happy = 12 }'
    )
    record = xcorpus.run(file, features="bands", jobs=1).record
    assert (record.corpora[0].licence, record.corpora[0].citation) == ("ours", "Us, 2027")
    assert "mine: it is synthetic." in record.notes
    audit = inspect_corpus(file, jobs=1, model=False)
    assert audit.published == {"joy": 12}
    assert "4 speakers, against 5 published" in audit.problems["detail"].tolist()


def test_of_several_microphones_the_first_that_is_there_is_used(tmp_path):
    text = 'patterns = "{_mic}_{emotion}_{#}"\n[prefer]\n_mic = ["near", "far"]'
    files = ["far_sad_1.wav", "near_sad_1.flac", "far_sad_2.wav", "near_angry_1.wav"]
    corpora = described(tmp_path, text, files)
    assert {Path(file).name for file in corpora.utterances["file"]} == set(files[1:])
    assert corpora.skipped["detail"].tolist() == ["the same take as near_sad_1.flac"]
    assert "_mic" not in corpora.utterances


def test_a_subset_takes_codes_and_ranges(tmp_path):
    text = """patterns = "{speaker}_{emotion}"
        subsets = { few = { speaker = ["1..2", "11"], emotion = "sad" } }"""
    files = [f"{n:02}_{emotion}.wav" for n in range(1, 13) for emotion in ("sad", "angry")]
    corpora = described(tmp_path, text, files, ":few")
    assert corpora.utterances["speaker"].tolist() == ["01", "02", "11"]
    assert xcorpus.load_corpora(corpora.sources[0].argument).sources == corpora.sources
    with pytest.raises(XcError, match="Its subsets: few"):
        described(tmp_path, text, [], ":many")


@given(st.integers(0, 99), st.integers(0, 99), st.integers(0, 99), st.integers(1, 4))
def test_ranges_and_parities_are_those_of_the_numbers(low, high, number, digits):
    assert covers(f"{low}..{high}", f"{number:0{digits}}") == (low <= number <= high)
    assert covers("odd", f"{number:0{digits}}") == (number % 2 == 1) != covers("even", str(number))


def test_a_number_outside_its_ranges_is_no_label(tmp_path):
    text = 'patterns = "{emotion}"\ncodes.emotion = { "1..10" = "sad", "11..20" = "angry" }'
    with pytest.raises(XcError, match=r"21\.wav is outside c's codes"):
        described(tmp_path, text, [f"{n}.wav" for n in range(1, 22)])


def test_rows_without_audio_are_counted_and_json_may_be_keyed_by_name(tmp_path):
    rows = {"1.wav": [{"said": "sad"}], "2.wav": [{"said": "joy"}], "3.wav": [{"said": "joy"}]}
    (tmp_path / "t.json").write_text(json.dumps(rows))
    text = """patterns = "{#}"
        [[tables]]
        name = "t.json"
        match = { file = "{key}" }
        take = { emotion = "{said}" }
        """
    corpora = described(tmp_path, text, ["1.wav", "2.wav"])
    assert corpora.utterances["emotion"].tolist() == ["sadness", "joy"]
    assert "t.json lists files that are not here: 1, such as 3.wav" in corpora.notes[0]
    with pytest.raises(XcError, match=r"lists 3\.wav, which is not in"):
        described(tmp_path, text + "complete = true", [])


TAKES = [f"{speaker}-sad-{take}.wav" for speaker in ("01", "02", "10") for take in "12"]
PATTERN = 'patterns = "{speaker}-{emotion}-{take}.wav"\n'


@pytest.mark.parametrize(
    ("text", "clips"),
    [
        ('codes.take = { 1 = "near", 2 = "far" }\nprefer.take = ["far", "near"]', 3),
        ("subsets.x = { speaker = [1, 10] }", 4),
    ],
)
def test_meanings_and_plain_numbers_serve_for_codes(tmp_path, text, clips):
    subset = ":x" * ("subsets" in text)
    assert len(described(tmp_path, PATTERN + text, TAKES, subset).utterances) == clips


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('prefer.take = ["1", "3"]', "'3', which fits no file"),
        ('subsets.x = { speaker = ["1", "11"] }', "'11', which fits no file"),
        ('within = "finals"', "fits no folder"),
        ('fields.gender = "{speaker}"\ncodes.gender = { "1-2" = "male" }', "its gender is 01"),
        ('fields.gendr = "male"', "Did you mean 'gender'"),
        ('fields.actor = "{speaker}"', "Did you mean 'speaker'"),
        ("scale = [5, 1]", "low end first"),
        ('[codes]\nwithin = "final"', "above the first"),
    ],
)
def test_a_slip_that_would_change_the_clips_is_named(tmp_path, text, message):
    with pytest.raises(XcError, match=message):
        described(tmp_path, PATTERN + text, TAKES, ":x" * ("subsets" in text))


def test_lists_of_files_give_partitions_and_a_tier_s_codes_are_decoded(tmp_path):
    text = 'patterns = "{#}"\ntier = "felt"\ncodes.emotion = { A = "anger" }\n'
    for number, part in enumerate(["train", "test"]):
        (tmp_path / f"{part}.csv").write_text(f"name\n{number}.wav\n")
        text += f'[[tables]]\nname = "{part}.csv"\nmatch.file = "{{name}}"\n'
        text += f'sets.partition = "{part}"\n'
        grid = textgrid.Textgrid()
        grid.addTier(textgrid.IntervalTier("felt", [(0, 1, "A")]))
        grid.save(str(tmp_path / f"{number}.TextGrid"), "long_textgrid", True)
    clips = described(tmp_path, text, ["0.wav", "1.wav"]).utterances
    assert clips[["partition", "emotion"]].values.tolist() == [
        ["train", "anger"],
        ["test", "anger"],
    ]
