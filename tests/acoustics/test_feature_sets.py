"""What holds for all three sets, and what each declares."""

import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.signal import resample_poly

from acoustics.voices import noise, utterance, vowel
from xcorpus_acoustics.sets import feature_set
from xcorpus_acoustics.sets.is12 import Is12
from xcorpus_acoustics.sets.pros import Pros
from xcorpus_acoustics.sets.supra1406 import Supra1406

each_set = pytest.mark.parametrize("extractor", [Pros(), Is12(), Supra1406()], ids=lambda e: e.name)

AWKWARD = {
    "shortest noise": noise(1599),
    "shortest vowel": vowel()[:1601],
    "clipped": np.clip(100 * utterance(), -1, 1),
    "telephone band": resample_poly(resample_poly(utterance(), 1, 2), 2, 1),
    "inner silence": np.concatenate([noise(40), np.zeros(50_000), noise(40)]),
    "silence": np.zeros(4000),
    "constant": np.full(4000, 0.5),
    "click": np.eye(1, 4000, 2000)[0],
    "tone": np.sin(np.arange(8000) * np.pi / 16),
    "highest tone": np.tile([1, -1], 2000),
    "loudest": 32 * np.sign(vowel()),
    "faint": utterance() * 1e-18,
    "subnormal": utterance() * 1e-39,
}


def described(extractor, signal):
    return dict(zip(extractor.names(), extractor.extract(signal), strict=True))


@pytest.mark.parametrize(
    ("extractor", "groups"),
    [
        (Pros(), {"prosodic": 15}),
        (Is12(), {"voice quality": 368, "prosodic": 573, "spectral": 5184}),
        (Supra1406(), {"voice quality": 3 * 38, "prosodic": 3 * 38, "spectral": 31 * 38}),
    ],
)
def test_names_and_groups(extractor, groups):
    assert Counter(extractor.groups()) == groups
    assert len(set(extractor.names())) == len(extractor.names()) == sum(groups.values())


def test_listing_is_light_and_pyworld_is_quiet():
    script = """
import sys
from xcorpus_acoustics.sets import is12
from xcorpus_acoustics.sets import pros
from xcorpus_acoustics.sets import supra1406
for module in (is12, pros, supra1406):
    [extractor] = module.xcorpus_features()
    assert len(extractor.names()) == len(extractor.groups())
assert not {"numpy", "numba", "scipy", "pyworld"} & set(sys.modules)
from xcorpus_acoustics import world_pitch
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


@each_set
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_signals_give_finite_features(extractor, name):
    features = extractor.extract(AWKWARD[name].astype(np.float32))
    assert features.shape == (len(extractor.names()),)
    assert features.dtype == np.float32
    assert np.isfinite(features).all()


@each_set
@given(st.integers(0, 46_000), st.integers(1599, 9000))
def test_any_excerpt_is_finite_and_the_same_when_negated(extractor, start, samples):
    signal = SPEECH[start : start + samples]
    features = extractor.extract(signal)
    assert np.isfinite(features).all()
    assert_array_equal(extractor.extract(-signal), features)


SPEECH = utterance()


@each_set
def test_the_input_is_left_alone_and_its_layout_does_not_matter(extractor):
    signal, frozen = SPEECH.copy(), SPEECH.copy()
    frozen.flags.writeable = False
    expected = extractor.extract(signal)
    assert_array_equal(signal, SPEECH)
    for other in (frozen, np.repeat(signal, 2)[::2], signal.astype(np.float64)):
        assert_array_equal(extractor.extract(other), expected)


@each_set
def test_threads_get_the_same_features(extractor):
    signals = [SPEECH[start:] for start in range(0, 24_000, 1500)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(extractor.extract, signals))
    assert_array_equal(found, [extractor.extract(signal) for signal in signals])


@each_set
def test_long_clips_are_summarised_in_parts_to_the_same_effect(extractor, monkeypatch):
    whole = extractor.extract(SPEECH)
    monkeypatch.setattr(feature_set, "_AT_ONCE", 1000)
    assert_array_equal(extractor.extract(SPEECH), whole)


def test_pros_of_two_known_vowels():
    found = described(Pros(), SPEECH)
    assert found["f0_percentile1"] == pytest.approx(110, rel=0.05)
    assert found["f0_percentile99"] == pytest.approx(230, rel=0.05)
    assert found["f0_mean"] == pytest.approx(170, rel=0.05)
    assert found["voiced_share"] == pytest.approx(2 / 3, abs=0.05)
    assert found["energy_mean"] == pytest.approx((0.5 * 0.01 + 2 * 0.1) / 3, rel=0.05)


def test_supra1406_of_a_known_vowel_before_silence():
    voice = vowel(130, 3, jitter=0.01, shimmer=0.08)
    found = described(Supra1406(), np.concatenate([voice, np.zeros(8000, np.float32)]))
    assert found["pitch_mean"] == pytest.approx(130, rel=0.02)
    assert found["pitch_delta_stddev"] < 2
    assert found["jitter_mean"] == pytest.approx(0.01, rel=0.2)
    assert found["shimmer_mean"] == pytest.approx(0.08, rel=0.2)
    assert found["energy_quartile3"] == pytest.approx(-20, abs=1)
    assert found["formant2_position_quartile2"] == pytest.approx(1300, rel=0.03)
    assert 50 < found["formant2_bandwidth_quartile2"] < 250


@each_set
def test_a_batch_of_unlike_clips_gives_each_its_own_values(extractor):
    signals = [signal.astype(np.float32) for signal in AWKWARD.values()]
    assert_array_equal(extractor.extract_batch(signals), [extractor.extract(s) for s in signals])


def test_a_batch_goes_through_a_subclass_s_own_extract():
    class Doubled(Pros):
        def extract(self, signal):
            return 2 * super().extract(signal)

    signal = vowel().astype(np.float32)
    assert_array_equal(Doubled().extract_batch([signal])[0], 2 * Pros().extract(signal))
