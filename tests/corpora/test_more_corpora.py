"""The separately installed loaders, and what is said without them."""

import json
import re
from importlib import metadata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.loading import counts, lay_out, load
from corpora.stand_ins import write_text
from xcorpus import XcError
from xcorpus.hooks.registry import Registry

NAMES = ["cremad", "iemocap", "msppodcast"]


@pytest.fixture(scope="module")
def installed():
    pytest.importorskip("xcorpus_more_corpora")


def test_without_the_distribution_it_says_what_to_install():
    bundled = Registry(metadata.distribution("xcorpus").entry_points.select(name="install-hints"))
    described = Path(__file__).parents[2].glob("plugins/more-corpora/*/descriptions/*.toml")
    for name in (*NAMES, *(file.stem for file in described)):
        with pytest.raises(XcError, match=r"pip install \./plugins/more-corpora"):
            bundled.get("corpus", name)


def test_with_it_they_are_listed(installed, xc):
    entries = json.loads(xc("list-plugins", "--json").out)
    own = [entry for entry in entries if entry["distribution"] == "xcorpus-more-corpora"]
    assert {entry["name"] for entry in own if entry["kind"] == "corpus"} > set(NAMES)
    shown = xc("list-plugins").out
    assert all(entry["name"] in shown for entry in own)


def evaluation(folder, lines):
    """Lay out a dialogue whose label file has these lines, each with single ratings under it."""
    ratings = "\nC-E2:\tNeutral;\t()\nA-E3:\tval 3; act 2; dom  2;\t(see Ses01)\n\n"
    text = "% [START_TIME - END_TIME] TURN_NAME EMOTION [V, A, D]\n\n" + ratings.join(lines)
    return write_text(folder / "Session1/dialog/EmoEvaluation/Ses01F_script01_1b.txt", text)


def turn(name, label):
    return f"[6.2901 - 8.2357]\tSes01F_script01_1b_{name}\t{label}\t[2.5000, 2.5000, 2.5000]"


def test_iemocap_tells_the_two_actors_of_a_dialogue_apart(installed, tmp_path):
    turns = dict(F000="neu", M000="exc", M001="xxx", F001="hap")
    evaluation(tmp_path, [turn(*item) for item in turns.items()])
    wav = [f"sentences/wav/Ses01F_script01_1b/Ses01F_script01_1b_{n}.wav" for n in [*turns, "F9"]]
    lay_out(tmp_path / "Session1", [*wav, "dialog/wav/Ses01F_script01_1b.wav"])
    for other in ("Categorical/Ses01F_script01_1b_e2_cat.txt", "._Ses01F_script01_1b.txt"):
        write_text(tmp_path / "Session1/dialog/EmoEvaluation" / other, "[not consensus]")
    corpora = load(f"iemocap={tmp_path}")
    assert corpora.utterances[["speaker", "gender", "emotion"]].fillna("-").values.tolist() == [
        ["Ses01F", "female", "neutral"],
        ["Ses01M", "male", "excitement"],
        ["Ses01M", "male", "-"],
        ["Ses01F", "female", "joy"],
    ]
    assert corpora.skipped["detail"].tolist() == ["not in EmoEvaluation"]
    assert counts(load(f"iemocap={tmp_path}", {"exc": "joy"})) == dict(joy=2, neutral=1)
    (tmp_path / "Session1" / wav[0]).unlink()
    with pytest.raises(XcError, match=r"1b_F000\.wav, which is not in .*sentences"):
        load(f"iemocap={tmp_path}")


@given(st.integers(0, 3), st.integers(1, 70), st.booleans())
def test_a_cut_iemocap_line_is_named(installed, tmp_path_factory, before, cut, from_start):
    folder, line = tmp_path_factory.getbasetemp() / "iemocap", turn("M009", "ang")
    bad = line[1 + cut % 17 :] if from_start else line[: min(cut, len(line) - 1)]
    file = evaluation(folder, [*(turn(f"F00{n}", "neu") for n in range(before)), bad])
    with pytest.raises(XcError, match=rf"{re.escape(str(file))}, line {3 + 4 * before} "):
        load(f"iemocap={folder}")


def test_cremad_reads_each_take_once(installed, tmp_path):
    takes = ["1040_ITH_SAD_X", "1040_ITH_SAD_XX", "1001_IEO_HAP_LO", "1001_IEO_HAP_HI"]
    lay_out(tmp_path, [f"AudioWAV/{t}.wav" for t in takes] + [f"AudioMP3/{t}.mp3" for t in takes])
    assert counts(load(f"cremad={tmp_path}")) == dict(joy=2, sadness=1)
    people = '"ActorID","Age","Sex"\n1001,51,"Male"\n1040,42,"Female"\n'
    write_text(tmp_path / "VideoDemographics.csv", people)
    assert counts(load(f"cremad={tmp_path}"), "gender") == dict(male=2, female=1)


@pytest.mark.parametrize("layout", [("Audios", "consensus"), ("Audio", "concensus")])
def test_msppodcast_has_no_speaker_called_unknown(installed, tmp_path, layout):
    write_text(tmp_path / "Previous_releases_information/1.10/labels_consensus.csv", "older")
    text = (
        "FileName,EmoClass,EmoAct,EmoVal,EmoDom,SpkrID,Gender,Split_Set\n"
        "1.wav,N,2.2,4.0,2.6,30,Male,Test1\n2.wav,H,2,4,2,Unknown,Unknown,Train\n"
        "3.wav,X,2,4,2,31,Female,Validation\n4.wav,C,2,4,2,31,Female,Development\n"
    )
    table = write_text(tmp_path / f"Labels/labels_{layout[1]}.csv", text)
    lay_out(tmp_path / layout[0], [f"{n}.wav" for n in "1234"])
    corpora = load(f"msppodcast={tmp_path}")
    assert corpora.utterances[["speaker", "emotion"]].fillna("-").values.tolist() == [
        ["30", "neutral"], ["-", "joy"], ["31", "-"], ["31", "contempt"],
    ]  # fmt: skip
    assert "known_speakers_only" in corpora.notes[0]
    assert corpora.utterances["arousal_rating"].tolist() == [2.2, 2, 2, 2]
    assert len(load(f"msppodcast={tmp_path}", msppodcast_known_speakers_only=True).skipped) == 1
    assert counts(load(f"msppodcast:development={tmp_path}"), "speaker") == {"31": 2}
    write_text(table, text + "MSP-PODCAST_1909_1017.wav,N,2,4,2,30,Male,Train\n")
    assert load(f"msppodcast={tmp_path}").skipped["detail"].tolist() == ["listed but not shipped"]
    write_text(table, text.replace(",H,", ",Q,"))
    with pytest.raises(XcError, match=r"line 3 needs .* not 'Q'"):
        load(f"msppodcast={tmp_path}")
