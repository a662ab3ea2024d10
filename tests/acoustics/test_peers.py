"""Agreement with openSMILE and Praat, which are used as black boxes."""

import numpy as np
import pytest
from scipy.stats import spearmanr

import xcorpus_acoustics as acoustics
from acoustics.voices import noise, vowel
from xcorpus import load_audio
from xcorpus_acoustics.sets.is12 import Is12


@pytest.fixture(scope="module")
def speech(real_data):
    return [
        load_audio(file, keep_pauses=True)
        for file in sorted(real_data.glob("corpora/emodb/wav/*"))[::18]
    ]


@pytest.fixture(scope="module")
def smile():
    opensmile = pytest.importorskip("opensmile")
    return opensmile.Smile(opensmile.FeatureSet.IS12, opensmile.FeatureLevel.Functionals)


@pytest.fixture(scope="module")
def praat():
    return pytest.importorskip("parselmouth")


def test_is12_has_opensmiles_columns(smile):
    assert list(Is12().names()) == smile.feature_names


def as_16_bit(signal):
    """openSMILE hears 16 bits, so both are given a signal that has no more."""
    return np.rint(signal * 32768).clip(-32767, 32767) / 32768


def short_frame_columns():
    """Those of the 20 ms descriptors, less linear prediction, which is ill-conditioned."""
    names = Is12().names()
    return np.array([n.startswith(("aud", "pcm")) and "_lp" not in n for n in names])


def test_is12_has_opensmiles_values_on_a_synthetic_signal(smile):
    signal = np.concatenate([noise(9000), vowel(140, hnr=15), noise(9000, 1) / 9, vowel(hnr=20)])
    signal = as_16_bit(signal)
    close = np.isclose(Is12().extract(signal), smile(signal, 16_000).ravel(), rtol=0.01, atol=0)
    assert close[short_frame_columns()].mean() > 0.99


def test_is12_has_opensmiles_values_on_speech(smile, speech):
    speech = [as_16_bit(signal) for signal in speech]
    ours = np.array([Is12().extract(signal) for signal in speech])
    theirs = np.array([smile(signal, 16_000).ravel() for signal in speech])
    close = np.abs(ours - theirs) <= 0.01 * theirs.std(axis=0)
    assert close[:, short_frame_columns()].mean() > 0.99
    for name in ("F0final_sma_quartile2", "voicingFinalUnclipped_sma_amean", "logHNR_sma_amean"):
        column = smile.feature_names.index(name)
        assert spearmanr(ours[:, column], theirs[:, column])[0] > 0.95, name


def voice_report(praat, signal):
    """Ours, then Praat's: mean jitter, shimmer and HNR."""
    sound, call = praat.Sound(signal.astype(float), 16_000), praat.praat.call
    pulses = call(sound, "To PointProcess (periodic, cc)", 60, 800)
    theirs = [
        call(pulses, "Get jitter (local)", 0, 0, 1e-4, 0.02, 1.3),
        call([sound, pulses], "Get shimmer (local)", 0, 0, 1e-4, 0.02, 1.3, 1.6),
        call(sound.to_harmonicity_cc(0.01, 60), "Get mean", 0, 0),
    ]
    cycles = acoustics.cycle_perturbation(signal, acoustics.world_pitch(signal))
    contours = np.array([cycles.jitter, cycles.shimmer, cycles.hnr])
    return acoustics.summarize(contours, ["mean"], skip_zeros=True)[:, 0], theirs


@pytest.mark.parametrize("f0", [110, 190])
def test_perturbation_is_praats_on_synthetic_vowels(praat, f0):
    for measure, option in enumerate([{"jitter": 0.01}, {"shimmer": 0.08}, {"hnr": 15}]):
        ours, theirs = voice_report(praat, vowel(f0, 3, **option))
        assert ours[measure] == pytest.approx(theirs[measure], rel=0.15), option


def test_perturbation_ranks_speech_as_praat_does(praat, speech):
    ours, theirs = np.transpose([voice_report(praat, signal) for signal in speech], (1, 2, 0))
    for one, other in zip(ours, theirs, strict=True):
        assert spearmanr(one, other)[0] > 0.7


def test_pitch_and_formants_are_praats_on_speech(praat, speech):
    ratios = []
    for signal in speech:
        sound = praat.Sound(signal.astype(float), 16_000)
        pitch, formants = (
            sound.to_pitch_ac(0.01, 60, pitch_ceiling=800),
            sound.to_formant_burg(0.01),
        )
        ours = np.vstack([acoustics.world_pitch(signal), acoustics.lpc_formants(signal).frequency])
        for t in np.flatnonzero(ours[0])[::3]:
            time = (t + 1) / 100
            theirs = [formants.get_value_at_time(i, time) for i in range(1, 6)]
            ratios.append(ours[:, t] / [pitch.get_value_at_time(time), *theirs])
    assert (np.nanmedian(np.abs(np.array(ratios) - 1), axis=0) < 0.015).all()
