"""Corpora that a TOML file describes, against real lists of their files."""

import json
import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import xcorpus
import xcorpus_corpora
from xcorpus import XcError
from xcorpus.testing import write_example_corpus

pytest.importorskip("xcorpus_more_corpora", reason="needs `pip install ./plugins/more-corpora`")

PAGE = Path(__file__).parents[2] / "docs" / "describing-a-corpus.md"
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
    assert clips["person"].nunique() == (
        0 if pd.isna(expected["speakers"]) else expected["speakers"]
    )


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


def test_the_manual_lists_the_catalogue(xc):
    rows = json.loads(xc("corpora", "--json").out)
    assert len(rows) >= 50
    assert table_of(rows) in PAGE.read_text("utf-8"), f"Run python {__file__}"


def table_of(rows):
    columns = ["language", "style", "clips", "licence", "checked"]
    lines = [[f"`{row['name']}`", *(str(row[name] or "") for name in columns)] for row in rows]
    header = [["Name", "Language", "Style", "Clips", "Licence", "Checked against"], ["---"] * 6]
    return "".join(f"| {' | '.join(line)} |\n" for line in header + lines)


if __name__ == "__main__":
    start = PAGE.read_text("utf-8").partition("| Name |")[0]
    PAGE.write_text(start + table_of(xcorpus_corpora.list_corpora()), "utf-8")
