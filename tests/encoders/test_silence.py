"""Digital silence within a clip."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import small_encoders
import xcorpus
from xcorpus_acoustics import onnx_session
from xcorpus_encoders import Graph
from xcorpus_encoders.silence import without_silence, without_silence_nodes


@pytest.fixture(scope="module")
def in_onnx():
    graph = Graph()
    graph.name("cut", without_silence_nodes(graph, "audio"))
    session = onnx_session(graph.model({"audio": ["n"]}, {"cut": [None]}).SerializeToString())
    return lambda signal: session.run(None, {"audio": signal})[0]


@given(
    st.lists(st.tuples(st.sampled_from([0, 1, 160, 161, 5000]), st.integers(2, 2000)), min_size=1),
    st.sampled_from([0, 0.3]),
    st.sampled_from([1e-4, 1]),
)
def test_only_over_10_ms_of_one_value_are_cut_and_never_all(in_onnx, lengths, offset, gain):
    pieces, kept = [], []
    for still, sounding in lengths:
        pieces += [np.zeros(still), np.resize([0.5, -0.5], sounding)]
        kept += [still <= 160] * still + [True] * sounding
    signal = np.float32(gain * (np.concatenate(pieces) + offset))
    wanted = signal[kept] if sum(kept) >= 1600 else signal
    for cut in (without_silence, in_onnx):
        np.testing.assert_array_equal(cut(signal), wanted)
        np.testing.assert_array_equal(cut(signal[::-1].copy()), wanted[::-1])


@pytest.mark.parametrize(
    ("length", "level", "is_cut"), [(8000, 1, True), (1500, 1, False), (8000, 10, False)]
)
def test_dither_is_cut_if_it_lasts_and_a_quiet_room_never(in_onnx, length, level, is_cut):
    noise = np.rint(level * np.random.default_rng(0).triangular(-1, 0, 1, length)) / 32768
    sound = np.resize([0.25, -0.25], 2000)
    signal = np.float32(np.r_[sound, noise, sound])
    for cut in (without_silence, in_onnx):
        assert len(cut(signal)) == 2 * len(sound) + (0 if is_cut else length)


def test_w2v_bert_hears_none_unless_a_model_was_stored_with_it(tmp_path, signals):
    folder = small_encoders.save_random_w2v_bert(tmp_path)
    now = small_encoders.extractor("w2v-bert", folder)
    stored = "1+" + now.version.partition("+")[2]
    settings = {"w2v-bert.model": str(folder)}
    settings |= xcorpus.Components(settings).for_version("w2v-bert", stored)
    then = xcorpus.Components(settings).get("features", "w2v-bert")
    assert then.version == stored != now.version

    clip = signals[0]
    gated = np.insert(clip, 3000, np.zeros(8000))
    np.testing.assert_array_equal(now.extract(gated), now.extract(clip))
    np.testing.assert_array_equal(then.extract(clip), now.extract(clip))
    assert np.abs(then.extract(gated) - now.extract(gated)).max() > 0.1
