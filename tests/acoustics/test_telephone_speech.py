"""Pitch and formants where the band has lost the fundamental and the treble."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import butter, resample_poly, sosfiltfilt

import xcorpus
from acoustics.voices import FORMANTS, RATE, noise, utterance, vowel
from synthetic_speech import write_corpora
from xcorpus_acoustics import lpc_formants, world_pitch
from xcorpus_acoustics.descriptors import world
from xcorpus_acoustics.sets.pros import Pros
from xcorpus_acoustics.sets.supra1406 import Supra1406


def on_the_telephone(signal):
    band = butter(8, (300, 3400), "bandpass", fs=RATE, output="sos")
    return sosfiltfilt(band, signal).astype(np.float32)


def at_8_khz(signal):
    return resample_poly(resample_poly(signal, 1, 2), 2, 1).astype(np.float32)


def feature(extractor, name, signal):
    return extractor.extract(signal)[extractor.names().index(name)]


@pytest.mark.parametrize("f0", [70, 117, 175, 240, 350, 500])
@pytest.mark.parametrize("formants", [FORMANTS, (350, 2200, 2900, 3700, 4700)])
def test_a_synthetic_vowel_keeps_its_pitch(f0, formants):
    signal = on_the_telephone(vowel(f0, hnr=25, jitter=0.005, formants=formants))
    assert feature(Pros(), "f0_mean", signal) == pytest.approx(f0, rel=0.02)
    assert feature(Supra1406(), "pitch_mean", signal) == pytest.approx(f0, rel=0.02)
    assert feature(Pros(), "voiced_share", signal) > 0.9


def test_a_glide_is_followed_on_time_and_across_blocks(monkeypatch):
    monkeypatch.setattr(world, "_BLOCK", 60)
    glide = np.geomspace(90, 220, 24_000)  # a shift of one frame would be 0.6%
    phase = 2 * np.pi * np.cumsum(glide) / RATE
    signal = on_the_telephone(sum(np.sin(h * phase) / h for h in range(1, 20)) / 10)
    assert_allclose(world_pitch(signal)[5:-5], glide[160::160][5:-5], rtol=0.004)


@pytest.mark.parametrize("hertz", [320, 440, 700])
def test_a_pure_tone_is_not_taken_for_a_harmonic(hertz):
    tone = np.float32(np.sin(2 * np.pi * hertz / RATE * np.arange(RATE))) + noise(RATE) / 10
    assert_allclose(world_pitch(tone)[5:-5], hertz, rtol=0.01)


@pytest.mark.parametrize("mains", [50, 60])
@pytest.mark.parametrize("line", [on_the_telephone, np.asarray])
def test_hum_is_not_taken_for_the_voice_or_its_bass(mains, line):
    signal = line(vowel(135, hnr=25, jitter=0.005))
    hum = signal.std() / 2 * np.sin(2 * np.pi * mains / RATE * np.arange(len(signal)))
    assert feature(Pros(), "f0_mean", np.float32(signal + hum)) == pytest.approx(135, rel=0.03)


def test_noise_and_silence_stay_unvoiced():
    assert (world_pitch(on_the_telephone(noise(48_000))) > 0).mean() < 0.01
    assert not world_pitch(on_the_telephone(utterance()))[156:194].any()


def test_gain_and_polarity_change_nothing():
    signal = on_the_telephone(utterance())
    assert_allclose(world_pitch(-signal / 256), world_pitch(signal), rtol=1e-4)


@pytest.mark.parametrize("line", [on_the_telephone, at_8_khz])
@pytest.mark.parametrize("known", [(700, 1300, 2500, 3900, 4600), (500, 1900, 2700, 3900, 4700)])
def test_three_formants_are_found_and_none_is_made_up(line, known):
    found = lpc_formants(line(vowel(100, formants=known, hnr=80))).frequency
    assert_allclose(np.median(found[:3], axis=1), known[:3], rtol=0.08)
    assert not found[3:].any()


@pytest.mark.parametrize("kind", [Pros, Supra1406])
def test_a_full_band_gives_the_values_of_version_2(kind):
    earlier = kind(**kind().settings_for("2"))
    assert (earlier.version, kind(**kind().settings_for("3"))) == ("2", kind())
    assert_array_equal(kind().extract(utterance()), earlier.extract(utterance()))
    narrow = on_the_telephone(utterance())
    assert not np.allclose(kind().extract(narrow), earlier.extract(narrow))


def test_a_run_from_before_the_setting_is_repeated_without_it(tmp_path):
    table = write_corpora(tmp_path)[0]
    xcorpus.run(table, features="pros", settings={"pros.narrow_band": False}, out=tmp_path / "run")
    record = tmp_path / "run" / "run.toml"
    record.write_text(record.read_text().replace('"pros.narrow_band" = false\n', ""))
    assert "narrow_band" not in record.read_text()
    again = xcorpus.rerun(record).record
    assert [plugin.revision for plugin in again.plugins if plugin.name == "pros"] == ["2"]


@pytest.mark.parametrize("corpus", ["emodb", "emotale"])
def test_real_voices_keep_their_mean_pitch(real_data, corpus):
    files = sorted(
        f for f in (real_data / "corpora" / corpus).rglob("*") if f.suffix in (".wav", ".flac")
    )
    signals = [xcorpus.load_audio(file) for file in files[:: len(files) // 100]]
    clean, narrow = (
        np.array([feature(Pros(), "f0_mean", signal) for signal in version])
        for version in (signals, map(on_the_telephone, signals))
    )
    assert np.mean(np.abs(narrow / clean - 1) > 0.25) <= 0.05
