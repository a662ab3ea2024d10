"""What earlier releases stored opens whole and gives its old figures.

The release that had each format wrote its files in `stored/`, from `synthetic_speech` in /data. The
CSV file beside a model holds what that release predicted with it.
"""

from pathlib import Path

import pandas as pd
import pytest

import xcorpus
import xcorpus_models
from synthetic_speech import write_corpora
from tones import read_rows, write_rows

STORED = Path(__file__).parent.parent / "stored"
RUNS = sorted(path.name for path in STORED.glob("run-format-*"))
MODELS = sorted(path.stem for path in STORED.glob("model-format-*.npz"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_corpora(tmp_path_factory.mktemp("stored"))[0].parent


def assert_holds(found, stored):
    expected = pd.read_csv(stored).dropna(axis=1, how="all")
    found = found[expected.columns]
    pd.testing.assert_frame_equal(
        found.mask(found == ""), expected, check_dtype=False, check_column_type=False
    )


@pytest.mark.parametrize("name", RUNS)
def test_a_run_opens_whole_and_again_after_it_is_saved_anew(name, tmp_path):
    xcorpus.open_run(STORED / name).save(tmp_path)
    for opened in map(xcorpus.open_run, (STORED / name, tmp_path)):
        assert_holds(opened.scores, STORED / name / "results.csv")
        assert_holds(opened.comparisons, STORED / name / "comparisons.csv")
        assert_holds(opened.distances, STORED / name / "distances.csv")
        stored = pd.read_parquet(STORED / name / "predictions.parquet")
        pd.testing.assert_frame_equal(opened.predictions[stored.columns], stored)
        named = xcorpus.method_names(
            opened.scores, without=["keep_pauses" if "format-1" in name else "seed"]
        )
        assert named.tolist() == opened.scores["method"].tolist()
        assert ["+".join(map(str, own)) for own in opened.sides["train_counts"]] == list(
            opened.scores["train_counts"]
        )
    assert "Unweighted average recall" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_folder_that_cannot_be_replaced_says_so_and_is_completed_later(tmp_path, monkeypatch):
    results, replace = xcorpus.open_run(STORED / "run-format-2"), Path.replace

    def held_open(source, target):
        if source != target == tmp_path / "results.csv":  # opened after the check
            raise PermissionError(13, "in use", str(source), None, str(target))
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", held_open)
        with pytest.raises(xcorpus.XcError, match=r"partly replaced.*in use.*results.csv"):
            results.save(tmp_path)
    assert len(xcorpus.open_run(tmp_path).scores) == len(results.scores)


def test_a_run_toml_of_format_1_keeps_pauses_and_gives_its_old_scores(folder, tmp_path):
    stored = STORED / "run-format-1-grid"
    text = (stored / "run.toml").read_text().replace("/data", folder.as_posix())
    (tmp_path / "run.toml").write_text(text)
    again = xcorpus.rerun(tmp_path / "run.toml")
    assert again.scores["keep_pauses"].all()
    assert again.scores["uar"].tolist() == pytest.approx(
        list(pd.read_csv(stored / "results.csv")["uar"])
    )


def test_a_run_of_format_1_is_compared_with_a_new_one_elsewhere(folder, tmp_path):
    new = xcorpus.run(
        *sorted(folder.glob("?.csv")),
        features="pros",
        evaluator="pooled",
        adapt="coral",
        out=tmp_path,
    )
    if (
        new.record.corpora[0].labels_digest
        not in (STORED / "run-format-1-grid/run.toml").read_text()
    ):
        pytest.skip("this machine rounds the synthetic speech differently")
    pairs = xcorpus.compare_runs(STORED / "run-format-1-grid", tmp_path).comparisons
    pairs = pairs[pairs["method_b"].str.match(r"pros, speaker, coral, pros\.version=")]
    assert pairs["n_test"].tolist() == [18] * 12
    assert "pros, speaker, coral, pauses kept, pros.version=2" in set(pairs["method_a"])


@pytest.mark.parametrize("name", MODELS)
def test_a_model_gives_its_old_answers_and_again_after_it_is_saved_anew(
    name, folder, tmp_path, toys
):
    rows = read_rows(folder / "c.csv")
    rows[0]["speaker"] = "heard once"
    table = write_rows(folder / "odd.csv", rows)
    xcorpus_models.save_model(xcorpus_models.load_model(STORED / f"{name}.npz"), tmp_path / "new")
    for model in (STORED / f"{name}.npz", tmp_path / "new"):
        found = xcorpus_models.predict(model, table, folder / "c")
        expected = pd.read_csv(STORED / f"{name}.csv")
        pd.testing.assert_frame_equal(
            found[expected.columns], expected, atol=1e-3, check_dtype=False, check_column_type=False
        )
