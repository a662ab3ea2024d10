"""The catalogue, against real lists of files, or else against the layouts that sources describe."""

import json
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from praatio import textgrid

import xcorpus
from corpora.loading import lay_out
from manual.catalogue_table import PAGE, table_of
from xcorpus import XcError

pytest.importorskip("xcorpus_more_corpora", reason="needs `pip install ./plugins/more-corpora`")

NAMED = """aesdd ased asvp_esd banglaser baved cafe cafe_mojibake casia csed demos emofilm emotale
emotiontts emovdb emovo esd eyase jl mead mesd mess oreau polish portuguese ravdess savee
savee_kaggle shemo subesco tess thorsten turev urdu vivae""".split()
TABLED = {
    "emns": (
        "metadata.csv",
        "|",
        dict(audio_recording="wavs/{name}", emotion="{label}", user_id=3, gender="Female"),
    ),
    "emozionalmente": (
        "metadata/samples.csv",
        ",",
        dict(file_name="{name}", actor="x", emotion_expressed="{label}"),
    ),
    "m3ed": ("m3ed.csv", ",", dict(file="{name}", emotion="{label}")),
    "resd": ("resd.csv", ",", dict(file="{name}", emotion="{label}")),
    "mlendsnd": (
        "MLEndSND_Audio_Attributes.csv",
        ",",
        {"Public filename": "{stem}", "Intonation": "{label}", "Speaker": 1},
    ),
}


def stand_in(real_data, listing, folder):
    names = (real_data / "catalogue/listings" / f"{listing}.txt").read_text("utf-8").splitlines()
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [Path(name) for name in names]


@pytest.mark.parametrize("listing", NAMED)
def test_a_listing_gives_its_clips_speakers_and_classes(real_data, listing, tmp_path):
    stand_in(real_data, listing, tmp_path)
    expected = pd.read_csv(real_data / "catalogue/listings/expected.csv", index_col=0).loc[listing]
    name = re.sub("_(mojibake|kaggle)$", "", listing)
    clips = xcorpus.load_corpora(f"{name}={tmp_path}").utterances
    classes = (part.split("=") for part in expected["classes"].split(";"))
    assert Counter(clips["emotion"]) == {xcorpus.emotion_name(c): int(n) for c, n in classes}
    speakers = 0 if pd.isna(expected["speakers"]) else expected["speakers"]
    # The table counts ASVP-ESD's folders, of which `actor_` is nobody's. It has 131 people.
    assert clips["person"].nunique() == (131 if name == "asvp_esd" else speakers)


def test_asvp_esd_s_unnumbered_folder_holds_no_further_speaker(tmp_path):
    files = {
        "actor_/03-01-05-01-02-53-02-01-01.wav": "actor_53",
        "actor_/03-01-05-01-102-07-02-01-01.wav": "actor_7",
        "actor_53/03-01-05-01-03-53-02-01-01.wav": "actor_53",
    }
    lay_out(tmp_path, files)
    clips = xcorpus.load_corpora(f"asvp_esd={tmp_path}").utterances.set_index("file")
    assert {file: clips.loc[str(tmp_path / file), "speaker"] for file in files} == files


@pytest.mark.parametrize("name", TABLED)
def test_labels_come_from_the_corpus_s_table(real_data, name, tmp_path):
    files, (table, mark, cells) = stand_in(real_data, name, tmp_path), TABLED[name]
    with pytest.raises(XcError, match=Path(table).name):
        xcorpus.load_corpora(f"{name}={tmp_path}")
    labels = {file.name: ["anger", "joy", "neutral"][at % 3] for at, file in enumerate(files)}
    rows = [
        {
            k: str(v).format(name=n, stem=Path(n).stem.lstrip("0"), label=label)
            for k, v in cells.items()
        }
        for n, label in labels.items()
    ]
    (tmp_path / table).parent.mkdir(exist_ok=True)
    pd.DataFrame(rows[::-1]).to_csv(tmp_path / table, sep=mark, index=False)
    clips = xcorpus.load_corpora(f"{name}={tmp_path}").utterances
    assert len(clips) == len(files)
    assert clips["emotion"].tolist() == [labels[Path(file).name] for file in clips["file"]]


def test_meld_s_names_repeat_across_its_partitions(tmp_path):
    folders = dict(
        train="train_splits", dev="dev_splits_complete", test="output_repeated_splits_test"
    )
    for (part, folder), emotion in zip(folders.items(), ["anger", "joy", "fear"], strict=True):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "dia0_utt1.mp4").touch()
        (tmp_path / f"{part}_sent_emo.csv").write_text(
            f"Speaker,Emotion,Dialogue_ID,Utterance_ID\nRoss,{emotion},0,1\n"
        )
    clips = xcorpus.load_corpora(f"meld={tmp_path}").utterances.set_index("partition")
    assert clips["emotion"].to_dict() == dict(train="anger", dev="joy", test="fear")
    (tmp_path / "train_sent_emo.csv").unlink()
    with pytest.raises(XcError, match="needs the table train_sent_emo"):
        xcorpus.load_corpora(f"meld={tmp_path}")
    (tmp_path / "train_splits/dia0_utt1.mp4").unlink()
    assert len(xcorpus.load_corpora(f"meld={tmp_path}").utterances) == 2


@pytest.mark.parametrize(
    ("name", "listing"),
    [
        ("asvp_esd", "ravdess"),
        ("asvp_esd", "banglaser"),
        ("oreau", "emodb"),
        ("banglaser", "ravdess"),
        ("ravdess", "banglaser"),
    ],
)
def test_a_look_alike_is_refused(real_data, name, listing):
    with pytest.raises(XcError):
        xcorpus.load_corpora(f"{name}={real_data / 'corpora' / listing}")


@pytest.mark.parametrize(
    ("name", "clips", "speakers"),
    [("emotale", 675, 15), ("banglaser", 1466, 34), ("urdu", 400, 29)],
)
def test_a_real_corpus_loads_from_its_folder(real_data, name, clips, speakers):
    found = xcorpus.load_corpora(f"{name}={real_data / 'corpora' / name}").utterances
    assert (len(found), found["person"].nunique()) == (clips, speakers)
    if name == "emotale":
        assert found["arousal_rating"][0] == pytest.approx((4 + 4 + 5) / 3)
        assert set(found["gender"]) == {"female", "male"}


DESCRIBED = {  # paths and tables as their sources word them, and a clip's speaker and emotion
    "coraa": (["train/bfamdl26_segment140_neutral.wav"], {}, "", "neutral"),
    "eaed": (["Series/NellyKarim/NellyKarim_happy_ 01.wav"], {}, "NellyKarim", "joy"),
    "emouerj": (["w04s01.wav"], {}, "w04", "sadness"),
    "erysac": (["Anger/17_f_9y_b.WAV"], {}, "17", "anger"),
    "eseravd": (["02_Audio-Only/02/05/02-02-05-T-0001.wav"], {}, "", "sadness"),
    "indowavesentiment": (["07-03-01-02.wav"], {}, "07", "surprise"),
    "jvnv": (["F1/anger/F1_anger_free_01.wav"], {}, "F1", "anger"),
    "kannada": (["04-05-03.wav"], {}, "04", "fear"),
    "kbes": (["4-2-0-11.wav"], {}, "", "anger"),
    "thai_ser": (
        [f"studio001/{m}/s001_{m}_actor002_impro1_25.flac" for m in ("con", "clip", "middle")],
        {
            "emotion_label.json": json.dumps(
                {
                    f"s001_con_actor002_impro1_{n}.flac": [
                        dict(assigned_emo="Sad", majority_emo="Angry", agreement=0.8, annotated=[])
                    ]
                    for n in (25, 26)
                }
            )
        },
        "002",
        "anger",
    ),
    "emorynlp": (
        ["sea1_ep15_sc1_utt1.mp4"],
        {
            f"emorynlp_{part}_final.csv": "Speaker,Emotion,Scene_ID,Utterance_ID,Season,Episode\n"
            f"['Ross'],Sad,1,1,{season},15\n"
            for season, part in enumerate(["train", "dev", "test"])
        },
        "['Ross']",
        "sadness",
    ),
    "dusha": (
        ["crowd_test/wavs/ab.wav"],
        {
            f"crowd_{part}/raw_crowd_{part}.tsv": "audio_path\tannotator_emo\t"
            "speaker_emo\tsource_id\n"
            "wavs/ab.wav\tneutral\tsad\tx\nwavs/ab.wav\tangry\tsad\tx\n"
            for part in ("train", "test")
        },
        "x",
        "sadness",
    ),
}


@pytest.mark.parametrize("name", DESCRIBED)
def test_a_described_layout_gives_its_one_clip(name, tmp_path):
    files, tables, speaker, emotion = DESCRIBED[name]
    lay_out(tmp_path, files)
    for table, text in tables.items():
        (tmp_path / table).parent.mkdir(exist_ok=True)
        (tmp_path / table).write_text(text)
    clips = xcorpus.load_corpora(f"{name}={tmp_path}").utterances.fillna({"speaker": ""})
    assert clips[["file", "speaker", "emotion"]].values.tolist() == [
        [str(tmp_path / files[0]), speaker, emotion]
    ]


def fields_of(name, folder, *columns):
    clips = xcorpus.load_corpora(f"{name}={folder}").utterances
    names = [Path(file).relative_to(folder).as_posix() for file in clips["file"]]
    return dict(zip(names, clips[list(columns)].fillna("").values.tolist(), strict=True))


LAYOUTS = {  # each file's speaker, emotion and gender
    "emotiontts": {
        "Emotional/ema/wav/ema00200.wav": ["ema", "joy", ""],
        "Emotional/ema/wav/ema00201.wav": ["ema", "sadness", ""],
        "Emotional/ema/wav/ema00301.wav": ["ema", "anger", ""],
    },
    "banglaser": {
        "Actor 03/03-01-05-01-01-03-03.wav": ["03", "neutral", "male"],
        "Actor 19/03-01-05-01-01-03-03.wav": ["19", "neutral", "male"],
        "Actor 20/03-01-01-01-01-03-20.wav": ["20", "joy", "female"],
        "03-01-03-02-01-03-08.wav": ["08", "anger", "female"],
    },
    "ased": {
        "a5-03-01-01-09.wav": ["09", "anger", "female"],
        "a5-03-02-02-09.wav": ["09", "anger", "female"],
        "h3-03-01-02-39.wav": ["39", "joy", "male"],
        "h3-03-01-01-48.wav": ["48", "joy", "female"],
    },
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_release_s_slips_are_mended(name, tmp_path):
    lay_out(tmp_path, LAYOUTS[name])
    assert fields_of(name, tmp_path, "speaker", "emotion", "gender") == LAYOUTS[name]


def test_dusha_has_joy_and_speakers_but_for_its_control_clips(tmp_path):
    lay_out(tmp_path, ["crowd_test/wavs/a.wav", "crowd_test/wavs/b.wav"])
    rows = "audio_path\tspeaker_emo\tsource_id\nwavs/a.wav\tpositive\tf3\nwavs/b.wav\tangry\t\n"
    (tmp_path / "crowd_test/raw_crowd_test.tsv").write_text(rows)
    found = fields_of("dusha", tmp_path, "speaker", "emotion")
    assert list(found.values()) == [["f3", "joy"], ["", "anger"]]


def test_quechua_s_two_spellings_are_one_speaker_or_class(tmp_path):
    numbers = [1, 2, 3, 4]
    lay_out(tmp_path, [f"{number}.wav" for number in numbers])
    actors, emotions = ["a2", "2_", "a6", "6-"], ["anger", "angry", "boredom", "bored"]
    table = pd.DataFrame(dict(Audio=numbers, Actor=actors, Emotion=emotions))
    table.to_excel(tmp_path / "Data.xlsx")
    for name in ("Arousal", "Dominance"):
        pd.DataFrame(dict(Audio=numbers, N1=1, N2=2, N3=3, N4=4)).to_csv(tmp_path / f"{name}.csv")
    found = fields_of("quechua", tmp_path, "speaker", "emotion")
    assert list(found.values()) == [["a2", "anger"]] * 2 + [["a6", "boredom"]] * 2


@pytest.mark.parametrize("ending", ["", "_16k"])
def test_emofilm_s_speakers_are_in_its_legend(ending, tmp_path):
    lay_out(tmp_path, [f"f_ans001aen{ending}.wav", f"f_ans001ait{ending}.wav"])
    legend = pd.DataFrame(dict(file=["f_ans001ait.wav", "f_ans001aen.wav"], speaker=["Bea", "Ann"]))
    legend.to_excel(tmp_path / "f_m_corpus_it_es_en_legend.xlsx")
    assert list(fields_of("emofilm", tmp_path, "speaker").values()) == [["Ann"], ["Bea"]]


@pytest.mark.parametrize("versions", [["raw"], ["cleaned", "raw"]])
def test_emns_is_read_cleaned_or_else_raw(versions, tmp_path):
    files = [f"{version}_webm/recorded_audio_a.webm" for version in versions]
    lay_out(tmp_path, files)
    rows = "audio_recording|emotion|user_id|gender\nwavs/recorded_audio_a.webm|Sad|3|Female\n"
    (tmp_path / "metadata.csv").write_text(rows)
    assert fields_of("emns", tmp_path, "emotion") == {files[0]: ["sadness"]}


def test_ratings_come_from_names_or_from_raters_columns(tmp_path):
    lay_out(tmp_path, ["pe/Audio-5_12-02-04-03.wav", "q/10001.wav", "q/22415.wav"])
    ratings = ["valence_rating", "arousal_rating", "dominance_rating"]
    clips = xcorpus.load_corpora(f"escorpus_pe={tmp_path / 'pe'}").utterances
    assert clips[ratings].values.tolist() == [[2, 4, 3]]
    pd.DataFrame(dict(Audio=[10001], Actor=["a1"])).to_excel(tmp_path / "q/Data.xlsx")
    for level, name in enumerate(["Valence", "Arousal", "Dominance"], start=1):
        rows = f"Audio,N1,N2,N3,N4\n10001,{level},{level},{level},5\n22415,?,9,,\n"
        (tmp_path / f"q/{name}.csv").write_text(rows)
    clips = xcorpus.load_corpora(f"quechua={tmp_path / 'q'}").utterances
    assert clips[["speaker", *ratings]].values.tolist() == [["a1", 2, 2.75, 3.5]]


def test_eesc_s_labels_are_on_a_tier(real_data, tmp_path):
    files = stand_in(real_data, "eesc", tmp_path)
    labels = [["anger", "joy", "neutral", "sadness"][at % 4] for at in range(len(files) - 1)]
    for file, label in zip(files, labels, strict=False):
        grid = textgrid.Textgrid()
        for tier, text in (("sentence", "Tere."), ("emotion", label)):
            grid.addTier(textgrid.IntervalTier(tier, [(0, 1.5, text)]))
        grid.save(str(tmp_path / file.with_suffix(".TextGrid")), "long_textgrid", True)
    corpora = xcorpus.load_corpora(f"eesc={tmp_path}")
    found = corpora.utterances.set_index("file")["emotion"]
    assert found[[str(tmp_path / file) for file in files[:-1]]].tolist() == labels
    assert corpora.utterances["person"].nunique() == 1
    assert corpora.skipped["file"].tolist() == [str(tmp_path / files[-1])]


def test_meld_s_listing_gives_its_clips(real_data, tmp_path):
    files = stand_in(real_data, "meld", tmp_path)
    for part in ("train", "dev", "test"):
        own = [re.findall(r"\d+", file.stem) for file in files if part in file.parent.name]
        rows = "".join(f"{part},Joy,{dialogue},{turn}\n" for dialogue, turn in own)
        header = "Speaker,Emotion,Dialogue_ID,Utterance_ID\n"
        (tmp_path / f"{part}_sent_emo.csv").write_text(header + rows)
    clips = xcorpus.load_corpora(f"meld={tmp_path}").utterances
    assert len(clips) == len(files)
    assert clips["speaker"].tolist() == clips["partition"].tolist()
    assert set(xcorpus.load_corpora(f"meld:dev={tmp_path}").utterances["speaker"]) == {"dev"}


def test_the_manual_lists_the_catalogue(xc):
    rows = json.loads(xc("corpora", "--json").out)
    assert len(rows) >= 50
    assert table_of(rows) in PAGE.read_text("utf-8"), "Run tests/manual/catalogue_table.py."
