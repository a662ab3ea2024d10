import numpy as np
import pandas as pd
import pytest
import soundfile

from tones import write_rows
from xcorpus_papers import rank_features

pytestmark = pytest.mark.usefixtures("toys")


def corpus(folder, name, telling):
    """Noise, in which angry clips have a tone in the middle of each `telling` 100 Hz band."""
    random, time, rows = np.random.default_rng(ord(name)), np.arange(3200) / 16_000, []
    for number in range(40):
        tones = sum(np.sin(2 * np.pi * (100 * band + 50) * time) for band in telling)
        soundfile.write(
            folder / f"{name}{number}.wav", random.normal(0.1 * (number % 2) * tones, 0.02), 16_000
        )
        rows.append(
            dict(
                file=f"{name}{number}.wav",
                speaker=name + str(number // 10),
                emotion=["neutral", "anger"][number % 2],
            )
        )
    return write_rows(folder / f"{name}.csv", rows)


def test_it_finds_the_features_that_matter_everywhere_and_in_one_corpus(tmp_path, xc):
    corpora = corpus(tmp_path, "a", [2, 7]), corpus(tmp_path, "b", [2, 12])
    flags = "--features bands --set bands.count=20 --select 2".split()
    xc("relevance", *corpora, *flags, "--out", tmp_path / "out")
    best, everywhere, only, groups = (
        pd.read_csv(tmp_path / "out" / f"{n}.csv")
        for n in ("best", "everywhere", "only_one", "groups")
    )
    assert list(best["feature"]) == ["band2", "band7", "band2", "band12"]
    assert list(best["gain"]) == [1] * 4
    assert best["r"].min() > 0.9  # the tones also raise the energy
    assert list(everywhere["feature"]) == ["band2"]
    assert list(only["corpus"] + only["feature"]) == ["aband7", "bband12"]
    assert list(groups["spectral"]) == [2, 2]


def test_the_prosodic_set_correlates_fully_with_itself(tmp_path):
    found = rank_features(corpus(tmp_path, "a", [2]), features="pros", jobs=1)
    assert found.exhibits["best"].table["r"].to_numpy() == pytest.approx(1)
    assert len(found.gains) == 15
