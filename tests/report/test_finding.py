import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import confusion_matrix, recall_score

import xcorpus
from report.made_up import evaluation, results_of
from xcorpus_report.plots.figures import speaker_scores
from xcorpus_report.sections.finding import finding
from xcorpus_report.statistics.contrasts import Digest
from xcorpus_report.statistics.means import weighted_score


def found(*evaluations, **keywords):
    results = results_of(evaluations, **keywords)
    return finding(Digest(results)), (100 * results.scores["uar"]).tolist()


def every_pair(within=0.8, across=0.2, **more):
    return [evaluation(a, b, within if a == b else across, **more) for a in "xy" for b in "xy"]


@given(st.integers(0, 1000), st.integers(2, 7), st.floats(0.5, 1))
def test_one_evaluation_has_the_interval_of_the_scores(seed, speakers, kept):
    results = results_of([evaluation("x", "x", classes="abc", speakers=speakers)], 4, seed)
    uneven = results.predictions.sample(frac=kept, random_state=seed)

    expected = xcorpus.score(uneven).loc[0, ["uar", "uar_low", "uar_high"]].tolist()
    assert weighted_score(replace(results, predictions=uneven), {0: 1}) == pytest.approx(expected)


def hit_rates(results, number):
    rows = results.predictions[results.predictions["evaluation"] == number]
    return (rows["truth"] == rows["prediction"]).groupby(rows["speaker"]).mean().to_numpy()


def test_on_balanced_data_the_intervals_are_the_paired_and_welch_t_intervals():
    results = results_of([*every_pair()[:3], evaluation("z", "z", speakers=11)], takes=20)
    within_x, on_y, on_x, within_z = (hit_rates(results, number) for number in range(4))

    paired = stats.ttest_rel(on_x, within_x).confidence_interval()
    assert weighted_score(results, {2: 1, 0: -1}, lowest=-1)[1:] == pytest.approx(paired)
    welch = stats.ttest_ind(on_y, within_z, equal_var=False).confidence_interval()
    assert weighted_score(results, {1: 1, 3: -1}, lowest=-1)[1:] == pytest.approx(welch)


def test_test_sets_with_the_same_people_are_not_counted_as_independent():
    results = results_of([evaluation("t", test, scope="cast") for test in ("x", "y")])
    means = (hit_rates(results, 0) + hit_rates(results, 1)) / 2
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert weighted_score(results, {0: 0.5, 1: 0.5})[1:] == pytest.approx(expected)


def test_the_finding_compares_the_same_method_classes_and_test_corpora():
    said, uar = found(
        evaluation("x", "x", 1.0, normalizer="none"),  # another method
        evaluation("x", "x", 0.8),
        evaluation("y", "y", 0.1, classes="abc"),  # other classes
        evaluation("z", "z", 1.0),  # never tested across
        evaluation("y", "x", 0.3),
        evaluation("z", "x", 0.1),
        evaluation("x", "y", 0.9),
        takes=30,
    )
    across = (uar[4] + uar[5]) / 2
    assert [f.value for f in said.figures] == [f"{uar[1]:.1f}%", f"{across:.1f}%", "50.0%"]
    assert "within x and" in said.sentence
    assert f"a drop of {uar[1] - across:.1f} points" in said.sentence
    assert "leaves out 1 evaluation" in said.terms


def test_each_test_corpus_counts_once_and_pooled_training_stands_apart():
    said, uar = found(
        *every_pair(), evaluation("z", "x"), evaluation("y+z", "x"), evaluation("x+z", "y")
    )
    shown = {figure.kind: float(figure.value[:-1]) for figure in said.figures}
    assert shown["pairwise"] == pytest.approx(((uar[2] + uar[4]) / 2 + uar[1]) / 2, abs=0.051)
    assert shown["pooled"] == pytest.approx((uar[5] + uar[6]) / 2, abs=0.051)


@pytest.mark.parametrize(
    ("evaluations", "in_sentence", "in_terms"),
    [
        (every_pair(), "a drop of", "same method, classes and test clips"),
        (every_pair(0.1, 0.9), "a gain of", "over test speakers"),
        (every_pair(0.5, 0.5), "no clear difference", "Classes: anger and joy"),
        (every_pair(speakers=1), "of unknown precision", "which x and y lack"),
        ([evaluation("x", "x")], "within x; chance is 50.0%.", "nothing about transfer"),
        ([evaluation("x", "y", 0)], "which the interval includes", "no score to compare with"),
        ([evaluation("x", "y", speakers=1)], "% on y when trained on x;", "no interval"),
        ([evaluation("x", "y", speakers=[None] * 3)], "% on y when", "no interval"),
        (
            [evaluation("x", "x", classes="abc"), evaluation("y", "x")],
            "when trained on y; chance is 50.0%",
            "within and across are not compared",
        ),
    ],
)
def test_wording(evaluations, in_sentence, in_terms):
    said, _ = found(*evaluations)
    assert in_sentence in said.sentence
    assert in_terms in said.terms
    assert "nan" not in repr(said)


def test_the_first_method_leads_even_if_another_is_better():
    said, uar = found(*every_pair(normalizer="none"), *every_pair(1, 1))
    assert float(said.figures[1].value[:-1]) == pytest.approx((uar[1] + uar[2]) / 2, abs=0.051)
    assert "to 100.0% (“bands, speaker”)" in said.terms


def test_settings_stay_in_a_methods_name_only_to_tell_it_apart():
    names = ["a, n, n.k=(1, 2)", "b, n, svm.c=1", "b, n, svm.c=2"]
    parts = [
        dict(features="a", normalizer_settings="n.k=(1, 2)"),
        *(dict(features="b", settings=f"svm.c={c}") for c in (1, 2)),
    ]
    made = [
        evaluation("x", "x", method=m, normalizer="n", **p)
        for m, p in zip(names, parts, strict=True)
    ]
    digest = Digest(results_of(made))
    assert [view.method for view in digest.views] == ["a, n", *names[1:]]


def test_subsets_are_compared_on_the_largest_set_that_all_splits_have():
    sets = [every_pair(classes=classes, task="subsets") for classes in ("ab", "abc", "bc")]
    only_within = evaluation("x", "x", classes="abcd", task="subsets")
    said, uar = found(only_within, *(e for pairs in sets for e in pairs))
    assert "Classes: a, b and c." in said.terms
    assert float(said.figures[0].value[:-1]) == pytest.approx((uar[5] + uar[8]) / 2, abs=0.051)


def test_confusions_and_speakers_agree_with_scikit_learn():
    results = results_of(every_pair(classes=["a+b", "Z", "c"], speakers=["03", "NA", "3"]))
    digest = Digest(results)
    rows = results.predictions[results.predictions["evaluation"] == 1]
    names, counts = digest.confusion(1)
    assert names == ["Z", "a+b", "c"]
    assert np.array_equal(counts, confusion_matrix(rows["truth"], rows["prediction"]))
    table = speaker_scores(digest)["y"]
    assert len(table) == 3
    for speaker, own in rows.groupby("speaker"):
        recall = recall_score(own["truth"], own["prediction"], average="macro")
        assert math.isclose(table.loc[speaker, "another corpus"], 100 * recall)
