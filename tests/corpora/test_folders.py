"""A folder is a corpus by its names or its annotation files, with no table."""

import os
from pathlib import Path

import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from pympi import Elan

import xcorpus
from corpora.containers import encode
from corpora.loading import counts, lay_out, load
from synthetic_speech import utterance
from tones import write_tone
from xcorpus import XcError, load_corpora
from xcorpus_corpora.folders.name_patterns import Pattern


def essence(corpora, columns=("speaker", "emotion")):
    return corpora.utterances[list(columns)].to_numpy(object, na_value="").tolist()


def test_class_folders_are_a_corpus(tmp_path):
    names = ["train/angry/1.wav", "train/Happy/1.m4b", "test/smug/x/1.ape", "loose.wav"]
    found = load(lay_out(tmp_path / "study", names))
    assert found.sources[0].name == "study"
    assert essence(found, ["split", "emotion"]) == [
        ["test", "smug"],
        ["train", "joy"],
        ["train", "anger"],
    ]
    assert found.skipped["detail"].tolist() == ["in no class folder"]
    assert "no speakers are known" in found.notes[0]


def test_other_folders_get_a_pattern_to_start_from_that_works(tmp_path):
    names = [
        f"{who}/w{n}_{label}.wav"
        for n in (1, 2)
        for who in ("ann", "bo")
        for label in ("sad", "joy")
    ]
    with pytest.raises(XcError, match=r"named like ann/w1_joy\.wav") as refusal:
        load(lay_out(tmp_path, names))
    pattern = str(refusal.value).split("folder.pattern=")[1].split("'")[0]
    found = load(f"folder={tmp_path}", folder_pattern=pattern)
    assert counts(found, "speaker") == dict(ann=4, bo=4)
    assert counts(found) == dict(joy=4, sadness=4)


@pytest.mark.parametrize(
    ("pattern", "name", "more"),
    [
        ("{emotion}-{speaker}-*", "x/angry-03-a-b.wav", {}),
        ("{emotion}/{speaker}_*", "all/Angry/03_F1_2.flac", {}),
        ("{speaker}_*", "angry/03_1.wav", {}),
        ("{speaker}/{emotion}/*", "03/angry/take 1/a.wav", {}),
        ("{speaker}_*_{emotion}.wav", "03_to_and_fro_angry.WAV", {}),
        ("{speaker:2}???{emotion:3}*", "03a01anga.wav", {}),
        ("{label} ({speaker}) {text}", "anger (03) no.wav", {"text": "no"}),
        ("{speaker}-{emotion}|{emotion}_{speaker}", "anger_03.wav", {}),
    ],
)
def test_a_pattern_takes_fields_from_names_and_paths(tmp_path, pattern, name, more):
    found = load(f"folder={lay_out(tmp_path, [name])}", folder_pattern=pattern)
    assert essence(found, ["speaker", "emotion", *more]) == [["03", "anger", *more.values()]]


words = st.text("abü7.+(", min_size=1, max_size=4)


@given(words, words, words, st.sampled_from("-_ /"))
def test_fields_come_back_as_they_were_written(speaker, text, rest, mark):
    found = Pattern(mark.join(["{speaker}", "{text}", "*"])).match(
        mark.join([speaker, text, rest]) + ".wav"
    )
    assert found == {"speaker": speaker, "text": text}


@pytest.mark.parametrize(
    ("pattern", "message"),
    {
        "{speeker}_*": "Did you mean {speaker}",
        "{speaker}{emotion}": "where a field ends",
        "{speaker_*": "needs fields in braces",
        "{speaker}-*": "fits 0 of the 1 audio files",
        "{speaker}/*": "in two ways",
        "{speaker}_*": "Put {emotion} into",
    }.items(),
)
def test_a_pattern_that_cannot_be_meant_is_refused(tmp_path, pattern, message):
    with pytest.raises(XcError, match=message):
        load(lay_out(tmp_path, ["ann/day1/a_b.wav"]), folder_pattern=pattern)


def test_split_folders_share_their_speakers(tmp_path):
    lay_out(tmp_path, ["train/sad/ann_1.wav", "test/sad/ann_2.wav"])
    components = xcorpus.Components({"folder.pattern": "{speaker}_*"})
    found = load_corpora([tmp_path / "train", tmp_path / "test"], None, components)
    assert found.utterances["person"].nunique() == 1


@pytest.mark.skipif(os.name != "posix", reason="needs links, and names that are any bytes")
def test_a_broken_link_or_name_costs_that_file_only(tmp_path):
    write_tone(tmp_path / "sad/a.wav")
    (tmp_path / "sad/b.wav").symlink_to("gone.wav")
    (tmp_path / "sad" / os.fsdecode(b"\xe4.wav")).touch()
    for found in (
        load(tmp_path),
        load(tmp_path, folder_pattern="{speaker}"),
        xcorpus.load_inputs([tmp_path]),
    ):
        assert found.utterances["file"].tolist() == [str(tmp_path / "sad/a.wav")]
        assert sorted(found.skipped["detail"]) == [
            "a broken link, or not a file", "its name is not text; rename it",
        ]  # fmt: skip


def speak(path, take):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples := utterance(seed=take), 16_000)
    return samples


def test_namesakes_are_copies_only_if_they_sound_alike(tmp_path):
    samples = speak(tmp_path / "wav/03a01Wa.wav", 0)
    encode(tmp_path / "mp3/03a01Wa.mp3", samples, 16_000, "libmp3lame", options={"b": "64000"})
    speak(tmp_path / "laryngo/03a01Wa.wav", 1)
    found = load(f"emodb={tmp_path}")
    assert found.utterances["file"].tolist() == [str(tmp_path / "wav/03a01Wa.wav")]
    assert set(found.skipped["detail"]) == {
        "a laryngogram, not speech",
        "a second copy of wav/03a01Wa.wav",
    }
    (tmp_path / "laryngo").rename(tmp_path / "egg")
    with pytest.raises(XcError, match="named alike but hold different audio"):
        load(f"emodb={tmp_path}")


def test_audformat_pools_no_second_signal_with_the_speech(tmp_path):
    def database(second):
        columns = "{columns: {emotion: {}, speaker: {}}}"
        (tmp_path / "db.yaml").write_text(f"tables: {{wav: {columns}, {second}: {columns}}}")
        for kind in ("wav", second):
            rows = f"file,speaker,emotion\n{kind}/1.wav,3,joy\n{kind}/2.wav,8,fear"
            (lay_out(tmp_path, [f"{kind}/1.wav", f"{kind}/2.wav"]) / f"db.{kind}.csv").write_text(
                rows
            )
        return load(f"audformat={tmp_path}")

    assert {Path(file).parent.name for file in database("laryngo").utterances["file"]} == {"wav"}
    with pytest.raises(XcError, match=r"same names, speakers and labels.*audformat\.tables"):
        database("throat")


MARKS = [(0.2, 0.6, "Angry"), (1.0, 1.5, "sad")]
SEGMENTS = [[0.2, 0.6, "anger"], [1.0, 1.5, "sadness"]]
TIMES = ["start", "end", "emotion"]


def write_textgrid(path, form="long_textgrid", encoding="utf-8", **tiers):
    grid = textgrid.Textgrid()
    for name, entries in tiers.items():
        grid.addTier(textgrid.IntervalTier(name, entries, 0, 2))
    grid.save(str(path), form, includeBlankSpaces=True)
    path.write_text(path.read_text("utf-8").rstrip(), encoding, newline="\r\n")
    return path


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_textgrids_give_segments_and_speakers(tmp_path, form, encoding):
    tiers = dict(words=[(0, 2, 'a "b"')], mood=MARKS, speaker=[(0, 0.7, "Zoë"), (0.7, 2, "bo")])
    path = write_textgrid(
        lay_out(tmp_path, ["a.wav", "b.wav"]) / "a.TextGrid", form, encoding, **tiers
    )
    for corpus in (path, tmp_path):
        found = load(corpus)
        assert essence(found, TIMES) == SEGMENTS
        assert found.utterances["speaker"].tolist() == ["Zoë", "bo"]
    assert found.skipped["detail"].tolist() == ["no annotation or table describes it"]
    content = path.read_text(encoding)
    path.write_text(content[: content.index("sad") - 9], encoding)
    with pytest.raises(XcError, match=r"cut short|not a TextGrid"):
        load(tmp_path)


def test_textgrids_that_praat_wrote(tmp_path):
    parselmouth = pytest.importorskip("parselmouth")
    grid, call = (
        parselmouth.TextGrid(0, 2, ["emotion", "clicks"], ["clicks"]),
        parselmouth.praat.call,
    )
    for time in (1e-5, 0.2, 0.6, 1, 1.5):
        call(grid, "Insert boundary", 1, time)
    call(grid, "Set interval text", 1, 3, "Angry")
    call(grid, "Set interval text", 1, 5, "sad")
    call(grid, "Insert point", 2, 0.5, "ś")
    table = call(grid, "Down to Table", False, 6, True, False)
    for name, thing, how in [
        ("a.TextGrid", grid, "text"),
        ("a.TextGrid", grid, "short text"),
        ("a.tsv", table, "tab-separated"),
    ]:
        folder = lay_out(tmp_path / how, ["a.wav"])
        call(thing, f"Save as {how} file", str(folder / name))
        assert essence(load(folder), TIMES) == essence(load(folder / name), TIMES) == SEGMENTS


def test_several_tiers_are_asked_about_and_may_be_speakers(tmp_path):
    write_textgrid(lay_out(tmp_path, ["a.wav"]) / "a.TextGrid", ann=MARKS[:1], bo=MARKS[1:])
    with pytest.raises(XcError, match=r"which tier holds the labels: ann, bo.*folder\.tier"):
        load(tmp_path)
    assert essence(load(tmp_path, folder_tier="ann,bo")) == [["ann", "anger"], ["bo", "sadness"]]


def test_transcripts_beside_class_folders_are_not_labels(tmp_path):
    lay_out(tmp_path, ["sad/a.wav", "sad/b.wav"])
    write_textgrid(tmp_path / "sad/a.TextGrid", words=[(0, 1, "hello")])
    (tmp_path / "sad/b.txt").write_text("Hello there.")
    assert essence(load(tmp_path), TIMES) == [["", "", "sadness"]] * 2


def test_elan_files_give_participants_dependent_tiers_and_the_medias_offset(tmp_path):
    document = Elan.Eaf()
    document.add_linked_file("file:///C:/x/the%20talk.wav", mimetype="audio/x-wav", time_origin=100)
    document.add_linguistic_type("tag", "Symbolic_Association", False)
    for who, (start, end, label) in zip(("ann", "bo"), MARKS, strict=True):
        document.add_tier(who, part=who.title())
        document.add_annotation(who, round(start * 1000) - 100, round(end * 1000) - 100, "words")
        document.add_tier(f"emotion@{who}", "tag", parent=who)
        document.add_ref_annotation(f"emotion@{who}", who, round(start * 1000), label)
    for descriptor in document.media_descriptors:
        descriptor["TIME_ORIGIN"] = "100"
    document.to_file(str(path := lay_out(tmp_path, ["the talk.wav"]) / "notes.eaf"))
    assert essence(found := load(tmp_path), TIMES) == SEGMENTS
    assert found.utterances["speaker"].tolist() == ["Ann", "Bo"]
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(XcError, match="not a readable ELAN file"):
        load(tmp_path)


@pytest.mark.parametrize(
    "content",
    [
        "0.200000\t0.600000\tAngry\n\\\t80.0\t900.0\n1.000000\t1.500000\tsad\n",
        "0,200000\t0,600000\tAngry\r\n1,000000\t1,500000\tsad\r\n0,7\t0,8\t\r\n",
        "emotion\t\t0.2\t0.6\t0.4\tAngry\nemotion\t\t1.0\t1.5\t0.5\tsad\nwords\t\t0.0\t1.0\t1.0\t12\n",
        "e\tann\t00:00:00.200\t0.2\t00:00:00.600\t0.6\tAngry\ne\tann\t00:00:01.000\t1.0\t00:00:01.500\t1.5\tsad",
        "Begin Time - msec\tEnd Time - msec\twords\tmood\n200\t600\thi\tAngry\n1000\t1500\t\tsad\n",
    ],
    ids=["Audacity", "Audacity in German", "ELAN", "ELAN in two formats", "ELAN by tier"],
)  # fmt: skip
def test_labels_as_text_beside_the_audio(tmp_path, content):
    (lay_out(tmp_path, ["ann_1.wav"]) / "ann_1.txt").write_bytes(content.encode())
    found = load(tmp_path, folder_pattern="{speaker}_*")
    assert essence(found, TIMES) == essence(load(tmp_path / "ann_1.txt"), TIMES) == SEGMENTS
    assert counts(found, "speaker") == {"ann": 2}


def test_points_are_listed_and_a_broken_line_is_refused(tmp_path):
    (path := lay_out(tmp_path, ["a.wav"]) / "a.txt").write_text("0.2\t0.6\tjoy\n1\t1\tsad\n")
    assert "a point" in load(tmp_path).skipped["detail"].item()
    path.write_text("0.2\t0.6\tjoy\n1\tsad\n")
    with pytest.raises(XcError, match="line 2 is not a start"):
        load(tmp_path)


def test_urdu_loads_from_its_folders(real_data):
    if not (folder := real_data / "corpora/urdu").is_dir():
        pytest.skip("needs corpora/urdu in XC_TEST_DATA")
    found = load(f"folder={folder}", folder_pattern="{emotion}/{speaker}_*")
    assert counts(found) == dict(anger=100, joy=100, neutral=100, sadness=100)
    assert found.utterances["person"].nunique() == 29


def test_labels_in_another_encoding_are_an_error_until_it_is_named(tmp_path):
    (lay_out(tmp_path, ["a.wav"]) / "a.txt").write_text("0.2\t0.6\t" + "гнев", "cp1251")
    with pytest.raises(XcError, match=r"a\.txt is not Unicode.*folder\.encoding"):
        load(tmp_path)
    assert counts(load(tmp_path, folder_encoding="cp1251")) == {"гнев": 1}
