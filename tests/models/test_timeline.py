"""Long recordings, audio in memory, and the forms that predictions are saved in."""

import io
import json
import re
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from praatio import textgrid

import disguises
import xcorpus
import xcorpus_models
from disguises import RATE
from long_recordings import best_rows, joined
from synthetic_speech import THREE, utterance, write_corpora
from tones import write_rows
from xcorpus import XcError
from xcorpus_acoustics import is_speech
from xcorpus_models import predict
from xcorpus_recordings.stretches import stretches

EMOTIONS = THREE * 6


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("timeline")
    return xcorpus_models.train(
        *write_corpora(folder), features="pros", out=folder / "model", jobs=1
    )


@pytest.fixture(scope="module")
def clips():
    return [xcorpus.prepare_audio(utterance(e, 150, 50 + n), RATE) for n, e in enumerate(EMOTIONS)]


@pytest.fixture(scope="module")
def call(clips, tmp_path_factory):
    """A file with a speaker on each channel, each faintly heard on the other, and its turns."""
    samples, turns = joined(clips, np.random.default_rng(0), 45, channels=[0, 1] * 9)
    path = tmp_path_factory.mktemp("call") / "a <b> & #1.wav"
    soundfile.write(path, soxr.resample(samples + 0.05 * samples[:, ::-1], RATE, 44_100), 44_100)
    return path, turns


def test_each_turn_gets_its_times_and_the_answer_of_its_own_clip(model, clips):
    samples, turns = joined(clips, np.random.default_rng(0), 50)
    table = predict(model, samples, rate=RATE)
    assert len(table) == len(turns)
    np.testing.assert_allclose(table[["start", "end"]], turns, atol=0.12)
    assert (table["emotion"] == predict(model, *clips, rate=RATE)["emotion"]).mean() > 0.85
    assert table["speaker"].isna().all()


def test_a_call_has_two_speakers_and_plain_stereo_none(model, clips, call):
    table = predict(model, call[0])
    assert table["speaker"].tolist() == ["left", "right"] * 9
    assert best_rows(call[1], table)["covered"].min() > 0.8
    mono = joined(clips, np.random.default_rng(0))[0]
    for gains in ([1, 1], [0.7, 1], [0.1, 1], [1, 0], [1, -1]):
        table = predict(model, mono * np.float32(gains), rate=RATE)
        assert (len(table), table["speaker"].count()) == (18, 0), gains


def test_a_short_call_is_not_judged_by_whoever_is_louder(model, clips):
    samples, _ = joined(clips[:6], np.random.default_rng(0), 45, channels=[0, 1] * 3)
    assert predict(model, samples, rate=RATE)["speaker"].tolist() == ["left", "right"] * 3


@pytest.mark.parametrize("count", [6, 18])
@pytest.mark.parametrize(("delay", "gain"), [(0, 0.25), (1600, 0.1), (4000, 0.03), (9000, 0.1)])
def test_crosstalk_and_echo_are_nobody_s_turn(model, clips, count, delay, gain):
    samples, _ = joined(clips[:count], np.random.default_rng(0), 50, channels=[0, 1] * (count // 2))
    samples += np.float32(gain) * np.roll(samples[:, ::-1], delay, axis=0)
    assert predict(model, samples, rate=RATE)["speaker"].tolist() == ["left", "right"] * (
        count // 2
    )


def test_speakers_who_interrupt_each_other_stay_two(model, clips, tmp_path):
    samples, _ = joined(clips, np.random.default_rng(0), 50, (-0.4, -0.3), [0, 1] * 9)
    samples = samples * np.float32([1, 3])
    table = predict(model, samples, rate=RATE, out=tmp_path / "a.TextGrid")
    assert (table["speaker"].value_counts()[["left", "right"]] >= 6).all()
    assert textgrid.openTextgrid(tmp_path / "a.TextGrid", False).tierNames == ("left", "right")


def test_a_short_clip_s_speech_is_found_beside_a_louder_noise(model, clips, tmp_path):
    hiss = np.random.default_rng(0).normal(0, 3 * clips[0].std(), len(clips[0]))
    soundfile.write(tmp_path / "a.wav", np.column_stack([clips[0], hiss]), RATE, "FLOAT")
    for given in (tmp_path / "a.wav", tmp_path):
        assert predict(model, given, jobs=1)["emotion"].tolist() == [EMOTIONS[0]]


def test_a_table_s_long_row_keeps_its_place_its_channel_and_its_speaker(
    model, clips, call, tmp_path
):
    soundfile.write(tmp_path / "short.wav", clips[0], RATE)
    rows = [
        dict(file=call[0], speaker="Ann", channel="right"),
        dict(file="short.wav", speaker="Bo", channel=""),
    ]
    table = predict(model, write_rows(tmp_path / "t.csv", rows), explain=True, jobs=1)
    assert table["speaker"].tolist() == ["Ann"] * (len(table) - 1) + ["Bo"]
    assert table["towards_target"].count() == len(table) > 9


def test_speech_without_a_pause_is_cut_into_windows(model, real_data):
    files = xcorpus.audio_files(real_data / "corpora" / "emodb")[:12]
    clips = [xcorpus.load_audio(file) for file in files]
    table = predict(model, np.concatenate(clips * 3), rate=RATE)
    assert (table["end"] - table["start"]).between(0.2, 9.1).all()
    assert (table["start"].to_numpy()[1:] >= table["end"].to_numpy()[:-1]).all()
    assert (table["end"] - table["start"]).sum() > 0.9 * 3 * sum(map(len, clips)) / RATE


def test_no_turn_is_lost_when_soft_and_shouted_turns_alternate(real_data):
    clips = xcorpus.load_corpora(f"ravdess={real_data}/corpora/ravdess").utterances
    clips = clips[clips["emotion"].isin(["neutral", "anger"])].sort_values(["speaker", "emotion"])
    signals = [xcorpus.load_audio(file) for file in clips["file"][36:108]]
    samples, turns = joined(signals, np.random.default_rng(0), 45, (3, 4))
    found = pd.DataFrame(
        [(s.start, s.end) for s in stretches([samples.T])], columns=["start", "end"]
    )
    assert best_rows(turns, found)["covered"].min() > 0.5


def test_memory_does_not_grow_with_the_length(clips):
    minute = np.resize(joined(clips, np.random.default_rng(0))[0], (60 * RATE, 1))
    peaks = []
    for count in (8, 24):
        tracemalloc.start()
        found = sum(1 for _ in stretches(minute.T for _ in range(count)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert found > 15 * count
    assert peaks[1] < 1.2 * peaks[0]


def test_what_was_read_of_a_truncated_recording_is_kept(model, call, tmp_path):
    (tmp_path / "cut.wav").write_bytes(call[0].read_bytes()[: call[0].stat().st_size * 9 // 10])
    table = predict(model, tmp_path / "cut.wav")
    assert table["emotion"].count() >= 15
    assert "truncated" in table.attrs["rejected"][str(tmp_path / "cut.wav")]


def test_music_and_sirens_are_no_speech_and_speech_in_noise_is(model, clips):
    random = np.random.default_rng(0)
    for make in (disguises.siren, disguises.music):
        assert np.mean([is_speech(make(random)) for _ in range(30)]) < 0.15
    assert all(is_speech(disguises.noisy(clip, 10, "pink", random)) for clip in clips)
    table = predict(model, disguises.noise(40 * RATE, "pink", random) / 10, rate=RATE)
    assert table["emotion"].isna().tolist() == [True]


def test_audio_in_memory_gives_what_its_file_gives_and_writes_nothing(
    model, clips, tmp_path, empty_cache
):
    soundfile.write(path := tmp_path / "a.flac", soxr.resample(clips[0], RATE, 48_000), 48_000)
    samples, rate = soundfile.read(path)
    with path.open("rb") as stream:
        given = [
            samples,
            (samples, rate),
            (rate, samples),
            path.read_bytes(),
            io.BytesIO(path.read_bytes()),
            stream,
        ]
        with ThreadPoolExecutor(6) as threads:
            tables = list(threads.map(lambda each: predict(model, each, rate=rate), given))
    assert not empty_cache.exists()
    expected = predict(model, path).drop(columns="file")
    for table in [*tables, predict(model, tmp_path, jobs=1)]:
        pd.testing.assert_frame_equal(table.drop(columns="file"), expected)
    assert "unreadable" in predict(model, b"not audio").attrs["rejected"]["input 1"]
    for wrong in (samples, (samples * 32768).astype(int), [0.1, 0.2]):
        with pytest.raises(XcError):
            predict(model, wrong, rate=None if wrong is samples else rate)


def test_one_silent_file_among_several_costs_its_own_row(model, clips, tmp_path):
    files = [tmp_path / f"{n}.wav" for n in range(6)]
    for number, file in enumerate(files):
        soundfile.write(file, clips[number] * (number != 1), RATE)
    for count in (3, 6):
        table = predict(model, *files[:count], jobs=1)
        assert table["file"].tolist() == list(map(str, files[:count]))
        assert table["emotion"].isna().tolist() == [n == 1 for n in range(count)]


def test_confidence_falls_as_audio_gets_unlike_the_training_audio(clips, tmp_path):
    model = xcorpus_models.train(*write_corpora(tmp_path), jobs=1)
    random = np.random.default_rng(0)
    plain, odd = (
        predict(model, *own, rate=RATE)[THREE].max(axis=1).mean()
        for own in (clips, [8 * disguises.noisy(clip, 5, "pink", random) for clip in clips])
    )
    assert odd < plain - 0.1


def test_each_form_holds_the_same_rows(model, call, tmp_path):
    for form in ("csv", "json", "TextGrid", "vtt"):
        table = predict(model, call[0], out=tmp_path / f"out.{form}")
    rows = table[["start", "end", "speaker", "emotion"]].values.tolist()
    for stored in (
        pd.read_csv(tmp_path / "out.csv"),
        pd.DataFrame(json.loads((tmp_path / "out.json").read_text())),
    ):
        pd.testing.assert_frame_equal(stored, table, check_dtype=False)
    grid = textgrid.openTextgrid(tmp_path / "out.TextGrid", includeEmptyIntervals=False)
    assert (
        sorted([a, b, tier.name, label] for tier in grid.tiers for a, b, label in tier.entries)
        == rows
    )
    cues = re.findall(
        r"00:00:(\S+) --> 00:00:(\S+)\n<v (\w+)>(\w+)", (tmp_path / "out.vtt").read_text()
    )
    assert [[float(a), float(b), *rest] for a, b, *rest in cues] == rows
    for out, inputs in (("x.vtt", [call[0]] * 2), ("x.txt", [call[0]])):
        with pytest.raises(XcError):
            predict(model, *inputs, out=tmp_path / out)


def test_a_file_of_over_10_s_gets_a_timeline_and_a_row_of_over_30(model, clips, tmp_path):
    samples = joined(clips[:7], np.random.default_rng(0))[0]
    assert 11 * RATE < len(samples) < 30 * RATE
    soundfile.write(note := tmp_path / "note.wav", samples, RATE)
    table = write_rows(tmp_path / "t.csv", [dict(file=note)])
    for given, default in ((note, 7), (tmp_path, 7), (note.read_bytes(), 7), (table, 1)):
        rows = [len(predict(model, given, timeline=t, jobs=1)) for t in (None, True, False)]
        assert rows == [default, 7, 1]
    assert len(predict(model, samples[: 10 * RATE], rate=RATE)) == 1


def test_a_file_s_stretches_are_described_once(model, call, empty_cache, monkeypatch):
    first = predict(model, call[0])
    monkeypatch.setattr(xcorpus.FeatureSet, "_vector", None)
    pd.testing.assert_frame_equal(predict(model, call[0]), first)


def test_a_failed_prediction_leaves_the_earlier_file_whole(model, call, tmp_path, xc):
    xcorpus_models.save_model(model, tmp_path / "model")
    flags = "predict", tmp_path / "model", call[0], "--out", tmp_path / "a.vtt"
    xc(*flags)
    before = (tmp_path / "a.vtt").read_text()
    assert "unless you give --no-timeline" in xc(*flags, "--no-timeline", status=1).out
    assert (tmp_path / "a.vtt").read_text() == before
