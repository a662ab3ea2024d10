import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import xcorpus
from xcorpus_methods.plain.learning import Learner
from xcorpus_methods.selectors.information_gain import information_gain

WEKA = Path("/usr/share/java/weka.jar")


def entropy(labels):
    return stats.entropy(np.bincount(labels), base=2)


def by_recursion(values, labels):
    """Fayyad and Irani's rule, written as their paper states it."""
    halves = [(values <= cut, values > cut) for cut in np.unique(values)[:-1]]
    after = [sum(side.mean() * entropy(labels[side]) for side in pair) for pair in halves]
    if not halves:
        return 0
    best = halves[np.argmin(np.round(after, 9))]
    gain = entropy(labels) - min(after)
    delta = np.log2(3 ** len(set(labels)) - 2) - len(set(labels)) * entropy(labels)
    delta += sum(len(set(labels[side])) * entropy(labels[side]) for side in best)
    if gain <= 1e-9 or gain <= (np.log2(len(halves)) + delta) / len(labels):
        return 0
    return gain + sum(side.mean() * by_recursion(values[side], labels[side]) for side in best)


@given(st.integers(0, 9999), st.integers(2, 80), st.integers(2, 5), st.integers(0, 2))
def test_it_is_the_recursive_definition(seed, n, k, decimals):
    random = np.random.default_rng(seed)
    labels = random.integers(k, size=n)
    features = random.normal(labels[:, None], [0.1, 0.4, 5], (n, 3)).round(decimals)
    features = np.c_[features, np.ones(n)]
    expected = [by_recursion(column, labels) for column in features.T]
    assert information_gain(features, labels) == pytest.approx(expected, abs=1e-8)


def test_a_perfect_feature_has_all_the_entropy_and_ties_go_to_the_earlier_column():
    labels = np.arange(40) % 4
    features = np.c_[np.zeros(40), labels, -labels, labels].astype(np.float32)
    assert list(information_gain(features, labels)) == [0, 2, 2, 2]
    registry = xcorpus.plugins()
    learner = Learner(
        registry.get("classifier", "svm"), registry.get("selector", "information-gain"), 2
    )
    assert list(learner(xcorpus.Side(features, labels, labels), labels).columns) == [1, 2]


@pytest.mark.skipif(not (WEKA.exists() and shutil.which("java")), reason="needs Debian's weka")
def test_it_agrees_with_weka_on_an_arff_file_from_xc_extract(real_data, tmp_path, xc):
    corpus = f"emodb={real_data / 'corpora' / 'emodb'}"
    xc("extract", corpus, "--out", tmp_path / "all.arff")

    def weka(*arguments):
        command = ["java", "-Duser.language=en", "-cp", WEKA, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, check=True
        ).stdout

    # Weka's own Remove filter would round every value to six decimals on saving.
    text = (tmp_path / "all.arff").read_text()
    (tmp_path / "f.arff").write_text(re.sub(r"(?m)^(@attribute \w+ string|'.*?','\d+',)", "", text))
    ranking = weka(
        *"weka.attributeSelection.InfoGainAttributeEval -c 1 -i f.arff".split(),
        *"-s weka.attributeSelection.Ranker".split(),
    )
    theirs = {
        name: float(gain) for gain, name in re.findall(r"^ *([\d.]+) +\d+ (\S+)$", ranking, re.M)
    }
    frame = xcorpus.extract(corpus).frame()
    ours = information_gain(frame.iloc[:, 3:], frame["emotion"])
    assert ours == pytest.approx([theirs[name] for name in frame.columns[3:]], abs=1e-4)
