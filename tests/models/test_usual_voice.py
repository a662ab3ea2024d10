"""The usual voice, on synthetic features in which each speaker has an offset."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from xcorpus import Moments
from xcorpus_methods.plain.planes import Planes
from xcorpus_models import calibration
from xcorpus_models.priors import Priors
from xcorpus_models.usual_voice import training as usual_voice_training
from xcorpus_models.usual_voice.judging import median_of_others

FOUR = ["anger", "joy", "neutral", "sadness"]
EVERYDAY = Priors.of("everyday", FOUR)
MEANS = 4 * np.eye(4, 20)


def voices(counts, speakers, seed):
    random = np.random.default_rng(seed)
    labels = np.tile(np.repeat(range(4), counts), speakers)
    who = np.repeat(range(speakers), sum(counts))
    offsets = random.normal(0, 1.4, (speakers, 20))[who]
    return (
        (MEANS[labels] + offsets + random.normal(0, 0.7, offsets.shape)).astype("f4"),
        labels,
        who,
    )


@pytest.fixture(scope="module")
def fitted():
    sources = [voices(c, 40, n) for n, c in enumerate([[5] * 4] * 3 + [[0, 0, 5, 0]] * 2)]
    columns = [(x, x + 0.1, y, who + 100 * n, 0 * y + n) for n, (x, y, who) in enumerate(sources)]
    material = usual_voice_training.Material(*map(np.concatenate, zip(*columns, strict=True)))
    return usual_voice_training.fit(material, FOUR)


def judged(fitted, features, speakers, priors=EVERYDAY):
    arrays, scaled = fitted.alone.arrays, features.copy()
    Moments(*arrays["scaling"]).standardize(scaled, out=scaled)
    planes = Planes(arrays["weights"], arrays["intercepts"])
    evidence = calibration.evidence(planes.pair_margins(scaled), planes.predict(scaled), 4)
    lone = calibration.probabilities(evidence, fitted.alone.factors)
    return fitted.usual_voice.judge(features, speakers, lone, priors)[0]


@given(arrays(float, st.tuples(st.integers(2, 9), st.just(3)), elements=st.integers(-3, 3)))
def test_the_median_of_the_others(rows):
    expected = [np.median(np.delete(rows, at, axis=0), axis=0) for at in range(len(rows))]
    np.testing.assert_array_equal(median_of_others(rows), expected)


def test_lone_probabilities_mean_what_they_say(fitted):
    features, labels, who = voices([1, 1, 4, 1], 1000, 9)
    shares = judged(fitted, features, 0 * who - 1)
    assert shares.max(axis=1).mean() == pytest.approx((shares.argmax(1) == labels).mean(), abs=0.04)


def test_a_speaker_s_other_clips_take_their_offset_away(fitted):
    features, labels, who = voices([1, 1, 10, 1], 200, 9)
    alone, together = (
        judged(fitted, features, ids).argmax(1) == labels for ids in (0 * who - 1, who)
    )
    assert together[labels != 2].mean() > alone[labels != 2].mean() + 0.1
    assert together[labels == 2].mean() > 0.9


def test_someone_who_is_angry_throughout_is_angry(fitted):
    features, _, who = voices([13, 0, 0, 0], 200, 9)
    named = judged(fitted, features, who)
    assert (named.argmax(axis=1) == 0).mean() > 0.75
    written = judged(fitted, features, who, Priors.of({"neutral": 4 / 7}, FOUR))
    np.testing.assert_allclose(written, named)


def test_speakers_and_the_order_of_rows_do_not_affect_each_other(fitted):
    features, _, who = voices([1, 1, 3, 1], 5, 9)
    who[0], who[1] = -1, 7
    shares, order = judged(fitted, features, who), np.random.default_rng(0).permutation(len(who))
    np.testing.assert_allclose(judged(fitted, features[order], who[order]), shares[order])
    np.testing.assert_allclose(judged(fitted, features[who == 3], who[who == 3]), shares[who == 3])
    np.testing.assert_allclose(judged(fitted, features[:2], np.array([-1, -1])), shares[:2])
    assert shares.sum(axis=1) == pytest.approx(1)
    assert not judged(fitted, features, who, Priors.of("joy=0", FOUR))[:, 1].any()


@pytest.mark.parametrize("text", ["equal", "anger=0.3,neutral=0.4"])
def test_without_evidence_the_answer_is_the_priors(fitted, text):
    voice, priors = fitted.usual_voice, Priors.of(text, FOUR)
    deaf = voice._replace(difference=0 * voice.difference, voice=0 * voice.voice)
    features, _, who = voices([1, 1, 10, 1], 1, 9)
    shares = deaf.judge(features, who, np.full((13, 4), 0.25), priors)[0]
    np.testing.assert_allclose(shares, np.tile(priors.shares, (13, 1)))
