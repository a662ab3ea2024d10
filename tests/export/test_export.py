"""Exported models, against `predict` and in the programs of the manual."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
import soundfile

import rated_corpus
import xcorpus
from small_encoders import save_random_w2v_bert, save_random_whisper
from synthetic_speech import THREE, utterance
from xcorpus import XcError
from xcorpus_acoustics import onnx_session
from xcorpus_encoders.w2v_bert import W2vBertNetwork
from xcorpus_models import export, predict, save_model, teach, train

RATE = 16_000
MANUAL = (Path(__file__).parents[2] / "docs" / "deploying.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return rated_corpus.synthetic(tmp_path_factory.mktemp("clips"))


@pytest.fixture(scope="module")
def trained(table, tmp_path_factory):
    """Train on the small encoders. In float32, whose answers have no noise to allow for."""
    folder = tmp_path_factory.mktemp("encoders")
    paths = {
        "w2v-bert": save_random_w2v_bert(folder / "a"),
        "whisper": save_random_whisper(folder / "b"),
    }

    def trained(features="w2v-bert", exact=True, **flags):
        settings = flags.pop("settings", {})
        settings |= {f"{name}.model": str(paths[name]) for name in features.split("+")}
        settings |= {f"{name}.exact": exact for name in features.split("+")}
        flags |= dict(features=features, settings=settings, keep_pauses=True, norm="none", jobs=1)
        return train(table.drop(columns="partition"), **flags)

    return trained


@pytest.fixture(scope="module")
def model(trained):
    return trained()


@pytest.fixture(scope="module")
def exported(model, tmp_path_factory):
    export(model, path := tmp_path_factory.mktemp("exported") / "starter.onnx")
    return path


@pytest.fixture(scope="module")
def clips():
    """Speech at any gain and offset, some with zeros around or within, one of three windows."""
    random, clips = np.random.default_rng(0), []
    for seed, emotion in enumerate(THREE * 2):
        speech = utterance(emotion, 150, 40 + seed) * random.uniform(0.01, 1) + random.normal(
            0, 0.01
        )
        speech += random.normal(0, 1e-4, len(speech))  # or the pauses hold only rounding errors
        speech = np.insert(speech, 5000, np.zeros(6000 * (seed > 2)))
        clips.append(np.pad(speech, 999 * (seed % 2)).astype(np.float32))
    return [*clips, np.resize(np.concatenate(clips[::2]), 21 * RATE + 2)]


def answers(path, clips):
    session = onnx_session(path)
    return np.array([session.run(None, {"audio": clip})[0] for clip in clips])


def answered(path, clips):
    session = onnx_session(path)
    return [session.run(["answered"], {"audio": clip})[0].item() for clip in clips]


def predicted(model, clips):
    table = predict(model, *clips, rate=RATE, timeline=False)
    assert not table.attrs["rejected"]
    return table[list(model.card.classes)].to_numpy()


def assert_exports(model, clips, folder, error=2e-3):
    export(model, folder / "model.onnx")
    np.testing.assert_allclose(
        answers(folder / "model.onnx", clips), predicted(model, clips), atol=error
    )


@pytest.mark.parametrize(
    "flags",
    [
        dict(features="whisper", classifier="logreg", select=40),
        dict(features="w2v-bert+whisper", classifier="mlp", select=90, settings={"mlp.steps": 20}),
        dict(features="w2v-bert+whisper", task="ratings"),
        dict(features="w2v-bert+whisper", method="fusion"),
    ],
)
def test_any_trained_model_gives_the_answers_of_predict(trained, clips, tmp_path, flags):
    assert_exports(trained(**flags), clips, tmp_path)


def test_products_in_8_bits_add_only_a_little_noise(trained, clips, tmp_path):
    assert_exports(trained("w2v-bert+whisper", exact=False), clips, tmp_path, error=0.05)


def test_a_taught_model_gives_its_answers_with_a_new_class(model, table, clips, tmp_path):
    labels = table[["file", "speaker", "emotion"]].replace({"sadness": "boredom"})
    labels.to_csv(path := tmp_path / "labels.csv", index=False)
    taught = teach(model, labels, labels=path, jobs=1).model
    assert "boredom" in taught.card.classes
    assert_exports(taught, clips, tmp_path)
    facts = onnx_session(tmp_path / "model.onnx").get_modelmeta().custom_metadata_map
    card = json.loads(facts["card"])
    assert card["scores"] == []
    assert card["scores_before_teaching"][0]["uar"] == model.card.scores[0].uar


def test_silence_that_is_not_at_zero_is_cut_from_the_ends(model, clips, tmp_path):
    cutting = replace(model.card, method=replace(model.card.method, keep_pauses=False))
    export(replace(model, card=cutting), path := tmp_path / "model.onnx")
    padded = [
        np.pad(clips[0], widths, constant_values=values)
        for widths, values in ((8000, 8 / 32768), ((0, 900), 0.2), (500, (-0.1, 0.1)))
    ]
    np.testing.assert_allclose(answers(path, padded), answers(path, clips[:1] * 3), atol=1e-6)
    steady = [np.zeros(0, "f4"), np.ones(RATE, "f4"), np.repeat(np.float32([1, -1]), RATE)]
    assert answered(path, steady) == [0, 0, 0]


def test_the_priors_are_the_models_and_stand_for_a_clip_unlike_speech(model, clips, tmp_path):
    everyday = replace(model, card=replace(model.card, priors="everyday"))
    assert_exports(everyday, clips[:3], tmp_path)
    export(replace(model, card=replace(everyday.card, most_novelty=1e-3)), tmp_path / "model.onnx")
    np.testing.assert_allclose(answers(tmp_path / "model.onnx", clips[:1]), [[1 / 6, 4 / 6, 1 / 6]])
    assert answered(tmp_path / "model.onnx", clips[:1]) == [0]


def test_audio_that_cannot_be_judged_gets_the_priors_and_nan_stays_nan(exported, clips):
    unusable = [np.zeros(0, "f4"), np.zeros(RATE, "f4"), np.ones(RATE, "f4"), clips[0][:1599]]
    np.testing.assert_allclose(answers(exported, unusable), 1 / 3)
    assert answered(exported, [clips[0], *unusable, np.r_[clips[0], np.nan]]) == [1, 0, 0, 0, 0, 0]
    assert np.isnan(answers(exported, [np.r_[clips[0], np.nan], np.r_[np.inf, clips[0]]])).all()


def test_the_file_has_the_promised_form_and_carries_the_card(exported, model):
    session = onnx_session(exported)
    ends = [(end.name, end.shape) for end in (*session.get_inputs(), *session.get_outputs())]
    assert ends == [("audio", ["samples"]), ("probabilities", [3]), ("answered", [1])]
    onnx.checker.check_model(exported)
    facts = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    assert facts["classes"] == THREE
    assert facts["card"]["corpora"][0]["clips"] == 54
    assert facts["card"]["encoders"][0]["licence"].startswith("unknown")
    assert facts["card"]["encoders"][0]["revision"] in model.card.features[0].version


def run_example(language, command, exported, clip, folder):
    section = MANUAL.partition("## Exporting to ONNX")[2]
    (code,) = re.findall(rf"(?ms)^```{language}\n(.*?)^```", section)
    shutil.copy(exported, folder)
    soundfile.write(folder / "clip.wav", clip, RATE, "FLOAT")
    clip.tofile(folder / "clip.f32")
    shown = subprocess.check_output([*command, code.replace('"joy", ', "")], cwd=folder)
    probabilities = json.loads(shown)
    assert list(probabilities) == THREE
    return list(probabilities.values())


@pytest.fixture(autouse=True)
def _no_telemetry(monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")


def test_the_manuals_python_program(exported, model, clips, tmp_path):
    shown = run_example("python", [sys.executable, "-I", "-c"], exported, clips[0], tmp_path)
    np.testing.assert_allclose([shown], predicted(model, clips[:1]), atol=2e-3)


def test_the_manuals_node_program(exported, model, clips, tmp_path):
    probe = ["node", "-e", "require('onnxruntime-node')"]
    if (
        not shutil.which("node")
        or subprocess.run(probe, cwd=tmp_path, capture_output=True).returncode
    ):
        pytest.skip("needs Node, and onnxruntime-node in $NODE_PATH")
    shown = run_example("js", ["node", "-e"], exported, clips[0], tmp_path)
    np.testing.assert_allclose([shown], predicted(model, clips[:1]), atol=2e-3)


def test_the_command_replaces_only_its_own_file(xc, model, tmp_path):
    save_model(model, saved := tmp_path / "model")
    for _ in range(2):
        assert "anger, neutral, sadness" in xc("export", saved, "--out", tmp_path / "a.onnx").out
    assert "is an export" in xc("predict", tmp_path / "a.onnx", "clip.wav", status=1).err
    (tmp_path / "b.onnx").write_text("mine")
    xc("export", saved, "--out", tmp_path / "b.onnx", status=1)
    assert (tmp_path / "b.onnx").read_text() == "mine"
    assert "must end in .onnx" in xc("export", saved, "--out", saved, status=1).err


@pytest.mark.usefixtures("toys")
def test_other_features_are_refused_with_the_reason(table, tmp_path):
    model = train(table.drop(columns="partition"), features="bands", norm="none", jobs=1)
    with pytest.raises(XcError, match=r"'bands' .* no ONNX form.*w2v-bert or whisper"):
        export(model, tmp_path / "a.onnx")


def test_a_graph_that_differs_from_the_model_is_not_written(model, monkeypatch, tmp_path):
    front_end, predict = W2vBertNetwork.front_end, xcorpus.FittedMethod.predict
    monkeypatch.setattr(W2vBertNetwork, "front_end", lambda *given: front_end(*given)[:, ::-1])
    with pytest.raises(XcError, match="its features differ"):
        export(model, tmp_path / "a.onnx")

    def curved(*given):
        answer = predict(*given)
        return answer._replace(margins=np.tanh(answer.margins))

    monkeypatch.setattr(xcorpus.FittedMethod, "predict", curved)
    with pytest.raises(XcError, match="would not give the answers of its method"):
        export(model, tmp_path / "a.onnx")
    assert not (tmp_path / "a.onnx").exists()
