"""What run format 2 carries: further columns, clip ids, class scores and named splits."""

import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import xcorpus
from report.made_up import Page
from tones import LABELS, read_rows, write_corpus, write_rows
from xcorpus import Evaluator, Split, XcError, hookimpl

pytestmark = pytest.mark.usefixtures("toys")


def run(*corpora, **flags):
    return xcorpus.run(*corpora, **{"features": "bands", "jobs": 1} | flags)


@pytest.mark.parametrize("column", ["group", "room", "seconds"])
def test_a_further_column_is_stored_and_a_change_to_it_is_noticed(tmp_path, column):
    rows = [row | {column: "03"} for row in read_rows(write_corpus(tmp_path, "a"))]
    run(write_rows(tmp_path / "a.csv", rows), out=tmp_path / "out")
    stored = pd.read_parquet(tmp_path / "out" / "utterances.parquet")
    assert stored["own_seconds" if column == "seconds" else column].tolist() == ["03"] * 27
    assert "Changed" not in str(xcorpus.rerun(tmp_path / "out" / "run.toml").record.notes)
    rows[5][column] = "3"
    write_rows(tmp_path / "a.csv", rows)
    notes = xcorpus.rerun(tmp_path / "out" / "run.toml").record.notes
    assert notes[-1] == "Changed since the recorded run: a."


def test_runs_are_compared_after_the_corpus_has_moved_and_been_renamed(tmp_path):
    rows = read_rows(write_corpus(tmp_path / "here", "a", blur=0.4))
    both = run(tmp_path / "here" / "a.csv", norm=["none", "corpus"]).comparisons
    run(tmp_path / "here" / "a.csv", norm="none", out=tmp_path / "one")
    there = (tmp_path / "here").rename(tmp_path / "there")
    for number, row in enumerate(rows):
        row["file"] = (there / row["file"]).rename(there / f"{number}.wav").name
    run(write_rows(there / "a.csv", rows[::-1]), norm="corpus", out=tmp_path / "two")
    joined = xcorpus.compare_runs(tmp_path / "one", tmp_path / "two")
    pd.testing.assert_frame_equal(joined.comparisons, both)


@pytest.mark.parametrize("flags", [{}, {"adapt": "self-training"}, {"norm": "auto"}], ids=str)
def test_the_predicted_class_has_the_highest_score(tmp_path, flags):
    a, b = (write_corpus(tmp_path, name, takes=5, blur=0.5) for name in "ab")
    results = run(train=a, test=b, task="subsets", **flags)
    scores = results.predictions[[f"score_{name}" for name in LABELS]].set_axis(LABELS, axis=1)
    assert list(scores.idxmax(axis=1)) == list(results.predictions["prediction"])
    for number, own in results.predictions.groupby("evaluation"):
        assert list(scores.loc[own.index].dropna(axis=1)) == results.sides["classes"][number]
        row = results.scores.loc[number]
        assert row["macro_f1"] == pytest.approx(
            f1_score(own["truth"], own["prediction"], average="macro")
        )
        assert (row["metric"], row["score"], row["score_low"]) == (
            "uar",
            row["uar"],
            row["uar_low"],
        )


@pytest.mark.parametrize("names", [("dev", "test"), ("", "")])
def test_two_splits_of_one_corpus_are_shown_apart(tmp_path, toys, xc, names):
    class Parts(Evaluator):
        name = "parts"

        def splits(self, utterances):
            assert not {"label", "emotion", "arousal", "valence", "rated emotion"} & {*utterances}
            train, *tests = np.split(np.arange(len(utterances)), 3)
            for name, test in zip(names, tests, strict=True):
                yield Split(("a",), "a", [(train, test)], name)

        @hookimpl
        def xcorpus_evaluators(self):
            return [self]

    toys.add(Parts())
    rows = read_rows(write_corpus(tmp_path, "a", 6, blur=0.5))
    table = write_rows(tmp_path / "a.csv", [r | {"Rated emotion": r["emotion"]} for r in rows])
    shown = xc("run", table, "--features", "bands", "--evaluator", "parts", "--out", tmp_path / "o")
    scores, page = xcorpus.open_run(tmp_path / "o").scores, Page(tmp_path / "o").text
    assert scores["split"].tolist() == (list(names) if names[0] else ["1", "2"])
    assert scores["uar"].nunique() == 2
    for split, uar in zip(scores["split"], scores["uar"], strict=True):
        assert f"{100 * uar:.1f} (" in shown.out.split(f"split {split})")[1].split("UAR")[0]
        assert f"{100 * uar:.1f} (" in page
    lead = scores.iloc[1 if names[0] else 0]
    assert f"(UAR) is {100 * lead['uar']:.1f}%" in page
    assert f"This is the split “{lead['split']}”" in page


def test_one_corpus_s_own_tables_are_not_called_across_corpora(tmp_path):
    rows = read_rows(write_corpus(tmp_path, "a", 4))
    train, test = (
        write_rows(tmp_path / "train.csv", rows[:18]),
        write_rows(tmp_path / "test.csv", rows[18:]),
    )
    assert run(train=train, test=test, out=tmp_path / "o").scores["kind"].item() == "within"
    page = Page(tmp_path / "o").text
    assert "another part of the same corpus" in page
    assert "across corpora" not in page.lower()


def test_another_run_s_predictions_are_refused(tmp_path):
    table = write_corpus(tmp_path, "a", blur=0.5)
    for name, flags in dict(one={}, two={"select": 2}, three={"norm": "none"}).items():
        run(table, out=tmp_path / name, **flags)
    shutil.copy(tmp_path / "two" / "predictions.parquet", tmp_path / "one")
    with pytest.raises(XcError, match="belongs to another run"):
        xcorpus.compare_runs(tmp_path / "one", tmp_path / "three")


@pytest.mark.parametrize("name", ["sides", "utterances"])
def test_another_run_s_other_tables_are_refused(tmp_path, name):
    for corpus in "ab":
        run(write_corpus(tmp_path, corpus), out=tmp_path / f"run-{corpus}")
    shutil.copy(tmp_path / "run-b" / f"{name}.parquet", tmp_path / "run-a")
    with pytest.raises(XcError, match=f"{name}.parquet was edited"):
        xcorpus.open_run(tmp_path / "run-a")


def test_an_edited_table_stops_a_run_before_it_computes(tmp_path, monkeypatch):
    run(table := write_corpus(tmp_path, "a"), out=tmp_path / "o")
    (tmp_path / "o" / "tables" / "scores.tex").write_text("mine")
    monkeypatch.delattr("xcorpus.api.runs.run_experiments")
    with pytest.raises(XcError, match=r"scores\.tex has been edited"):
        run(table, out=tmp_path / "o")


@pytest.mark.parametrize(
    "call",
    [
        lambda t: xcorpus.run([t, t]),
        lambda t: xcorpus.run(t, select="3"),
        lambda t: xcorpus.run(t, seed=1.5),
        lambda t: xcorpus.run(t, tune="no"),
        lambda t: xcorpus.run(t, features=3),
        lambda t: xcorpus.run(t, classes=[1, 2]),
        lambda t: xcorpus.run(t, settings=["svm.c=1"]),
        lambda t: xcorpus.run(t, settings={"svm.c": [1]}),
        lambda t: xcorpus.run(t, mapping={"joy": 1}),
        lambda t: xcorpus.run(t, jobs="2"),
        lambda t: xcorpus.run(t, normaliser="none"),
        lambda t: xcorpus.run(t, out=3),
        lambda t: xcorpus.extract(t, features=["pros"]),
        lambda t: xcorpus.open_run(None),
        lambda t: xcorpus.Workers("2"),
        lambda t: xcorpus.score("a"),
        lambda t: xcorpus.emotion_name(3),
        lambda t: xcorpus.speaker_folds(np.arange(4), 0),
        lambda t: xcorpus.evaluate(xcorpus.declare(t), xcorpus.extract(t, features="bands")),
        lambda t: xcorpus.splits(np.eye(3)),
        lambda t: xcorpus.normalize(np.eye(3), 3),
        lambda t: xcorpus.load_audio(t, "0"),
        lambda t: xcorpus.feature_set("pros").extract(np.ones(2000), "16k"),
        lambda t: xcorpus.prepare_audio("a.wav", 16_000),
    ],
)
def test_a_wrong_type_raises_xc_error(tmp_path, call):
    with pytest.raises(XcError):
        call(write_corpus(tmp_path, "a", takes=1))
