import io
from pathlib import Path

import pandas as pd
import pytest

from tones import read_rows, write_corpus, write_rows
from xcorpus.cli.app import main

pytestmark = pytest.mark.usefixtures("toys")


@pytest.fixture(autouse=True)
def _corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path, "a", blur=0.3)
    write_corpus(tmp_path, "b", blur=0.3)


def test_a_run_closes_with_the_table_intervals_and_chance(xc):
    outcome = xc("run", "a.csv", "b.csv", "--features", "bands", "--out", "out")
    row = pd.read_csv("out/results.csv").query("train == 'a' and test == 'b'").iloc[0]
    line = next(line for line in outcome.out.splitlines() if line.startswith("a "))
    assert line.endswith(f"{100 * row.uar:.1f} ({100 * row.uar_low:.1f}–{100 * row.uar_high:.1f})")
    assert "Chance: 33.3" in outcome.out
    assert "Evaluating" in outcome.err
    assert "Evaluating" not in outcome.out


def test_a_grid_shows_distances_comparisons_and_sizes(xc):
    flags = "--features bands --norm none --norm speaker --task subsets --task arousal --out out"
    shown = xc("run", "a.csv", "b.csv", *flags.split()).out
    assert len(pd.read_csv("out/results.csv")) == 4 * 2 * (4 + 1)
    for title in ("Distance to maximum", "Paired comparisons", "by number of classes"):
        assert title in shown


def test_earlier_runs_can_be_compared(xc):
    xc("run", "a.csv", "--features", "bands", "--out", "all")
    xc("run", "a.csv", "--features", "bands", "--select", "1", "--out", "one")
    xc("compare", "all", "one", "--out", "both")
    uars = [pd.read_csv(f"{name}/results.csv")["uar"].item() for name in ("all", "one")]
    row = pd.read_csv("both/comparisons.csv").iloc[0]
    assert row["method_b"] == "bands, speaker, select 1"
    assert row["difference"] == pytest.approx(uars[1] - uars[0])

    assert "differ in their method" in xc("compare", "all", "all", "--out", "x", status=1).err
    write_rows(Path("a.csv"), read_rows(Path("a.csv"))[1:])
    xc("run", "a.csv", "--features", "bands", "--norm", "none", "--out", "fewer")
    assert "other clips" in xc("compare", "all", "fewer", "--out", "x", status=1).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "at least one corpus"),
        ("nowhere.csv", "no file"),
        ("a", "is not a folder of class"),
        ("emodbb=a", "Did you mean 'emodb'"),
        ("emodb:500=a", "494"),
        ("emodb=a", "not EMO-DB"),
        ("emodb", "xc download emodb"),
        ("a.csv a.csv", "twice"),
        ("--train a.csv", "go together"),
        ("--train a.csv --test a.csv", "both sides"),
        ("a.csv --train a.csv --test b.csv", "not both"),
        ("a.csv --evaluator pairwise", "nothing to evaluate"),
        ("a.csv --features is13", "Did you mean 'is12'"),
        ("a.csv --classes anger", "two or more"),
        ("a.csv --classes anger,glee", "'glee'"),
        ("a.csv --selector information-gain", "--select N"),
        ("a.csv --select 2 --select=3", "only once"),
        ("a.csv --set svm.c=1 --set svm.c=2", "two values"),
        ("a.csv --set within.grouped=c", "not in this run"),
        ("a.csv --select 0", "1 or more"),
        ("a.csv --select 7000", "more than"),
        ("a.csv --jobs 0", "1 or more"),
        ("a.csv --set shrinkage", "PLUGIN.KEY=VALUE"),
        ("a.csv --set speaker.shrink=1", "shrinkage"),
        ("a.csv --set speaker.shrinkage=lots", "number"),
        ("a.csv --set speaker.shrinkage=nan", "finite"),
        ("a.csv --set speaker.shrinkage=-1", "0 or more"),
        ("a.csv --norm corpus --set speaker.shrinkage=0", "no effect"),
        ("a.csv --mapping nowhere.csv", "nowhere.csv"),
    ],
)
def test_a_mistake_gives_one_line_before_any_work(xc, tmp_path, arguments, message):
    outcome = xc("run", *arguments.split(), "--out", "out", status=1)
    assert message in outcome.err
    assert len(outcome.err.splitlines()) == 1
    assert not (tmp_path / "out").exists()


def test_users_text_stays_text_in_the_terminal(xc, tmp_path):
    table = write_corpus(tmp_path, "[bold]c", labels=["[/red]", "\x1b[2jwipe"])
    shown = xc("run", table, "--features", "bands", "--out", "out").out
    assert "[bold]c" in shown
    assert "[/red]" in shown
    assert "\x1b" not in shown


def test_output_survives_an_encoding_that_lacks_its_characters(monkeypatch):
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "ascii"))
    with pytest.raises(SystemExit, match="0"):
        main(["run", "a.csv", "--features", "bands", "--out", "out"])
    assert b"Chance: 33.3" in stream.buffer.getvalue()
