import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import xcorpus
from tones import read_rows, write_corpus, write_rows
from xcorpus import Classifier, Normalizer, XcError, hookimpl
from xcorpus_methods.plain.learning import Learner

pytestmark = pytest.mark.usefixtures("toys")

FIVE = ("anger", "fear", "joy", "neutral", "sadness")


def run(*corpora, **flags):
    return xcorpus.run(*corpora, **{"features": "bands", "jobs": 1} | flags)


def test_three_corpora_give_within_pairwise_and_pooled_rows(tmp_path):
    scores = run(*(write_corpus(tmp_path, name) for name in "cab")).scores
    expected = [*itertools.product("abc", repeat=2), ("a+b", "c"), ("a+c", "b"), ("b+c", "a")]
    assert sorted(zip(scores["train"], scores["test"], strict=True)) == sorted(expected)
    assert list(scores.columns[:11]) == (
        "train test features normalizer task classes n_test uar war uar_low uar_high".split()
    )
    assert set(scores["classes"]) == {"anger+joy+neutral"}
    assert scores["uar"].min() > 0.9


def test_two_corpora_pooled_are_not_evaluated_twice(tmp_path):
    assert len(run(*(write_corpus(tmp_path, name) for name in "ab")).scores) == 4


def test_the_whole_path_agrees_with_a_scikit_learn_pipeline(tmp_path):
    table = write_corpus(tmp_path, "a", 5, ["anger", "joy"], takes=8, blur=0.3)
    write_rows(table, [r for n, r in enumerate(read_rows(table)) if r["emotion"] == "joy" or n % 2])
    frame = xcorpus.extract(table, features="bands", jobs=1).frame()
    reference = cross_val_predict(
        make_pipeline(StandardScaler(), SVC(kernel="linear", C=1 / 16, class_weight="balanced")),
        frame.iloc[:, 3:], frame["emotion"], groups=frame["speaker"], cv=LeaveOneGroupOut(),
    )  # fmt: skip
    results = run(table, norm="none")
    assert list(results.predictions["prediction"]) == list(reference)
    uar = balanced_accuracy_score(frame["emotion"], reference)
    assert 0.5 < uar < 1
    assert results.scores["uar"].item() == pytest.approx(uar)


@pytest.mark.parametrize("norm", ["speaker", "none"])
def test_shared_pairs_predict_as_each_subset_trained_afresh(tmp_path, norm):
    a, b = (write_corpus(tmp_path, name, labels=FIVE, blur=0.4) for name in "ab")
    shared = run(a, b, task="subsets", norm=norm).predictions
    assert shared["evaluation"].nunique() == 4 * 26
    assert (shared["truth"] != shared["prediction"]).any()
    for classes, expected in shared.groupby("classes", observed=True):
        afresh = run(a, b, classes=classes.split("+"), norm=norm).predictions
        assert list(afresh["prediction"]) == list(expected["prediction"])


def test_the_number_of_jobs_and_the_order_of_corpora_change_nothing(tmp_path):
    corpora = [write_corpus(tmp_path, name, blur=0.4) for name in "abc"]
    one, two = run(*corpora), run(*corpora, jobs=2)
    pd.testing.assert_frame_equal(one.scores, two.scores, check_exact=True)
    turned = run(*corpora[::-1]).scores.set_index(["train", "test"])["uar"].sort_index()
    assert turned.equals(one.scores.set_index(["train", "test"])["uar"].sort_index())


def test_another_corpus_in_the_run_changes_no_pair_s_result(tmp_path):
    a, b, c = (write_corpus(tmp_path, name, blur=0.4) for name in "abc")
    among = run(a, c, b).predictions.query("train == 'a' and test == 'b'")
    assert list(among["prediction"]) == list(run(train=a, test=b).predictions["prediction"])


def test_common_says_what_it_leaves_out_and_stops_below_two_classes(tmp_path):
    a = write_corpus(tmp_path, "a", labels=["anger", "joy", "calm"])
    b = write_corpus(tmp_path, "b", labels=["anger", "joy", "fear"])
    c = write_corpus(tmp_path, "c", labels=["anger", "calm", "fear"])
    assert "a's calm (9); b's fear (9)" in run(a, b).record.notes[0]
    with pytest.raises(XcError, match="--task subsets"):
        run(a, b, c)
    pooled = run(train=[a, b], test=c, task="shared").scores
    assert pooled["classes"].item() == "anger+calm+fear"
    with pytest.raises(XcError, match="no clip of 'calm' on the test side"):
        run(train=a, test=b, classes="anger,calm")


@pytest.mark.parametrize(("statistics", "rows"), [("all", 54), ("task", 36)])
def test_statistics_come_from_all_clips_unless_a_setting_restricts_them(
    tmp_path, toys, statistics, rows
):
    seen = []

    class Spy(Normalizer):
        name = "spy"

        def normalize(self, features, speakers, corpora):
            seen.append(len(features))
            return features

        @hookimpl
        def xcorpus_normalizers(self):
            return [self]

    Spy.statistics = statistics
    toys.add(Spy())
    a, b = (write_corpus(tmp_path, name) for name in "ab")
    run(train=a, test=b, norm="spy", classes="anger,joy")
    assert seen == [rows]


def test_speakers_with_one_emotion_stop_speaker_normalisation(tmp_path):
    a, b = write_corpus(tmp_path, "a"), write_corpus(tmp_path, "b")
    write_rows(b, [row | {"speaker": row["speaker"] + row["emotion"]} for row in read_rows(b)])
    write_rows(b, [row if n % 3 else row | {"emotion": ""} for n, row in enumerate(read_rows(b))])
    for train, test in ((a, b), (b, a)):
        with pytest.raises(XcError, match=r"one emotion only.*--norm corpus"):
            run(train=train, test=test)
    assert run(train=a, test=b, norm="corpus").scores["uar"].item() > 0.9
    flagged = run(train=a, test=b, settings={"speaker.one_emotion": "flag"})
    assert any("9 speakers of b" in note for note in flagged.record.notes)


def test_speakers_with_one_class_of_the_task_stop_it_too(tmp_path):
    a, b = (write_corpus(tmp_path, name, labels=FIVE) for name in "ab")
    low = ("neutral", "sadness")
    write_rows(b, [r | {"speaker": r["speaker"] + str(r["emotion"] in low)} for r in read_rows(b)])
    assert len(run(train=a, test=b).scores) == 1
    with pytest.raises(XcError, match="one level of arousal only"):
        run(train=a, test=b, task="arousal")
    with pytest.raises(XcError, match="one emotion only"):
        run(train=a, test=b, classes="anger,sadness")


@pytest.mark.parametrize("marker", ["", "NA", "n/a", "NaN"])
def test_unlabelled_clips_are_listed_and_not_scored(tmp_path, marker):
    table = write_corpus(tmp_path, "a")
    rows = read_rows(table)
    rows[0]["emotion"] = marker
    results = run(write_rows(table, rows))
    assert results.scores["n_test"].item() == 26
    assert list(results.skipped["reason"]) == ["no label"]


def test_identical_clips_within_a_corpus_are_pointed_out(tmp_path):
    rows = read_rows(table := write_corpus(tmp_path, "a"))
    (tmp_path / rows[3]["file"]).write_bytes((tmp_path / rows[0]["file"]).read_bytes())
    assert "extra copies: 1; recordings with two labels: 1" in run(table).record.notes[0]


def test_a_class_that_one_speaker_alone_has_is_pointed_out(tmp_path):
    table = write_corpus(tmp_path, "a")
    rows = [r for r in read_rows(table) if r["emotion"] != "joy" or r["speaker"] == "a0"]
    results = run(write_rows(table, rows), task=["common", "subsets"])
    assert any("no training clip of 'joy'" in note for note in results.record.notes)
    assert "joy" not in set(results.predictions.query("truth == 'joy'")["prediction"])


def test_any_scikit_learn_estimator_can_be_the_classifier(tmp_path, toys):
    class Logistic(Classifier):
        name = "logistic"

        def estimator(self, seed):
            return LogisticRegression(class_weight="balanced")

        @hookimpl
        def xcorpus_classifiers(self):
            return [self]

    toys.add(Logistic())
    scores = run(write_corpus(tmp_path, "a"), classifier="logistic", task="subsets").scores
    assert len(scores) == 4
    assert scores["uar"].min() > 0.9
    with pytest.raises(XcError, match="nothing for --tune"):
        run(tmp_path / "a.csv", classifier="logistic", tune=True)


def test_each_part_of_a_joined_set_has_the_same_total_variance():
    joined = xcorpus.feature_set("bands+pros", xcorpus.Components({"bands.count": 600}))
    squares = joined.weights() ** 2
    assert squares[:600].sum() == pytest.approx(squares[600:].sum())
    assert squares.mean() == pytest.approx(1)
    assert len(set(xcorpus.feature_set("bands+fragile").names())) == 32


def test_selection_and_tuning_stay_at_chance_on_pure_noise(tmp_path):
    table = write_corpus(tmp_path, "a", 4, ["anger", "neutral"], takes=4)
    settings = {"bands.count": 6125}
    found = xcorpus.extract(table, features="bands", settings=settings, jobs=1)
    experiment = xcorpus.declare(table, features="bands", select=15, tune=True, settings=settings)
    scores = []
    for seed in range(8):
        found.matrix[:] = np.random.default_rng(seed).normal(size=found.matrix.shape)
        scores.append(xcorpus.evaluate(experiment, found).scores["uar"].item())
    assert np.mean(scores) == pytest.approx(0.5, abs=0.08)


def test_tuning_finds_the_c_that_the_data_needs():
    random = np.random.default_rng(0)
    labels = np.arange(200) % 2
    shared = random.normal(size=200)  # only the small difference of two columns tells
    features = np.c_[shared + 0.3 * labels, shared].astype(np.float32)
    side = xcorpus.Side(features, np.arange(200) // 20, np.zeros(200, int))
    svm = xcorpus.Components({"svm.c_grid": "0.0001,10"}).get("classifier", "svm")
    fitted = Learner(svm, tune=True)(side, labels)
    assert fitted.estimator.C == 10
    assert (fitted.predict(features) == labels).all()
