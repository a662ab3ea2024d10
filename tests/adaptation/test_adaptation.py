"""The adapters and `speaker-adaptive`, on synthetic features with known classes and speakers."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score as uar

import tones
import xcorpus
from xcorpus import Pipeline, Side, XcError
from xcorpus.testing.fitting import plain_method
from xcorpus_methods.adapters import coral, instance_selection, self_training
from xcorpus_methods.normalizers import class_mixture

ADAPTERS = ["self-training", "skewed-self-training", "auto-self-training"]
ADAPTERS += ["coral", "instance-selection"]
WIDTH = 40
MEANS = np.random.default_rng(0).normal(0, 0.8, (4, WIDTH))
EVEN = (10, 10, 10, 10)


def corpus(counts=EVEN, speakers=6, seed=1, means=MEANS):
    """Raw features: a class's mean, a speaker's offset, and noise. `counts` is per speaker."""
    random = np.random.default_rng(seed)
    counts = np.broadcast_to(counts, (speakers, len(means)))
    labels = np.concatenate([np.repeat(np.arange(len(means)), own) for own in counts])
    who = np.repeat(np.arange(speakers), counts.sum(axis=1))
    offsets = random.normal(0, 1, (speakers, WIDTH))
    features = means[labels] + offsets[who] + random.normal(size=(len(labels), WIDTH))
    return Side(features.astype(np.float32), who, np.zeros_like(who)), labels


def get(kind, name):
    return xcorpus.plugins().get(kind, name)


def predict(test, norm="speaker", adapt=None, names=(0, 1, 2, 3), classifier=None, seed=0):
    plain = plain_method(seed, classifier=classifier, adapter=adapt and get("adapter", adapt))
    method = Pipeline(get("normalizer", norm), plain)
    train, labels = corpus(seed=0)
    fitted = method.fit(method.prepare(train), np.arange(len(labels)), np.array(names)[labels])
    return fitted.predict(method.prepare(test)).labels


class Marginless(xcorpus.Classifier):
    name = "marginless"

    def estimator(self, seed):
        return RidgeClassifier()


@pytest.mark.parametrize("large", range(4))
def test_any_class_may_be_the_large_one(large):
    test, labels = corpus(np.roll([36, 3, 3, 3], large))
    plain, adaptive = predict(test), predict(test, "speaker-adaptive")
    assert (plain[labels == large] == large).mean() < 0.7
    assert (adaptive[labels == large] == large).mean() > 0.97
    assert uar(labels, adaptive) > 0.95
    assert uar(labels, predict(test, "speaker-adaptive", "self-training")) > 0.95


@pytest.mark.parametrize("large", range(4))
@pytest.mark.parametrize("adapter", ["skewed-self-training", "auto-self-training"])
def test_self_training_can_keep_a_large_class_that_z_scores_have_cut_up(large, adapter):
    test, labels = corpus(np.roll([36, 3, 3, 3], large))
    predicted = predict(test, adapt=adapter)
    assert (predicted[labels == large] == large).mean() > 0.97
    assert uar(labels, predicted) > 0.9


def test_even_classes_lose_nothing():
    test, labels = corpus()
    assert uar(labels, predict(test, "speaker-adaptive")) >= uar(labels, predict(test)) - 0.01


def test_each_speaker_may_have_a_mix_of_their_own():
    test, labels = corpus([np.roll([28, 4, 4, 4], speaker) for speaker in range(6)])
    assert (predict(test) == labels).mean() < 0.9
    assert (predict(test, "speaker-adaptive") == labels).mean() > 0.97


def test_a_class_may_be_absent():
    test, labels = corpus((30, 5, 5, 0))
    assert (predict(test, "speaker-adaptive", "self-training") == labels).mean() > 0.95


def test_the_mixture_recovers_known_shares_and_scale():
    random, means = np.random.default_rng(0), np.array([[1.0, 0], [-1, 1], [-1, -1]])
    labels = random.choice(3, 3000, p=[0.1, 0.75, 0.15])
    points = 0.6 * means[labels] + random.normal(5, 0.25, (3000, 2))
    mixture = class_mixture.fit_mixture(points, means, lambda x: 0 * x + x.mean(axis=0))
    np.testing.assert_allclose(mixture.memberships.mean(0), np.bincount(labels) / 3000, atol=0.01)
    assert mixture.scale == pytest.approx(0.6, rel=0.03)


def test_test_corpora_are_corrected_apart():
    (first, _), (second, _) = corpus((30, 3, 3, 3)), corpus((3, 3, 30, 3), seed=2)
    both = Side(*map(np.concatenate, zip(first, second, strict=True)))
    both.corpora[len(first.corpora) :] = 1
    apart = [predict(side, "speaker-adaptive") for side in (first, second)]
    np.testing.assert_array_equal(predict(both, "speaker-adaptive"), np.concatenate(apart))


def other_corpus(**keywords):
    """Its classes differ mostly in directions that the training corpus does not know."""
    means = 0.35 * MEANS + np.random.default_rng(5).normal(0, 0.6, MEANS.shape)
    return corpus(means=means, **keywords)


@pytest.mark.parametrize("classifier", [None, Marginless()])
def test_self_training_learns_the_test_corpus(classifier):
    test, labels = other_corpus(speakers=10)
    assert uar(labels, predict(test, classifier=classifier)) < 0.8
    assert uar(labels, predict(test, adapt="self-training", classifier=classifier)) > 0.88


def test_a_sample_teaches_the_rest(monkeypatch):
    monkeypatch.setattr(self_training, "MOST_TEACHERS", 300)
    test, labels = other_corpus(speakers=50)
    assert uar(labels, predict(test, adapt="self-training")) > uar(labels, predict(test)) + 0.1


def test_coral_equals_its_formula():
    random = np.random.default_rng(0)
    train, test = (random.normal(size=(n, 6)) @ random.normal(size=(6, 6)) + 1 for n in (50, 4))
    source, target = (np.cov(rows.T) + 0.5 * np.eye(6) for rows in (train, test))
    centred = train - train.mean(axis=0)
    expected = centred @ linalg.inv(linalg.sqrtm(source)) @ linalg.sqrtm(target) + train.mean(0)
    moved = coral.aligned(train.astype(np.float32), test.astype(np.float32), 0.5, rank=6)
    np.testing.assert_allclose(moved, expected, atol=1e-4)


def test_instance_selection_keeps_the_nearest_of_each_class():
    angles = np.radians([80, 10, 170, 20, 100, 150, 120])
    train = np.column_stack([np.cos(angles), np.sin(angles)]) * np.arange(1, 8)[:, None]
    labels, test = np.array([0, 0, 0, 0, 1, 1, 1]), np.array([[3.0, 0]])
    assert instance_selection.nearest_rows(train, labels, test, 0.5).tolist() == [1, 3, 4, 6]


@pytest.mark.parametrize("adapt", [None, *ADAPTERS])
@settings(max_examples=8)
@given(names=st.permutations([3, 5, 8, 9]), counts=st.tuples(*[st.integers(1, 12)] * 4))
def test_class_names_do_not_matter(adapt, names, counts):
    test, _ = other_corpus(counts=counts)
    renamed = predict(test, "speaker-adaptive", adapt, names)
    np.testing.assert_array_equal(
        renamed, np.array(names)[predict(test, "speaker-adaptive", adapt)]
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("adapt", [None, *ADAPTERS])
def test_odd_test_sides(adapt):
    one_speaker, labels = corpus(speakers=1)
    nameless = one_speaker._replace(speakers=one_speaker.speakers - 1)
    one_clip = Side(*(part[:1] for part in one_speaker))
    copies = one_speaker._replace(features=np.ones_like(one_speaker.features))
    one_clip_each = one_speaker._replace(speakers=np.arange(len(labels)))
    for side in (one_speaker, nameless, one_clip_each):
        assert uar(labels, predict(side, "speaker-adaptive", adapt)) > 0.85
    assert predict(one_clip, "speaker-adaptive", adapt).shape == (1,)
    assert len(set(predict(copies, "speaker-adaptive", adapt))) == 1
    assert set(predict(one_speaker, "speaker-adaptive", adapt, names=(7, 7, 7, 7))) == {7}


@pytest.mark.parametrize("adapt", ADAPTERS)
def test_100_000_clips_need_no_matrix_of_all_pairs(adapt):
    test, labels = corpus((250,) * 4, speakers=100)
    tracemalloc.start()
    try:
        norm = "speaker-adaptive" if adapt == "coral" else "speaker"
        predicted, peak = predict(test, norm, adapt), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 500e6
    assert uar(labels, predicted) > 0.95


def test_a_classifier_without_margins_is_refined_by_its_scores():
    test, labels = corpus()
    assert uar(labels, predict(test, "speaker-adaptive", classifier=Marginless())) > 0.9


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("self-training", "penalty"),
        ("self-training", "rounds"),
        ("coral", "regularization"),
        ("coral", "rank"),
        ("instance-selection", "keep"),
    ],
)
def test_a_setting_of_zero_is_refused(name, key):
    with pytest.raises(XcError, match=f"{name}.{key}"):
        replace(get("adapter", name), **{key: 0})


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adaptation")
    return [tones.write_corpus(folder, name, takes=4, blur=0.25) for name in ("one", "two")]


def predictions(tables, **flags):
    train, test = tables
    flags = dict(features="bands", norm="speaker-adaptive", jobs=1) | flags
    return xcorpus.run(train=train, test=test, **flags).predictions


@pytest.mark.parametrize("adapt", ADAPTERS)
def test_the_seed_decides_an_adapter_s_sample(adapt, monkeypatch):
    monkeypatch.setattr(self_training, "MOST_TEACHERS", 30)
    monkeypatch.setattr(coral, "_MOST_ROWS", 30)
    monkeypatch.setattr(instance_selection, "_MOST_TEST_ROWS", 5)
    test, _ = other_corpus()
    first, again, other = (predict(test, adapt=adapt, seed=seed).tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_each_subset_is_refined_on_its_own(toys, tables):
    subsets = predictions(tables, task="subsets")
    for classes, together in subsets.groupby("classes", observed=True):
        alone = predictions(tables, classes=classes.split("+"))
        assert together["prediction"].tolist() == alone["prediction"].tolist()


def test_within_a_corpus_with_selection_whatever_the_jobs(toys, tables):
    flags = dict(features="bands", norm="speaker-adaptive", adapt="self-training", select=8)
    one, two = (xcorpus.run(*tables, **flags, jobs=jobs) for jobs in (1, 2))
    assert one.predictions.equals(two.predictions)
    assert one.scores["uar"].mean() > 0.5
