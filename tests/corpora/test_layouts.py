"""Each loader on its publisher's layout and quirks."""

import itertools
from pathlib import Path

import pytest

from corpora import stand_ins
from corpora.loading import counts, lay_out, load
from corpora.stand_ins import PARTITUR_HEADER, write_text
from tones import read_rows, tone, write_rows
from xcorpus import XcError, load_audio

# Table I of Schuller et al.: low arousal, high arousal, negative valence, positive valence.
TABLE_I = {
    "avic": ("boredom", "neutral,joy", "boredom", "neutral,joy"),
    "des": ("neutral,sadness", "anger,joy,surprise", "anger,sadness", "joy,neutral,surprise"),
    "emodb": (
        "boredom,disgust,neutral,sadness", "anger,fear,joy",
        "anger,boredom,disgust,fear,sadness", "joy,neutral",
    ),
    "enterface": (
        "disgust,sadness", "anger,fear,joy,surprise", "anger,disgust,fear,sadness", "joy,surprise",
    ),
    "smartkom": (
        "neutral,pondering", "anger,helplessness,joy,surprise",
        "anger,helplessness", "joy,neutral,pondering,surprise,unidentifiable",
    ),
    "susas": (
        "neutral", "high stress,medium stress,fear", "high stress,fear", "medium stress,neutral",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", TABLE_I)
def test_arousal_and_valence_are_those_of_table_i(stand_in, name):
    clips = load(f"{name}={stand_in(name)}").utterances
    sides = [("arousal", "low"), ("arousal", "high")]
    sides += [("valence", "negative"), ("valence", "positive")]
    for (column, level), emotions in zip(sides, TABLE_I[name], strict=True):
        assert set(clips["emotion"][clips[column] == level]) == set(emotions.split(","))
    assert clips["valence"].notna().all()


@pytest.mark.parametrize(
    ("corpus", "clips"),
    {
        "emodb": 42, "emodb:494": 42, "des": 30, "enterface": 36, "susas": 30, "avic": 18,
        "smartkom": 42, "aibo": 60, "aibo:marchi": 42, "ascdb": 48, "ascdb:focus": 24,
    }.items(),
)  # fmt: skip
def test_each_corpus_goes_through_a_run(xc, toys, stand_in, tmp_path, monkeypatch, corpus, clips):
    # Drawing a report for each would take most of this test's time.
    for reporter in toys.entries("reporter"):
        monkeypatch.setattr(type(reporter.component), "report", lambda *_: None)
    folder = stand_in(corpus.partition(":")[0])
    xc("run", f"{corpus}={folder}", "--features", "bands", "--jobs", 1, "--out", tmp_path)
    [row] = read_rows(tmp_path / "results.csv")
    assert int(row["n_test"]) == clips
    assert float(row["uar"]) > 1.3 / len(row["classes"].split("+"))


def test_arousal_and_valence_tasks_take_the_clips_that_have_a_level(xc, toys, stand_in, tmp_path):
    xc(
        "run", "--train", f"susas={stand_in('susas')}",
        "--test", f"smartkom={stand_in('smartkom')}", "--task", "arousal", "--task", "valence",
        "--features", "bands", "--jobs", 1, "--out", tmp_path,
    )  # fmt: skip
    found = {r["task"]: (r["classes"], r["n_test"]) for r in read_rows(tmp_path / "results.csv")}
    assert found == {"arousal": ("high+low", "36"), "valence": ("negative+positive", "42")}


def test_a_folder_given_to_the_wrong_loader_is_refused(stand_in, registry):
    loaders = [
        name for name in registry.names("corpus") if name not in ("table", "folder", "described")
    ]
    for loader, name in itertools.product(loaders, stand_ins.BUILDERS):
        if loader != name:
            with pytest.raises(XcError, match=r"is not|not published|needs the table"):
                load(f"{loader}={stand_in(name)}")


def test_enterface_takes_speaker_and_label_from_the_folders(tmp_path):
    lay_out(
        tmp_path,
        [
            "subject 11/anger/sentence 1/s12_an_1.avi",
            "subject 12/anger/sentence 1/s12_an_1.avi",
            "subject 3/happiness/sentence 1/s_3_ha_1.avi",
            "subject 16/surprise/sentence 3/s16_su_3avi.avi",
            "subject 2/anger/sentence 1/s2_an_2.avi",
            "subject 2/anger/sentence 1/s2_an_2.wav",
            "subject 6/anger/s6_an.avi",
        ],
    )
    corpora = load(f"enterface={tmp_path}")
    found = corpora.utterances[["speaker", "emotion"]].to_numpy().tolist()
    assert sorted(found) == [
        ["11", "anger"], ["12", "anger"], ["16", "surprise"], ["2", "anger"], ["3", "joy"],
    ]  # fmt: skip
    assert sorted(Path(f).name for f in corpora.skipped["file"]) == ["s2_an_2.avi", "s6_an.avi"]


@pytest.mark.parametrize("given", ["", "SPEECH/ACTUAL/ROLLER"])
def test_susas_keeps_to_the_rides_and_their_vocabulary(tmp_path, given):
    used = ["F1/NEUTRAL/GO1.SPH", "F1/SCREAM/GO1.SPH", "M4/FREEFALL/GO12.SPH"]
    lay_out(tmp_path / "SPEECH/ACTUAL/ROLLER", [*used, "F1/NEUT_OOV_ALL/ALL.SPH"])
    lay_out(tmp_path, [f"SPEECH/ACTUAL/HELI/M1/NEUTRAL/GO{n}.SPH" for n in range(9)])
    corpora = load(f"susas={tmp_path / given}")
    assert counts(corpora) == {"fear": 2, "neutral": 1}
    assert counts(corpora, "gender") == {"female": 2, "male": 1}
    assert len(corpora.skipped) == (1 if given else 10)


def test_smartkom_turns_are_cut_to_the_sample(stand_in):
    turns = load(f"smartkom={stand_in('smartkom')}").utterances
    assert set(turns["speaker"]) == {"AAA", "AAB", "AAC"}
    first = turns[(turns["speaker"] == "AAB") & (turns["emotion"] == "anger")].sort_values("start")
    expected = tone("anger", "smartkomAAB", 0)
    signal = load_audio(*first[["file", "start", "end"]].iloc[0])
    assert signal == pytest.approx(expected - expected.mean(), abs=1e-4)


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "utf-16"])
def test_smartkom_labels_by_longest_overlap_and_lists_what_it_cannot_label(tmp_path, encoding):
    lay_out(tmp_path, ["audio/w001_pkd.wav", "audio/w001_pka.wav", "audio/w157_mnd.wav"])
    body = "TRN: 0 999 0 a\nTRN: 5000 999 1 b\nUSH: 0 399 Neutral\nUSH: 400 700 Ärger/Mißerfolg\n"
    (tmp_path / "w001_pk_AAA.par").write_text(PARTITUR_HEADER + body, encoding, newline="\r\n")
    write_text(tmp_path / "w157_mn_AAB.par", PARTITUR_HEADER + "TRN: 0 999 0 a\n")
    corpora = load(f"smartkom={tmp_path}")
    [[file, *rest]] = corpora.utterances[["file", "emotion", "start", "end"]].to_numpy()
    assert (Path(file).name, rest) == ("w001_pkd.wav", ["anger", 0, 1000 / 16_000])
    assert corpora.skipped["detail"].tolist() == [
        "no user state is annotated during this turn",
        "w157_mn_AAB.par has no USH tier",
    ]
    with pytest.raises(XcError, match=r"no w157_mna.wav .* channels there: d\."):
        load(f"smartkom={tmp_path}", smartkom_channel="a")


def test_aibo_marchi_subset_keeps_to_the_published_bounds(tmp_path):
    said = {
        "Ohm_01": ["A 0.71"] * 7 + ["N 1"] * 39 + ["N 0.99", "A 0.7", "E 1"],
        "Mont_01": ["A 1"] * 6 + ["A 0.7", "N 1"],
        "Mont_02": ["A 1"] * 7 + ["N 1.0"] * 40,
    }
    lines = [f"{c}_{n:03}_00 {rest}" for c, own in said.items() for n, rest in enumerate(own)]
    write_text(tmp_path / "chunk_labels_5cl_corpus.txt", "\n".join(lines))
    lay_out(tmp_path, [f"wav/{line.split()[0]}.wav" for line in lines])
    assert counts(load(f"aibo={tmp_path}"), "speaker") == {c: len(own) for c, own in said.items()}
    assert counts(load(f"aibo:marchi={tmp_path}")) == {"anger": 7, "neutral": 39}
    assert counts(load(f"aibo:mont={tmp_path}"), "group") == {"Mont": 55}

    (tmp_path / "wav/Ohm_01_000_00.wav").rename(tmp_path / "wav/Ohm_09_000_00.wav")
    with pytest.raises(XcError, match=r"lists Ohm_01_000_00.wav, which is not in"):
        load(f"aibo={tmp_path}")
    assert load(f"aibo:mont={tmp_path}").skipped["detail"].str.startswith("not in chunk").all()
    write_text(tmp_path / "labels/chunk_labels_5cl_corpus.txt", lines[0])
    with pytest.raises(XcError, match="disagree"):
        load(f"aibo={tmp_path}")


@pytest.mark.parametrize("name", ["des", "avic", "ascdb"])
def test_the_table_that_a_described_corpus_asks_for_is_the_one_that_it_reads(tmp_path, name):
    with pytest.raises(XcError) as refusal:
        load(f"{name}={tmp_path}")
    advice, header, row, _ = str(refusal.value).splitlines()
    assert str(tmp_path / f"{name}.csv") in advice
    write_text(tmp_path / f"{name}.csv", f"{header}\n{row}\n")
    lay_out(tmp_path, [row.strip().split(",")[0]])
    corpora = load(f"{name}={tmp_path}")
    assert corpora.utterances["arousal"].notna().tolist() == [True]
    assert not corpora.notes


def test_avic_reads_either_name_of_a_level_and_points_out_others(tmp_path):
    labels = ["LOI1", "loi2", "Joyful", "curiosity"]
    write_rows(tmp_path / "t.csv", [dict(file=f"{x}.wav", speaker="a", emotion=x) for x in labels])
    lay_out(tmp_path, [f"{label}.wav" for label in labels])
    corpora = load(f"avic={tmp_path / 't.csv'}")
    assert corpora.utterances["emotion"].tolist() == ["boredom", "neutral", "joy", "curiosity"]
    assert "the corpus does not: curiosity." in corpora.notes[0]


def test_ascdb_needs_each_child_in_one_known_group(tmp_path):
    def with_groups(*children):
        rows = [
            dict(file=f"{n}.wav", speaker=child, emotion="angry", group=group)
            for n, (child, group) in enumerate(children)
        ]
        write_rows(lay_out(tmp_path, ["0.wav", "1.wav"]) / "ascdb.csv", rows)
        return load(f"ascdb:focus={tmp_path}")

    corpora = with_groups(("ann", "ASC-F"), ("bo", "Control"))
    assert counts(corpora, "speaker") == {"ann": 1}
    assert "delete the rows of ann" in corpora.notes[0]
    with pytest.raises(XcError, match=r"1\.wav the group 'fokus'"):
        with_groups(("ann", "focus"), ("bo", "fokus"))
    with pytest.raises(XcError, match="ann in both groups"):
        with_groups(("ann", "focus"), ("ann", "control"))


def test_emodb_494_is_not_picked_from_a_copy_with_all_takes(tmp_path):
    takes = itertools.product(["03", "08", "09"], "WLEAFTN", "abcdefghijklmnopqrstuvwxyz")
    lay_out(tmp_path, [f"{speaker}a07{letter}{take}.wav" for speaker, letter, take in takes])
    with pytest.raises(XcError, match="not among EMO-DB's usual 535"):
        load(f"emodb:494={tmp_path}")


def test_ravdess_uses_each_spoken_take_once_and_refuses_its_imitators(tmp_path):
    take = "01-05-01-02-01-18"
    copies = [f"Actor_18/03-{take}.wav", f"again/Actor_18/03-{take}.wav", f"01-{take}.mp4"]
    lay_out(tmp_path, [*copies, f"02-{take}.mp4", "03-02-05-01-02-01-18.wav", "notes.wav"])
    corpora = load(f"ravdess={tmp_path}")
    assert corpora.utterances[["file", "speaker", "emotion", "gender"]].to_numpy().tolist() == [
        [str(tmp_path / copies[0]), "18", "anger", "female"]
    ]
    assert len(corpora.skipped) == 5
    lay_out(tmp_path, ["03-01-05-01-07-01-18.wav"])
    with pytest.raises(XcError, match="outside ravdess's codes: its statement is 07"):
        load(f"ravdess={tmp_path}")


def test_nemo_takes_gender_from_its_table_and_misses_no_file(tmp_path):
    lay_out(tmp_path, ["samples/EB0_surprised_1.wav"])
    rows = "file_id\tspeaker_id\tgender\nEB0_surprised_1.wav\t   EB0\tfemale\n"
    write_text(tmp_path / "data.tsv", rows)
    found = load(f"nemo={tmp_path}").utterances[["speaker", "emotion", "gender"]]
    assert found.to_numpy().tolist() == [["EB0", "surprise", "female"]]
    write_text(tmp_path / "data.tsv", rows + "EB0_anger_1.wav\tEB0\tfemale\n")
    with pytest.raises(XcError, match="line 3 lists EB0_anger_1"):
        load(f"nemo={tmp_path}")
