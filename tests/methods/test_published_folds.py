"""Folds from a column or from EmoBox's files, and columns that are kept apart."""

import json

import numpy as np
import pytest

import xcorpus
from tones import read_rows, write_corpus, write_rows
from xcorpus import XcError

pytestmark = pytest.mark.usefixtures("toys")


def run(table, evaluator="folds", apart=None, **settings):
    settings = {f"folds.{key}": value for key, value in settings.items()}
    flags = dict(evaluator=evaluator, apart=apart, settings=settings)
    return xcorpus.run(table, features="bands", jobs=1, **flags)


def noted(results, words):
    return any(words in note for note in results.record.notes)


@pytest.fixture
def table(tmp_path):
    """Four speakers, with a take of each class in each of three folds."""
    path = write_corpus(tmp_path, "a", 4, blur=0.3)
    return write_rows(path, [row | {"fold": n % 3 + 1} for n, row in enumerate(read_rows(path))])


def write_emobox(folder, rows, suffix=".jsonl", tested=lambda row, n: row["fold"] == str(n)):
    for n in (1, 2, 3):
        (folder / f"fold_{n}").mkdir(parents=True, exist_ok=True)
        for side in ("train", "test"):
            records = [
                {"key": row["file"], "wav": f"downloads/{row['file']}", "emo": "x", "channel": 1}
                for row in rows
                if tested(row, n) == (side == "test")
            ]
            text = "\n".join(map(json.dumps, records))
            if suffix == ".json":
                text = json.dumps({record["key"]: record for record in records})
            (folder / f"fold_{n}" / f"a_{side}_fold_{n}{suffix}").write_text(text)
    return str(folder)


def test_speakers_stay_apart_unless_the_published_score_is_asked_for(table):
    results = run(table)
    assert results.scores[["split", "folds"]].to_numpy().tolist() == [["folds", 12]]
    assert noted(results, "4 of the 4 test speakers on both sides")
    assert noted(results, "folds.as_published=true")


def test_the_published_score_is_that_of_the_folds_and_stands_beside_the_other(table):
    results = run(table, as_published=True)
    assert results.scores["split"].tolist() == ["folds", "folds as published"]
    features = xcorpus.extract(table, features="bands", jobs=1)
    method = xcorpus.Method.of(xcorpus.declare(table), features.feature_set)
    labels, names = features.about()["emotion"].factorize(sort=True)
    clips, expected = method.prepare(features.side()), np.zeros(36, int)
    for fold in range(3):
        train, test = np.flatnonzero(np.arange(36) % 3 != fold), np.arange(fold, 36, 3)
        expected[test] = method.fit(clips, train, labels[train]).predict(clips, test).labels
    said = results.predictions.query("evaluation == 1")["prediction"]
    assert said.tolist() == names[expected].tolist()


def test_folds_of_speakers_are_said_to_be_sound(table):
    results = run(table, column="speaker")
    assert noted(results, "no speaker on both sides")
    assert results.scores["uar"].item() == run(table, "within").scores["uar"].item()


def test_a_column_of_train_and_test_is_one_fold(table):
    parts = {"1": "train", "2": "valid", "3": "Test"}
    write_rows(table, [row | {"fold": parts[row["fold"]]} for row in read_rows(table)])
    score = run(table, as_published=True).scores.iloc[1]
    assert score[["folds", "n_train", "n_test"]].tolist() == [1, 12, 12]


@pytest.mark.parametrize("suffix", [".jsonl", ".json"])
def test_emobox_s_files_give_what_the_column_gives(table, tmp_path, suffix):
    rows = [*read_rows(table), {"file": "a/lost.wav", "fold": "1"}]
    results = run(table, emobox=write_emobox(tmp_path / "box", rows, suffix), as_published=True)
    assert results.predictions.equals(run(table, as_published=True).predictions)
    assert noted(results, "such as downloads/a/lost.wav")


def test_folds_that_test_a_clip_twice_are_scored_apart(table, tmp_path):
    box = write_emobox(tmp_path / "box", read_rows(table), tested=lambda row, n: row["fold"] == "1")
    assert run(table, emobox=box).scores["split"].tolist() == ["fold 1", "fold 2", "fold 3"]


def test_a_repeated_run_notices_other_folds(table, tmp_path):
    run(table, emobox=write_emobox(tmp_path / "box", read_rows(table))).save(tmp_path / "run")
    write_emobox(tmp_path / "box", read_rows(table)[1:])
    assert noted(xcorpus.rerun(tmp_path / "run", jobs=1), "the evaluator 'folds'")


def test_faulty_folds_are_refused(table, tmp_path):
    with pytest.raises(XcError, match="no column 'round'"):
        run(table, column="round")
    with pytest.raises(XcError, match="may not see the labels"):
        run(table, column="emotion")
    with pytest.raises(XcError, match="has no files such as"):
        run(table, emobox=str(tmp_path / "nowhere"))
    box = write_emobox(tmp_path / "box", [r | {"file": "x" + r["fold"]} for r in read_rows(table)])
    with pytest.raises(XcError, match="No corpus is left"):
        run(table, emobox=box)
    (file := tmp_path / "box/fold_2/a_test_fold_2.jsonl").write_text('{"wav": ')
    with pytest.raises(XcError, match="is not a fold file"):
        run(table, emobox=box)
    file.unlink()
    with pytest.raises(XcError, match="lacks the test file of fold 2"):
        run(table, emobox=box)


def test_apart_says_what_it_does_and_where_it_cannot(table, tmp_path):
    assert noted(run(table, "within", "fold"), "12 folds. Each trains on 18 of the 36")
    across = xcorpus.run(
        train=table, test=write_corpus(tmp_path, "b"), features="bands", apart="fold"
    )
    assert noted(across, "--apart changes nothing")
    write_rows(table, [read_rows(table)[0] | {"fold": ""}, *read_rows(table)[1:]])
    assert noted(run(table, "within", "fold"), "1 clips have no fold")
    with pytest.raises(XcError, match="would split by the labels"):
        run(table, "within", "emotion")
