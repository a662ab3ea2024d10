"""A plugin's whole method: in runs, in models, around other methods, and behind the guards."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import NearestCentroid

import xcorpus
import xcorpus_models
from synthetic_speech import write_corpora
from tones import read_rows, write_corpus, write_rows
from xcorpus import Evaluator, Method, Normalizer, Split, XcError, hookimpl

pytestmark = pytest.mark.usefixtures("toys")
SEEN = []


class Nearest(Method):
    """Chooses the nearest class mean."""

    name, uses_test_audio = "nearest", False

    def fit(self, train, labels):
        return {"means": np.array([train.features[labels == c].mean(0) for c in np.unique(labels)])}

    def predict(self, state, test):
        SEEN.append([test.features, test.speakers])
        return -np.square(test.features[:, None] - state["means"]).sum(axis=2)


@dataclass
class Narrow(Method):
    """Keeps the first columns."""

    name, wraps, uses_test_audio = "narrow", True, False
    statistic: int = 8

    def fit(self, train, labels):
        return {"inner": self.inner.fit(self._narrowed(train), labels)}

    def predict(self, state, test):
        return self.inner.predict(state["inner"], self._narrowed(test))

    def _narrowed(self, clips):
        return clips.with_features(clips.features[:, : self.statistic])


class Late(Method):
    """Sums the scores of each feature set."""

    name, wraps, raw = "late", True, True

    def fit(self, train, labels):
        return {str(n): self.inner.fit(part, labels) for n, part in enumerate(train.parts())}

    def predict(self, state, test):
        answers = (self.inner.predict(state[str(n)], part) for n, part in enumerate(test.parts()))
        return sum(answer.scores for answer in answers)


class Wrong(Nearest):
    """Gives NaN."""

    name = "wrong"

    def predict(self, state, test):
        return np.nan * super().predict(state, test)


class Keeping(Nearest):
    """Keeps what it learns on itself, as an estimator does."""

    name = "keeping"

    def __init__(self):
        self.learnt = {}

    def fit(self, train, labels):
        self.learnt |= super().fit(train, labels)
        return {"nothing": 0}

    def predict(self, state, test):
        return super().predict(self.learnt, test)


class ByRoom(Evaluator):
    """Notes its table."""

    name, columns = "by-room", ("Classroom",)

    def splits(self, utterances):
        SEEN.append(utterances)
        first = (utterances["classroom"] == "1").to_numpy()
        yield Split(("a",), "a", [(np.flatnonzero(first), np.flatnonzero(~first))])


@pytest.fixture(autouse=True)
def _methods(registry):
    hooks = {
        "xcorpus_methods": hookimpl(lambda self: [Nearest(), Narrow(), Late(), Wrong(), Keeping()]),
        "xcorpus_evaluators": hookimpl(lambda self: [ByRoom()]),
    }
    registry.add(type("Plugin", (), hooks)(), "mine", "1")
    SEEN.clear()


@pytest.fixture
def sides(tmp_path):
    train, test = (write_corpus(tmp_path, name, takes=4, blur=0.6) for name in "ab")
    return {"train": train, "test": test, "features": "bands"}


@pytest.mark.filterwarnings("ignore:self.within_class_std_dev_")
def test_it_agrees_with_scikit_learn_and_is_named_in_the_run(sides, tmp_path):
    results = xcorpus.run(**sides, method="nearest", out=tmp_path / "run")
    train, test = (xcorpus.extract(sides[s], features="bands").frame() for s in ("train", "test"))
    x, y = (xcorpus.normalize(t.iloc[:, 3:], t["speaker"]) for t in (train, test))
    expected = NearestCentroid().fit(x, train["emotion"]).predict(y)
    assert results.predictions["prediction"].tolist() == expected.tolist()
    opened = xcorpus.open_run(tmp_path / "run").scores
    assert opened[["method", "algorithm", "classifier"]].to_numpy().tolist() == [
        ["bands, speaker, nearest", "nearest", ""]
    ]
    assert xcorpus.rerun(tmp_path / "run").predictions.equals(results.predictions)


def test_a_repeat_says_when_a_methods_code_has_changed(sides, tmp_path, monkeypatch):
    xcorpus.run(**sides, method="nearest", out=tmp_path / "run")
    predict = Nearest.predict
    assert "differ" not in " ".join(xcorpus.rerun(tmp_path / "run").record.notes)
    monkeypatch.setattr(Nearest, "predict", lambda *given: -predict(*given))
    assert "predictions differ" in " ".join(xcorpus.rerun(tmp_path / "run").record.notes)


def test_what_a_method_keeps_on_itself_belongs_to_one_fit(sides):
    runs = [xcorpus.run(**sides, norm="auto", method=name) for name in ("nearest", "keeping")]
    pd.testing.assert_frame_equal(*(r.predictions.filter(like="score_") for r in runs))


def test_a_setting_cannot_take_over_one_of_the_protocols_own(registry):
    steps = {"name": "odd", "normalize": lambda *_: 0, "statistics": "median"}
    odd = type("Odd", (Normalizer,), steps)()
    with pytest.raises(XcError, match="`statistics` as Literal"):
        registry.add(type("Plugin", (), {"xcorpus_normalizers": hookimpl(lambda self: [odd])})())


def test_a_wrapper_gives_what_the_plain_method_gives_on_those_columns(sides):
    wrapped = xcorpus.run(**sides, method="narrow", settings={"narrow.statistic": 3}, tune=True)
    plain = xcorpus.run(**sides | {"features": "bands[0 1 2]"}, tune=True)
    pd.testing.assert_frame_equal(*(r.predictions.filter(like="score_") for r in (wrapped, plain)))
    assert wrapped.scores["chosen"].equals(plain.scores["chosen"])


def test_a_grid_gives_the_classifiers_flags_only_to_those_that_have_one(sides):
    results = xcorpus.run(**sides, method=["plain", "nearest"], adapt=["none", "coral"])
    names = ["bands, speaker", "bands, speaker, coral", "bands, speaker, nearest"]
    assert results.scores["method"].tolist() == names


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"method": "wrong"}, "'wrong' must give every clip a score.*, no NaN"),
        ({"method": "nearest", "tune": True}, "--tune has no effect"),
        ({"method": "nearest+narrow"}, "wraps nothing"),
        ({"method": "narrow+late"}, "Name it before"),
        ({"method": "regression"}, "is for ratings"),
    ],
)
def test_what_cannot_work_is_refused(sides, flags, message):
    with pytest.raises(XcError, match=message):
        xcorpus.run(**sides, **flags)


def test_test_labels_and_their_order_change_nothing_that_it_sees(sides):
    xcorpus.run(**sides, method="nearest")
    rows = read_rows(sides["test"])
    labels = np.random.default_rng(0).permutation([row["emotion"] for row in rows])
    rows = [row | {"emotion": label} for row, label in zip(rows, labels, strict=True)]
    write_rows(sides["test"], sorted(rows, key=lambda row: row["emotion"]))
    xcorpus.run(**sides, method="nearest")
    for first, second in zip(*SEEN, strict=True):
        np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("method", ["narrow", "late+narrow+nearest"])
def test_a_model_stores_any_method(tmp_path, method):
    *tables, test = write_corpora(tmp_path)
    path = tmp_path / "model.npz"
    xcorpus_models.train(*tables, features="pros+bands", method=method, out=path)
    said = xcorpus_models.predict(path, test)["emotion"].map(xcorpus.emotion_name)
    assert (said == pd.read_csv(test)["emotion"].map(xcorpus.emotion_name)).mean() > 0.6


def test_an_evaluator_gets_the_declared_columns_in_an_order_of_its_own(sides):
    rows = [
        row | {"classroom": str(1 + (row["speaker"] > "a1")), "feeling": row["emotion"]}
        for row in read_rows(sides["train"])
    ]
    write_rows(sides["train"], sorted(rows, key=lambda row: row["emotion"], reverse=True))
    xcorpus.run(sides["train"], features="bands", evaluator="by-room")
    assert not {"feeling", "emotion", "label"} & set(SEEN[0])
    assert SEEN[0]["file"].is_monotonic_increasing


def test_a_normaliser_that_would_lose_a_step_is_refused(registry):
    steps = {"name": "old", "normalize": lambda *_: 0, "refine": lambda *_: 0}
    old = type("Old", (Normalizer,), steps)()
    with pytest.raises(XcError, match=r"`refine`.*Method"):
        registry.add(type("Plugin", (), {"xcorpus_normalizers": hookimpl(lambda self: [old])})())


@pytest.mark.parametrize(
    ("spoil", "shape"),
    [
        (lambda scores: scores.argmax(axis=1), "({n},)"),
        (lambda scores: scores.T, "({k}, {n})"),
        (lambda scores: scores[:, :1], "({n}, 1)"),
    ],
)
def test_a_wrong_shape_is_named(sides, monkeypatch, spoil, shape):
    truth, predict = xcorpus.run(**sides, method="nearest").predictions["truth"], Nearest.predict
    n, k = len(truth), truth.nunique()
    monkeypatch.setattr(Nearest, "predict", lambda *given: spoil(predict(*given)))
    with pytest.raises(XcError) as refusal:
        xcorpus.run(**sides, method="nearest")
    assert str(refusal.value).endswith(f"({n}, {k}), not {shape.format(n=n, k=k)}.")
