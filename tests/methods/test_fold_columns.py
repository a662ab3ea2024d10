"""A column of folds that names partitions, or has gaps."""

import pytest

import xcorpus
from tones import read_rows, write_corpus, write_rows

pytestmark = pytest.mark.usefixtures("toys")


def run(tmp_path, *folds):
    """Each of four speakers has nine clips, all in one of `folds`."""
    path = write_corpus(tmp_path, "a", 4, blur=0.3)
    write_rows(path, [row | {"fold": folds[int(row["speaker"][1])]} for row in read_rows(path)])
    return xcorpus.run(path, features="bands", evaluator="folds", jobs=1)


def test_train_is_never_tested_and_empty_folds_are_counted(tmp_path):
    results = run(tmp_path, "train", "train", "dev", "")
    assert results.scores[["split", "folds", "n_test"]].values.tolist() == [["folds dev", 1, 9]]
    assert any("neither train nor test on 9 of" in note for note in results.record.notes)


def test_train_beside_unknown_parts_is_refused(tmp_path):
    with pytest.raises(xcorpus.XcError, match="neither test nor dev"):
        run(tmp_path, "train", "train", "rest", "rest")
