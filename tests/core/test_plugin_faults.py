"""A plugin's fault is an error that names it, never a number."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

import xcorpus
from tones import write_corpus
from xcorpus import XcError, hookimpl
from xcorpus.hooks.specs import KINDS

FLAGS = {
    "features": dict(features="odd"),
    "normalizer": dict(norm="odd"),
    "evaluator": dict(evaluator="odd"),
    "task": dict(task="odd"),
    "classifier": dict(classifier="odd"),
    "selector": dict(select=2, selector="odd"),
    "adapter": dict(adapt="odd"),
    "reporter": {},
}


def fail(*_):
    raise LookupError("no such thing")


@pytest.fixture
def run_with(toys, tmp_path):
    def run(kind, **methods):
        odd = type("Odd", (KINDS[kind].protocol,), {"name": "odd", "version": "1"} | methods)()
        toys.add(type("Plugin", (), {KINDS[kind].hook: hookimpl(lambda self: [odd])})())
        corpus = f"odd={tmp_path}" if kind == "corpus" else write_corpus(tmp_path, "a")
        flags = {"features": "bands", "jobs": 1, "out": tmp_path / "out"} | FLAGS.get(kind, {})
        return xcorpus.run(corpus, **flags)

    return run


@pytest.mark.parametrize("kind", [*FLAGS, "corpus"])
def test_an_exception_names_its_plugin(run_with, kind):
    with pytest.raises(XcError, match=r"'odd' failed.*no such thing.*test_plugin_faults.py, line"):
        run_with(kind, **dict.fromkeys(KINDS[kind].required, fail))


def test_a_command_s_exception_names_it(toys, xc):
    class Odd(xcorpus.Command):
        name = "odd"

        def function(self):
            return lambda: fail()

        @hookimpl
        def xcorpus_commands(self):
            return [self]

    toys.add(Odd())
    assert "The command 'odd' failed" in xc("odd", status=1).err
    Odd.name = "cache"
    toys.add(Odd(), "stranger")
    assert all(who in xc("cache", status=1).err for who in ("xcorpus", "stranger"))


class NanLabels(RidgeClassifier):
    def predict(self, X):
        return np.full(len(X), np.nan)


class NanScores(RidgeClassifier):
    def decision_function(self, X):
        return np.nan * super().decision_function(X)


class NanMargins(RidgeClassifier):
    def pair_margins(self, X):
        return np.full((len(X), 3), np.nan)


@pytest.mark.parametrize(
    ("kind", "methods"),
    [
        ("selector", dict(merits=lambda self, x, y: np.r_[np.nan, x[0, 1:]])),
        ("adapter", dict(predict=lambda self, learn, a, y, b: np.nan * b.speakers)),
        *(
            ("classifier", dict(estimator=lambda self, seed, make=make: make()))
            for make in (NanLabels, NanScores)
        ),
        ("classifier", dict(estimator=lambda *_: NanMargins(), abilities=["pair_margins"])),
    ],
)
def test_nan_is_an_error(run_with, kind, methods):
    with pytest.raises(XcError, match=f"{kind} 'odd' must.*NaN"):
        run_with(kind, **methods)
