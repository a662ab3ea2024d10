import numpy as np
import pandas as pd
import pytest

import xcorpus
from corpora import stand_ins
from tones import write_corpus
from xcorpus_papers import plan, reproduce

SIX = ["emodb", "des", "enterface", "susas", "avic", "smartkom"]
FOUR = ["anger", "joy", "neutral", "sadness"]


def test_the_dry_run_derives_the_paper_s_counts(xc):
    shown = xc("reproduce", "schuller2010", "--dry-run").out
    assert "23 combinations, 409 subsets" in shown
    assert "1,820 evaluations" in shown
    table = plan("schuller2010")[0].table
    assert list(table.iloc[-1][list("23456")]) == [163, 146, 75, 22, 3]
    assert list(table["all"]) == list(table["paper"])


def test_all_1820_evaluations_run_on_stand_ins(tmp_path, xc):
    corpora = [f"{name}={stand_ins.BUILDERS[name](tmp_path / name)}" for name in SIX]
    shown = xc("reproduce", "schuller2010", *corpora, "--out", tmp_path / "out").out
    results = xcorpus.open_run(tmp_path / "out")
    across = results.scores.query("kind != 'within'")
    assert len(across) == 1820
    assert len(across.groupby(["train", "test"])) == 23
    assert (across.query("task == 'subsets'")["n_classes"].value_counts() / 4).to_dict() == {
        2: 163,
        3: 146,
        4: 75,
        5: 22,
        6: 3,
    }
    assert set(across["test"]) == {"emodb:494", "des", "enterface", "smartkom"}
    assert across["uar"].mean() > across["chance"].mean() + 0.2

    within = results.scores.query("kind == 'within' and task != 'subsets'")
    assert (len(within), set(within["normalizer"])) == (18, {"corpus"})
    names = [exhibit.name for exhibit in results.exhibits]
    assert {*(f"table-{n}" for n in ("i", "ii", "iii", "iv", "v")), "figure-1", "figure-2"} <= set(
        names
    )
    assert "Table V" in shown
    assert "Figure 2" in (tmp_path / "out" / "report.html").read_text()

    by_normalizer = across.pivot_table("uar", ["train", "test", "task", "classes"], "normalizer")
    assert by_normalizer["speaker"].to_numpy() == pytest.approx(
        by_normalizer["speaker-corpus"], abs=0.1
    )
    pairs = by_normalizer[
        [c.count("+") == 1 and t == "subsets" for _, _, t, c in by_normalizer.index]
    ]
    distance = np.linalg.norm(1 - pairs["none"] / pairs.max(axis=1))
    table_v = results.exhibits[names.index("table-v")].table.set_index(
        ["measure", "source", "normalizer"]
    )
    assert table_v["2"]["UAR", "ours", "NN"] == pytest.approx(distance)
    assert table_v["mean"]["UAR", "paper", "SN"] == 0.36


def test_some_of_the_paper_s_corpora_run_what_they_can_and_list_the_rest(tmp_path):
    corpora = [f"{name}={stand_ins.BUILDERS[name](tmp_path / name)}" for name in ("emodb", "avic")]
    covered, combinations = (exhibit.table for exhibit in plan("schuller2010", *corpora))
    assert covered["status"].str.startswith("missing").sum() == 4
    assert list(combinations["train"]) == ["avic", ""]


def test_other_corpora_get_the_same_protocol_and_run_toml_repeats_it(tmp_path):
    a, b = (write_corpus(tmp_path, name, 2, FOUR, takes=2) for name in "ab")
    few = write_corpus(tmp_path, "few", 2, ["anger", "neutral"], takes=2)
    first = reproduce("schuller2010", a, b, few, out=tmp_path / "out", jobs=1)
    across = first.scores.query("kind != 'within'")
    assert set(across["train"] + ">" + across["test"]) == {"a>b", "b>a", "a+few>b", "b+few>a"}
    again = xcorpus.rerun(tmp_path / "out" / "run.toml", jobs=1)
    pd.testing.assert_frame_equal(again.scores, first.scores)
    assert [e.name for e in again.exhibits] == [e.name for e in first.exhibits]
