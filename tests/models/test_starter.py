"""The built-in model, on real speech that it never saw."""

import os

import numpy as np
import pytest
import soundfile

import disguises
import everyday_speech
import xcorpus
import xcorpus_acoustics
from disguises import RATE
from long_recordings import best_rows, joined
from xcorpus_models import load_model, model_file, predict


@pytest.fixture(scope="module")
def starter(real_data):
    if not os.environ.get("XC_TEST_ENCODER"):
        pytest.skip("downloads 0.5 GB: set XC_TEST_ENCODER")
    return load_model("starter")


def test_it_is_small_and_carries_its_sources_terms():
    card, notice = load_model("starter").card, model_file.STARTER.with_name("NOTICE").read_text()
    names = [corpus.name for corpus in card.corpora]
    assert names == ["emodb", "banglaser", "cremad", "librispeech", "speechocean", "ami"]
    assert all(corpus.licence and corpus.citation for corpus in card.corpora)
    assert card.notice == notice
    assert "Open Database License" in notice
    assert model_file.STARTER.stat().st_size < 500_000  # too small to hold clips' features
    assert not card.warnings()


def test_ordinary_talk_is_mostly_neutral(starter, real_data, xc, tmp_path):
    clips = everyday_speech.clips("coraa", real_data).query("emotion == 'neutral'")[::6]
    assert (predict(starter, *clips["file"])["emotion"] == "neutral").mean() > 0.55
    shown = xc("predict", "starter", clips["file"].iloc[0], "--out", tmp_path / "a.html").out
    for text in (shown, (tmp_path / "a.html").read_text()):
        assert "Priors: everyday" in text
        assert starter.card.expect in text


def test_a_short_recording_shows_its_angry_sentences(starter, real_data):
    table = predict(starter, real_data / "user-cases" / "short-recording" / "note.opus")
    assert table["emotion"].tolist() == ["neutral"] * 5 + ["anger"] * 2


def test_a_recording_is_judged_against_its_usual_voice(starter, real_data, tmp_path):
    clips = xcorpus.load_corpora(f"nemo={real_data}/corpora/nemo").utterances
    counts, hits = dict(neutral=8, anger=1, joy=1, sadness=1), []
    for _, own in list(clips.groupby("speaker"))[:3]:
        files = [f for name, n in counts.items() for f in own["file"][own["emotion"] == name][:n]]
        samples, turns = joined(list(map(xcorpus.load_audio, files)), np.random.default_rng(0), 45)
        soundfile.write(tmp_path / "a.wav", samples, RATE)
        said = best_rows(turns, predict(starter, tmp_path / "a.wav"))["emotion"]
        hits.append(said == np.repeat(list(counts), list(counts.values())))
    assert np.mean(np.array(hits)[:, :8]) > 0.8
    assert np.mean(np.array(hits)[:, 8:]) > 0.5


def test_a_sound_that_passes_for_speech_gets_no_emotion_and_a_reason(starter):
    random = np.random.default_rng(0)
    sirens = (disguises.siren(random) for _ in range(60))
    passing = [x for x in sirens if xcorpus_acoustics.is_speech(xcorpus.prepare_audio(x, RATE))]
    table = predict(starter, *passing[:3], rate=RATE)
    assert table["emotion"].isna().tolist() == [True] * 3
    assert all(why.startswith("unlike speech") for why in table.attrs["rejected"].values())


def test_digital_silence_within_speech_hardly_moves_its_answer(starter, real_data):
    files = xcorpus.load_corpora(f"nemo={real_data}/corpora/nemo").utterances["file"]
    clips = [xcorpus.load_audio(file) for file in files[:: len(files) // 10]]
    gated = [np.insert(clip, len(clip) // 2, np.zeros(RATE)) for clip in clips]
    whole, holed = (
        predict(starter, *each, rate=RATE, timeline=False)[list(starter.card.classes)].to_numpy()
        for each in (clips, gated)
    )
    assert np.abs(whole - holed).max(axis=1).mean() < 0.03
