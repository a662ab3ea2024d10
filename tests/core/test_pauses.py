"""The silence or room noise at a clip's ends is cut, and nothing else."""

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import xcorpus
from disguises import COLOURS, in_a_room, noise, noisy
from synthetic_speech import utterance
from tones import tone, write_rows
from xcorpus.audio.speech import speech_span

RATE = 16_000
WORD = tone(seconds=0.6) * np.hanning(9600).astype(np.float32) ** 0.2


def span(signal):
    found = speech_span(np.asarray(signal, np.float32), 1600)
    return found.start, found.stop


@given(st.floats(30, 60), *[st.integers(RATE // 2, 5 * RATE)] * 2, st.sampled_from(COLOURS))
def test_room_noise_around_a_word_is_cut_off(below, before, after, colour):
    padded = in_a_room(WORD, below, before, after, colour, np.random.default_rng(before))
    samples = 160 if colour == "white" else 4400  # a rumble's own swell may pass for an onset
    assert span(padded) == pytest.approx((before, before + len(WORD)), abs=samples)


@given(st.integers(1, RATE), st.floats(0.01, 10), st.sampled_from([1, -1]))
def test_the_cut_moves_with_the_speech_whatever_its_gain_and_polarity(shift, gain, sign):
    clip = in_a_room(utterance(), 45, RATE * 2, RATE, "pink", np.random.default_rng(0))
    start, stop = span(clip)
    assert span(sign * gain * clip[shift:]) == pytest.approx((start - shift, stop - shift), abs=1)


@pytest.mark.parametrize("colour", COLOURS)
@pytest.mark.parametrize("below", [5, 10, 20])
def test_speech_is_found_in_a_noisy_room(below, colour):
    speech = xcorpus.prepare_audio(utterance(seed=below), RATE)
    clip = np.pad(speech, 3 * RATE)
    clip += noise(len(clip), colour, np.random.default_rng(0)) * speech.std() / 10 ** (below / 20)
    start, stop = span(clip)
    assert stop - start < len(speech) + RATE * 0.7
    assert np.square(np.pad(speech, 3 * RATE)[start:stop]).sum() > 0.98 * np.square(speech).sum()


@pytest.mark.parametrize("below", [20, 30, 40])
def test_a_soft_onset_is_kept(below):
    random = np.random.default_rng(0)
    hiss = random.normal(size=2400) * WORD.std() / 10 ** (below / 20)
    clip = in_a_room(np.r_[hiss, WORD, hiss], 60, RATE, RATE, "pink", random)
    assert span(clip) == pytest.approx((RATE, len(clip) - RATE), abs=160)


def test_a_whisper_is_kept_alone_and_beside_loud_speech():
    random = np.random.default_rng(0)
    whisper = random.normal(size=RATE) * np.sin(np.linspace(0, 4 * np.pi, RATE)) ** 2
    whisper *= WORD.std() / 15
    for speech in (whisper, np.r_[whisper, np.zeros(RATE), WORD]):
        clip = np.pad(speech, RATE) + random.normal(0, whisper.std() / 50, len(speech) + 2 * RATE)
        assert span(clip) == pytest.approx((RATE, len(clip) - RATE), abs=800)


def test_a_click_far_from_the_speech_is_cut():
    clip = in_a_room(WORD, 50, 2 * RATE, 2 * RATE, "white", np.random.default_rng(0))
    clip[[3000, -5000]] = 1
    assert span(clip) == pytest.approx((2 * RATE, len(clip) - 2 * RATE), abs=160)


@pytest.mark.parametrize("decay", [50, 300, 600])
def test_a_thump_far_from_the_speech_is_cut_and_a_short_word_is_not(decay):
    random = np.random.default_rng(0)
    clip = in_a_room(WORD, 40, 3 * RATE, 3 * RATE, "pink", random)
    clip[-2000:] += WORD.std() * random.normal(size=2000) * np.exp(-np.arange(2000) / decay)
    assert span(clip) == pytest.approx((3 * RATE, len(clip) - 3 * RATE), abs=RATE / 4)
    clip[RATE : RATE + 1600] += tone()[:1600]
    assert span(clip)[0] == pytest.approx(RATE, abs=800)


def test_noise_that_swells_and_fades_is_cut():
    clip, time = np.pad(WORD, 3 * RATE), np.arange(len(WORD) + 6 * RATE) / RATE
    swell = 10 ** ((4 * np.sin(5 * time) - 30) / 20)
    clip += WORD.std() * swell * noise(len(clip), "pink", np.random.default_rng(0))
    assert span(clip) == pytest.approx((3 * RATE, len(clip) - 3 * RATE), abs=RATE / 4)


@pytest.mark.parametrize("samples", [800, 1600])
def test_a_short_word_stays_usable(samples):
    clip = in_a_room(tone()[:samples], 40, RATE, RATE, "brown", np.random.default_rng(0))
    assert 1600 <= len(xcorpus.prepare_audio(clip, RATE)) < 1800
    assert np.isfinite(xcorpus.feature_set("is12").extract(clip, RATE)).all()


@pytest.mark.parametrize("colour", COLOURS)
def test_a_steady_sound_is_kept_whole(colour):
    for sound in (noise(3 * RATE, colour, np.random.default_rng(0)), tone(seconds=2)):
        assert span(sound) == pytest.approx((0, len(sound)), abs=16)


def test_keep_pauses_gives_the_whole_signal_and_has_its_own_cache_entries(tmp_path, toys, xc):
    clip = in_a_room(WORD, 40, RATE, RATE, "white", np.random.default_rng(0))
    soundfile.write(tmp_path / "a.wav", clip, RATE, "FLOAT")
    np.testing.assert_allclose(
        xcorpus.load_audio(tmp_path / "a.wav", keep_pauses=True), clip - clip.mean(), atol=1e-6
    )
    table, bands = (
        write_rows(tmp_path / "t.csv", [{"file": "a.wav"}]),
        toys.get("features", "bands"),
    )
    for keep in (False, True, False):
        found = xcorpus.extract(table, features="bands", keep_pauses=keep, jobs=1).matrix[0]
        signal = xcorpus.load_audio(tmp_path / "a.wav", keep_pauses=keep)
        assert len(signal) == pytest.approx(len(clip if keep else WORD), abs=160)
        np.testing.assert_array_equal(found, bands.extract(signal))


def test_real_speech_loses_next_to_none_of_its_energy_also_in_noise(real_data):
    random = np.random.default_rng(0)
    for file in xcorpus.audio_files(real_data / "corpora" / "emodb")[::5]:
        whole = xcorpus.load_audio(file, keep_pauses=True)
        for heard, most in ((whole, 0.002), (noisy(whole, 15, "pink", random), 0.03)):
            assert np.square(whole[slice(*span(heard))]).sum() > (1 - most) * np.square(whole).sum()
