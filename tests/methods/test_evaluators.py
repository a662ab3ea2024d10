import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_validate

import xcorpus


def within(n_speakers):
    people = np.repeat(np.arange(n_speakers), 2 + np.arange(n_speakers) % 5)
    table = pd.DataFrame({"corpus": "a", "person": people.astype(str)}).sample(
        frac=1, random_state=0
    )
    (split,) = xcorpus.plugins().get("evaluator", "within").splits(table)
    return table["person"].to_numpy(), split.folds


@pytest.mark.parametrize(("n_speakers", "n_folds"), [(2, 2), (30, 30), (31, 10), (200, 10)])
def test_within_leaves_out_a_speaker_or_a_tenth_of_them(n_speakers, n_folds):
    people, folds = within(n_speakers)
    assert len(folds) == n_folds
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(people)))
    for train, test in folds:
        assert not set(people[train]) & set(people[test])
        assert len(train) + len(test) == len(people)
    assert np.ptp([len(test) for _, test in folds]) <= 4


def test_folds_serve_scikit_learn():
    people, folds = within(5)
    labels = np.zeros(len(people))
    scores = cross_validate(DummyClassifier(), labels[:, None], labels, cv=folds)
    assert list(scores["test_score"]) == [1] * 5
