"""The real corpora, and trees with the real releases' file lists, give the published counts."""

from pathlib import Path

import pytest

from corpora.loading import counts, lay_out, load
from corpora.stand_ins import write_avi, write_sphere
from tones import read_rows, tone, write_tone
from xcorpus import load_audio
from xcorpus_corpora import inspect_corpus


def test_susas(real_data, tmp_path, registry):
    names = (real_data / "listings/susas_actual_roller.txt").read_text().split()
    word = write_sphere(tmp_path / "word.sph", tone(rate=8000))
    lay_out(tmp_path / "susas/speech/actual/roller", names, like=word)
    corpora = load(f"susas={tmp_path / 'susas'}")
    published = {"neutral": 701, "fear": 484, "medium stress": 1276, "high stress": 1202}
    assert counts(corpora) == published == registry.get("corpus", "susas").expected[None]
    assert corpora.utterances["person"].nunique() == 7
    assert len(corpora.skipped) == 4009 - 3663
    assert len(load_audio(corpora.utterances["file"][0])) == pytest.approx(4800, abs=8)


def test_enterface(real_data, tmp_path, registry):
    names = [row["path"] for row in read_rows(real_data / "listings/enterface.csv")]
    # The list lacks subject 12, whose files have the same names as subject 11's.
    names += [n.replace("subject 11", "subject 12") for n in names if n.startswith("subject 11/")]
    video = write_avi(tmp_path / "video.avi", tone(rate=48_000))
    corpora = load(f"enterface={lay_out(tmp_path / 'enterface database', names, like=video)}")
    speakers = counts(corpora, "speaker")
    assert (len(corpora.utterances), len(corpora.skipped), len(speakers)) == (1287, 6, 43)
    assert (speakers["11"], speakers["12"], speakers["23"]) == (30, 30, 27)
    assert counts(corpora) == registry.get("corpus", "enterface").expected[None]
    assert len(load_audio(corpora.utterances["file"][0])) == pytest.approx(4800, abs=8)


def test_cremad(real_data, tmp_path):
    pytest.importorskip("xcorpus_more_corpora")
    names = (real_data / "listings/cremad.txt").read_text().split()
    lay_out(tmp_path / "AudioWAV", names, like=write_tone(tmp_path / "take.wav"))
    corpora = load(f"cremad={tmp_path}")
    assert (len(corpora.utterances), corpora.utterances["person"].nunique()) == (7442, 91)
    assert counts(corpora) == dict(
        anger=1271, disgust=1271, fear=1271, joy=1271, sadness=1271, neutral=1087
    )


def test_emodb_494_is_the_listening_tests_choice(real_data):
    corpora = load(f"emodb:494={real_data / 'corpora/emodb'}")
    passed = {
        row["file"]
        for row in read_rows(real_data / "listings/emodb.csv")
        if float(row["recognised_pct"]) >= 80 and float(row["natural_pct"]) >= 60
    }
    assert {Path(file).name for file in corpora.utterances["file"]} == passed - {"14b09Tb.wav"}
    assert "493 clips instead of 494: 14b09Tb.wav" in corpora.notes[0]
    # Table II of Schuller et al., less that one sad clip
    assert counts(corpora, "arousal") == {"low": 248 - 1, "high": 246}
    assert counts(corpora, "valence") == {"negative": 352 - 1, "positive": 142}


def test_the_emodb_release_has_no_problems(real_data):
    about = inspect_corpus(f"emodb={real_data / 'corpora/emodb'}", jobs=1).summary()
    assert (about["utterances"], about["speakers"], about["problems"]) == (535, 10, [])
    assert about["seconds"]["total"] == pytest.approx(1487, abs=1)


def test_ravdess(real_data, registry):
    corpora = load(f"ravdess={real_data / 'corpora/ravdess'}")
    assert counts(corpora) == registry.get("corpus", "ravdess").expected[None]
    assert counts(corpora, "gender") == {"female": 720, "male": 720}


def test_nemo(real_data):
    folder = real_data / "corpora/nemo"
    clips = load(f"nemo={folder}").utterances
    rows = [line.split("\t") for line in (folder / "data.tsv").read_text("utf-8").splitlines()[1:]]
    assert sorted(
        zip((Path(f).name for f in clips["file"]), clips["label"], clips["gender"], strict=True)
    ) == sorted((row[0], row[1], row[5]) for row in rows)
