import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

from acoustics.voices import noise, vowel
from xcorpus import XcError
from xcorpus_acoustics import cycle_perturbation
from xcorpus_acoustics.descriptors import perturbation


def measure(f0, **options):
    signal = vowel(f0, 4, **options)
    contours = cycle_perturbation(signal, np.full(399, f0))
    return type(contours)(*(contour[5:-5].mean() for contour in contours))


@pytest.mark.parametrize("f0", [90, 130, 210])
@pytest.mark.parametrize("jitter", [0.005, 0.02])
def test_known_jitter(f0, jitter):
    found = measure(f0, jitter=jitter)
    assert found.jitter == pytest.approx(jitter, rel=0.15)
    assert found.jitter_ddp == pytest.approx(np.sqrt(3) * jitter, rel=0.15)  # independent cycles


@pytest.mark.parametrize("f0", [90, 130, 210])
@pytest.mark.parametrize("shimmer", [0.05, 0.15])
def test_known_shimmer(f0, shimmer):
    assert measure(f0, shimmer=shimmer).shimmer == pytest.approx(shimmer, rel=0.15)


@pytest.mark.parametrize("f0", [90, 130, 210])
@pytest.mark.parametrize("hnr", [5, 15, 25])
def test_known_hnr(f0, hnr):
    assert measure(f0, hnr=hnr).hnr == pytest.approx(hnr, abs=1.5)


def test_a_steady_voice_has_next_to_none():
    found = measure(130)
    assert found.jitter < 0.0015  # pulses are rounded to 0.1% of a cycle
    assert found.shimmer < 0.015
    assert found.hnr > 30


def test_unvoiced_frames_are_zero():
    pitch = np.where(np.arange(99) % 40 < 25, 120, 0)
    contours = np.array(cycle_perturbation(vowel(jitter=0.01, hnr=20), pitch))
    assert not contours[:, pitch == 0].any()
    assert contours[:, 45:65].all()


def test_a_match_is_the_best_pearson_correlation():
    x = vowel(125, hnr=10)[3000:] + np.float32(0.3)
    r = np.corrcoef(x[:120], sliding_window_view(x, 120)[:151])[0, 1:]
    lag = 91 + r[91:150].argmax()
    parabola = np.polyfit([-1, 0, 1], r[lag - 1 : lag + 2], 2)
    shift = -parabola[1] / (2 * parabola[0])
    found = perturbation._match(x, 120.0, np.empty((3, 128), np.float32))
    assert_allclose(found, (lag + shift, np.polyval(parabola, shift)), rtol=1e-4)


def test_the_small_kernels():
    x, starts = vowel(125, hnr=10), np.array([500, 628, 756])
    cycles = sliding_window_view(x, 128)[starts]
    ratio = (cycles.mean(0) ** 2).sum() / cycles.var(0).sum()
    found = perturbation._mean_cycle_ratio(x, starts, np.empty(128, np.float32))
    assert found == pytest.approx(10 * np.log10(ratio), abs=1e-3)
    assert perturbation._swing(x, 300) == np.ptp(x[:300])


@pytest.mark.parametrize("pitch", [np.full(500, 100), np.full(9, -1), np.full(9, np.nan), []])
def test_a_contour_that_cannot_be_this_signals_pitch_is_refused(pitch):
    with pytest.raises(XcError, match="pitch contour"):
        cycle_perturbation(noise(1600), pitch)
