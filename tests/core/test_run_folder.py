import errno
import pickletools
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xcorpus
from tones import read_rows, write_corpus, write_rows
from xcorpus import Reporter, XcError, hookimpl, publishing
from xcorpus.system.safe_csv import read_csv, write_csv

pytestmark = pytest.mark.usefixtures("toys")

STORED = Path(__file__).parent.parent / "stored"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".xc" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def publish(folder, files, owner="run"):
    with publishing(folder, owner) as staged:
        for name, text in files.items():
            (staged / name).parent.mkdir(exist_ok=True)
            (staged / name).write_bytes(text)


@pytest.mark.filterwarnings("ignore:invalid escape")
def test_a_run_folder_opens_as_it_was_saved_and_holds_data_only(tmp_path, empty_cache):
    a, b = (
        write_corpus(tmp_path, "=a", ["03", "NA"], ["1", "-2"]),
        write_corpus(tmp_path, "007", labels=["1", "-2"]),
    )
    saved = xcorpus.run(
        a, b, features="bands", norm=["none", "corpus"], out=tmp_path / "out", jobs=1
    )
    opened = xcorpus.open_run(tmp_path / "out")
    for name in ("scores", "predictions", "comparisons"):
        found, expected = getattr(opened, name), getattr(saved, name)
        typed = not pd.__version__.startswith("2.")  # which keeps text in several types
        pd.testing.assert_frame_equal(
            found,
            expected,
            check_dtype=typed,
            check_categorical=typed,
            check_column_type=typed,
            rtol=1e-14,
            atol=0,
        )
    assert opened.record.corpora == saved.record.corpora
    assert "\n=" not in (tmp_path / "out" / "results.csv").read_text()
    for data in [*contents(tmp_path / "out").values(), *contents(empty_cache).values()]:
        with pytest.raises((ValueError, IndexError)):
            pickletools.dis(data)


def test_run_toml_makes_the_same_run_from_anywhere(tmp_path, xc, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        write_corpus(tmp_path, name, blur=0.4)
    write_rows(tmp_path / "map.csv", [{"label": "joy", "emotion": "glee"}])
    flags = "--features bands --select 5 --tune --set speaker.shrinkage=1 --mapping map.csv"
    xc("run", "--train", "a.csv", "--test", "b.csv", *flags.split(), "--out", "first")
    (tmp_path / "map.csv").unlink()
    monkeypatch.chdir(tmp_path / "a")
    again = xc("run", "../first/run.toml", "--out", "../second")
    assert "Changed" not in again.out
    first, second = contents(tmp_path / "first"), contents(tmp_path / "second")
    assert first["results.csv"] == second["results.csv"]
    assert b"anger+glee+neutral" in second["results.csv"]
    record = tomllib.loads(second["run.toml"].decode())
    assert (record["format"], record["experiments"][0]["settings"]["bands.count"]) == (3, 16)

    write_rows(tmp_path / "b.csv", read_rows(tmp_path / "b.csv")[1:])
    assert (
        "Changed since the recorded run: b."
        in xc("run", "../first/run.toml", "--out", "../second").out
    )
    assert "alone" in xc("run", "../first/run.toml", "--tune", "--out", "x", status=1).err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 1", "format = 99", "Upgrade"),
        ("tune =", "tuen =", "tuen"),
        ("seed = 0", "seed = [", "Cannot read"),
    ],
)
def test_a_bad_run_toml_is_refused(tmp_path, old, new, message):
    edited = tmp_path / "run.toml"
    edited.write_text((STORED / "run-format-1" / "run.toml").read_text().replace(old, new))
    with pytest.raises(XcError, match=message):
        xcorpus.rerun(edited)


def test_a_stored_run_of_format_1_opens_whole(tmp_path):
    opened = xcorpus.open_run(STORED / "run-format-1")
    assert (len(opened.scores), len(opened.predictions), len(opened.skipped)) == (8, 144, 1)
    assert list(xcorpus.score(opened.predictions)["uar"]) == list(opened.scores["uar"])
    assert [exhibit.table.shape for exhibit in opened.exhibits] == [(1, 2)]
    opened.save(tmp_path)
    assert len(pd.read_csv(tmp_path / "comparisons.csv")) == 4


def test_out_never_destroys_what_xc_did_not_write(tmp_path, xc):
    table, out = write_corpus(tmp_path, "a"), tmp_path / "out"
    mine = write_rows(out / "results.csv", [{"mine": 1}])
    assert (
        "was not written by xc"
        in xc("run", table, "--features", "bands", "--out", out, status=1).err
    )
    assert (
        "was not written by xc"
        in xc("extract", table, "--features", "bands", "--out", table, status=1).err
    )
    assert "is a file" in xc("run", table, "--features", "bands", "--out", table, status=1).err
    assert (read_rows(mine), len(read_rows(table))) == ([{"mine": "1"}], 27)


def test_own_files_are_replaced_and_others_kept(tmp_path):
    publish(tmp_path, {"a": b"1", "old/b": b"1", "edited": b"1"})
    publish(tmp_path, {"other": b"1"}, owner="another command")
    (tmp_path / "notes").write_bytes(b"mine")
    (tmp_path / "edited").write_bytes(b"mine")
    with pytest.raises(XcError, match="has been edited"):
        publish(tmp_path, {"a": b"2", "edited": b"2"})
    with pytest.raises(XcError, match="another command"):
        publish(tmp_path, {"a": b"2", "other": b"2"})
    assert contents(tmp_path)["a"] == b"1"
    publish(tmp_path, {"a": b"2"})
    assert contents(tmp_path) == {"a": b"2", "other": b"1", "notes": b"mine", "edited": b"mine"}


def test_an_interrupted_replacement_is_finished_by_the_next_use(tmp_path, monkeypatch):
    publish(tmp_path, {"a": b"1", "b": b"1"})
    replace = Path.replace

    def die_at_b(self, target):
        if self.name == "b" and self != target:
            raise KeyboardInterrupt
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", die_at_b)
        with pytest.raises(KeyboardInterrupt):
            publish(tmp_path, {"a": b"2", "b": b"2"})
    xcorpus.check_free(tmp_path, ["a", "b"])
    assert contents(tmp_path) == {"a": b"2", "b": b"2"}


def test_a_file_that_is_open_on_windows_leaves_the_folder_whole(tmp_path, monkeypatch):
    publish(tmp_path, {"a": b"1", "results.csv": b"1", "z": b"1"})
    replace = Path.replace

    def as_on_windows(self, target):
        if target == tmp_path / "results.csv":
            raise PermissionError(errno.EACCES, "The process cannot access the file")
        return replace(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        with pytest.raises(XcError, match=r"results\.csv.*close it\. Nothing was changed"):
            xcorpus.check_free(tmp_path, [])
        with pytest.raises(XcError, match=r"close it\. The new files are kept"):
            publish(tmp_path, {"a": b"2", "results.csv": b"2"})
        assert contents(tmp_path) == {"a": b"1", "results.csv": b"1", "z": b"1"}
    xcorpus.check_free(tmp_path, [])
    assert contents(tmp_path) == {"a": b"2", "results.csv": b"2"}


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_writers_take_turns_on_a_file_system_without_flock(tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, "no locks here")

    monkeypatch.setattr("fcntl.flock", refuse)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: publish(tmp_path, {n: b"1"}, n), "abcd"))
    assert contents(tmp_path) == dict.fromkeys("abcd", b"1")
    for name in "abcd":  # so the ledger has lost no writer
        xcorpus.check_free(tmp_path, [name], name)


def test_the_lock_of_a_killed_process_lapses(tmp_path):
    dies = "import os, sys, xcorpus\nwith xcorpus.locked(sys.argv[1]): os._exit(0)"
    (tmp_path / ".xc").mkdir()
    subprocess.run([sys.executable, "-c", dies, tmp_path / ".xc/lease"], check=True)
    assert (tmp_path / ".xc/lease").exists()
    publish(tmp_path, {"a": b"1"})
    assert contents(tmp_path) == {"a": b"1"}


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space left on device"), ValueError("bug")]
)
def test_a_full_disk_keeps_earlier_results_and_a_broken_reporter_loses_none(tmp_path, toys, error):
    class Failing(Reporter):
        name = "failing"

        def report(self, results, folder):
            raise error

        @hookimpl
        def xcorpus_reporters(self):
            return [self]

    publish(tmp_path, {"results.csv": b"earlier"})
    toys.add(Failing())
    with pytest.raises(XcError, match=error.args[-1]):
        xcorpus.open_run(STORED / "run-format-1").save(tmp_path)
    assert (contents(tmp_path) == {"results.csv": b"earlier"}) == isinstance(error, OSError)


@given(st.lists(st.text("=+-@'\",;\t a0é", min_size=1), min_size=1))
def test_csv_text_never_starts_a_formula_and_reads_back(tmp_path_factory, texts):
    path = tmp_path_factory.getbasetemp() / "text.csv"
    write_csv(pd.DataFrame({"text": texts, "number": -1.5}), path)
    assert not any(row["text"][0] in "=+-@\t" for row in read_rows(path))
    assert read_csv(path, ["text"]).to_dict("list") == {
        "text": texts,
        "number": [-1.5] * len(texts),
    }
