import shutil

import loky
import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import load_file

import small_encoders
import tones
import xcorpus
import xcorpus_models
from synthetic_speech import write_corpora
from xcorpus_encoders import encoder

FIRST, SECOND = "a" * 40, "b" * 40


@pytest.fixture
def hub(tmp_path, monkeypatch, empty_cache):
    with small_encoders.serving(tmp_path / "hub") as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub's cache"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        server.folder = small_encoders.save_random_whisper(server.root / "our" / "small" / FIRST)
        yield server


def features(model="our/small", layers="2"):
    encoder._loaded.cache_clear()
    return small_encoders.extractor("whisper", model, layers=layers).extract(tones.tone())


def bytes_of(hub, *starts):
    weights = load_file(hub.folder / "model.safetensors")
    starts = tuple(f"model.encoder.{start}" for start in starts)
    return sum(values.nbytes for key, values in weights.items() if key.startswith(starts))


def test_only_the_tensors_that_are_used_are_fetched_and_each_once(hub):
    np.testing.assert_array_equal(features(), features(hub.folder))
    used = bytes_of(hub, "conv", "embed", "layer_norm", "layers.0", "layers.1")
    assert used < hub.sent < used + 7000  # the header and the config
    assert hub.requests < 10
    hub.sent = 0
    features(layers="1,3")
    assert hub.sent == bytes_of(hub, "layers.2")


def test_a_download_goes_on_where_it_broke_off(hub):
    hub.most = 300_000
    with pytest.raises(xcorpus.XcError, match="goes on from what has come"):
        features()
    hub.most, hub.sent, hub.most_at_once = 10**9, 0, 20_000
    np.testing.assert_array_equal(features(), features(hub.folder))
    assert hub.sent < 150_000


@pytest.mark.parametrize("sharded", [False, True])
def test_once_fetched_a_graph_is_built_offline(hub, empty_cache, monkeypatch, sharded):
    if sharded:
        small_encoders.shard(hub.folder)
    before = features()
    shutil.rmtree(constants.HF_HUB_CACHE)
    shutil.rmtree(next(empty_cache.glob("models/whisper-*")))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.requests = 0
    np.testing.assert_array_equal(features(), before)
    assert not hub.requests
    with pytest.raises(xcorpus.XcError, match="Cannot fetch"):
        features(layers="3")


def test_a_damaged_download_is_fetched_again(hub, empty_cache):
    features()
    largest = max(empty_cache.glob("models/downloads/*/*/*/*"), key=lambda p: p.stat().st_size)
    largest.write_bytes(bytes(size := largest.stat().st_size))
    hub.sent = 0
    np.testing.assert_array_equal(features(layers="1"), features(hub.folder, "1"))
    assert hub.sent == size


def test_a_server_that_sends_no_parts_sends_the_whole_file_once(hub):
    hub.ranges = False
    np.testing.assert_array_equal(features(), features(hub.folder))
    hub.requests = 0
    features(layers="3")
    assert not hub.requests


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("our/gated", "is gated. Accept its terms"),
        ("our/smal", "neither a folder nor a model"),
        ("/no/such/folder", "neither a folder nor a model"),
        ("our/small@v9", "no such revision"),
    ],
)
def test_each_refusal_has_its_message(hub, model, message):
    with pytest.raises(xcorpus.XcError, match=message):
        features(model)


def test_a_model_keeps_its_commit_when_the_hub_moves_on(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")  # for the workers, which must start with this cache
    loky.get_reusable_executor().shutdown()
    small_encoders.save_random_whisper(hub.folder.with_name(SECOND), seed=1)
    a, b, c = write_corpora(tmp_path / "speech")
    flags = dict(features="whisper", settings={"whisper.model": "our/small"})
    model = xcorpus_models.train(a, b, **flags, out=tmp_path / "model", jobs=1)
    assert model.card.method.settings["whisper.model"] == f"our/small@{FIRST}"
    before = xcorpus_models.predict(model, c, jobs=1)
    hub.main = SECOND
    shutil.rmtree(constants.HF_HUB_CACHE)
    assert small_encoders.extractor("whisper", "our/small").version.endswith(FIRST)
    assert small_encoders.extractor("whisper", "our/small@main").version.endswith(SECOND)
    assert xcorpus_models.predict(tmp_path / "model", c, jobs=1).equals(before)
    loky.get_reusable_executor().shutdown()
