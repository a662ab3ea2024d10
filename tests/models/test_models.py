import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import signal, special

import toy_plugins
import xcorpus
import xcorpus_models
from synthetic_speech import THREE, write_corpora
from tones import read_rows, write_rows
from xcorpus import XcError
from xcorpus_demo.voice import EMOTIONS, Voice, speak
from xcorpus_models import calibration

pytestmark = pytest.mark.usefixtures("toys")

STORED = Path(__file__).parent.parent / "stored"


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("speech"))


def train(*corpora, **flags):
    return xcorpus_models.train(*corpora, **{"features": "bands", "jobs": 1} | flags)


def predict(model, *inputs, **flags):
    return xcorpus_models.predict(model, *inputs, jobs=1, **flags)


@pytest.mark.parametrize(
    "flags",
    [
        {"select": 5, "tune": True},
        {"classes": "anger,sadness"},
        {"task": "arousal"},
        {"keep_pauses": True},
        {"classifier": "offset-svm", "adapt": "skewed-self-training"},
        {"classifier": "centred-svm", "adapt": "auto-self-training", "augment": "rooms"},
        {"augment": ["noise:0", "telephone"], "norm": "speaker", "seed": 3},
        {"classes": "anger,sadness", "norm": "speaker-adaptive", "adapt": "self-training"},
        {"features": "bands+fragile"},
        *({"adapt": name} for name in xcorpus.plugins().names("adapter")),
        *({"norm": name} for name in xcorpus.plugins().names("normalizer")),
    ],
    ids=str,
)
@pytest.mark.usefixtures("unlevelled")
def test_a_stored_model_predicts_what_evaluation_predicts(tables, tmp_path, flags):
    *training, test = tables
    classes = train(*training, out=tmp_path / "model", **flags).card.classes
    alone = {key: value for key, value in flags.items() if key != "adapt"} | {"norm": "none"}
    for given, method in ((test, flags), (test.with_suffix(""), alone)):
        found = predict(tmp_path / "model", given).set_index("file")
        method = {"features": "bands", "jobs": 1, "norm": "auto"} | method
        expected = xcorpus.run(train=training, test=test, **method).predictions
        assert list(found["emotion"][list(expected["file"])]) == list(expected["prediction"])
        assert list(found.columns) == ["emotion", *classes, "start", "end", "speaker", "channel"]
        assert list(found[list(classes)].idxmax(axis=1)) == list(found["emotion"])
        assert found[list(classes)].sum(axis=1).to_numpy() == pytest.approx(1)


@pytest.mark.parametrize("flags", [{}, {"norm": "speaker"}, {"adapt": "self-training"}], ids=str)
@pytest.mark.usefixtures("unlevelled")
def test_odd_rows_count_as_they_do_in_a_run(tables, flags):
    """Unlabelled clips, a speaker with one clip, and a clip without speech all take part."""
    rows, noise = read_rows(tables[2]), np.random.default_rng(0).normal(0, 0.3, 16_000)
    soundfile.write(tables[2].parent / "c" / "noise.aiff", noise / 2, 16_000)
    rows[0]["speaker"], rows[1]["emotion"] = "heard once", ""
    table = write_rows(tables[2].with_name("odd.csv"), [*rows, rows[2] | {"file": "c/noise.aiff"}])
    found = predict(train(*tables[:2], **flags), table).set_index("file")["emotion"].dropna()
    flags = {"features": "bands", "jobs": 1, "norm": "auto"} | flags
    expected = xcorpus.run(train=tables[:2], test=table, **flags).predictions[:-1]
    (tables[2].parent / "c" / "noise.aiff").unlink()
    assert len(found) == 18
    assert list(found[list(expected["file"])]) == list(expected["prediction"])


@pytest.mark.parametrize("augment", [None, "noise:-5"])
@pytest.mark.usefixtures("unlevelled")
def test_the_card_holds_the_scores_that_xc_run_gives(tables, augment):
    card = train(*tables, augment=augment).card
    scores = xcorpus.run(
        *tables, features="bands", evaluator="pooled", norm=["none", "auto"], augment=augment
    ).scores
    assert [score.uar for score in card.scores] == pytest.approx(list(scores["uar"]))
    assert all(score.cross_corpus for score in card.scores)
    assert [(corpus.name, corpus.clips) for corpus in card.corpora] == [(n, 18) for n in "abc"]
    assert not train(tables[0]).card.scores[0].cross_corpus


def test_unknown_speakers_get_the_same_answer_alone_as_in_a_batch(tables):
    model, folder = train(*tables[:2]), tables[2].with_suffix("")
    batch = predict(model, folder).set_index("file").drop(columns="speaker")
    rows = read_rows(tables[2])
    rows[0]["speaker"], rows[1]["speaker"] = "", "heard once"
    mixed = (
        predict(model, write_rows(folder.parent / "mixed.csv", rows))
        .set_index("file")
        .drop(columns="speaker")
    )
    for file in mixed.index[:2]:
        pd.testing.assert_series_equal(mixed.loc[file], batch.loc[file])
        pd.testing.assert_series_equal(
            predict(model, file).set_index("file").drop(columns="speaker").iloc[0], batch.loc[file]
        )
    few = write_rows(folder.parent / "few.csv", rows[2:5])
    few = predict(train(*tables[:2], norm="speaker"), few).set_index("file").drop(columns="speaker")
    pd.testing.assert_frame_equal(few, batch.loc[few.index])


def test_calibration_recovers_true_probabilities_despite_skewed_classes():
    random, means = np.random.default_rng(0), np.eye(3) * 1.5
    labels = random.choice(3, 20_000, p=[0.8, 0.15, 0.05])
    logits = random.normal(means[labels]) @ means.T  # exact, for equal priors
    margins = (logits[:, [0, 0, 1]] - logits[:, [1, 2, 2]]) / 7
    evidence = calibration.evidence(margins, xcorpus.vote(margins, 3), 3)
    found = calibration.probabilities(evidence, calibration.calibrate(evidence, labels))
    assert np.abs(found - special.softmax(logits, axis=1)).max() < 0.03


def test_audio_without_speech_gets_no_emotion(tables, tmp_path, xc):
    random, time = np.random.default_rng(0), np.arange(32_000) / 16_000
    sounds = {
        "silence": 0 * time,
        "hiss": random.normal(0, 0.1, len(time)),
        "rumble": signal.lfilter([1], [1, -0.995], random.normal(0, 0.01, len(time))),
        "hum": 0.3 * np.sin(2 * np.pi * 100 * time) + random.normal(0, 0.01, len(time)),
        "beeps": 0.3 * np.sin(2 * np.pi * 440 * time) * (time % 0.5 < 0.25),
    }
    for name, sound in sounds.items():
        soundfile.write(tmp_path / f"{name}.wav", sound, 16_000)
    (tmp_path / "text.wav").write_text("not audio")
    xc("train", *tables[:2], "--features", "bands", "--out", tmp_path / "model")
    shown = xc(
        "predict", tmp_path / "model", tmp_path, "--explain", "--out", tmp_path / "out.csv"
    ).out
    table = pd.read_csv(tmp_path / "out.csv")
    assert len(table) == shown.count("No emotion for") == 6
    assert table.iloc[:, 1:].isna().all(axis=None)
    assert predict(tmp_path / "model", tmp_path / "text.wav")["emotion"].isna().all()


def test_explain_says_how_a_clip_differs_and_what_would_reach_the_target(tables, tmp_path):
    usual = EMOTIONS["neutral"]
    manners = [*[usual] * 5, usual._replace(pitch=5, level=8), usual._replace(tempo=-0.6)]
    for number, manner in enumerate(manners):
        speech = speak(Voice(130, 1), manner, np.random.default_rng(1))
        soundfile.write(tmp_path / f"{number}.wav", speech * (1 + number / 1000), 16_000)
    table = write_rows(tmp_path / "t.csv", [dict(file=f"{n}.wav", speaker="me") for n in range(7)])
    model = train(*tables)
    found = predict(model, table, target="Angry")
    assert list(found["versus_speaker"][[0, 5, 6]]) == ["as usual", "higher, louder", "slower"]
    assert found["pitch_semitones"][5] == pytest.approx(5, abs=0.5)
    assert found["energy_db"][5] == pytest.approx(8, abs=1.5)
    assert {"higher", "louder"} <= set(found["towards_target"][0].split(", "))
    stranger = predict(model, tmp_path / "5.wav", explain=True).iloc[0]
    assert "too few" in stranger["versus_speaker"]
    assert not {"higher", "lower", "louder", "quieter"} & set(
        stranger["towards_target"].split(", ")
    )


def test_a_damaged_or_outdated_model_gets_a_clear_error(tables, tmp_path, monkeypatch):
    train(*tables[:2], out=(path := tmp_path / "model"))
    whole, arrays = path.read_bytes(), dict(np.load(path, allow_pickle=False))
    assert str(tables[0].parent) not in arrays["card"].item()

    def saved(**changes):
        np.savez(stream := io.BytesIO(), **arrays | changes)
        return stream.getvalue()

    at = whole.index(arrays["grouped.weights"].tobytes())
    future = json.dumps(json.loads(arrays["card"].item()) | {"format": 99})
    damaged = [
        b"",
        b"text",
        whole[:-50],
        whole[:at] + b"\1\2" + whole[at + 2 :],
        saved(manners=np.array([{}])),
    ]
    for content, message in [
        *((content, "damaged") for content in damaged),
        (saved(card=future), "Upgrade"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(XcError, match=message):
            predict(tmp_path / "bad", tables[2])
    monkeypatch.setattr(toy_plugins.Bands, "version", "2")
    with pytest.raises(XcError, match="'bands' has changed"):
        predict(path, tables[2])
    xcorpus.plugins.cache_clear()
    with pytest.raises(XcError, match=r"needs a plugin.*'bands'"):
        predict(path, tables[2])


def test_a_stored_model_of_format_1_opens_whole(tables):
    model = xcorpus_models.load_model(STORED / "model-format-1.npz")
    assert (model.card.classes, len(model.scores()), set(model.heads)) == (
        tuple(THREE),
        4,
        {"alone", "grouped"},
    )
    found = predict(model, tables[2], explain=True)
    assert (found["emotion"] == [row["emotion"] for row in read_rows(tables[2])]).mean() > 0.7


def test_a_model_from_two_real_corpora_does_on_a_third_what_xc_run_does(real_data, tmp_path):
    emodb, *training = (f"{n}={real_data / 'corpora' / n}" for n in ("emodb", "ravdess", "nemo"))
    classes = "anger,joy,neutral,sadness"
    model = xcorpus_models.train(*training, classes=classes)
    clips = xcorpus.load_corpora([emodb]).utterances
    clips[["file", "speaker"]].to_csv(tmp_path / "table.csv", index=False)
    corpora = xcorpus.load_corpora([*training, emodb])
    levelled = xcorpus.extract_features(corpora, model.components()[0], xcorpus.Workers())
    for given, norm in (
        (real_data / "corpora" / "emodb", "none"),
        (tmp_path / "table.csv", "auto"),
    ):
        found = xcorpus_models.predict(model, given)
        assert found["emotion"].count() == 535
        hits = found.set_index("file")["emotion"][clips["file"]].to_numpy() == clips["emotion"]
        uar = hits.groupby(clips["emotion"]).mean()[classes.split(",")].mean()
        experiment = xcorpus.declare(train=training, test=emodb, classes=classes, norm=norm)
        expected = xcorpus.evaluate(experiment, levelled).scores["uar"].item()
        print(f"{norm}: {uar:.3f} against {expected:.3f}")
        assert uar == pytest.approx(expected, abs=0.002)
