"""Each frame-level descriptor against a plain NumPy statement of its formula."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.fft import dct
from scipy.signal import lfilter

import xcorpus_acoustics as acoustics
from acoustics.voices import noise, utterance, vowel
from xcorpus import XcError
from xcorpus_acoustics.dsp.filter_bank import apply_bank
from xcorpus_acoustics.dsp.logarithm import log_magnitudes
from xcorpus_acoustics.dsp.spectrum import power_spectra

HERTZ = np.arange(257) * 31.25
SIGNAL = np.concatenate([noise(9000), vowel(140, hnr=20), noise(120_000, 1) / 5])


def framed(signal, size=320):
    return sliding_window_view(signal.astype(float), size)[::160]


def power(signal):
    return np.abs(np.fft.rfft(framed(signal) * np.hamming(320), 512)) ** 2


@given(st.integers(1600, 200_000), st.sampled_from([(320, 512), (480, 512), (960, 1024)]))
def test_power_spectra_are_numpys(samples, sizes):
    signal, window = noise(samples), np.hamming(sizes[0]).astype(np.float32)
    expected = np.abs(np.fft.rfft(framed(signal, sizes[0]) * window, sizes[1])).T ** 2
    found = np.full(expected.shape, np.nan)
    for block, spectra in power_spectra(signal, window):
        found[:, block] = spectra
    assert_allclose(found, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_a_bank_is_a_matrix_product(precision):
    weights = np.maximum(noise(5 * 40).reshape(5, 40), 0).astype(precision)
    spectra = noise(40 * 37, 1).reshape(40, 37)
    assert_allclose(apply_bank(weights, spectra), weights @ spectra, atol=1e-7)


def test_energy_and_envelope():
    assert_allclose(acoustics.rms_energy(SIGNAL), np.sqrt((framed(SIGNAL) ** 2).mean(1)), rtol=1e-5)
    assert_array_equal(acoustics.envelope(SIGNAL), np.abs(framed(SIGNAL)).max(1))


def test_zero_crossing_rate():
    signs = np.sign(framed(SIGNAL)[:, :-1])
    assert_allclose(acoustics.zero_crossing_rate(SIGNAL), (np.diff(signs) != 0).sum(1) / 320)
    through_zero = np.tile(np.float32([1, 0, -1, 0]), 400)
    touching_zero = np.tile(np.float32([1, 0]), 800)
    assert_allclose(acoustics.zero_crossing_rate(through_zero), 159 / 320)
    assert not acoustics.zero_crossing_rate(touching_zero).any()


def test_mel_spectrum_and_mfcc():
    mels = 2595 * np.log10(1 + HERTZ / 700)
    edges = np.linspace(2595 * np.log10(1 + 20 / 700), mels[-1], 28)
    bank = np.maximum(1 - np.abs(mels - edges[1:-1, None]) / (edges[1] - edges[0]), 0)
    bands = bank[:, 2:] @ power(SIGNAL).T[2:]
    mel = acoustics.mel_spectrum(SIGNAL)
    assert_allclose(mel, bands, rtol=1e-3)
    lifter = 1 + 11 * np.sin(np.pi * np.arange(1, 17) / 22)[:, None]
    expected = dct(np.log(bands), axis=0, norm="ortho")[1:17] * lifter
    assert_allclose(acoustics.mfcc(mel, 16), expected, atol=2e-3)


def test_loudness_follows_the_power_law():
    assert_allclose(acoustics.loudness(2 * SIGNAL), 4**0.33 * acoustics.loudness(SIGNAL), rtol=1e-5)


def test_rasta_is_its_filter_and_ignores_the_channel():
    mel = acoustics.mel_spectrum(SIGNAL)
    changes = lfilter([0.2002, 0.0996, 0, -0.0996, -0.2002], [1], np.log(mel.astype(float)))
    changes[:, :5] = 0
    expected = acoustics.auditory_spectrum(np.exp(lfilter([1], [1, -0.9372], changes)))
    assert_allclose(acoustics.rasta_spectrum(mel), expected, rtol=1e-3)
    channel = np.linspace(1, 9, 26, dtype=np.float32)[:, None]
    assert_allclose(acoustics.rasta_spectrum(mel * channel), expected, rtol=1e-3)


def test_spectral_shape():
    spectra, f = power(SIGNAL)[:, 1:], HERTZ[1:]
    p = spectra / spectra.sum(1, keepdims=True)
    second, third, fourth = ((p * (f - (p @ f)[:, None]) ** k).sum(1) for k in (2, 3, 4))
    around = sliding_window_view(spectra, 5, axis=1)
    extreme = (around.argmax(2) == 2) | (around.argmin(2) == 2)
    steps = [np.diff(row[2:-2][where]) for row, where in zip(spectra, extreme, strict=True)]
    changes = np.diff(np.sqrt(spectra), axis=0, prepend=np.sqrt(spectra[:1]))
    expected = {
        "band_250_650": (spectra[:, 7:19].sum(1) + 0.8 * spectra[:, 19]) / 256,
        "band_1000_4000": spectra[:, (f >= 1000) & (f <= 4000)].sum(1) / 256,
        "flux": np.sqrt((changes**2).mean(1)),
        "entropy": -(p * np.log2(p)).sum(1),
        "variance": second,
        "skewness": third / second**1.5,
        "kurtosis": fourth / second**2,
        "slope": 256 * np.polyfit(f, spectra.T, 1)[0],
        "harmonicity": [np.abs(step).sum() / 512 for step in steps],
    }
    mel, shape = acoustics.mel_spectrum_and_shape(SIGNAL)
    assert_array_equal(mel, acoustics.mel_spectrum(SIGNAL))
    for name, values in expected.items():
        found = shape[acoustics.SHAPES.index(name)]
        assert_allclose(found, values, rtol=1e-4, atol=1e-6 * np.max(np.abs(values)), err_msg=name)
    for share in (25, 50, 75, 90):  # a sum within float32's rounding of it may fall either way
        low, high = (f[(p.cumsum(1) >= share / 100 + slack).argmax(1)] for slack in (-1e-6, 1e-6))
        found = shape[acoustics.SHAPES.index(f"rolloff{share}")]
        assert ((found == low) | (found == high)).all()


def test_a_tone_at_1_khz_has_a_sharpness_near_one_acum():
    tone = np.sin(2 * np.pi * np.arange(4000) / 16).astype(np.float32)
    _, shape = acoustics.mel_spectrum_and_shape(tone)
    assert_allclose(shape[acoustics.SHAPES.index("sharpness")], 0.11 * 8.5, rtol=0.01)


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=80))
def test_smoothing_and_deltas(values):
    x = np.float32(values)
    three = sliding_window_view(np.pad(x, 1, "edge"), 3)
    assert_allclose(acoustics.smooth(x), three.mean(1), atol=1e-6)
    nonzero_mean = (x != 0) * three.sum(1) / np.maximum((three != 0).sum(1), 1)
    assert_allclose(acoustics.smooth(x, skip_zeros=True), nonzero_mean, atol=1e-6)
    slopes = np.polyfit(np.arange(5), sliding_window_view(np.pad(x, 2, "edge"), 5).T, 1)[0]
    assert_allclose(acoustics.deltas(x), slopes, atol=1e-6)


def test_gaps_are_filled_with_lines():
    filled = acoustics.fill_gaps(np.float32([[0, 1, 0, 0, 4, 0], [0, 0, 0, 0, 0, 0]]))
    assert filled.tolist() == [[1, 1, 2, 3, 4, 4], [0, 0, 0, 0, 0, 0]]


@pytest.mark.parametrize(
    "descriptor",
    ["rms_energy", "loudness", "world_pitch", "subharmonic_pitch", "lpc_formants", "envelope"],
)
@pytest.mark.parametrize(
    "signal",
    [
        np.zeros(0, np.float32),
        noise(5),
        noise(4000).reshape(2000, 2),
        np.ones(2000, np.int16),
        np.append(utterance(), np.float32("nan")),
        np.append(utterance(), np.float32("inf")),
    ],
    ids=["empty", "short", "stereo", "integers", "nan", "inf"],
)
def test_unusable_signals_are_refused(descriptor, signal):
    with pytest.raises(XcError):
        getattr(acoustics, descriptor)(signal)


def test_only_a_mel_spectrum_is_taken_for_one():
    with pytest.raises(XcError, match="mel_spectrum"):
        acoustics.mfcc(np.ones((10, 26), np.float32), 12)


@given(st.lists(st.floats(width=32, allow_nan=False, allow_infinity=False), min_size=1))
def test_logarithms_match_numpys_to_float32_precision(values):
    values = np.float32([*values, 0, 1, -1, *np.linspace(0.5, 2, 999)])
    magnitudes = np.maximum(np.abs(values, dtype=float), 2.0**-126)
    assert_allclose(log_magnitudes(values), np.log(magnitudes) * (values != 0), rtol=3e-7)
