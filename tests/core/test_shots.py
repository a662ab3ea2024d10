"""`--shots`, `--apart`, sweeps and published folds: what a method is granted, and what not."""

import json

import numpy as np
import pytest

import xcorpus
from tones import read_rows, write_corpus, write_rows
from xcorpus import Evaluator, Method, Split, XcError, hookimpl

pytestmark = pytest.mark.usefixtures("toys")


class Memory(Method):
    """Is right only for a clip, or a speaker, whose label it has been given."""

    name, teaches = "memory", True

    def fit(self, train, labels):
        return {"count": labels.max() + 1, "speakers": np.zeros(0), "shots": 0}

    def teach(self, state, shots, labels, unlabelled):
        return state | {"speakers": shots.speakers, "shots": len(labels)}

    def predict(self, state, test):
        heard = np.isin(test.speakers, state["speakers"])
        said = np.where(heard, 2, 1 if state["shots"] == 6 else 0)
        return np.eye(3)[said, : state["count"]]


class Hoarding(Method):
    """Nearest neighbour, which adds the shots to its state in place."""

    name, teaches = "hoarding", True

    def fit(self, train, labels):
        return {"clips": list(train.features), "labels": list(labels)}

    def teach(self, state, shots, labels, unlabelled):
        state["clips"].extend(shots.features)
        state["labels"].extend(labels)
        return state

    def predict(self, state, test):
        distances = np.square(test.features[:, None] - state["clips"]).sum(axis=2)
        return np.eye(3)[np.zeros(len(test), int) + (distances.min(axis=1) == 0)]


class ByClip(Evaluator):
    """Puts every speaker on both sides."""

    name = "by-clip"

    def splits(self, utterances):
        rows = np.arange(len(utterances))
        folds = [(rows[::2], rows[1::2]), (rows[1::2], rows[::2])]
        yield Split(("a",), "a", folds, as_published=True)


@pytest.fixture
def tables(tmp_path, registry):
    hooks = {
        "xcorpus_methods": hookimpl(lambda self: [Memory(), Hoarding()]),
        "xcorpus_evaluators": hookimpl(lambda self: [ByClip()]),
    }
    registry.add(type("Plugin", (), hooks)())
    return [write_corpus(tmp_path, name, takes=4, blur=0.6) for name in "ab"]


def test_shots_never_come_from_the_speakers_that_are_scored(tables, tmp_path):
    flags = dict(train=tables[0], test=tables[1], features="bands", method="memory")
    xcorpus.run(**flags, shots="0,6", out=tmp_path / "run")
    results = xcorpus.open_run(tmp_path / "run")
    assert results.scores["shots"].tolist() == [0, 6] * 5
    assert set(results.scores["n_test"]) == {len(read_rows(tables[1]))}
    classes = sorted(set(results.predictions["truth"]))
    said = results.predictions.groupby("evaluation")["prediction"].agg(set).tolist()
    assert said == [{classes[0]}, {classes[1]}] * 5
    assert results.predictions["prediction_shots_alone"].count() == len(results.predictions) / 2
    with pytest.raises(XcError, match="--shots 999 is more than"):
        xcorpus.run(**flags, shots=999)


def test_a_lesson_that_changes_its_state_reaches_no_other(tables):
    run = xcorpus.run(train=tables[0], test=tables[1], features="bands", method="hoarding", shots=9)
    assert run.predictions["prediction"].nunique() == 1  # no scored clip was ever recognised


def test_no_value_of_a_column_is_on_both_sides(tables):
    rows = [row | {"sentence": str(at % 4)} for at, row in enumerate(read_rows(tables[0]))]
    corpora = xcorpus.load_corpora(write_rows(tables[0], rows))
    table, rows = corpora.utterances, np.arange(len(rows))
    held = (table["person"] == table["person"][0]).to_numpy()
    folds = xcorpus.Separator(table, ["Sentence"]).folds(rows[~held], rows[held])
    assert sorted(np.concatenate([fold.test for fold in folds])) == rows[held].tolist()
    for train, test, *_ in folds:
        assert set(table["sentence"][train]) == set("0123") - set(table["sentence"][test])
    scores = xcorpus.run(tables[0], features="bands", apart="sentence").scores
    assert scores[["split", "n_test"]].to_numpy().tolist() == [["sentence apart", len(rows)]]


def test_a_published_split_runs_only_beside_a_speaker_disjoint_one(tables):
    scores = xcorpus.run(tables[0], features="bands", evaluator="by-clip").scores
    assert scores["split"].tolist() == ["", "as published"]
    assert scores["left_out_speaker"][0] > 0 == scores["left_out_speaker"][1]


def test_any_swept_setting_tells_methods_apart(tables):
    scores = xcorpus.run(tables[0], features="bands", sweep={"within.groups": [2, 3]}).scores
    assert scores["settings"].tolist() == ["within.groups=2", "within.groups=3"]


def test_a_sweep_is_scored_on_the_training_side_without_a_test_label(tables):
    def swept():
        sweep = ["svm.c=0.00001", "svm.c=1"]
        return xcorpus.run(train=tables[0], test=tables[1], features="bands", sweep=sweep).scores

    first, rows = swept(), read_rows(tables[1])
    assert [json.loads(text) for text in first["sweep"]] == [{"svm.c": 1e-5}, {"svm.c": 1}]
    within = xcorpus.run(tables[0], features="bands", settings={"svm.c": 1}).scores
    assert first["training_score"][1] == pytest.approx(within["uar"][0])
    labels = np.random.default_rng(0).permutation([row["emotion"] for row in rows])
    write_rows(tables[1], [r | {"emotion": e} for r, e in zip(rows, labels, strict=True)])
    assert swept()["training_score"].equals(first["training_score"])
