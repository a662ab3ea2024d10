import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import xcorpus


def normalizer(name, **settings):
    return xcorpus.Components({f"{name}.{k}": v for k, v in settings.items()}).get(
        "normalizer", name
    )


@st.composite
def data(draw, fewest=1):
    sizes = draw(st.lists(st.integers(fewest, 70), min_size=4, max_size=7))
    random = np.random.default_rng(draw(st.integers(0, 99)))
    people = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    features = random.normal(100 * people[:, None], [1, 10, 1000], (len(people), 3))
    return features.astype(np.float32), people // 2, people % 2  # ids repeat between corpora


@given(data())
def test_speaker_statistics_are_shrunk_towards_the_corpus(case):
    features, speakers, corpora = case
    table = pd.DataFrame(features.astype(float))
    own, whole = table.groupby([corpora, speakers]), table.groupby(corpora)
    weight = own.transform("count") / (own.transform("count") + 4)
    mean = weight * own.transform("mean") + (1 - weight) * whole.transform("mean")
    variance = weight * own.transform("var", ddof=0) + (1 - weight) * whole.transform("var", ddof=0)
    found = normalizer("speaker").normalize(features, speakers, corpora)
    assert found == pytest.approx(((table - mean) / np.sqrt(variance)).to_numpy(), abs=1e-4)


@given(data(fewest=5))
def test_the_papers_z_scores(case):
    features, speakers, corpora = case
    table = pd.DataFrame(features.astype(float))
    by_speaker = table.groupby([corpora, speakers]).transform(stats.zscore).to_numpy()
    for name in ("speaker", "speaker-corpus"):
        found = normalizer(name, shrinkage=0).normalize(features, speakers, corpora)
        assert found == pytest.approx(by_speaker, abs=1e-4)
    by_corpus = table.groupby(corpora).transform(stats.zscore).to_numpy()
    assert normalizer("corpus").normalize(features, speakers, corpora) == pytest.approx(
        by_corpus, abs=1e-4
    )


@pytest.mark.parametrize("name", ["speaker", "corpus", "speaker-corpus"])
def test_a_constant_column_becomes_zero_and_data_frames_serve(name):
    table = pd.DataFrame({"zero": 0.0, "tenth": 0.1, "large": 1e12, "varies": np.arange(7.0)})
    found = normalizer(name).normalize(table, pd.Series(list("aaabbbc")), ["x"] * 7)
    assert not found[:, :3].any()
    assert found[-1, 3] > 0  # a speaker with one clip keeps its information
