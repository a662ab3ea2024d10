"""`--norm auto`, on synthetic features in which speakers differ as much as classes do."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score as uar

import xcorpus
from xcorpus import Pipeline, Side
from xcorpus.testing.fitting import plain_method

WIDTH = 12
MEANS = np.random.default_rng(0).normal(0, 1, (4, WIDTH))


class Logistic(xcorpus.Classifier):
    name = "logistic"

    def estimator(self, seed):
        return LogisticRegression()


def corpus(counts, seed, corpora=1):
    random, counts = np.random.default_rng(seed), np.array(counts)
    labels = np.concatenate([np.repeat(np.arange(4), own) for own in counts])
    who = np.repeat(np.arange(len(counts)), counts.sum(axis=1))
    features = MEANS[labels] + random.normal(0, 1.3, (len(counts), WIDTH))[who]
    features += random.normal(0, 0.7, features.shape)
    return Side(features.astype(np.float32), who, who % corpora), labels


MIXED, MONOTONE = [[6] * 4] * 40, np.tile(12 * np.eye(4, dtype=int), (10, 1))


def answer(norm, test, train=MIXED, corpora=1, classifier=None):
    normalizer = xcorpus.plugins().get("normalizer", norm)
    method = Pipeline(normalizer, plain_method(classifier=classifier))
    side, labels = corpus(train, 1, corpora)
    fitted = method.fit(method.prepare(side), np.arange(len(labels)), labels)
    return fitted.predict(method.prepare(test))


@pytest.mark.parametrize("given", [{}, {"corpora": 3}, {"classifier": Logistic()}], ids=",".join)
@pytest.mark.parametrize(
    ("counts", "best"), [(MIXED, "speaker"), (MONOTONE, "none")], ids=["mixed", "monotone"]
)
def test_it_follows_the_better_of_the_two(counts, best, given):
    test, labels = corpus(counts, 2)
    scores = {n: uar(labels, answer(n, test, **given).labels) for n in ("none", "speaker", "auto")}
    assert scores[best] - min(scores.values()) > 0.1
    assert scores["auto"] > scores[best] - 0.03


def test_each_speaker_is_judged_by_their_own_clips():
    test, _ = corpus([*MIXED[:10], *MONOTONE[:4]], 2)
    trust = answer("auto", test).trust
    assert trust[test.speakers < 10].mean() > 0.6
    assert trust[test.speakers >= 10].mean() < 0.35


def test_a_clip_without_a_speaker_or_company_is_judged_exactly_as_alone():
    test, _ = corpus(MIXED[:5], 2)
    test.speakers[:4] = -1, -1, 98, 99
    found, alone = answer("auto", test), answer("none", test)
    np.testing.assert_array_equal(found.margins[:4], alone.margins[:4])
    assert found.trust[:4].tolist() == [0] * 4


def test_training_speakers_with_one_class_teach_no_z_scores():
    test, labels = corpus(MIXED, 2)
    only = answer("auto", test, train=MONOTONE)
    np.testing.assert_array_equal(only.labels, answer("none", test, train=MONOTONE).labels)
    assert uar(labels, answer("auto", test, train=[*MONOTONE, *MIXED[:20]]).labels) > 0.93


@pytest.mark.parametrize("norm", ["auto", "speaker-adaptive"])
def test_normalize_refuses_what_needs_a_classifier(norm):
    with pytest.raises(xcorpus.XcError, match="trained classifier"):
        xcorpus.normalize(np.eye(4), [0, 0, 1, 1], norm=norm)


@pytest.mark.parametrize("speakers", [1, 2, 8])
def test_speakers_who_share_one_emotion_are_judged_nearly_as_alone(speakers):
    counts = np.tile(MONOTONE[:4], (4, 1))
    tests = [corpus([own] * speakers, seed) for seed, own in enumerate(counts)]
    scores = {
        norm: np.mean([(answer(norm, test).labels == labels).mean() for test, labels in tests])
        for norm in ("none", "speaker", "auto")
    }
    assert scores["auto"] > scores["none"] - 0.02 > scores["speaker"] + 0.2
