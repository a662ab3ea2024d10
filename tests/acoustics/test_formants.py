import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import freqz

from acoustics.voices import BANDWIDTHS, noise, vowel
from xcorpus_acoustics import lpc_formants
from xcorpus_acoustics.descriptors import formants
from xcorpus_acoustics.dsp.linear_prediction import predictors


@pytest.mark.parametrize("f0", [100, 170])
@pytest.mark.parametrize(
    "known",
    [(700, 1300, 2500, 3500, 4600), (320, 2200, 2900, 3700, 4700), (420, 850, 2400, 3400, 4500)],
)
def test_known_formants(f0, known):
    found = lpc_formants(vowel(f0, formants=known, hnr=80))
    assert_allclose(np.median(found.frequency, axis=1), known, rtol=0.03, atol=f0 / 6)


def test_known_bandwidths():
    found = lpc_formants(vowel(90, hnr=80))
    assert_allclose(np.median(found.bandwidth, axis=1), BANDWIDTHS, rtol=0.35)


def test_amplitude_is_in_decibels():
    quiet, loud = lpc_formants(vowel()), lpc_formants(10 * vowel())
    assert_allclose(loud.amplitude - quiet.amplitude, 20, atol=0.01)


def test_silence_has_no_formants():
    signal = np.concatenate([vowel(), np.zeros(8000, np.float32), vowel()])
    frequency = lpc_formants(signal).frequency
    assert not frequency[:, 102:146].any()
    assert_allclose(frequency[:, 155:-1], frequency[:, 5:98], rtol=0.02)


def test_poles_are_numpys_roots():
    rows = np.cumsum(noise(300 * 40).reshape(300, 40), axis=1)
    models = predictors(np.array([np.correlate(x, x, "full")[39:50] for x in rows.astype(float)]))
    for model, found in zip(models, formants._describe(models).transpose(2, 0, 1), strict=True):
        poles = np.roots([1, *model[1:]])
        poles = poles[np.abs(np.angle(poles) / np.pi * 5500 - 2750) < 2700]
        poles = poles[np.argsort(np.angle(poles))]
        _, response = freqz([np.sqrt(model[0])], [1, *model[1:]], np.angle(poles))
        expected = [
            np.angle(poles) / np.pi * 5500,
            -np.log(np.abs(poles)) / np.pi * 11_000,
            20 * np.log10(np.abs(response)),
        ]
        assert_allclose(found, np.pad(expected, ((0, 0), (0, 5 - len(poles)))), atol=0.01)
