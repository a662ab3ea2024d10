import functools
import shutil
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tones
import xcorpus
from small_encoders import extractor, save_random_w2v_bert, save_random_whisper, shard
from xcorpus.testing import check_plugin
from xcorpus_encoders import encoder, pooling, runtime

SAVERS = {"whisper": save_random_whisper, "w2v-bert": save_random_w2v_bert}


@pytest.fixture(scope="module", params=SAVERS)
def small(request, tmp_path_factory):
    folder = SAVERS[request.param](tmp_path_factory.mktemp("encoder"))
    return functools.partial(extractor, request.param, folder)


@pytest.mark.parametrize("exact", [False, True])
def test_it_conforms(small, exact):
    name, model = small.args
    check_plugin(name, settings={f"{name}.model": str(model), f"{name}.exact": exact})


def test_the_form_for_processors_that_saturate_gives_the_same_features(small, signals, monkeypatch):
    here = small().extract_batch(signals)
    monkeypatch.setattr(runtime, "safe_products", lambda: "uint8")
    np.testing.assert_allclose(small().extract_batch(signals), here, atol=1e-5)


def test_batches_threads_and_odd_lengths_change_nothing(small, signals):
    chosen = small()
    odd = [np.eye(1, n, n - 1, np.float32)[0] for n in (1600, 1759, 1760, 1919, 2000, 480_001)]
    odd.append(np.r_[np.zeros(400_000, np.float32), signals[0]])
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(chosen.extract, signals + odd))
    np.testing.assert_array_equal(together, chosen.extract_batch(signals + odd))
    assert np.isfinite(together).all()


@pytest.mark.parametrize("layers", ["-1", "2,13"])
def test_layers_that_the_model_lacks(small, layers):
    with pytest.raises(xcorpus.XcError, match=r"layers must be numbers from 0 to \d+, the depth"):
        small(layers=layers).names()


@pytest.mark.parametrize("file", ["encoder.onnx", "encoder.data"])
def test_a_damaged_graph_of_the_right_size_is_built_again(small, empty_cache, file):
    encoder._loaded.cache_clear()
    before = small().extract(tones.tone())
    encoder._loaded.cache_clear()
    (path,) = empty_cache.glob(f"models/*/{file}")
    whole = path.read_bytes()
    path.write_bytes(whole[:-500] + bytes(500))
    np.testing.assert_array_equal(small().extract(tones.tone()), before)
    assert path.read_bytes() == whole


def test_shards_and_bfloat16_are_read(tmp_path, signals):
    whole = save_random_whisper(tmp_path / "whole", dtype=ml_dtypes.bfloat16)
    parts = shard(shutil.copytree(whole, tmp_path / "parts"))
    first, second = (extractor("whisper", f).extract(signals[0]) for f in (whole, parts))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize(
    ("name", "prefix"), [("whisper", ""), ("whisper", "encoder."), ("w2v-bert", "wav2vec2_bert.")]
)
def test_keys_are_read_whatever_comes_before_them(tmp_path, signals, name, prefix):
    folders = SAVERS[name](tmp_path / "usual"), SAVERS[name](tmp_path / "other", prefix=prefix)
    np.testing.assert_array_equal(*(extractor(name, f).extract(signals[0]) for f in folders))


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("model.safetensors", lambda _: b"version https://git-lfs", "not a safetensors file"),
        ("model.safetensors", lambda old: old[:-2000], "cut off"),
        ("model.safetensors", lambda old: old.replace(b"_q.", b"_x."), "lacks its weights"),
        ("model.safetensors", None, "has no model.safetensors"),
        ("config.json", lambda _: b'{"model_type": "hubert"}', "'hubert' model"),
        ("config.json", lambda old: old[:-1] + b', "hidden_act": "relu"}', "runs only swish"),
        ("config.json", lambda old: old.replace(b"left_", b""), "lacks the number left_"),
        ("config.json", lambda _: b"[", "Cannot read"),
    ],
)
def test_a_faulty_folder(tmp_path, file, change, message):
    path = save_random_w2v_bert(tmp_path) / file
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(xcorpus.XcError, match=message):
        extractor("w2v-bert", tmp_path, layers="12").extract(tones.tone())


@given(st.integers(1, 5000), st.integers(10, 700))
def test_windows_cover_the_signal_without_a_short_one(length, longest):
    windows = pooling.windows(np.arange(length), longest)
    np.testing.assert_array_equal(np.concatenate(windows), np.arange(length))
    assert all(min(length, longest // 2) <= len(window) <= longest for window in windows)
