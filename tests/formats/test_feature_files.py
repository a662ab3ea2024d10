"""`--features FILE`."""

import hashlib
import os

import numpy as np
import pandas as pd
import pytest
import soundfile

import xcorpus
import xcorpus_models
from tones import read_rows, write_corpus, write_rows, write_tone
from xcorpus import XcError
from xcorpus_formats import read_features
from xcorpus_formats.features.outside import vectors as reading

pytestmark = pytest.mark.usefixtures("toys")


def run(corpus, features, **flags):
    return xcorpus.run(corpus, features=features, jobs=1, **flags)


def matrix(corpus, file, **settings):
    return xcorpus.extract(corpus, features=str(file), jobs=1, settings=settings).matrix


def noted(results, words):
    return any(words in note for note in results.record.notes)


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path, "a", blur=0.3)


@pytest.fixture
def vectors():
    return np.random.default_rng(0).normal(size=(27, 4)).astype(np.float32)


@pytest.fixture
def table(corpus, vectors):
    files = [f"/cluster/{row['file']}" for row in read_rows(corpus)]
    return pd.DataFrame(vectors).add_prefix("emo_").assign(file=files)


def saved(table, path, **options):
    table.to_csv(path, **{"index": False} | options)
    return path


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".arff", ".npz"])
def test_what_xc_extract_wrote_gives_the_run_of_its_feature_set(corpus, tmp_path, suffix):
    soundfile.write(tmp_path / "a/silent.wav", np.zeros(8000), 16_000)
    write_rows(corpus, [*read_rows(corpus), read_rows(corpus)[0] | {"file": "a/silent.wav"}])
    xcorpus.extract(corpus, features="bands", out=tmp_path / f"x{suffix}", jobs=1)
    direct, read = run(corpus, "bands"), run(corpus, tmp_path / f"x{suffix}")
    assert read.scores["method"].item() == f"x{suffix}, speaker"
    assert read.predictions.drop(columns="features").equals(
        direct.predictions.drop(columns="features")
    )
    assert read.record.notes == direct.record.notes


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".arff", ".npz"])
def test_times_and_further_columns_are_read_back_and_are_no_features(tmp_path, vectors, suffix):
    write_tone(tmp_path / "l.wav", seconds=3)
    about = dict(file="l.wav", speaker="03", emotion="joy", start=[0, 1.25], end=[1.0000001, None])
    written = pd.DataFrame(about | dict(channel=None, age=[None, "31"], turn=["1", "2"]))
    written = written.assign(f=vectors[:2, 0], g=np.float32(2))
    form = next(
        f
        for f in xcorpus.plugins().entries("format")
        if suffix in f.component.extensions and f.component.holds == "features"
    )
    form.component.write(written, file := tmp_path / f"x{suffix}")
    back = read_features(file)
    assert (back["end"][0], back["age"][1], back["speaker"][0]) == (1.0000001, "31", "03")
    rows = [dict(file="l.wav", start=1.25), dict(file="l.wav", start=0, end=1)]
    assert matrix(write_rows(tmp_path / "t.csv", rows), file).tolist() == [
        [vectors[1, 0], 2],
        [vectors[0, 0], 2],
    ]


def test_the_usual_ways_to_save_vectors_are_read(corpus, table, vectors, tmp_path):
    files, backwards = table["file"].to_numpy(str), table[::-1]
    stems = [os.path.basename(file)[:-4] for file in files]  # noqa: PTH119
    np.savez(tmp_path / "matrix.npz", paths=files, X=vectors, y=np.arange(27) % 2)
    np.savez(tmp_path / "keyed.npz", **dict(zip(stems, vectors[:, None], strict=True)))
    pd.DataFrame({"path": files, "embedding": list(vectors)}).to_parquet(tmp_path / "list.parquet")
    times = dict(start=pd.Timedelta(0), end=pd.Timedelta(seconds=0.3))
    indexed = backwards.assign(**times).set_index(["file", "start", "end"])
    indexed.to_parquet(tmp_path / "smile.parquet")
    saved(indexed, tmp_path / "smile.csv", index=True)
    saved(backwards, tmp_path / "index.csv", index=True)
    saved(table, tmp_path / "quoted.csv", quoting=1)
    saved(table, tmp_path / "german.csv", sep=";", decimal=",", encoding="utf-8-sig")
    saved(table, tmp_path / "excel.csv", sep="\t", encoding="utf-16")
    saved(pd.concat([table, table[:2]]), tmp_path / "twice.csv")
    saved(table[:9], tmp_path / "part1.csv"), saved(table[9:], tmp_path / "part2.csv")
    for file in {*tmp_path.glob("*.*"), tmp_path / "part*.csv"} - {corpus, *tmp_path.glob("part*")}:
        np.testing.assert_array_equal(matrix(corpus, file), vectors, file.name)


def test_labels_and_text_are_left_out_with_a_note(corpus, table, vectors, tmp_path):
    codes = pd.read_csv(corpus)["emotion"].factorize()[0]
    table = table.assign(
        label_id=codes, Arousal=codes / 2, angry=codes == 0, n=range(27), text="hi"
    )
    file = saved(table, tmp_path / "x.csv")
    np.testing.assert_array_equal(matrix(corpus, file), vectors)
    assert noted(run(corpus, file), "no features: label_id, Arousal, angry, n, text")


@pytest.mark.parametrize("disguise", ["code", "one-hot", "rating"])
def test_a_label_under_any_name_is_refused(corpus, table, vectors, tmp_path, disguise):
    ratings = np.random.default_rng(1).uniform(1, 5, 27).round(2)
    saved(pd.read_csv(corpus).assign(valence=ratings), corpus)
    codes = pd.read_csv(corpus)["emotion"].factorize()[0]
    column = {"code": 0.37 * codes, "one-hot": 1.0 * (codes == 2), "rating": ratings / 5}[disguise]
    file = saved(table.assign(f9=column), tmp_path / "x.csv")
    with pytest.raises(XcError, match="these columns hold the labels: f9"):
        run(corpus, file)
    np.testing.assert_array_equal(matrix(corpus, file, **{"feature-files.without": "f9"}), vectors)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.drop(index=4), r"no vector for 1 of the 27 clips: .*0-4\.wav"),
        (
            lambda t: t.assign(emo_2=t["emo_2"].mask(t.index == 3)),
            r"0-3\.wav, in the column 'emo_2'",
        ),
        (lambda t: pd.concat([t, t[:1].assign(emo_0=9)]), r"different vectors for .*0-0\.wav"),
        (lambda t: t.astype(str).assign(emo_1=["oops", *t["emo_1"][1:]]), "'oops' in row 1"),
        (lambda t: t.drop(columns="file"), "needs a column `file`"),
        (lambda t: t[["file"]], "no columns of numbers"),
        (lambda t: t[:0], "no rows"),
        (lambda t: pd.concat([t, t["emo_0"]], axis=1), "two columns called 'emo_0'"),
    ],
)
def test_a_faulty_file_is_refused_before_extraction(
    corpus, table, tmp_path, empty_cache, spoil, message
):
    with pytest.raises(XcError, match=message):
        run(corpus, ["bands", saved(spoil(table), tmp_path / "x.csv")])
    assert not list(empty_cache.glob("features/*"))


def test_what_cannot_be_read_or_done_is_refused(corpus, table, tmp_path):
    np.savez(tmp_path / "pickled.npz", files=table["file"].to_numpy(object))
    np.savez(tmp_path / "frames.npz", a=np.ones((3, 4)), b=np.ones((5, 4)))
    (tmp_path / "x.pt").touch()
    messages = {"pickled.npz": "no pickled", "frames.npz": "Average any frames"}
    for name, message in (messages | {"x.pt": "must end in", "no.csv": "no file"}).items():
        with pytest.raises(XcError, match=message):
            run(corpus, tmp_path / name)
    file = saved(table, tmp_path / "x.csv")
    for flags in ({"degrade": "noise:10"}, {"augment": "noise:10"}):
        with pytest.raises(XcError, match="cannot describe new or altered audio"):
            run(corpus, file, **flags)
    with pytest.raises(XcError, match="cannot describe new or altered audio"):
        xcorpus_models.train(corpus, features=str(file), jobs=1)
    with pytest.raises(XcError, match="--keep-pauses has no effect"):
        run(corpus, file, keep_pauses=True)
    with pytest.raises(XcError, match="has a column 'age'"):
        run(corpus, file, settings={"feature-files.without": "age"})


def test_another_corpus_s_namesakes_neither_stand_in_nor_pass_unsaid(
    corpus, table, vectors, tmp_path
):
    others = table.assign(file=table["file"].str.replace("/a/", "/b/"), emo_0=7.0)
    np.testing.assert_array_equal(
        matrix(corpus, saved(pd.concat([others, table]), tmp_path / "x.csv")), vectors
    )
    assert noted(run(corpus, saved(others, tmp_path / "y.csv")), "27 clips are matched by name")


def test_a_run_repeats_from_any_folder_and_notices_a_change(
    corpus, table, tmp_path, xc, monkeypatch
):
    (folder := tmp_path / "c++, my work").mkdir()
    file = saved(table, folder / "wav lm.csv")
    monkeypatch.chdir(folder)
    xc("run", corpus, "--features", "wav lm.csv", "--out", tmp_path / "run", "--jobs", 1)
    assert hashlib.sha256(file.read_bytes()).hexdigest() in (tmp_path / "run/run.toml").read_text()
    monkeypatch.chdir(tmp_path)
    again = xcorpus.rerun("run", jobs=1)
    assert again.scores["uar"].tolist() == xcorpus.open_run("run").scores["uar"].tolist()
    assert not noted(again, "Changed")
    saved(table.assign(emo_0=-table["emo_1"]), file)
    assert any("Changed" in n and "wav_lm.csv" in n for n in xcorpus.rerun("run").record.notes)


def test_files_join_and_fuse_with_other_sets(corpus, table, vectors, tmp_path):
    (tmp_path / "b").mkdir()
    one, other = saved(table, tmp_path / "a/x.csv"), saved(table, tmp_path / "b/x.csv")
    np.testing.assert_array_equal(matrix(corpus, f"bands+{one}")[:, 16:], vectors)
    names = run(corpus, [one, other, "bands"], fuse=True).scores["features"]
    assert names.tolist() == ["a/x.csv", "b/x.csv", "bands", "a/x.csv+b/x.csv+bands"]


def test_a_sweep_reads_the_file_once(corpus, table, tmp_path, monkeypatch):
    read = []
    monkeypatch.setattr(reading, "read_features", lambda f: read.append(f) or read_features(f))
    results = run(corpus, saved(table, tmp_path / "x.csv"), sweep={"svm.c": [0.1, 1, 10]})
    assert (len(results.scores), len(read)) == (3, 1)


def test_frames_of_equal_length_are_refused(corpus, table, tmp_path):
    np.savez(tmp_path / "x.npz", **{file[9:]: np.ones((3, 4)) for file in table["file"]})
    with pytest.raises(XcError, match="Average any frames"):
        run(corpus, tmp_path / "x.npz")


def test_stacked_files_may_order_their_columns_differently(corpus, table, vectors, tmp_path):
    saved(table[:9], tmp_path / "part1.csv")
    saved(table.iloc[9:, ::-1], tmp_path / "part2.csv")
    np.testing.assert_array_equal(matrix(corpus, tmp_path / "part*.csv"), vectors)
