"""A recording is known again however it was saved, and another take is not taken for it."""

import numpy as np
import pytest
import soundfile
from scipy import signal

import real_corpora
import xcorpus
from disguises import COPIES
from synthetic_speech import utterance, write_corpora
from tones import read_rows, tone, write_rows
from xcorpus.audio.fingerprints import fingerprints_of
from xcorpus_corpora import inspect_corpus


def recordings(signals):
    marks = list(fingerprints_of(*(xcorpus.prepare_audio(each, 16_000) for each in signals)))
    return xcorpus.recordings(marks, range(len(marks)))


@pytest.fixture(scope="module")
def takes():
    return [utterance(seed=seed).astype(np.float32) for seed in range(12)]


@pytest.mark.parametrize("disguise", COPIES)
def test_each_copy_is_matched_with_its_own_take_only(takes, disguise):
    random = np.random.default_rng(0)
    names = recordings([*takes, *(COPIES[disguise](take, random) for take in takes)])
    assert names[:12] == names[12:]
    assert len(set(names)) == 12


def test_takes_that_share_their_pitch_or_their_noise_stay_apart(takes):
    tones = [tone(take=take, seconds=seconds) for take in range(150) for seconds in (0.3, 1)]
    room = np.random.default_rng(0).normal(size=max(map(len, takes)))
    under = [take + 0.3 * take.std() * room[: len(take)] for take in takes]
    assert len(set(recordings(tones + under))) == len(tones + under)


def test_many_copies_of_one_recording_get_one_name_in_any_order(takes):
    random = np.random.default_rng(0)
    clips = [*(COPIES["white noise at 10 dB"](takes[0], random) for _ in range(40)), *takes[1:]]
    assert len(set(names := recordings(clips))) == 12
    assert recordings(clips[::-1]) == names[::-1]


@pytest.mark.parametrize("ids", ["the same", "others"])
def test_clean_against_noisy_runs_as_speaker_disjoint_folds(tmp_path, toys, ids):
    clean, random = write_corpora(tmp_path / "clean")[0], np.random.default_rng(0)
    (tmp_path / "noisy" / "a").mkdir(parents=True)
    rows = read_rows(clean)
    for row in rows:
        speech = soundfile.read(clean.parent / row["file"], dtype="float32")[0]
        copy = COPIES["pink noise at 10 dB"](speech, random)
        soundfile.write(tmp_path / "noisy" / row["file"], copy, 16_000)
        row["speaker"] += "x" * (ids == "others")
    noisy = write_rows(tmp_path / "noisy" / "b.csv", rows)
    results = xcorpus.run(train=clean, test=noisy, features="bands", jobs=1)
    assert results.scores.loc[0, ["folds", "n_test", "n_train"]].tolist() == [2, 18, 18]
    assert any("the same speakers" in note for note in results.record.notes)

    one = write_rows(noisy.with_name("one.csv"), rows[:9])
    without = write_rows(clean.with_name("without.csv"), read_rows(clean)[9:])
    apart = xcorpus.run(train=without, test=one, features="bands", jobs=1).predictions
    whole = xcorpus.run(train=clean, test=one, features="bands", jobs=1)
    assert whole.scores["n_train"].item() == len(apart) == 9

    both = [row | {"file": clean.parent / row["file"]} for row in read_rows(clean)] + rows
    problems = inspect_corpus(write_rows(noisy.with_name("both.csv"), both), jobs=1).problems
    assert (problems["kind"] == "duplicate").sum() == 18


def test_the_same_takes_as_flac_and_aac(real_data, toys):
    folder = real_data / "user-cases" / "lossy-copies"
    sides = dict(train=folder / "audio.csv", test=folder / "video.csv")
    results = xcorpus.run(**sides, features="bands", jobs=1)
    assert results.scores["folds"].item() == 2
    pairs = results.utterances.groupby("recording")["person"].agg(["size", "nunique"])
    assert pairs.values.tolist() == [[2, 1]] * 8


def test_every_match_in_real_corpora_has_the_same_waveform(real_data):
    pytest.importorskip("xcorpus_more_corpora")
    corpora = [real_corpora.argument(name, real_data) for name in real_corpora.NAMES[:6]]
    found = xcorpus.extract(*corpora).corpora
    assert not any("same speaker ids" in note for note in found.notes)
    clips = found.utterances
    copies = clips[clips.duplicated("recording", keep=False)].groupby("recording")["file"]
    assert 20 < len(copies) < 40  # BanglaSER's, and one pair of RAVDESS's
    for _, files in copies:
        first, *others = map(xcorpus.load_audio, files)
        for other in others:
            best = np.abs(signal.correlate(first, other)).max()
            assert best > 0.6 * np.linalg.norm(first) * np.linalg.norm(other)
