import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import small_encoders
from xcorpus_encoders import Window, w2v_bert


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return small_encoders.save_random_w2v_bert(tmp_path_factory.mktemp("w2v-bert"))


def their_input(signal):
    front_end = pytest.importorskip("transformers").SeamlessM4TFeatureExtractor()
    return front_end(signal, sampling_rate=16_000, pad_to_multiple_of=None).input_features


@pytest.mark.parametrize("length", [1600, 1759, 1760, 12_000])
def test_the_front_end_is_that_of_transformers(folder, signals, length):
    signal = signals[0][:length] + np.float32(0.01)
    network = small_encoders.extractor("w2v-bert", folder).network()
    assert network.count_frames(length) == len(their_input(signal)[0])
    np.testing.assert_allclose(network.front_end(signal), their_input(signal)[0], atol=2e-3)


@pytest.mark.parametrize("state", ["attention", "output"])
def test_float32_states_are_those_of_transformers(folder, signals, state):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    theirs, signal = transformers.AutoModel.from_pretrained(folder).eval(), signals[0]
    gathered = []
    for layer in theirs.encoder.layers:
        layer.self_attn.linear_out.register_forward_pre_hook(lambda _, x: gathered.append(x[0]))
    with torch.inference_mode():
        states = theirs(torch.tensor(their_input(signal)), output_hidden_states=True).hidden_states
    states = [states[0], *gathered] if state == "attention" else states
    weights = np.random.default_rng(0).dirichlet(np.ones(states[0].shape[1])).astype("f4")
    ours = small_encoders.extractor("w2v-bert", folder, exact=True, layers="0,1,5,12", state=state)
    expected = np.concatenate([weights @ states[n][0].numpy() for n in (0, 1, 5, 12)])
    np.testing.assert_allclose(ours._encoder()._sums(Window(signal, weights)), expected, atol=3e-4)


def test_8_bits_stay_near_float32(folder, signals):
    quick, exact = (
        np.array(small_encoders.extractor("w2v-bert", folder, exact=exact).extract_batch(signals))
        for exact in (False, True)
    )
    assert 0 < np.median((quick - exact).std(axis=0) / exact.std(axis=0)) < 0.15


@given(st.floats(-100, 20))
def test_gain_changes_nothing_even_beside_digital_silence(signals, decibels):
    signal = np.r_[signals[0], np.zeros(4000, "f4"), signals[1]]
    scaled = signal * np.float32(10 ** (decibels / 20))
    np.testing.assert_allclose(*map(w2v_bert.filter_bank, (scaled, signal)), atol=1e-3)
