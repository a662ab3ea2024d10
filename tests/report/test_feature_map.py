import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

import xcorpus
import xcorpus_report
from report.made_up import Page
from tones import write_corpus
from xcorpus import XcError


@pytest.fixture
def tables(tmp_path, toys):
    tables = [write_corpus(tmp_path / "corpora", name, speakers=5, takes=4) for name in "ab"]
    for file in (tmp_path / "corpora/b").iterdir():  # a quieter recorder
        soundfile.write(file, soundfile.read(file)[0] / 20, 16_000, "FLOAT")
    return tables


def run(tables, out, **settings):
    settings = {f"report.{key}": value for key, value in settings.items()}
    flags = dict(features="bands", norm="corpus", evaluator="pairwise", keep_pauses=True, jobs=1)
    return xcorpus.run(*tables, **flags, settings=settings, out=out)


def test_the_map_shows_what_normalisation_removes(tables, tmp_path):
    run(tables, tmp_path / "out", map="true")
    points, scores = xcorpus_report.feature_map(xcorpus.open_run(tmp_path / "out"))
    assert pd.read_csv(tmp_path / "out/map.csv")["x"].tolist() == pytest.approx(
        points["x"].tolist()
    )
    linear = scores.query("probe == 'linear'").set_index(["normalizer", "told"])["score"]
    assert linear["none", "corpus"] > 0.95 > 0.65 > linear["corpus", "corpus"]
    assert linear["corpus", "class"] > 0.9

    features = xcorpus.extract(*tables, features="bands", keep_pauses=True, jobs=1)
    matrix = features.matrix.astype(float)
    left, sizes, _ = np.linalg.svd((matrix - matrix.mean(0)) / matrix.std(0), full_matrices=False)
    before = (
        points.query("normalizer == 'none'")
        .set_index("clip")
        .loc[features.corpora.utterances["clip"]]
    )
    assert abs(before[["x", "y"]].to_numpy()) == pytest.approx(abs(left * sizes)[:, :2], abs=1e-4)
    page = Page(tmp_path / "out")
    assert "The map shows the standardised features" in page.text
    assert (tmp_path / "out/figures/map.pdf").exists()
    assert (
        f"{100 * linear['none', 'corpus']:.1f} (" in (tmp_path / "out/tables/map.tex").read_text()
    )


def test_the_map_is_made_only_on_request_and_a_report_survives_without_the_audio(tables, tmp_path):
    results = run(tables, tmp_path / "plain")
    assert not list((tmp_path / "plain").rglob("map*"))
    assert len(xcorpus_report.map_figure(results, "tsne").axes) == 4
    with pytest.raises(XcError, match="no effect without"):
        run(tables, None, projection="tsne")
    results = run(tables, None, map=True)
    tables[0].write_text(tables[0].read_text().replace("anger", "fear"))
    with pytest.raises(XcError, match="have changed since"):
        xcorpus_report.feature_map(results)
    shutil.rmtree(tmp_path / "corpora")
    xcorpus_report.write_report(results, tmp_path / "later")
    assert "The map could not be drawn." in Page(tmp_path / "later").text
