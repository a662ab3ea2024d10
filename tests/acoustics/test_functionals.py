"""Each functional against NumPy, SciPy or a contour worked out on paper."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, signal, stats

from xcorpus import XcError
from xcorpus_acoustics import FUNCTIONALS, summarize


@st.composite
def contours(draw):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    steps = random.normal(size=draw(st.integers(8, 600)))
    return (signal.lfilter([1], [1, -0.8], steps) + draw(st.integers(-3, 30))).astype(np.float32)


def check(x, expected, **options):
    found = summarize(np.float32(x), list(expected), **options)
    assert dict(zip(expected, found, strict=True)) == pytest.approx(expected, rel=1e-4, abs=1e-6)


def four(prefix, frames):
    seconds = np.array(frames or [0]) / 100
    values = seconds.mean(), seconds.max(), seconds.min(), seconds.std()
    names = (f"{prefix}_{name}" for name in ("mean", "max", "min", "stddev"))
    return dict(zip(names, values, strict=True))


@given(contours())
def test_moments_and_means(contour):
    x = contour.astype(float)
    expected = {
        "mean": x.mean(),
        "stddev": x.std(),
        "skewness": stats.skew(x),
        "kurtosis": stats.kurtosis(x, fisher=False),
        "root_mean_square": np.sqrt(np.mean(x**2)),
        "positive_mean": x[x > 0].mean() if x.max() > 0 else 0,
        "flatness": stats.gmean(np.abs(x)) / np.abs(x).mean(),
    }
    check(x, expected)


@given(contours())
def test_percentiles(contour):
    names = "min", "percentile1", "quartile1", "quartile2", "quartile3", "percentile99", "max"
    values = np.percentile(contour.astype(float), [0, 1, 25, 50, 75, 99, 100])
    low, p1, q1, q2, q3, p99, high = values
    ranges = {
        "range": high - low,
        "range_p1_p99": p99 - p1,
        "range_q1_q3": q3 - q1,
        "range_min_q1": q1 - low,
        "range_q1_q2": q2 - q1,
        "range_q2_q3": q3 - q2,
        "range_q3_max": high - q3,
    }
    check(contour, dict(zip(names, values, strict=True)) | ranges)


@given(contours())
def test_times_and_mass(contour):
    x, n = contour.astype(float), len(contour)
    expected = {
        "min_position": x.argmin() / n,
        "max_position": x.argmax() / n,
        "time_rising": np.mean(np.diff(x) > 0),
        "time_falling": np.mean(np.diff(x) < 0),
        "time_curving_left": np.mean(np.diff(x, 2) > 0),
        "time_curving_right": np.mean(np.diff(x, 2) < 0),
        "absolute_centroid": np.average(np.arange(n), weights=np.abs(x)) / n,
        "rolloff95_position": np.searchsorted(np.abs(x).cumsum(), 0.95 * np.abs(x).sum()) / n,
        "mean_crossing_rate": np.mean(np.diff(x > x.mean())),
    }
    for level in (25, 50, 75, 90):
        above = np.mean(x > x.min() + level / 100 * np.ptp(x))
        expected |= {f"time_above{level}": above, f"time_below{level}": 1 - above}
    check(x, expected)


@given(contours())
def test_regression(contour):
    x, t = contour.astype(float), np.arange(len(contour))
    line, parabola = np.polyfit(t, x, 1), np.polyfit(t, x, 2)
    expected = {
        **dict(zip(["line_slope", "line_offset"], line, strict=True)),
        **dict(zip(["parabola_a", "parabola_b", "parabola_c"], parabola, strict=True)),
        "line_error": np.mean((x - np.polyval(line, t)) ** 2),
        "parabola_error": np.mean((x - np.polyval(parabola, t)) ** 2),
        "centroid": t @ x / x.sum() / len(x),
    }
    check(x, expected)


@given(contours())
def test_linear_prediction(contour):
    x = contour.astype(float)
    r = np.correlate(x, x, "full")[len(x) - 1 :][:6]
    a = -linalg.solve_toeplitz(r[:5], r[1:])
    check(x, {"lp_gain": (r[0] + a @ r[1:]) / len(x)} | {f"lp{k + 1}": a[k] for k in range(5)})


@given(contours())
def test_segments(contour):
    x = contour.astype(float)
    average = np.array([0, *(x[max(t - 2, 0) : t + 1].mean() for t in range(len(x)))])
    too_short = max(2, len(x) // 100 - 1)
    for name, shares in (("quarter_segment", [0.25]), ("outer_segment", [0.25, 0.75])):
        above = average[:, None] > x.min() + np.ptp(x) * np.array(shares)
        cuts = [-(too_short // 2)]
        for t in np.flatnonzero(np.diff(above, axis=0).any(axis=1)):
            cuts += [t] * int(t - cuts[-1] > too_short)
        check(x, four(name, list(np.diff(cuts))))


@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_runs(voiced):
    runs = [len(list(run)) for flag, run in itertools.groupby(voiced) if flag]
    check(voiced, four("run", runs) | {"nonzero_share": np.mean(voiced)})


def test_bridged_runs():
    check([int(c) for c in "0111011100110011110"], four("bridged_run", [6, 3]))


def test_peaks_of_a_zigzag():
    # The dip to 9.5 and the bump to 2.5 are less than a tenth of the range deep.
    corners = {0: 0, 10: 10, 12: 9.5, 14: 9.8, 20: 2, 22: 2.5, 24: 2.2, 30: 6, 40: 1, 60: 8, 70: 4}
    x = np.interp(np.arange(71), list(corners), list(corners.values()))
    rises, falls = np.array([100, 40, 35]), np.array([80, 50])
    mean_fall = (80 + 50 - 40) / 3
    expected = {
        "peak_distance_mean": 0.25,
        "peak_distance_spread": np.sqrt((0.15**2 + 0.05**2) / 2),
        "peak_range": 4,
        "peak_range_share": 0.4,
        "peak_mean": 8,
        "peak_mean_above_mean": 8 - x.mean(),
        "peak_mean_over_mean": 8 / x.mean(),
        "valley_range_share": 0.1,
        "rising_slope_mean": rises.mean(),
        "rising_slope_stddev": rises.std(),
        "falling_slope_mean": mean_fall,
        "falling_slope_stddev": np.sqrt(((falls - mean_fall) ** 2).sum() / 3),
    }
    check(x, expected)


@pytest.mark.parametrize(("second", "kept"), [(10.3, 10), (10.7, 10.7)])
def test_a_peak_close_by_must_be_five_percent_higher_to_replace_another(second, kept):
    check(
        np.interp(np.arange(31), [0, 10, 12, 14, 30], [0, 10, 9.9, second, 0]), {"peak_mean": kept}
    )


@given(contours(), st.integers(0, 99))
def test_skipping_zeros_is_cutting_them_out(contour, seed):
    keep = np.random.default_rng(seed).random((3, len(contour))) < [[0.1], [0.6], [1]]
    keep[:, 3] = True
    found = summarize(contour * keep, FUNCTIONALS, skip_zeros=True)
    expected = [summarize(contour[where], FUNCTIONALS) for where in keep]
    assert_allclose(found, expected, rtol=1e-5, atol=1e-7)


@given(st.lists(st.integers(-2, 2), min_size=1, max_size=12), st.booleans())
def test_short_and_flat_contours_give_finite_values(values, skip_zeros):
    assert np.isfinite(summarize(np.float32(values), FUNCTIONALS, skip_zeros=skip_zeros)).all()


def test_a_contour_with_no_frame_left_gives_zeros():
    assert_array_equal(summarize(np.zeros((2, 9), np.float32), FUNCTIONALS, skip_zeros=True), 0)


def test_a_constant_has_no_spread():
    names = "stddev", "skewness", "kurtosis", "line_slope", "peak_mean", "outer_segment_mean"
    assert_array_equal(summarize(np.full(333, 0.1, np.float32), names), 0)


def test_mistakes_are_named():
    with pytest.raises(XcError, match=r"avg.*mean"):
        summarize(np.ones(9, np.float32), ["avg"])
    with pytest.raises(XcError, match="finite"):
        summarize(np.float32([1, np.nan]), ["mean"])
    with pytest.raises(XcError, match="shape"):
        summarize(np.ones((2, 0), np.float32), ["mean"])
