import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import tones
import xcorpus
import xcorpus_models
from synthetic_speech import write_corpora

pytest.importorskip("xcorpus_opensmile", reason="needs `pip install ./plugins/opensmile`")
opensmile = pytest.importorskip("opensmile")

SETS = {
    "egemaps": ("eGeMAPSv02", 88),
    "compare": ("ComParE_2016", 6373),
    "opensmile-is12": ("IS12", 6125),
}


def extractor(name):
    return xcorpus.plugins().get("features", name)


@pytest.mark.parametrize("name", SETS)
def test_values_and_names_are_opensmiles_own(name, tmp_path):
    preset, size = SETS[name]
    file = tones.write_tone(tmp_path / "tone.wav", seconds=0.6)
    expected = opensmile.Smile(opensmile.FeatureSet[preset]).process_file(str(file))
    values = extractor(name).extract(soundfile.read(file, dtype="float32")[0])
    assert extractor(name).names() == list(expected.columns)
    assert values.shape == (size,)
    np.testing.assert_array_equal(values, expected.iloc[0])
    assert opensmile.__version__ in extractor(name).version


@pytest.mark.parametrize("name", SETS)
def test_the_shortest_unvoiced_clip_is_finite(name):
    noise = np.random.default_rng(0).normal(0, 0.01, 1600)
    assert np.isfinite(xcorpus.feature_set(name).extract(noise, 16_000)).all()


def test_samples_over_full_scale_do_not_wrap_around():
    sine = np.sin(np.arange(8000, dtype=np.float32) * 2 * np.pi * 200 / 16_000)
    compare = extractor("compare")
    crossings = compare.extract(1.05 * sine)[compare.names().index("pcm_zcr_sma_amean")]
    assert crossings == pytest.approx(2 * 200 / 16_000, rel=0.05)


def test_groups():
    group = dict(zip(extractor("egemaps").names(), extractor("egemaps").groups(), strict=True))
    assert group["F0semitoneFrom27.5Hz_sma3nz_amean"] == "prosodic"
    assert group["MeanUnvoicedSegmentLength"] == "prosodic"
    assert group["HNRdBACF_sma3nz_amean"] == "voice quality"
    assert group["F1amplitudeLogRelF0_sma3nz_amean"] == "spectral"
    ours, theirs = extractor("is12"), extractor("opensmile-is12")
    assert dict(zip(theirs.names(), theirs.groups(), strict=True)) == dict(
        zip(ours.names(), ours.groups(), strict=True)
    )


def test_threads_get_the_same_features():
    signals = [tones.tone(take=take) for take in range(8)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(extractor("egemaps").extract, signals))
    np.testing.assert_array_equal(together, [extractor("egemaps").extract(s) for s in signals])


def test_a_run_in_worker_processes(tmp_path):
    table = tones.write_corpus(tmp_path, "tones", takes=2)
    results = xcorpus.run(table, features="egemaps", jobs=1)
    assert results.scores["uar"].item() > 0.8


def test_the_entry_point_is_light():
    check = "import sys, xcorpus_opensmile.extractors; assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize("offset", [0, 0.00123])
def test_a_16_bit_file_gives_what_opensmile_gives_for_it(tmp_path, offset):
    samples = np.pad(tones.tone(seconds=0.6) / 20 + offset, 333)
    soundfile.write(file := tmp_path / "a.wav", samples, 16_000)
    table = tones.write_rows(tmp_path / "t.csv", [{"file": "a.wav"}])
    found = xcorpus.extract(table, features="egemaps", keep_pauses=True, jobs=1).matrix
    expected = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02).process_file(str(file))
    np.testing.assert_array_equal(found, expected)


def test_loud_float_audio_is_neither_clipped_nor_turned_down():
    egemaps = xcorpus.feature_set("egemaps")
    quiet, within, hot = (
        dict(
            zip(egemaps.names(), egemaps.extract(gain * tones.tone(seconds=1), 16_000), strict=True)
        )
        for gain in (0.75, 3, 12)
    )
    for name in ("jitterLocal", "shimmerLocaldB", "HNRdBACF", "F0semitoneFrom27.5Hz"):
        found = [own[f"{name}_sma3nz_amean"] for own in (quiet, hot)]
        assert found == pytest.approx([within[f"{name}_sma3nz_amean"]] * 2, rel=1e-4)
    level = "equivalentSoundLevel_dBp"
    assert hot[level] - within[level] == pytest.approx(20 * np.log10(4), abs=0.01)


def test_a_model_of_format_1_gives_its_old_answers(tmp_path):
    if opensmile.__version__ != "2.6.0":
        pytest.skip("the model was trained with opensmile 2.6.0")
    stored = Path(__file__).parents[1] / "stored" / "opensmile-model-format-1.npz"
    found = xcorpus_models.predict(stored, write_corpora(tmp_path)[2].with_suffix(""), jobs=1)
    expected = pd.read_csv(stored.with_suffix(".csv"))
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=1e-3)
