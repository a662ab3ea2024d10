"""Telling voices apart, on synthetic speech unless a test takes `real_data`."""

import itertools

import numpy as np
import pandas as pd
import pytest
import soundfile

import real_corpora
import xcorpus
from conversations import diarisation_error, right_voices, voices_in
from disguises import RATE
from long_recordings import joined
from xcorpus import Segment, XcError, hookimpl
from xcorpus_demo.voice import EMOTIONS, SPREAD, Manner, Voice, speak
from xcorpus_recordings import load_inputs
from xcorpus_recordings.voices import grouping, naming
from xcorpus_recordings.voices.voiceprints import STEP, spectra_of, stored_model

VOICES = Voice(100, 0.8), Voice(220, 1.25), Voice(150, 1)


def talk(order, gaps=(0.7, 1.0), channels=None):
    random = np.random.default_rng(0)

    def words(voice):
        manner = Manner(*random.normal(EMOTIONS["neutral"], SPREAD))
        return xcorpus.prepare_audio(speak(voice, manner, random), RATE)

    clips = [np.concatenate([words(VOICES[at]), words(VOICES[at])]) for at in order]
    samples, turns = joined(clips, random, 50, gaps, channels)
    return samples, turns.assign(speaker=order)


@pytest.fixture(scope="module")
def interview():
    return talk([1, 0, 0, 1, 0, 1, 1, 0] * 2)


@pytest.mark.parametrize("speakers", [2, "2", "auto"])
def test_voices_are_numbered_as_they_are_heard_and_marked_as_guessed(interview, speakers):
    samples, turns = interview
    table, plain = voices_in(samples, speakers), voices_in(samples, "none")
    assert table["speaker"].tolist() == [f"voice {2 - at}" for at in turns["speaker"]]
    assert table["guessed"].all()
    assert "2 speakers are guessed" in table.attrs["notes"][0]
    assert "guessed" not in plain
    assert plain["speaker"].isna().all()
    same = ["start", "end", "samples"]
    pd.testing.assert_frame_equal(table[same], plain[same])


def test_one_voice_stays_whole():
    assert set(voices_in(talk([0] * 16)[0], "auto")["speaker"]) == {"voice 1"}


def test_a_stretch_is_cut_where_the_voice_changes():
    samples, turns = talk([0, 1] * 8, gaps=(0.05, 0.8))
    plain, table = voices_in(samples, "none"), voices_in(samples, 2)
    assert len(plain) < len(turns) == len(table)
    assert right_voices(turns, table) == 1
    assert (table["start"] > turns["start"] - 0.35).all()  # the detector misses some of this speech
    np.testing.assert_allclose(table["end"], turns["end"], atol=0.35)
    np.testing.assert_allclose(table["samples"] / RATE, table["end"] - table["start"], atol=0.002)


def test_a_recording_too_long_to_hold_gives_the_same_rows(monkeypatch):
    samples, _ = talk([0, 1] * 6, gaps=(0.05, 0.8))
    held = voices_in(samples, 2)
    monkeypatch.setattr(naming, "_HELD", 3)
    pd.testing.assert_frame_equal(voices_in(samples, 2), held)


def test_a_call_keeps_its_sides_and_a_further_voice_goes_to_the_side_that_has_it():
    order = [2, 0, 2, 1] * 6
    samples, _ = talk(order, channels=[0, 1] * 12)
    assert voices_in(samples, 2)["speaker"].tolist() == ["left", "right"] * 12
    table = voices_in(samples, 3)
    assert table["speaker"].tolist() == ["left", "voice 1", "left", "voice 2"] * 6
    assert table["guessed"].notna().tolist() == [False, True] * 12
    assert "--speakers is 1, but the rows have 2" in voices_in(samples, 1).attrs["notes"][0]


def test_another_segmenter_s_turns_keep_their_times_text_and_speakers(interview, registry):
    samples, turns = interview
    given = [
        Segment(start, end, speaker="Ann" if at == 15 else None, columns={"text": str(at)})
        for at, start, end, _ in turns.itertuples()
    ]
    segmenter = type("Given", (xcorpus.Segmenter,), {"name": "given", "segments": lambda *_: given})
    registry.add(type("Plugin", (), {"xcorpus_segmenters": hookimpl(lambda self: [segmenter()])})())
    table = voices_in(samples, 2, segmenter="given")
    assert table["speaker"].tolist() == [f"voice {2 - at}" for at in turns["speaker"][:15]] + [
        "Ann"
    ]
    assert table["start"].tolist() == turns["start"].tolist()
    assert table["text"].tolist() == [str(at) for at in range(16)]


def test_a_segmenter_s_speaker_0_is_a_speaker_and_moved_times_are_read_again(interview, registry):
    def segments(_, recording):
        first, *_ = recording.described(recording.cut_by("speech"))
        return [first._replace(speaker=0, end=first.start + 1)]

    segmenter = type("Moved", (xcorpus.Segmenter,), {"name": "moved", "segments": segments})
    registry.add(type("Plugin", (), {"xcorpus_segmenters": hookimpl(lambda self: [segmenter()])})())
    (row,) = voices_in(interview[0], None, segmenter="moved").itertuples()
    assert row.speaker == "0"
    assert row.samples == pytest.approx(RATE, rel=0.1)


def test_guessed_names_are_other_people_in_each_recording(interview, tmp_path):
    files = [tmp_path / "a.wav", tmp_path / "b.wav"]
    for file in files:
        soundfile.write(file, interview[0], RATE)
    table = pd.concat(voices_in(file, 2) for file in files)
    table.drop(columns=["samples", "channel"]).to_csv(tmp_path / "rows.csv", index=False)
    assert load_inputs([tmp_path / "rows.csv"]).utterances["person"].nunique() == 4
    assert "--speakers" in voices_in(tmp_path / "rows.csv", 2).attrs["notes"][-1]


def test_little_speech_or_none_is_no_fault():
    one = voices_in(talk([0])[0], 3)
    assert one["speaker"].tolist() == ["voice 1"]
    assert "--speakers is 3, but the rows have 1" in one.attrs["notes"][-1]
    assert len(voices_in(talk([0, 1])[0], "auto")) == 2
    assert "no speech" in str(voices_in(np.zeros(RATE * 3), 2).attrs["rejected"])


@pytest.mark.parametrize("speakers", [0, -1, 21, 2.5, True, "two", ""])
def test_a_wrong_number_is_refused(speakers):
    with pytest.raises(XcError, match="auto, none or a number from 1 to 20"):
        voices_in(np.zeros(RATE), speakers)


def test_speakers_need_a_timeline():
    with pytest.raises(XcError, match="--speakers cuts files, and --no-timeline forbids"):
        voices_in(np.zeros(RATE), 2, timeline=False)


def test_voiceprints_ignore_the_gain_and_add_up_over_steps(interview):
    signal, model = interview[0][RATE : 4 * RATE, 0], stored_model()
    spectra = spectra_of(signal)
    sums = model.sums(spectra)
    assert len(sums) == -(-len(signal) // STEP)
    np.testing.assert_allclose(model.sums(spectra_of(signal / 1024)), sums, atol=0.01)
    np.testing.assert_allclose(model.sums(spectra[8:24]), sums[1:3], atol=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_the_path_of_voices_is_the_best_of_all_paths(seed):
    random = np.random.default_rng(seed)
    steps, centres = random.normal(size=(6, 4)), random.normal(size=(3, 3))

    def gain(path):
        likeness = (steps[:, :-1] * centres[list(path)]).sum()
        return likeness - 0.7 * np.count_nonzero(np.diff(path))

    best = max(itertools.product(range(3), repeat=6), key=gain)
    assert tuple(grouping.voices_over_time(steps, centres, 0.7)) == best


def pieces_by(sizes, mood=0.0):
    """Draw voiceprints around a point for each voice, and one for each of its five moods."""
    random = np.random.default_rng(0)
    voices = np.repeat(np.arange(len(sizes)), sizes)
    centres, moods = (
        random.normal(size=(len(sizes), 1, 128)),
        random.normal(size=(len(sizes), 5, 128)),
    )
    means = (0.5 * centres + mood * moods)[voices, np.arange(len(voices)) % 5]
    return np.float32(means + 0.5 * random.normal(size=means.shape)), voices


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("turns", [15, 60])
def test_more_turns_do_not_make_voices_of_moods(count, turns):
    pieces, _ = pieces_by([turns] * count, mood=0.25)
    scores = grouping.cues(pieces, grouping.levels(pieces)) @ stored_model().counting
    assert scores.argmax() + 1 == count


def test_a_voice_that_says_little_is_not_lost_among_the_other_s_moods():
    pieces, voices = pieces_by([60, 2], mood=0.4)
    said = (pieces @ grouping.levels(pieces, 2)[-2].centres.T).argmax(axis=1)
    assert (said != said[0]).tolist() == (voices == 1).tolist()


@pytest.mark.parametrize("pieces", [2, 30])
def test_one_sound_repeated_is_one_voice(pieces):
    same = np.tile(pieces_by([1])[0], (pieces, 1))
    assert (grouping.cues(same, grouping.levels(same)) @ stored_model().counting).argmax() == 0


def test_the_diarisation_error_of_a_worked_example():
    turns = pd.DataFrame({"start": [0, 3], "end": [4, 6], "speaker": ["a", "b"]})
    rows = pd.DataFrame({"start": [0, 5], "end": [5, 8], "speaker": ["y", "x"]})
    assert diarisation_error(turns, rows) == (1000, 2000, 1000, 7000)


def test_an_angry_voice_stays_with_its_calm_self(real_data):
    clips = xcorpus.load_corpora(real_corpora.argument("nemo", real_data)).utterances
    clips = clips[clips["emotion"].isin(["anger", "neutral"])]
    clips = clips.groupby(["speaker", "emotion"]).head(5).sample(frac=1, random_state=0)
    shares = []
    for pair in np.unique(clips["speaker"])[:8].reshape(-1, 2):
        chosen = clips[clips["speaker"].isin(pair)]
        signals = [xcorpus.load_audio(file) for file in chosen["file"]]
        samples, turns = joined(signals, np.random.default_rng(0))
        turns["speaker"] = chosen["speaker"].to_numpy()
        shares.append(right_voices(turns, voices_in(samples, 2)))
    assert np.mean(shares) > 0.9
