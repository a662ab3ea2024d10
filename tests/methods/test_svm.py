import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from xcorpus import vote
from xcorpus.training.voting import pairs_among
from xcorpus_methods.classifiers.offset_svm import CentredSVM, OffsetSVM, remove_offsets
from xcorpus_methods.classifiers.pairwise_svm import PairwiseSVM


def problem(seed, sizes=(60, 25, 10, 40), width=30, offset=0.0):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = 0.3 * random.normal(size=(len(sizes), width))
    return (offset + centres[labels] + random.normal(size=(len(labels), width))).astype(
        np.float32
    ), labels


@settings(max_examples=40)
@given(st.integers(0, 999), st.sampled_from(["gram", "descent"]), st.sampled_from([0.0, 1.5]))
def test_each_pair_is_libsvm_s_balanced_machine(seed, solver, offset):
    features, labels = problem(seed, offset=offset)
    margins = PairwiseSVM(solver=solver).fit(features, labels).pair_margins(features)
    for column, pair in enumerate(itertools.combinations(range(4), 2)):
        rows = np.isin(labels, pair)
        reference = SVC(kernel="linear", C=1 / 30, class_weight="balanced", tol=1e-6)
        expected = -reference.fit(features[rows], labels[rows]).decision_function(features)
        assert margins[:, column] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("c", [1e-5, 1e-4, 1e-3])
def test_descent_takes_the_middle_where_a_small_c_leaves_the_intercept_open(c):
    features, labels = problem(0, sizes=(60, 25))
    signed = np.where(labels == 0, c * 85 / 120, -c * 85 / 50)  # every clip is at its bound
    products = features @ (signed @ features)
    middle = -(products[labels == 0].max() + products[labels == 1].min()) / 2
    margins = PairwiseSVM(c, "descent").fit(features, labels).pair_margins(features)
    assert margins[:, 0] == pytest.approx(products + middle, abs=1e-3)


@given(st.permutations(list("abcde")))
def test_the_names_of_the_labels_do_not_matter(names):
    features, labels = problem(0, sizes=[20] * 5)
    unseen = np.random.default_rng(1).normal(size=(2000, 30)) / 4  # many tied votes
    expected = np.array(names)[PairwiseSVM().fit(features, labels).predict(unseen)]
    assert (PairwiseSVM().fit(features, np.array(names)[labels]).predict(unseen) == expected).all()


def test_tied_votes_go_to_the_larger_summed_margin_but_votes_come_first():
    margins = np.array([[0.1, -0.2, 0.9], [0.1, 0.1, 50.0]])  # 0 v 1, 0 v 2, 1 v 2
    assert list(vote(margins, 3)) == [1, 0]
    assert list(vote(margins[:, pairs_among(3, [0, 2])], 2)) == [1, 0]


def test_a_rare_class_is_recalled_as_well_as_a_common_one():
    random = np.random.default_rng(0)
    labels = (np.arange(1000) < 60).astype(int)
    machine = PairwiseSVM().fit(random.normal(labels[:, None], 1, (1000, 2)), labels)
    recalls = [(machine.predict(random.normal(k, 1, (2000, 2))) == k).mean() for k in (0, 1)]
    assert recalls == pytest.approx([0.76, 0.76], abs=0.07)  # Φ(√2 / 2)


def test_large_pairs_need_no_gram_matrix(monkeypatch):
    monkeypatch.setattr("xcorpus_methods.classifiers.pairwise_svm.SVC", None)
    features, labels = problem(0, sizes=(2500, 1500), width=60)
    assert (PairwiseSVM().fit(features, labels).predict(features) == labels).mean() > 0.85


def test_offsets_are_removed_and_the_classes_stay():
    random = np.random.default_rng(0)
    groups = np.repeat([0, 1, 2], 200)
    labels = (random.uniform(size=600) < np.array([0.3, 0.5, 0.7])[groups]).astype(int)
    features = (np.c_[labels, 2 * labels] + np.array([[5, 0], [0, 0], [0, -3]])[groups]).astype(
        "f4"
    )
    remove_offsets(features, labels, groups, 1.0)
    np.testing.assert_allclose(
        features - features[labels == 0].mean(0), np.c_[labels, 2 * labels], atol=0.02
    )


def test_a_column_that_tells_only_the_corpus_gets_no_weight():
    random = np.random.default_rng(0)
    corpora = np.repeat([0, 1], 400)
    labels = (random.uniform(size=800) < np.array([0.2, 0.8])[corpora]).astype(int)
    features = np.c_[labels, 3 * corpora] + random.normal(size=(800, 2))
    plain, own = (
        PairwiseSVM().fit(features, labels),
        OffsetSVM().fit(features, labels, corpora, corpora),
    )
    assert (
        abs(own.coef_[0, 1] / own.coef_[0, 0]) < 0.2 < 0.5 < plain.coef_[0, 1] / plain.coef_[0, 0]
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_centred_machine_sums_margins_and_ignores_each_speaker_s_offset(seed):
    features, labels = problem(seed, sizes=(40, 40, 40, 40))
    speakers = np.argsort(np.argsort(labels, kind="stable")) % 4  # ten of each class
    offsets = np.random.default_rng(seed).normal(0, 3, (4, 30)).astype("f4")
    moved = features + (offsets - offsets.mean(axis=0))[speakers]
    margins = OffsetSVM(1 / 60, speaker_share=1).fit(features, labels, speakers, 0 * speakers)
    table = np.zeros((len(labels), 4, 4))
    table[:, *np.triu_indices(4, 1)] = margins.pair_margins(3 * moved)
    centred = CentredSVM(speaker_share=1).fit(moved, labels, speakers, 0 * speakers)
    assert (centred.predict(3 * moved) == (table.sum(2) - table.sum(1)).argmax(axis=1)).all()
