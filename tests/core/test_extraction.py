"""The cache cannot go stale, features do not depend on the file, and nothing vanishes silently."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

import toy_plugins
import xcorpus
from tones import read_rows, tone, write_corpus, write_rows, write_tone
from xcorpus import XcError, hookimpl

pytestmark = pytest.mark.usefixtures("toys", "empty_cache")


def extract(table, **flags):
    return xcorpus.extract(table, **{"features": "bands", "jobs": 1} | flags)


def table_of(folder, *files):
    rows = [{"file": file, "speaker": "s", "emotion": "joy"} for file in files]
    return write_rows(folder / "table.csv", rows)


def test_a_second_run_extracts_nothing_and_gives_identical_results(tmp_path, xc):
    table = write_corpus(tmp_path, "a", blur=0.4)
    first = xc("run", table, "--features", "bands", "--out", tmp_path / "1")
    second = xc("run", table, "--features", "bands", "--out", tmp_path / "2")
    assert "Extracted 27 " in first.out
    assert "Extracted 0 " in second.out
    for name in ("results.csv", "predictions.parquet", "run.toml"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_the_key_is_content_segment_name_version_and_settings(tmp_path):
    file = write_tone(tmp_path / "x" / "a.wav", "joy")
    table = table_of(tmp_path, "x/a.wav")
    original = extract(table).matrix

    shutil.copy(file, tmp_path / "moved.wav")
    assert extract(table_of(tmp_path, "moved.wav")).extracted == 0
    assert extract(table, features="fragile").extracted == 1
    assert extract(table, settings={"bands.delay": 0.001}).extracted == 1
    segment = write_rows(tmp_path / "segment.csv", [{"file": "moved.wav", "start": 0, "end": 0.2}])
    assert extract(segment).extracted == 1

    times = file.stat()
    write_tone(file, "anger")
    shutil.os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    write_tone(tmp_path / "y" / "a.wav", "joy")
    both = extract(table_of(tmp_path, "x/a.wav", "y/a.wav")).matrix
    assert not np.array_equal(both[0], original[0])
    assert np.array_equal(both[1], original[0])

    newer = toy_plugins.Bands()
    newer.version = "2"
    corpora, workers = xcorpus.load_corpora([table]), xcorpus.Workers(1)
    assert xcorpus.extract_features(corpora, xcorpus.FeatureSet([newer]), workers).extracted == 2


def test_a_worker_with_another_version_cannot_fill_the_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(toy_plugins.Bands, "version", "2")  # in this process only
    with pytest.raises(XcError, match="another version of 'bands'"):
        extract(write_corpus(tmp_path, "a"))


def test_labels_are_never_cached(tmp_path):
    table = write_corpus(tmp_path, "a")
    extract(table)
    again = extract(write_rows(table, [row | {"emotion": "fear"} for row in read_rows(table)]))
    assert (again.extracted, set(again.frame()["emotion"])) == (0, {"fear"})


def test_damaged_entries_are_recomputed(tmp_path, empty_cache):
    table = write_corpus(tmp_path, "a")
    original = extract(table).matrix
    entries = [path for path in empty_cache.rglob("*") if path.is_file()]
    entries[0].write_bytes(b"")
    entries[1].write_bytes(entries[1].read_bytes()[:-4])
    entries[2].write_bytes(entries[2].read_bytes()[:-1] + b"\x01")
    shutil.copy(entries[4], entries[3])
    again = extract(table)
    assert again.extracted == 4
    assert np.array_equal(again.matrix, original)


def test_features_do_not_depend_on_how_a_file_was_saved(tmp_path):
    samples = np.round(tone() * 2**15) / 2**15
    forms = {
        "plain.wav": samples,
        "lossless.flac": samples,
        "padded.wav": np.pad(samples, (800, 9000)),
        "dead.wav": np.c_[0 * samples, samples],
        "inverted.wav": np.c_[samples, -samples],
    }
    for name, form in forms.items():
        soundfile.write(tmp_path / name, form, 16_000, "PCM_24")
    soundfile.write(tmp_path / "48k.wav", soxr.resample(samples, 16_000, 48_000), 48_000, "FLOAT")
    matrix = extract(table_of(tmp_path, *forms, "48k.wav")).matrix
    assert (matrix[:-1] == matrix[0]).all()
    assert matrix[-1] == pytest.approx(matrix[0], abs=0.1)

    bands = xcorpus.feature_set("bands")
    with ThreadPoolExecutor(4) as threads:
        assert (
            np.array(list(threads.map(bands.extract, [samples] * 8, [16_000] * 8))) == matrix[0]
        ).all()
    with pytest.raises(XcError, match="floats"):
        bands.extract((samples * 2**15).astype(np.int16), 16_000)


def test_unusable_files_are_skipped_counted_and_listed(tmp_path, xc):
    table = write_corpus(tmp_path, "a")
    write_tone(tmp_path / "short.wav", seconds=0.02)
    write_tone(tmp_path / "word.wav", seconds=0.101)
    soundfile.write(tmp_path / "silent.wav", np.zeros(8000), 16_000)
    (tmp_path / "text.wav").write_text("not audio")
    odd = [
        {"file": f"{n}.wav", "speaker": "a0", "emotion": "joy"}
        for n in ("short", "silent", "text", "word")
    ]
    write_rows(table, [*odd, *read_rows(table)])
    shown = xc("run", table, "--features", "bands", "--out", tmp_path / "out").out
    skipped = pd.read_csv(tmp_path / "out" / "skipped.csv")
    assert list(skipped["reason"]) == ["too short", "silent", "unreadable"]
    assert "Skipped 1 of a, too short: joy 1." in shown
    assert pd.read_csv(tmp_path / "out" / "results.csv")["n_test"].item() == 28
    clean = extract(write_rows(tmp_path / "clean.csv", read_rows(table)[3:]))
    assert np.array_equal(extract(table).matrix, clean.matrix)


def test_the_user_is_told_of_narrow_band_and_clipped_audio_also_from_the_cache(tmp_path):
    write_tone(tmp_path / "phone.wav", rate=8000)
    soundfile.write(tmp_path / "loud.wav", (10 * tone()).clip(-1, 1), 16_000)
    table = table_of(tmp_path, "phone.wav", "loud.wav", write_tone(tmp_path / "fine.wav"))
    expected = [
        f"Clips of table that {x}: 1." for x in ("lack the band above 4 kHz", "are clipped")
    ]
    assert extract(table).corpora.notes == extract(table).corpora.notes == expected


def test_a_missing_file_and_too_many_unreadable_ones_are_errors(tmp_path):
    table = write_corpus(tmp_path, "a")
    files = [tmp_path / row["file"] for row in read_rows(table)]
    for file in files[:2]:
        file.write_text("not audio")
    with pytest.raises(XcError, match=r"2 of the 27 .* more than 5%"):
        extract(table)
    files[5].unlink()
    with pytest.raises(XcError, match=files[5].name):
        extract(table)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_that_crashes_its_worker_is_named_and_skipped(tmp_path, jobs):
    table = write_corpus(tmp_path, "a")
    write_tone(tmp_path / read_rows(table)[20]["file"], seconds=0.5)
    found = extract(table, features="fragile", jobs=jobs)
    assert len(found.matrix) == 26
    assert found.corpora.skipped["file"].item().endswith(read_rows(table)[20]["file"][2:])
    assert "crashed" in found.corpora.skipped["detail"].item()


@pytest.mark.parametrize(
    ("vector", "message"),
    [([np.nan] * 16, "nan as 'band0'"), ([1.0], "16 names"), ("text", "failed on")],
)
def test_an_extractor_s_bad_output_is_an_error(tmp_path, toys, vector, message):
    class Bad(toy_plugins.Bands):
        name = "bad"

        def extract(self, signal):
            return vector

    toys.add(type("Plugin", (), {"xcorpus_features": hookimpl(lambda self: [Bad()])})())
    write_tone(tmp_path / "a.wav")
    with pytest.raises(XcError, match=message):
        extract(table_of(tmp_path, "a.wav"), features="bad")


def test_a_cache_that_cannot_be_written_gives_a_clear_message(tmp_path, empty_cache):
    empty_cache.write_text("a file where the folder should be")
    with pytest.raises(XcError, match="XC_CACHE"):
        extract(write_corpus(tmp_path, "a"))


def test_xc_cache_shows_and_clears_only_its_own_files(tmp_path, empty_cache, xc):
    table = write_corpus(tmp_path, "a")
    extract(table)
    mine = write_rows(empty_cache / "features" / "mine" / "notes.csv", [{"a": 1}])
    assert ["bands", "27"] in [line.split()[:2] for line in xc("cache").out.splitlines()]
    xc("cache", "--clear")
    assert mine.exists()
    assert extract(table).extracted == 27


@pytest.mark.parametrize("suffix", ["parquet", "csv", "arff"])
def test_xc_extract_writes_each_format(tmp_path, xc, suffix):
    table = write_corpus(tmp_path, "a", ["03", "=1+1", "O'Brien, J."])
    out = tmp_path / f"features.{suffix}"
    xc("extract", table, "--features", "bands", "--out", out)
    expected = extract(table).frame()
    if suffix == "arff":
        header, _, body = out.read_text().partition("@data\n")
        assert "@attribute emotion {'anger','joy','neutral'}" in header
        assert "'O\\'Brien, J.'" in body
        values = [line.split(",")[-16:] for line in body.splitlines()]
    else:
        frame = pd.read_parquet(out) if suffix == "parquet" else pd.read_csv(out)
        assert list(frame.columns) == ["file", "speaker", "emotion", *expected.columns[3:]]
        assert frame["speaker"][9] == ("=1+1" if suffix == "parquet" else "'=1+1")
        values = frame.iloc[:, 3:]
    assert np.array_equal(np.array(values, np.float32), expected.iloc[:, 3:])
