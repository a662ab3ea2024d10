"""Components get rows in an order that owes nothing to the table, and `Method` takes any order."""

import random
from dataclasses import dataclass

import numpy as np
import pytest

import xcorpus
import xcorpus_models
from synthetic_speech import write_corpora
from tones import read_rows, write_corpus, write_rows
from xcorpus import Side, hookimpl

pytestmark = pytest.mark.usefixtures("toys")

SEEN = []


class Spy(xcorpus.Adapter):
    """Notes what it is given."""

    name = "spy"

    def predict(self, learn, train, labels, test):
        SEEN.append([*train, labels, *test])
        return learn(train, labels).predict(test.features)


@dataclass
class Running(xcorpus.Normalizer):
    """Subtracts the mean of the rows so far."""

    name = "running"

    def normalize(self, features, speakers, corpora):
        SEEN.append([features.copy(), speakers])
        return features - features.cumsum(axis=0) / np.arange(1, len(features) + 1)[:, None]


class Plugin:
    @hookimpl
    def xcorpus_adapters(self):
        return [Spy()]

    @hookimpl
    def xcorpus_normalizers(self):
        return [Running()]


@pytest.mark.parametrize("flags", [{"norm": "running"}, {"norm": "auto", "classifier": "mlp"}])
def test_sorting_the_tables_changes_nothing_that_a_component_sees(tmp_path, registry, flags):
    registry.add(Plugin(), "spies", "1")
    tables, found = [write_corpus(tmp_path, name, takes=4, blur=0.4) for name in "ab"], []
    for key in (lambda row: row["emotion"], lambda row: random.Random(row["file"]).random()):
        for table in tables:
            write_rows(table, sorted(read_rows(table), key=key))
        SEEN.clear()
        run = xcorpus.run(train=tables[0], test=tables[1], features="bands", adapt="spy", **flags)
        found.append(
            [
                *(a for own in SEEN for a in own),
                run.predictions.sort_values("clip").filter(like="score_"),
            ]
        )
    for first, second in zip(*found, strict=True):
        np.testing.assert_allclose(first, second, atol=1e-5)


@pytest.mark.parametrize("norm", ["none", "speaker", "auto"])
@pytest.mark.parametrize("rows", [[0, 0, 2, 3, 4, 4, 6, 7], [0, 5, 2, 1, 4, 3, 6, 7]])
def test_rows_may_repeat_and_come_in_any_order(norm, rows):
    rows, labels = np.array(rows), np.arange(8) % 2
    features = np.random.default_rng(0).normal(labels[:, None] * 4, 1, (8, 15)).astype("f4")
    side = Side(features, np.arange(8) // 4, 0 * labels)
    method = xcorpus.Method.of(xcorpus.declare(norm=norm), xcorpus.feature_set("pros"))
    clips = method.prepare(side)
    fitted = method.fit(clips, rows, labels[rows])
    assert fitted.predict(clips, rows[::-1]).labels.tolist() == labels[rows[::-1]].tolist()


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("speech"))


@pytest.mark.parametrize("classifier", xcorpus.plugins().names("classifier"))
@pytest.mark.parametrize("adapt", xcorpus.plugins().names("adapter"))
def test_every_stored_classifier_adapts_as_in_its_run(classifier, adapt):
    def side(seed):
        random, labels = np.random.default_rng(seed), np.arange(120) % 3
        features = np.eye(3, 15)[labels] * 1.5 + random.normal(size=(120, 15))
        return Side(features.astype("f4"), np.arange(120) // 30, 0 * labels), labels

    experiment = xcorpus.declare(classifier=classifier, adapt=adapt, settings={"mlp.steps": 20})
    method = xcorpus.Method.of(experiment, xcorpus.feature_set("pros"))
    (train, labels), test = side(0), method.prepare(side(1)[0])
    fitted = method.fit(method.prepare(train), np.arange(120), labels)
    stored = xcorpus.FittedMethod.of_arrays(method, fitted.arrays())
    np.testing.assert_array_equal(stored.predict(test).labels, fitted.predict(test).labels)


def test_a_model_is_never_trained_on_a_test_side(tables):
    with pytest.raises(xcorpus.XcError, match="takes no train, test or evaluator"):
        xcorpus_models.train(train=tables[0], test=tables[1])


def test_chosen_columns_are_recorded_and_give_the_same_again(tables, tmp_path):
    features = xcorpus.extract(*tables[:2], features="pros").only(np.arange(4, 12)).only([0, 5])
    results = xcorpus.evaluate(xcorpus.declare(*tables[:2], features="pros"), features)
    assert set(results.scores["features"]) == {"pros[4 9]"}
    results.save(tmp_path)
    assert xcorpus.rerun(tmp_path / "run.toml").predictions.equals(results.predictions)
    assert "2 chosen features were kept" in (tmp_path / "report.html").read_text()
