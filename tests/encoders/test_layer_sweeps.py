"""One pass of an encoder serves a sweep over its layers."""

import numpy as np
import pytest

import xcorpus
from small_encoders import extractor, save_random_w2v_bert, save_random_whisper
from tones import write_corpus

SAVERS = {"whisper": save_random_whisper, "w2v-bert": save_random_w2v_bert}


@pytest.mark.parametrize("name", SAVERS)
def test_a_sweep_extracts_once_and_gives_each_layer_s_own_scores(tmp_path, name):
    table = write_corpus(tmp_path, "a", 2, takes=2, blur=0.3)
    model = {f"{name}.model": str(SAVERS[name](tmp_path / "encoder"))}
    flags = dict(features=name, jobs=1)
    swept = xcorpus.run(table, sweep={f"{name}.layers": ["2", "1", "1,2"]}, settings=model, **flags)
    assert swept.extracted == 12
    for number, layers in enumerate(["2", "1"]):
        single = xcorpus.run(table, settings=model | {f"{name}.layers": layers}, **flags)
        scores = swept.predictions.query(f"evaluation == {number}").filter(like="score_")
        assert single.extracted == 12
        np.testing.assert_allclose(scores, single.predictions.filter(like="score_"), atol=1e-5)


def test_other_settings_get_a_pass_of_their_own(tmp_path):
    model = save_random_w2v_bert(tmp_path)
    one, two = (extractor("w2v-bert", model, layers=layer) for layer in "12")
    exact = extractor("w2v-bert", model, layers="2", exact=True)
    assert one.covering([one, exact]) is one
    assert one.covering([one, two, exact]) == two.covering([one, two, exact]) != exact


def test_a_feature_set_beside_the_swept_one_runs_once():
    sweep = {"w2v-bert.layers": [1, 2]}
    declared = xcorpus.declare_each(features=["w2v-bert", "pros"], sweep=sweep, fuse=True)
    assert [(*e.features, len(e.sweep)) for e in declared] == [
        ("w2v-bert", 1),
        ("pros", 0),
        ("w2v-bert", 1),
        ("w2v-bert+pros", 1),
        ("w2v-bert+pros", 1),
    ]
