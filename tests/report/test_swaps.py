"""The warning that two classes of a corpus look swapped."""

import dataclasses
import itertools

import pytest

import xcorpus
from report.made_up import Page, evaluation, results_of
from xcorpus_report import write_report
from xcorpus_report.statistics.swaps import swap_notes
from xcorpus_report.writers.summary import show_scores

CLASSES = ("anger", "joy", "neutral", "sadness")
SWAP = {"anger": "sadness", "sadness": "anger"}


def across(sides, seed=0, **more):
    return results_of([evaluation(*two, classes=CLASSES, **more) for two in sides], seed=seed)


def swapped(results, corpus):
    """Exchange a corpus's labels: its own truth, and the answers of a model trained on it alone."""
    table = results.predictions.astype({"truth": object, "prediction": object})
    for side, column in (("test", "truth"), ("train", "prediction")):
        own = table[side] == corpus
        table.loc[own, column] = table.loc[own, column].replace(SWAP)
    return dataclasses.replace(results, predictions=table)


@pytest.mark.parametrize(
    ("sides", "blamed"),
    [
        (list(itertools.product("abc", repeat=2)), "b"),
        (["ab", "ba"], "a or b"),
        (["ab"], "a or b"),
        (["ba", "bc"], "b"),
        ([("a+c", "b"), ("a+b", "c")], "b"),
    ],
)
@pytest.mark.parametrize("speakers", [6, 1, [""]])
def test_the_corpus_and_its_two_classes_are_named(sides, blamed, speakers):
    results = across(sides, speakers=speakers, skill=0.9)
    assert swap_notes(results) == []
    (note,) = swap_notes(swapped(results, "b"))
    assert note.startswith(f"Possible swap in {blamed}: anger and sadness look swapped.")


def test_the_report_and_the_screen_give_the_shares(tmp_path, capsys):
    results = swapped(across(["ab"]), "b")
    answers = results.predictions.query("truth == 'anger'")["prediction"]
    said = f"{100 * (answers == 'sadness').mean():.1f}% of anger was taken for sadness"
    write_report(results, tmp_path)
    show_scores(results)
    assert said in Page(tmp_path).text
    assert said in " ".join(capsys.readouterr().out.split())


def test_a_model_that_favours_one_class_is_no_swap():
    results = across(["ab", "ba"])
    table = results.predictions.assign(prediction=lambda t: t["prediction"].replace("anger", "joy"))
    assert swap_notes(dataclasses.replace(results, predictions=table)) == []


def test_one_model_s_confusion_is_no_swap_if_the_other_way_round_is_right():
    results = results_of([evaluation("a", "b", 1, CLASSES), evaluation("b", "a", 0.4, CLASSES)])
    table = swapped(results, "b").predictions
    table.loc[table["train"] == "b", "prediction"] = results.predictions["prediction"]
    assert swap_notes(dataclasses.replace(results, predictions=table)) == []


def test_guesses_are_seldom_a_swap():
    sides = list(itertools.permutations("abc", 2))
    assert sum(bool(swap_notes(across(sides, seed, skill=0))) for seed in range(40)) <= 1


def test_real_corpora_are_accused_only_once_swapped(real_data):
    corpora = [f"{name}={real_data / 'corpora' / name}" for name in ("emodb", "ravdess", "nemo")]
    results = xcorpus.run(*corpora, evaluator="pairwise")
    assert swap_notes(results) == []
    (note,) = swap_notes(swapped(results, "nemo"))
    assert note.startswith("Possible swap in nemo: anger and sadness")
