import dataclasses
import types

import numpy as np
import pytest

import xcorpus
from tones import write_corpus
from xcorpus_report.methods.paragraph import methods


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    return write_corpus(folder, "one"), write_corpus(folder, "two", speakers=5)


@pytest.fixture
def run(toys, tables):
    return lambda **flags: xcorpus.run(*tables, **{"features": "bands", "jobs": 1} | flags)


def paragraph(results):
    return methods(results, averaged=False).paragraph


def test_defaults(run):
    text = paragraph(run())
    for phrase in (
        "one (3 speakers, 27 clips) and two (5 speakers, 45 clips)",
        "“bands” (Log energy in bands up to 2 kHz; toys 1; with count set to 16",
        "n / (n + 4)",
        "C = 1 / (number of features)",
        "each fold left out one speaker;",
        "to tell apart were anger, joy and neutral",
        "without its labels, was used by the normaliser “speaker”",
    ):
        assert phrase in text
    for unused in ("selected", "pooled", "McNemar", "adapt", "seed"):
        assert unused not in text


def test_changed_settings(run):
    settings = {"speaker.shrinkage": 0, "speaker.statistics": "task", "svm.c_grid": "0.1,2"}
    settings |= {"within.most_speakers": 4, "within.groups": 2}
    results = run(settings=settings, select=3, tune=True, seed=7, task="arousal")
    text, references = methods(results, averaged=False)
    for phrase in (
        "per speaker, with statistics from clips of the task's classes.",
        "The best 3 features by “information-gain”\N{NO-BREAK SPACE}[1]",
        "C among 0.1, 2, chosen by UAR",
        "one speaker (one) or one of 2 groups of speakers (two)",
        "seed was 7",
        "low and high arousal",
    ):
        assert phrase in text
    assert references[0].startswith("Fayyad")


def test_degraded_audio_and_chosen_columns(run):
    text = paragraph(run(features="bands[0 3 4]", degrade="telephone", evaluator="pairwise"))
    assert "Of bands, 3 chosen features were kept." in text
    assert "each normalised by itself." in text


def test_a_degradation_is_stated_with_its_amount(run):
    text = paragraph(run(degrade="noise:10", augment="reverb:0.3", evaluator="pairwise"))
    assert "10 dB" in text
    assert "0.3 s" in text
    assert "so many" not in text


def test_features_from_a_file_claim_nothing_of_the_audio(run, tables, tmp_path):
    xcorpus.extract(*tables, features="bands", jobs=1).frame().to_parquet(tmp_path / "own.parquet")
    text = paragraph(run(features=str(tmp_path / "own.parquet"), evaluator="pairwise"))
    assert "Clips were described by 16 features that were made elsewhere" in text
    assert "16 kHz" not in text
    assert "room noise" not in text


def test_the_stated_grid_is_the_one_that_is_searched(run, toys):
    searched = sorted(choice["C"] for choice in toys.get("classifier", "svm").grid(1))
    assert searched == [4.0**power for power in range(-3, 4)]
    results = run(tune=True, evaluator="pairwise")
    assert "the powers of four from 1/64 to 64" in paragraph(results)


def test_only_none_keeps_away_from_the_test_audio(run):
    assert "Neither normalisation nor adaptation used" in paragraph(run(norm="none"))
    text, references = methods(run(norm=["none", "corpus"]), averaged=False)
    assert "was used by the normaliser “corpus”." in text
    assert [reference.split()[0] for reference in references] == ["Gillick", "Schuller,"]


def test_a_step_of_only_some_experiments_is_marked(run):
    text = paragraph(xcorpus.combine([run(), run(select=2)]))
    assert "In some evaluations, the best 2 features" in text
    assert text.count("support vector machine") == 1


def test_what_ran_on_one_side_only_is_named(run):
    parts = [run(evaluator="within", norm="corpus", classes="anger,joy")]
    parts.append(run(evaluator="pairwise", norm=["corpus", "none"], classes="anger,joy"))
    text = paragraph(xcorpus.combine(parts))
    assert "Within a corpus, we ran only the normaliser “corpus”." in text
    assert "27 clips, 18 of them scored" in text


def test_a_strangers_components_are_described_as_they_describe_themselves(run, toys):
    @dataclasses.dataclass
    class Centre(xcorpus.Normalizer):
        """Subtracts the mean."""

        name, citation = "centre", "Doe, Centring, 2020"
        share: float = 1.0

        def normalize(self, features, speakers, corpora):
            return features - self.share * features.mean(axis=0)

    class Idle(xcorpus.Adapter):
        """Changes nothing."""

        name, citation = "idle", "Roe, Idling, 2021"

        def predict(self, learn, train, labels, test):
            return learn(train, labels).predict(test.features)

    plugin = types.ModuleType("stranger")
    plugin.xcorpus_normalizers = xcorpus.hookimpl(lambda: [Centre()])
    plugin.xcorpus_adapters = xcorpus.hookimpl(lambda: [Idle()])
    toys.add(plugin, "stranger", "2.1")
    text, references = methods(run(norm="centre", adapt="idle"), averaged=False)
    assert "[1] (Subtracts the mean; stranger 2.1; with share set to 1)" in text
    assert "[2] (Changes nothing; stranger 2.1)" in text
    assert "by the normaliser “centre” and by the adapter “idle”" in text
    assert "z-scored" not in text
    assert references == [Centre.citation, Idle.citation]


def test_whole_methods_are_described_and_own_up_to_the_test_audio(run, toys):
    class Nearest(xcorpus.Method):
        """Chooses the nearest mean."""

        name, uses_test_audio = "nearest", False

        def fit(self, train, labels):
            return {"means": np.array([train.features[labels == c].mean(0) for c in set(labels)])}

        def predict(self, state, test):
            return -np.square(test.features[:, None] - state["means"]).sum(axis=2)

    class Wrapper(xcorpus.Method):
        """Passes everything on."""

        name, wraps = "wrapper", True

        def fit(self, train, labels):
            return self.inner.fit(train, labels)

        def predict(self, state, test):
            return self.inner.predict(state, test)

        def describe_use(self, use):
            return "a thin shell"

    plugin = types.ModuleType("stranger")
    plugin.xcorpus_methods = xcorpus.hookimpl(lambda: [Nearest(), Wrapper()])
    toys.add(plugin, "stranger", "2.1")
    alone = paragraph(run(method="nearest", norm="none"))
    assert "The method was “nearest” (Chooses the nearest mean; stranger 2.1)." in alone
    assert "Neither normalisation nor the method used" in alone
    assert "The method was trained" in alone
    assert "classifier" not in alone
    nested = paragraph(run(method="wrapper+nearest"))
    assert "The method was a thin shell, around “nearest”" in nested
    assert "by the normaliser “speaker” and by the method “wrapper”." in nested
    assert "The method was a thin shell. The classifier was" in paragraph(run(method="wrapper"))
    mixed = paragraph(run(method=["plain", "nearest"]))
    assert "in place of that classifier, the method was “nearest”" in mixed
    assert mixed.count("support vector machine") == 1
