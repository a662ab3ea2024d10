"""Late fusion, in runs and in models."""

import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import rated_corpus
import xcorpus
import xcorpus_models
from tones import read_rows, write_corpus, write_rows
from xcorpus import Side, XcError
from xcorpus_methods.fusion import weighting

pytestmark = pytest.mark.usefixtures("toys")
BOTH = {"features": ["bands", "pros"], "fuse": True, "jobs": 1}


def made_up(strengths, speakers=8, **flags):
    """Give a fusion of two parts of 6 features, its clips, and their classes."""
    random = np.random.default_rng(0)
    labels, people = np.tile(np.arange(3), 20 * speakers), np.repeat(np.arange(speakers), 60)
    signal = np.tile(np.eye(3), 2)[labels]
    matrix = np.hstack([s * signal + random.normal(size=signal.shape) for s in strengths])
    experiment = xcorpus.declare(features=["bands", "pros"], fuse=True, **flags)
    method = xcorpus.Method.of(experiment, xcorpus.feature_set("bands+pros"))
    method = replace(method, widths=(6, 6), weights=None)
    return method, method.prepare(Side(matrix, people, 0 * people)), labels


def test_the_weights_are_those_of_logistic_regression(monkeypatch):
    monkeypatch.setattr(weighting, "_PRIOR", 0)
    random = np.random.default_rng(1)
    labels = (random.uniform(size=600) < 0.3).astype(int)
    margins = np.outer(2 * labels - 1, [1, 15]) + random.normal(size=(600, 2)) * [1, 30]
    scores = [np.column_stack([-part, part]) / 2 for part in margins.T]
    peer = LogisticRegression(C=1e9, fit_intercept=False, class_weight="balanced", tol=1e-9)
    expected = peer.fit(margins, labels).coef_[0]
    assert weighting.fitted_weights(scores, labels) == pytest.approx(
        expected / expected.sum(), 1e-2
    )


@pytest.mark.parametrize(("strengths", "share"), [((1, 0), 1), ((0, 1), 0), ((1, 1), 0.5)])
def test_a_part_counts_as_much_as_it_knows(strengths, share):
    method, clips, labels = made_up(strengths)
    weights = method.fit(clips, np.arange(len(labels)), labels).arrays()["fusion.weights"]
    assert weights == pytest.approx([share, 1 - share], abs=0.25)


def test_the_margins_are_the_weighted_ones_of_separate_classifiers():
    method, clips, labels = made_up((0.8, 0.5))
    train, test = np.arange(360), np.arange(360, 480)
    fitted, single = method.fit(clips, train, labels[train]), replace(method, methods=())
    apart = [single.fit(part, train, labels[train]).predict(part, test) for part in clips.parts()]
    weights = fitted.arrays()["fusion.weights"]
    expected = sum(w * answer.margins for w, answer in zip(weights, apart, strict=True))
    assert fitted.predict(clips, test).margins == pytest.approx(expected, abs=1e-5)


def test_an_adapter_still_has_its_say():
    answers = []
    for adapt in (None, "self-training"):
        method, clips, labels = made_up((0.5, 0.5), adapt=adapt)
        answers.append(method.fit(clips, np.arange(240), labels[:240]).predict(clips).labels)
    assert 0.5 < (answers[0] == answers[1]).mean() < 1


def test_a_run_has_each_set_and_their_fusion_with_its_weights(tmp_path):
    a, b = (write_corpus(tmp_path, name, blur=0.3) for name in "ab")
    results = xcorpus.run(train=a, test=b, **BOTH)
    assert results.scores["features"].tolist() == ["bands", "pros", "bands+pros"]
    weights = re.fullmatch(r"weights=(\S+) \+ (\S+)", results.scores["chosen"].iloc[2])
    assert sum(map(float, weights.groups())) == pytest.approx(1, abs=0.011)
    assert any("late fusion" in words.text for words in results.record.descriptions)


def test_without_speakers_to_hold_out_the_record_says_that_nothing_was_fitted(tmp_path):
    a, b = write_corpus(tmp_path, "a", 1), write_corpus(tmp_path, "b")
    assert xcorpus.run(train=a, test=b, **BOTH).scores["chosen"].iloc[2].endswith("not fitted")


def test_a_dev_set_tunes_each_part_on_its_own_grid(tmp_path):
    table = write_corpus(tmp_path, "a", 4, blur=0.3)
    parts = dict(a0="train", a1="train", a2="dev", a3="test")
    write_rows(table, [row | {"partition": parts[row["speaker"]]} for row in read_rows(table)])
    chosen = xcorpus.run(table, evaluator="official", **BOTH).scores["chosen"].iloc[-1]
    bands, pros = map(float, re.findall(r"C=([^)]+)", chosen))
    assert bands / pros == pytest.approx(15 / 16, rel=1e-2)


def test_one_set_cannot_be_fused(tmp_path):
    with pytest.raises(XcError, match="two or more whole feature sets"):
        xcorpus.run(write_corpus(tmp_path, "a"), features="bands", method="fusion")


@pytest.mark.usefixtures("unlevelled")
def test_a_saved_model_answers_as_a_run_does(tmp_path, xc):
    clips = rated_corpus.synthetic(tmp_path)[["file", "speaker", "emotion"]]
    a, b, model, out = (tmp_path / name for name in ("a.csv", "b.csv", "model", "out.csv"))
    clips[:36].to_csv(a, index=False)
    clips[36:].to_csv(b, index=False)
    xc("train", a, "--features", "bands", "--features", "pros", "--fuse", "--out", model)
    xc("predict", model, b, "--out", out)
    run = xcorpus.run(train=a, test=b, norm="auto", **BOTH).predictions.query("evaluation == 2")
    assert [row["emotion"] for row in read_rows(out)] == run["prediction"].tolist()
    assert xcorpus_models.load_model(model).card.method.method == "fusion"
