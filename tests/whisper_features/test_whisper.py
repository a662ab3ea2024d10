import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

import tones
import xcorpus
import xcorpus_models
from synthetic_speech import utterance, write_corpora
from xcorpus.testing import check_plugin
from xcorpus_whisper import checkpoints, encoder, mel, pooling, runtime

WIDTH, BANDS, LAYERS = 32, 128, 3


def save_random_whisper(folder, seed=0, dtype=np.float32):
    """Write the files of a small encoder, named as `save_pretrained` names them."""
    shapes = {"conv1.weight": (WIDTH, BANDS, 3), "conv2.weight": (WIDTH, WIDTH, 3)}
    shapes |= {"embed_positions.weight": (1500, WIDTH), "layer_norm.weight": (WIDTH,)}
    for n in range(LAYERS):
        shapes |= {f"layers.{n}.self_attn.{x}_proj.weight": (WIDTH, WIDTH) for x in (*"qkv", "out")}
        shapes |= {f"layers.{n}.{x}_layer_norm.weight": (WIDTH,) for x in ("self_attn", "final")}
        shapes |= {
            f"layers.{n}.fc1.weight": (4 * WIDTH, WIDTH),
            f"layers.{n}.fc2.weight": (WIDTH, 4 * WIDTH),
        }
    biased = [name for name in shapes if "k_proj" not in name and "positions" not in name]
    shapes |= {name.replace("weight", "bias"): shapes[name][:1] for name in biased}
    random = np.random.default_rng(seed)
    weights = {
        f"model.encoder.{k}": random.normal(0, 0.15, s).astype(dtype) for k, s in shapes.items()
    }
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    config = dict(
        model_type="whisper", encoder_layers=LAYERS, d_model=WIDTH, encoder_attention_heads=2
    )
    config |= dict(num_mel_bins=BANDS, max_source_positions=1500)
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def extractor(model, exact=False):
    settings = {"whisper.model": str(model), "whisper.exact": exact}
    return xcorpus.Components(settings).get("features", "whisper")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_random_whisper(tmp_path_factory.mktemp("whisper"))


@pytest.fixture(scope="module")
def tiny():
    try:
        (found := extractor("openai/whisper-tiny")).set_up(xcorpus.Workers())
    except xcorpus.XcError as error:
        pytest.skip(f"needs the Hugging Face hub: {error}")
    return found


@pytest.fixture(scope="module")
def signals():
    return [
        xcorpus.prepare_audio(utterance(emotion, seed=seed), 16_000)
        for emotion in ("anger", "sadness")
        for seed in range(5)
    ]


@pytest.mark.parametrize("bands", [80, 128])
def test_the_mel_spectrogram_is_that_of_transformers(bands, signals):
    transformers = pytest.importorskip("transformers")
    theirs = transformers.WhisperFeatureExtractor(feature_size=bands)
    expected = theirs(signals[0], sampling_rate=16_000, padding="longest").input_features[0].T
    np.testing.assert_allclose(mel.log_mel(signals[0], bands), expected, atol=1e-3)


def test_exact_features_are_those_of_the_pytorch_route(tiny, signals):
    pytest.importorskip("xcorpus_embeddings", reason="needs `pip install ./plugins/embeddings`")
    theirs = xcorpus.Components({"embeddings.model": tiny.model}).get("features", "embeddings")
    ours, given = extractor(tiny.model, exact=True), [*signals[:2], np.tile(signals[0], 30)]
    assert (ours.version, ours.names()) == (theirs.version, theirs.names())
    np.testing.assert_allclose(ours.extract_batch(given), theirs.extract_batch(given), atol=3e-4)


def test_8_bits_stay_near_the_standardised_exact_states(tiny, signals):
    exact = np.array(extractor(tiny.model, exact=True).extract_batch(signals)).reshape(10, 5, 384)[
        :, 1:3
    ]
    exact = ((exact - exact.mean(2, keepdims=True)) / exact.std(2, keepdims=True)).reshape(10, -1)
    assert tiny.names()[::384] == ["layer1_0", "layer2_0"]
    assert np.median((tiny.extract_batch(signals) - exact).std(0) / exact.std(0)) < 0.15


def test_the_form_for_processors_that_saturate_gives_the_same_features(
    folder, signals, monkeypatch
):
    found = {}
    for products in {runtime.safe_products(), "uint8"}:
        monkeypatch.setattr(encoder, "safe_products", lambda products=products: products)
        encoder._loaded.cache_clear()
        found[products] = extractor(folder).extract_batch(signals)
    np.testing.assert_allclose(found["uint8"], found[runtime.safe_products()], atol=1e-5)


def test_the_probe_is_one_integer_product():
    (node,) = onnx.load_from_string(runtime._PROBE).graph.node
    assert (node.op_type, node.input) == ("MatMulInteger", ["a", "b"])


@pytest.mark.parametrize("exact", [False, True])
def test_it_conforms(folder, exact):
    check_plugin("whisper", settings={"whisper.model": str(folder), "whisper.exact": exact})


def test_batches_threads_and_odd_lengths_change_nothing(folder, signals):
    chosen = extractor(folder)
    odd = [np.eye(1, n, n - 1, np.float32)[0] for n in (1600, 1759, 1760, 1919, 2000, 480_001)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(chosen.extract, signals + odd))
    np.testing.assert_array_equal(together, chosen.extract_batch(signals + odd))
    assert np.isfinite(together).all()


def test_shards_and_bfloat16_are_read(tmp_path, signals):
    whole = save_random_whisper(tmp_path / "whole", dtype=ml_dtypes.bfloat16)
    parts = shutil.copytree(whole, tmp_path / "parts")
    weights = {k: v.astype(np.float32) for k, v in load_file(whole / "model.safetensors").items()}
    (parts / "model.safetensors").unlink()
    places = {key: f"{len(key) % 2}.safetensors" for key in weights}
    for name in set(places.values()):
        save_file({key: weights[key] for key in weights if places[key] == name}, parts / name)
    (parts / "model.safetensors.index.json").write_text(json.dumps({"weight_map": places}))
    np.testing.assert_array_equal(*(extractor(f).extract(signals[0]) for f in (whole, parts)))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", "cut off", "Cannot load the model"),
        ("model.safetensors", None, "has no model.safetensors"),
        ("config.json", '{"model_type": "hubert"}', "'hubert' model"),
        ("config.json", "[", "Cannot read"),
    ],
)
def test_a_faulty_folder(tmp_path, file, content, message):
    path = save_random_whisper(tmp_path) / file
    path.write_text(content) if content else path.unlink()
    with pytest.raises(xcorpus.XcError, match=message):
        extractor(tmp_path).extract(tones.tone())


def test_a_damaged_graph_is_built_again(folder, empty_cache):
    encoder._loaded.cache_clear()
    before = extractor(folder).extract(tones.tone())
    encoder._loaded.cache_clear()
    next(empty_cache.glob("models/*/encoder.onnx")).write_text("damaged")
    np.testing.assert_array_equal(extractor(folder).extract(tones.tone()), before)


def test_a_model_keeps_its_commit_when_the_hub_moves_on(tmp_path, monkeypatch, registry):
    commits = ["a" * 40, "b" * 40]
    for seed, commit in enumerate(commits):
        save_random_whisper(tmp_path / commit, seed + 10)
    monkeypatch.setattr(
        checkpoints, "_fetched", lambda _, f, at, *__, **___: tmp_path / (at or commits[0]) / f
    )
    a, b, c = write_corpora(tmp_path / "speech")
    model = xcorpus_models.train(a, b, features="whisper", out=tmp_path / "model", jobs=1)
    assert model.card.method.settings["whisper.model"] == f"openai/whisper-small@{commits[0]}"
    before = xcorpus_models.predict(model, c, jobs=1)
    commits.reverse()
    xcorpus.plugins.cache_clear()
    assert xcorpus.feature_set("whisper").parts[0].version.endswith("b")
    assert xcorpus_models.predict(tmp_path / "model", c, jobs=1).equals(before)


def test_it_needs_no_pytorch_and_once_fetched_no_network(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setenv("XC_CACHE", str(tmp_path))
    script = (
        "import sys, xcorpus_whisper.extractor as e; assert 'numpy' not in sys.modules;"
        f"import numpy; w = e.Whisper('{tiny.model}'); w.extract(numpy.ones(2000, 'f4'));"
        "import os; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1';"
        "print(w.version); assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True).strip() == tiny.version
    )
    assert pickle.loads(pickle.dumps(tiny)).checkpoint == tiny.checkpoint


@given(st.integers(1, 5000), st.integers(10, 700))
def test_windows_cover_the_signal_without_a_short_one(length, longest):
    windows = pooling.windows(np.arange(length), longest)
    np.testing.assert_array_equal(np.concatenate(windows), np.arange(length))
    assert all(min(length, longest // 2) <= len(window) <= longest for window in windows)
