import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import ndimage
from scipy.spatial import distance

from acoustics.voices import noise, utterance, vowel
from xcorpus_acoustics import subharmonic_pitch, world_pitch
from xcorpus_acoustics.descriptors import subharmonics, world


def by_subharmonics(signal):
    return np.pad(subharmonic_pitch(signal)[0], 2)


def buzz(f0):
    """Ten harmonics that follow a pitch given for each sample."""
    phase = 2 * np.pi * np.cumsum(f0) / 16_000
    return (0.1 * sum(np.sin(h * phase) / h for h in range(1, 11))).astype(np.float32)


@pytest.mark.parametrize(
    ("track", "f0"),
    [
        *((world_pitch, f0) for f0 in (70, 120, 250, 500, 780)),
        *((by_subharmonics, f0) for f0 in (90, 120, 250, 500)),
    ],
)
def test_steady_pitch(track, f0):
    assert_allclose(track(buzz(np.full(16_000, f0)) + noise(16_000) / 100)[5:-5], f0, rtol=0.01)


@pytest.mark.parametrize("track", [world_pitch, by_subharmonics])
def test_frames_are_centred_where_the_docs_say(track):
    glide = np.geomspace(110, 440, 16_000)  # a shift of one frame would be 1.4%
    error = track(buzz(glide))[10:-10] / glide[160::160][10:-10] - 1
    assert abs(error.mean()) < 0.004


@pytest.mark.parametrize("track", [world_pitch, by_subharmonics])
def test_noise_and_silence_are_unvoiced(track):
    assert (track(noise(48_000)) > 0).mean() < 0.01
    assert not track(utterance())[156:194].any()


def test_world_pitch_has_no_seam_between_blocks(monkeypatch):
    signal = buzz(np.geomspace(110, 220, 64_000))
    whole = world_pitch(signal)
    monkeypatch.setattr(world, "_BLOCK", 130)
    assert whole[3:-3].all()
    assert_allclose(world_pitch(signal), whole, rtol=1e-3)


def test_repetition_is_the_cosine_between_one_period_and_the_next():
    x = vowel(hnr=5).astype(float)
    out = world.repetition(x, np.array([774, 2000]), np.array([132, 0]), 320)
    assert_allclose(out, [1 - distance.cosine(x[774:1094], x[906:1226]), 0])


def test_voicing_does_not_depend_on_level():
    loud, quiet = subharmonic_pitch(vowel(hnr=20)), subharmonic_pitch(vowel(hnr=20) / 1024)
    assert_allclose(quiet, loud, rtol=1e-5)


def spectra():
    return noise(513 * 21).reshape(513, 21) ** 2


def test_peaks_are_kept_and_smoothed():
    power = spectra()
    peak = (power == ndimage.maximum_filter1d(power, 3, axis=0)) & (np.arange(513) < 512)[:, None]
    kept = np.sqrt(power) * ndimage.maximum_filter1d(peak, 5, axis=0)
    subharmonics._keep_peaks(power, np.empty((515, 21), np.float32))
    expected = ndimage.convolve1d(kept, [0.25, 0.5, 0.25], axis=0, mode="constant")
    assert_allclose(power, expected, rtol=1e-5)


def test_the_grid_is_read_exactly_on_a_cubic():
    def read(spectrum):
        out = np.empty((513, 1), np.float32)
        column = np.float32(spectrum).reshape(513, 1)
        subharmonics._read_on_grid(column, subharmonics._TAPS, subharmonics._TAP_WEIGHTS, out)
        return out[:, 0]

    octaves = np.log2(np.maximum(np.arange(513), 0.5) * 15.625)
    assert_allclose(read(octaves**3) / read(np.ones(513)), subharmonics._GRID**3, rtol=1e-5)


def test_harmonics_are_summed():
    grid, scores = spectra(), np.empty((513, 21), np.float32)
    subharmonics._sum_harmonics(grid, subharmonics._SHIFTS, subharmonics._DECAY, scores)
    per_octave = 513 / np.log2(8000 / 25)
    summing = sum(0.85**h * np.eye(513, k=int(per_octave * np.log2(h + 1))) for h in range(15))
    assert_allclose(scores, summing @ grid, rtol=1e-5)
    assert_allclose(subharmonics._MEAN_SCORE[0], summing.mean(0), rtol=1e-5)


def test_the_best_peak_is_the_vertex_of_its_parabola():
    place = np.arange(40)[:, None]
    scores = np.maximum(10 - (place - 25.3) ** 2, [8, 12] - (place - 6) ** 2).astype(np.float32)
    out = np.zeros((3, 2), np.float32)
    subharmonics._best_peaks(scores, np.float32([2, 2]), 10, np.ones(40, np.float32), out)
    assert_allclose(out, [[25.3, 25.3], [0.8, 0.8], [0.8, 0]], rtol=1e-5)


@given(st.integers(0, 999), st.integers(1, 9))
def test_the_path_is_the_cheapest_of_all(seed, count):
    extra, on = np.random.default_rng(seed).normal(0, 2, count), np.empty(count, bool)
    subharmonics._cheapest_states(extra, 1.5, on)
    paths = np.array(list(itertools.product([False, True], repeat=count)))
    assert on.tolist() == paths[np.argmin(paths @ extra + 1.5 * np.diff(paths).sum(1))].tolist()


@pytest.mark.filterwarnings("ignore:.*pkg_resources")
@pytest.mark.parametrize("seed", range(3))
def test_the_refinement_is_stonemask_s(seed):
    import pyworld

    from xcorpus_acoustics.descriptors.refinement import refined_pitch

    random = np.random.default_rng(seed)
    phase = np.cumsum(np.geomspace(60, 800, 16_000)) / 16_000
    samples = phase % 1 - 0.5 + random.normal(0, 10.0**-seed, len(phase))
    samples[5000:7000] = 0
    centres = np.arange(0, 16_001, 160)
    rough = np.geomspace(60, 800, len(centres)) * random.choice([0, 0.8, 1, 1, 1.1], len(centres))
    expected = pyworld.stonemask(samples, rough, centres / 16_000, 16_000)
    np.testing.assert_allclose(refined_pitch(samples, rough, centres, 16_000), expected, rtol=1e-9)


@pytest.mark.filterwarnings("ignore:.*pkg_resources")
@pytest.mark.parametrize("size", [1590, 1601, 7167, 7168, 30_002, 30_003])
def test_the_rough_pitch_is_dio_s(size):
    import pyworld

    from xcorpus_acoustics.descriptors.intervals import interval_pitch

    random = np.random.default_rng(size)
    phase = np.cumsum(np.geomspace(*random.uniform(70, 400, 2) * [1, size**0.05], size)) / 16_000
    voiced = np.sin(np.arange(size) / 1100) > -0.6
    samples = voiced * (phase % 1 - 0.5) + random.normal(0, 0.02, size)
    expected, _ = pyworld.dio(samples, 16_000, 60.0, 800.0, frame_period=5.0, speed=4)
    assert expected.any() or size < 2000
    np.testing.assert_allclose(interval_pitch(samples), expected, rtol=1e-9)
