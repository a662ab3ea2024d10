"""The default method on real corpora, against figures reached with openSMILE's features."""

import pytest

import xcorpus

FOUR = "anger,joy,neutral,sadness"


@pytest.fixture
def corpora(real_data):
    return [f"{name}={real_data / 'corpora' / name}" for name in ("emodb", "ravdess", "nemo")]


def test_within_emodb(corpora):
    score = xcorpus.run(corpora[0]).scores.iloc[0]
    assert (score["n_test"], score["n_classes"], score["n_speakers"]) == (535, 7, 10)
    assert score["uar"] >= 0.85  # openSMILE's: 0.877


def test_two_corpora_pooled_transfer_to_the_third_with_either_solver(corpora):
    scores = xcorpus.run(*corpora, classes=FOUR).scores
    assert scores["kind"].value_counts().to_dict() == {"pairwise": 6, "within": 3, "pooled": 3}
    pooled = scores[scores["kind"] == "pooled"]
    assert pooled["uar"].mean() >= 0.61  # openSMILE's: 0.631
    descent = xcorpus.run(
        *corpora, classes=FOUR, evaluator="pooled", settings={"svm.solver": "descent"}
    )
    assert list(descent.scores["uar"]) == pytest.approx(list(pooled["uar"]), abs=0.01)
