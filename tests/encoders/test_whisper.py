import functools
import pickle
import subprocess
import sys

import numpy as np
import onnx
import pytest

import small_encoders
import xcorpus
from xcorpus_encoders import runtime, whisper

extractor = functools.partial(small_encoders.extractor, "whisper")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return small_encoders.save_random_whisper(tmp_path_factory.mktemp("whisper"))


@pytest.fixture(scope="module")
def tiny():
    try:
        (found := extractor("openai/whisper-tiny")).set_up(xcorpus.Workers())
    except xcorpus.XcError as error:
        pytest.skip(f"needs the Hugging Face hub: {error}")
    return found


@pytest.mark.parametrize("bands", [80, 128])
def test_the_mel_spectrogram_is_that_of_transformers(bands, signals):
    transformers = pytest.importorskip("transformers")
    theirs = transformers.WhisperFeatureExtractor(feature_size=bands)
    expected = theirs(signals[0], sampling_rate=16_000, padding="longest").input_features[0].T
    np.testing.assert_allclose(whisper.log_mel(signals[0], bands), expected, atol=1e-3)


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


def test_the_probe_is_one_integer_product():
    (node,) = onnx.load_from_string(runtime._PROBE).graph.node
    assert (node.op_type, node.input) == ("MatMulInteger", ["a", "b"])


def test_chosen_layers_are_those_of_the_whole_encoder(folder, signals):
    whole = extractor(folder, exact=True).extract(signals[0]).reshape(4, -1)
    some = extractor(folder, exact=True, layers="3,1")
    assert some.names()[:: small_encoders.WIDTH] == ["layer1_0", "layer3_0"]
    np.testing.assert_array_equal(some.extract(signals[0]), whole[[1, 3]].ravel())


def test_it_needs_no_pytorch_and_once_fetched_no_network(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setenv("XC_CACHE", str(tmp_path))
    script = (
        "import sys, xcorpus_encoders.feature_sets as e; assert 'numpy' not in sys.modules;"
        f"import numpy; w = e.Whisper('{tiny.model}'); w.extract(numpy.ones(2000, 'f4'));"
        "import os; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1';"
        "print(w.version); assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True).strip() == tiny.version
    )
    assert pickle.loads(pickle.dumps(tiny)).checkpoint == tiny.checkpoint
