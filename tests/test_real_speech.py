"""Methods on real corpora. The default is held to figures reached with openSMILE's features."""

import os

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


def test_the_best_setting_on_a_sample(corpora, tmp_path):
    if not os.environ.get("XC_TEST_ENCODER"):
        pytest.skip("downloads 0.5 GB: set XC_TEST_ENCODER")
    tables = [tmp_path / f"{number}.csv" for number in range(3)]
    for corpus, table in zip(corpora, tables, strict=True):
        clips = xcorpus.load_corpora(corpus).utterances
        clips = clips[clips["emotion"].isin(FOUR.split(","))].sample(frac=1, random_state=0)
        clips = clips[clips["speaker"].factorize()[0] < 4].groupby(["speaker", "emotion"]).head(4)
        clips[["file", "speaker", "emotion"]].to_csv(table, index=False)
    flags = dict(evaluator="pooled", norm=["none", "auto"], classifier="centred-svm")
    scores = xcorpus.run(*tables, features=["w2v-bert", "is12"], **flags).scores
    means = scores.groupby(["features", "normalizer"])["uar"].mean()
    assert means["w2v-bert", "auto"] > 0.75
    assert (means["w2v-bert"] > means["is12"] + 0.1).all()
