"""Formats that a plugin adds, and the bundled ones behind the same hook."""

import hashlib
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import xcorpus
import xcorpus_formats
from formats.toy_formats import Backwards, Feather, Npy, Spaced
from xcorpus import UnusableAudio, XcError
from xcorpus.audio.decoding import decoder_for
from xcorpus.testing import format_checks
from xcorpus.testing.examples import buzz, write_example_corpus


def plug(registry, *formats):
    class Plugin:
        @xcorpus.hookimpl
        def xcorpus_formats(self):
            return formats

    registry.add(Plugin(), "stranger", "1")


@pytest.fixture
def table(tmp_path):
    return write_example_corpus(tmp_path / "corpus")


@pytest.fixture
def converted(table, toys):
    """The example corpus as `.npy` audio with a `.lst` table."""
    plug(toys, Npy(), Spaced(), Feather())
    folder = table.parent.with_name("converted")
    folder.mkdir()
    for file in table.parent.glob("*.wav"):
        np.save(folder / file.stem, soundfile.read(file)[0])
    rows = table.read_text().replace(",", " ").replace(".wav", ".npy")
    (folder / "list.lst").write_text("A title\n" + rows)
    return folder / "list.lst"


def test_plugged_formats_give_the_features_of_the_same_wavs(table, converted, tmp_path):
    expected = xcorpus.extract(table, features="bands", jobs=1)
    out = tmp_path / "f.feather"
    features = xcorpus.extract(converted, features="bands", jobs=1, out=out)
    np.testing.assert_array_equal(features.matrix, expected.matrix)
    np.testing.assert_array_equal(xcorpus_formats.read_features(out).iloc[:, 3:], expected.matrix)
    assert len(xcorpus.audio_files(converted.parent)) == 36
    format_checks.reads_its_files(Npy(), converted.parent)
    format_checks.reads_its_files(Spaced(), converted.parent)


def test_commands_read_plugged_formats(converted, xc, tmp_path):
    xc("run", converted, "--features", "bands", "--jobs", "1", "--out", tmp_path / "out")
    assert pd.read_csv(tmp_path / "out" / "results.csv")["n_test"].tolist() == [36]
    assert "36" in xc("inspect", converted, "--jobs", "1").out


def test_segments_and_channels_of_a_whole_file_are_exact(registry, tmp_path):
    plug(registry, Npy())
    random = np.random.default_rng(0)
    samples = random.uniform(-1, 1, (600_000, 2)).astype(np.float32)
    np.save(file := tmp_path / "a.npy", samples)
    assert xcorpus.audio_info(file)[:3] == (16_000, 2, 37.5)
    for first, last in [(0, 600_000), *np.sort(random.choice(600_000, (8, 2), replace=False))]:
        blocks = xcorpus.audio_blocks(file, first / 16_000, last / 16_000)
        np.testing.assert_array_equal(np.vstack([b.samples for b in blocks]), samples[first:last])
    np.testing.assert_array_equal(
        xcorpus.examine_audio(str(file), channel=1).samples, samples[:, 1]
    )
    with pytest.raises(UnusableAudio, match=r"past the end of the 37\.50 s"):
        xcorpus.load_audio(file, 40, 41)


def test_a_claim_beats_the_bundled_one_and_the_cache_follows(table, toys):
    bundled = xcorpus.extract(table, features="bands", jobs=1)
    first = bundled.corpora.utterances.iloc[0]
    digest = hashlib.sha256(Path(first["file"]).read_bytes()).hexdigest()
    assert first["clip"] == hashlib.sha256(f"{digest} 0.0 None".encode()).hexdigest()[:20]
    plug(toys, backwards := Backwards())
    assert xcorpus.extract(table, features="bands", jobs=1).extracted == 36
    assert xcorpus.extract(table, features="bands", jobs=1).extracted == 0
    backwards.version = "2"
    assert xcorpus.extract(table, features="bands", jobs=1).extracted == 36
    by_name = xcorpus.examine_audio(first["file"]).samples
    by_content = xcorpus.examine_audio(Path(first["file"]).read_bytes()).samples
    np.testing.assert_array_equal(by_name, by_content[::-1])


def test_mistakes_name_the_format(registry, tmp_path):
    plug(registry, Npy(), Spaced())
    np.save(file := tmp_path / "a.npy", np.ones(8000, np.int16))
    with pytest.raises(XcError, match=r"format 'npy' failed.*must give floats"):
        xcorpus.load_audio(file)
    (tmp_path / "a.lst").write_text("file emotion\nmy take.wav anger\n")
    with pytest.raises(XcError, match="row 2 has more cells than the header"):
        xcorpus.read_table(tmp_path / "a.lst", ["file"])
    plug(registry, type("Rival", (Npy,), {"name": "rival"})())
    with pytest.raises(XcError, match=r"'npy' and 'rival' each claim \.npy"):
        xcorpus.load_audio(file)


def test_a_worker_decodes_without_the_registry(tmp_path):
    soundfile.write(file := tmp_path / "a.wav", buzz(), 16_000)
    script = (
        "import pickle, sys, xcorpus; decoder = pickle.load(sys.stdin.buffer);"
        "assert xcorpus.examine_audio(sys.argv[1], decoder=decoder).seconds == 0.6;"
        "assert not xcorpus.plugins.cache_info().currsize and 'pandas' not in sys.modules"
    )
    sent = pickle.dumps(decoder_for(file))
    assert not subprocess.run([sys.executable, "-c", script, file], input=sent).returncode


@pytest.mark.parametrize("name", ["parquet", "csv", "arff"])
def test_bundled_feature_files_read_back(name, tmp_path):
    form, random = xcorpus.plugins().get("format", name), np.random.default_rng(1)
    format_checks.keeps_features(form)
    texts = ["".join(random.choice([*"a,'\"\\%?= \n\té0"], 6)) for _ in range(50)]
    numbers = pd.DataFrame(random.normal(size=(50, 2)), columns=["-a b", "it's"], dtype="float32")
    table = pd.DataFrame({"file": texts, "speaker": "007", "emotion": ["anger", None] * 25})
    table = table.astype(xcorpus.TEXT).join(numbers)
    form.write(table, file := tmp_path / f"a.{name}")
    pd.testing.assert_frame_equal(
        xcorpus_formats.read_features(file).astype(table.dtypes.iloc[:3]), table, check_exact=True
    )


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_settles_the_encoding(codec, tmp_path):
    (file := tmp_path / "a.csv").write_bytes("\ufeffGlück,喜び\r\n".encode(codec))
    assert xcorpus.read_text(file) == xcorpus.read_text(file, "gbk") == ("Glück,喜び\n", None)
