"""What a model assumes, what it must not hear, and when it says that it is useless."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import xcorpus_models
from synthetic_speech import THREE, utterance, write_corpora
from tones import read_rows, write_rows
from xcorpus import XcError
from xcorpus_models import predict
from xcorpus_models.priors import Priors

FOUR = ["anger", "joy", "neutral", "sadness"]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("speech"))


@pytest.fixture(scope="module")
def model(tables):
    return xcorpus_models.train(*tables[:2], features="pros", jobs=1)


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("equal", [1 / 4] * 4),
        (" Everyday", [1 / 7, 1 / 7, 4 / 7, 1 / 7]),
        ("neutral=0.7", [0.1, 0.1, 0.7, 0.1]),
        ("Angry=0.5, happy=0", [0.5, 0, 0.25, 0.25]),
        ("anger=0.33,joy=0.33,neutral=0.33,sadness=0", [1 / 3] * 3 + [0]),
        ({"sadness": 0.4}, [0.2, 0.2, 0.2, 0.4]),
    ],
)
def test_priors_are_read(text, shares):
    assert Priors.of(text, FOUR).shares == pytest.approx(shares)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("evryday", "takes everyday, equal, or shares"),
        ("anger=10", "from 0 to 1"),
        ("anger=nan", "from 0 to 1"),
        ("fear=0.1", "the model has anger"),
        ("anger=0.1,angry=0.2", "anger twice"),
        ("anger=0.6,joy=0.6", "add up to 1.2"),
        ("anger=0.1,joy=0.1,neutral=0.1,sadness=0.1", "add up to 0.4"),
    ],
)
def test_faulty_priors(text, message):
    with pytest.raises(XcError, match=message):
        Priors.of(text, FOUR)


def test_everyday_priors_need_a_neutral_class():
    with pytest.raises(XcError, match="has only high, low"):
        Priors.of("everyday", ["high", "low"])


@given(st.floats(0.01, 0.99), st.floats(0.01, 0.99))
def test_priors_follow_bayes_rule(likelihood, share):
    (weighed,) = Priors.of({"a": share}, "ab").weigh(np.array([[likelihood, 1 - likelihood]]))
    odds = likelihood / (1 - likelihood) * share / (1 - share)
    assert weighed[0] / weighed[1] == pytest.approx(odds)


def test_priors_reach_the_rows_the_screen_and_the_page(model, tables, tmp_path, xc):
    xcorpus_models.save_model(model, tmp_path / "model")
    flags = "predict", tmp_path / "model", tables[2], "--jobs", 1
    assert "Priors: equal" in xc(*flags, "--out", tmp_path / "equal.csv").out
    for form in ("csv", "html"):
        shown = xc(*flags, "--priors", "anger=0,neutral=0.9", "--out", tmp_path / f"t.{form}").out
    for text in (shown, (tmp_path / "t.html").read_text()):
        assert "Priors: anger 0%, neutral 90%, sadness 10%." in text
    equal, skewed = (pd.read_csv(tmp_path / name) for name in ("equal.csv", "t.csv"))
    expected = equal[THREE] * [0, 0.9, 0.1]
    np.testing.assert_allclose(skewed[THREE], expected.div(expected.sum(axis=1), axis=0), atol=1e-4)
    assert skewed["emotion"].tolist() == expected.idxmax(axis=1).tolist()


@pytest.mark.parametrize("flags", [{"features": "supra1406"}, {}, {"task": "ratings"}], ids=str)
def test_no_answer_depends_on_the_gain(tables, flags):
    rows = read_rows(tables[0])
    rows = [row | {"arousal": 5 - 2 * THREE.index(row["emotion"])} for row in rows]
    table = write_rows(tables[0].with_name("rated.csv"), rows)
    model = xcorpus_models.train(table, settings={"table.scale": "1..5"}, jobs=1, **flags)
    clips = [utterance(emotion, 140, seed) for seed, emotion in enumerate(THREE * 2)]
    loud, quiet = (
        predict(model, *(gain * clip for clip in clips), rate=16_000)[list(model.card.classes)]
        for gain in (1, 10 ** (-30 / 20))
    )
    assert np.ptp(loud.to_numpy()) > 0.1
    np.testing.assert_allclose(quiet, loud, atol=0.01)


def test_a_model_that_is_no_better_than_chance_says_so(model, tables, tmp_path, xc):
    rows = read_rows(tables[0])
    shuffled = np.random.default_rng(1).permutation([row["emotion"] for row in rows])
    rows = [row | {"emotion": label} for row, label in zip(rows, shuffled, strict=True)]
    table, path = write_rows(tables[0].with_name("shuffled.csv"), rows), tmp_path / "model"
    trained = xc("train", table, "--features", "pros", "--jobs", 1, "--out", path).out
    assert "Use it with" not in trained
    soundfile.write(tmp_path / "a.wav", utterance("anger"), 16_000)
    shown = xc("predict", path, tmp_path / "a.wav", "--out", tmp_path / "a.html").out
    for text in (trained, shown, (tmp_path / "a.html").read_text()):
        assert "This model may be no better than chance (33%): its best" in text
    assert not model.card.at_chance()
