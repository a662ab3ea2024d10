"""Near copies of the labels are found, and honest features are not."""

import numpy as np
import pandas as pd
import pytest

from xcorpus import RATINGS
from xcorpus_formats.features.outside.label_leaks import columns_of_labels


@pytest.mark.parametrize("seed", range(5))
def test_only_near_copies_count_as_labels(seed):
    random = np.random.default_rng(seed)
    codes, ratings = np.arange(120) % 4, random.uniform(1, 5, 120)
    clips = pd.DataFrame({"corpus": "a", "emotion": codes.astype(str), min(RATINGS): ratings})
    wrong = np.isin(np.arange(120), random.choice(120, 3))
    copies = [(codes + wrong) % 4, (codes == 1) ^ wrong, np.where(wrong, 0, ratings / 5)]
    honest = [
        codes + random.normal(0, 0.01, 120),
        ratings + random.normal(0, 0.2, 120),
        np.maximum(random.normal(3 * (codes == 0) - 2, 1), 0),
        random.poisson(1 + codes),
        wrong,
        np.ones(120),
        *random.integers(2, size=(500, 120)),
    ]
    matrix = np.column_stack([*copies, *honest]).astype(np.float32)
    assert columns_of_labels(matrix, clips).tolist() == [0, 1, 2]
