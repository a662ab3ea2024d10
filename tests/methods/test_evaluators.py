import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_validate
from sklearn.neighbors import KNeighborsClassifier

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
    """Labels that only the speaker tells cannot be learnt from other speakers."""
    people, folds = within(8)
    numbers = people.astype(int)
    nearest, features, labels = KNeighborsClassifier(1), numbers[:, None], numbers % 2
    assert list(cross_validate(nearest, features, labels, cv=folds)["test_score"]) == [0] * 8
    assert cross_validate(nearest, features, labels, cv=3)["test_score"].mean() > 0.7
