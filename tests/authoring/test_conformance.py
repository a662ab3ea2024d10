import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import RidgeClassifier, SGDClassifier

import toy_plugins
import xcorpus
from corpora import stand_ins
from tones import write_tone
from xcorpus import (
    Classes,
    Classifier,
    Clip,
    Command,
    Corpus,
    Evaluator,
    Exhibit,
    LabelMapping,
    Normalizer,
    Reporter,
    Selector,
    Split,
    Study,
    Task,
    hookimpl,
)
from xcorpus.hooks.specs import KINDS
from xcorpus.testing import check_plugin, examine, write_example_corpus

BUNDLED = sorted(
    {e.name for e in xcorpus.plugins().entries() if e.distribution == "xcorpus"}
    - {"whisper", "w2v-bert"}
)
"""The encoders are checked with their own tests, on models that need no download."""


def class_folders(folder):
    for label in ("angry", "happy"):
        write_tone(folder / label / "1.wav", label)
    return folder


@pytest.mark.parametrize("name", BUNDLED)
def test_every_bundled_plugin_conforms(name, tmp_path):
    builders = stand_ins.BUILDERS | {"table": write_example_corpus, "folder": class_folders}
    data = builders[name](tmp_path) if name in builders else None
    allowed = {"passed"} if data else {"passed", "skipped"}
    findings = examine(name, data, {"folds.column": "partition"})
    assert [finding for finding in findings if finding.status not in allowed] == []


@pytest.mark.parametrize("name", ["emodb", "ravdess", "nemo"])
def test_loaders_conform_on_real_corpora(real_data, name):
    assert {f.status for f in examine(name, real_data / "corpora" / name)} == {"passed"}


def extractor(**methods):
    return "features", type("Broken", (toy_plugins.Bands,), {"__doc__": "Broken."} | methods)()


def component(kind, protocol, **methods):
    return kind, type("Broken", (protocol,), {"__doc__": "Broken."} | methods)()


def padded(self, signals):
    return [self.extract(np.resize(signal, max(map(len, signals)))) for signal in signals]


def by_clip(self, table):
    rows = np.flatnonzero(table["corpus"] == "a")
    return [Split(("a",), "a", [(rows[::2], rows[1::2])])]


def clips(label="joy", times=1, suffix=""):
    def read(self, path, subset):
        files = [file.with_name(file.name + suffix) for file in path.glob("s*.wav")]
        return [Clip(file, "s", label) for file in sorted(files)] * times

    return component("corpus", Corpus, clips=read)


def classifier(make, **more):
    return component("classifier", Classifier, estimator=lambda self, seed: make(), **more)


def study(plan=(), experiments=()):
    methods = dict(plan=lambda *_: plan, experiments=lambda *_: experiments, exhibits=lambda *_: ())
    return component("study", Study, **methods)


def takes_anything(value: int | str): ...


BROKEN = {
    "not distinct values": component(
        "task", Task, problems=lambda *_: [Classes("emotion", ("a", "b"))]
    ),
    "well-separated classes right": classifier(DummyClassifier),
    "Pass `seed`": classifier(SGDClassifier),
    "Invalid parameter": classifier(RidgeClassifier, grid=lambda self, n: [{"alpah": 1}]),
    "no attribute 'pair_margins'": classifier(RidgeClassifier, abilities=["pair_margins"]),
    "ranked noise above": component("selector", Selector, merits=lambda self, x, y: -x.std(0)),
    "it gave array([nan": component(
        "selector", Selector, merits=lambda self, x, y: x.std(0) / x.std(0)
    ),
    "KeyError('UAR')": component("reporter", Reporter, report=lambda self, r, _: r.scores["UAR"]),
    "It wrote results.csv": component(
        "reporter", Reporter, report=lambda self, r, folder: (folder / "results.csv").touch()
    ),
    "lacks the column 'panel'": study(plan=[Exhibit("a", "A", pd.DataFrame(), chart="bars")]),
    "what `xcorpus.declare` returns": study(experiments=[{"norm": "none"}]),
    "Union types": component("command", Command, function=lambda self: takes_anything),
    "that has no labels": component("evaluator", Evaluator, splits=lambda self, t: t["emotion"]),
    "on a second call": extractor(extract=lambda self, x: np.random.default_rng().normal(size=16)),
    "gave nan as 'band0' for silence": extractor(
        extract=lambda self, x: np.full(16, x.max() / x.std())
    ),
    "has 16 names, but gave shape (3,)": extractor(extract=lambda self, x: x[:3]),
    "in a batch": extractor(extract_batch=padded),
    "wrote into the signal": extractor(extract=lambda self, x: np.negative(x, out=x)[:16]),
    "The group 'loud'": extractor(groups=lambda self: ["loud"] * 16),
    "is on both sides": component("evaluator", Evaluator, splits=by_clip),
    "the constant column": component(
        "normalizer", Normalizer, normalize=lambda self, x, *_: x / x.std(0)
    ),
    "order given": component("normalizer", Normalizer, normalize=lambda self, x, *_: np.sort(x, 0)),
    "twice": clips(times=2),
    "36 do not": clips(suffix=".gone"),
    "looks like a code": clips(label="W"),
    "Write 'joy' instead of 'happy'": component("mapping", LabelMapping, emotions={"h": "happy"}),
}


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_plugin_fails_with_a_useful_message(registry, xc, tmp_path, message):
    kind, broken = BROKEN[message]
    type(broken).name = "broken"
    registry.add(type("Plugin", (), {KINDS[kind][0]: hookimpl(lambda self: [broken])})())
    write_example_corpus(tmp_path)
    outcome = xc("check-plugin", "broken", "--data", tmp_path, status=1)
    assert message in outcome.out
    assert "failed" in outcome.err
    with pytest.raises(AssertionError, match=f"{kind} broken"):
        check_plugin("broken", tmp_path)
