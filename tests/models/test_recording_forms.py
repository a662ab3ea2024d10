"""Rooms, gaps, tracks, changing streams and limits, on synthetic speech."""

import csv
import io
import subprocess
import sys

import av
import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr
from scipy.signal import fftconvolve

import xcorpus
import xcorpus_models
from corpora.containers import decode
from disguises import RATE
from long_recordings import joined
from synthetic_speech import THREE, utterance, write_corpora
from tones import write_rows
from xcorpus_models import predict
from xcorpus_recordings.stretches import is_call, stretches


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms")
    corpora = write_corpora(folder)
    return xcorpus_models.train(*corpora, features="pros", out=folder / "model.npz", jobs=1)


def voice(hertz, count=6):
    emotions = (THREE * count)[:count]
    return [xcorpus.prepare_audio(utterance(e, hertz, n), RATE) for n, e in enumerate(emotions)]


def in_a_room(speech, random):
    """What two microphones hear: a direct path, early reflections and a diffuse tail each."""
    decay, direct = random.uniform(0.2, 0.8), 10 ** (random.uniform(-6, 9) / 20)
    time, heard = np.arange(int(decay * RATE)) / RATE, []
    for _ in range(2):
        response = random.normal(size=len(time)) * 10 ** (-3 * time / decay)
        response /= np.linalg.norm(response)
        response[random.integers(200, 900, 6)] += random.uniform(-0.5, 0.5, 6)
        response[random.integers(100)] += direct
        response *= random.uniform(0.6, 1) / np.linalg.norm(response)
        heard.append(fftconvolve(speech, response)[: len(speech)])
    heard = np.column_stack(heard)
    return np.float32(heard + random.normal(0, speech.std() / 100, heard.shape))


def stretches_of(samples):
    return list(stretches(samples[at : at + 2**18].T for at in range(0, len(samples), 2**18)))


def cut(samples):
    found = stretches_of(samples)
    return sum(s.end - s.start for s in found), is_call(found)


def test_two_microphones_give_the_speech_of_one():
    speech = joined(voice(130, 9), np.random.default_rng(0), 60)[0][:, 0]
    for room in range(40):
        pair = in_a_room(speech, np.random.default_rng(room))
        seconds, call = cut(pair)
        assert not call, room
        assert any(seconds == pytest.approx(cut(pair[:, [c]])[0], rel=0.1) for c in (0, 1)), room


@pytest.mark.parametrize("leak", [0.05, 0.25])
def test_one_soft_turn_beside_crosstalk_is_a_second_speaker(leak):
    clips = voice(130, 7)
    clips[3] = clips[3] * leak * clips[0].std() / clips[3].std()
    samples, _ = joined(clips, np.random.default_rng(0), 60, channels=[0, 0, 0, 1, 0, 0, 0])
    samples += np.float32(leak) * samples[:, ::-1]
    found = sorted(stretches_of(samples), key=lambda each: each.start)
    assert [stretch.channel for stretch in found] == [0, 0, 0, 1, 0, 0, 0]


def stream(path, codec, tracks, jumps=(), rate=RATE, **keywords):
    """Write tracks of frames × channels. `jumps` pairs a time with the seconds skipped there."""
    with av.open(path if keywords else str(path), "w", **keywords) as file:
        layouts = [("mono", "stereo")[track.shape[1] - 1] for track in tracks]
        targets = [file.add_stream(codec, rate=rate, layout=layout) for layout in layouts]
        for target, layout, samples in zip(targets, layouts, tracks, strict=True):
            frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", layout)
            frame.sample_rate, frame.pts = rate, 0
            for packet in [*target.encode(frame), *target.encode(None)]:
                skipped = sum(s for at, s in jumps if packet.pts * packet.time_base >= at)
                packet.pts = packet.dts = packet.pts + round(skipped / packet.time_base)
                file.mux(packet)
    return path


def beep(seconds, at, rate=RATE, channels=1):
    time = np.arange(seconds * rate) / rate
    sound = 0.5 * np.sin(2 * np.pi * 440 * time) * (abs(time - at - 0.25) < 0.25)
    sound += np.random.default_rng(0).normal(0, 1e-4, len(time))  # or PyAV 19's AAC never ends
    return np.float32(sound)[:, None].repeat(channels, axis=1)


def onset(found):
    return np.argmax(abs(found.samples) > 0.2) / found.rate


@pytest.mark.parametrize("jumps", [[(4, 6)], [(4, 20)], [(1 + n / 4, 0.06) for n in range(20)]])
@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mkv", "aac"), ("a.opus", "libopus"), ("a.webm", "libopus"), ("a.ts", "aac")],
)
def test_sound_after_a_gap_keeps_its_time(tmp_path, name, codec, jumps):
    path, lost = stream(tmp_path / name, codec, [beep(12, 9)], jumps), sum(s for _, s in jumps)
    whole = decode(path)
    assert onset(whole) == pytest.approx(9 + lost, abs=0.13)
    assert "without packets" in whole.flaws[0].detail
    assert onset(decode(path, 8 + lost, 11 + lost)) == pytest.approx(1, abs=0.13)


@pytest.mark.parametrize("rates", [(16_000, 48_000, 16_000), (48_000, 16_000, 24_000)])
@pytest.mark.parametrize(
    ("form", "codec"),
    [("adts", "aac"), ("mp3", "libmp3lame"), ("mp2", "mp2"), ("wav", "pcm_s16le"),
     ("flac", "flac"), ("ogg", "libopus")],
)  # fmt: skip
def test_a_stream_may_change_its_rate_and_channels(tmp_path, form, codec, rates):
    parts = [
        stream(io.BytesIO(), codec, [beep(8, at, rate, channels)], rate=rate, format=form)
        for at, rate, channels in zip((-1, -1, 5), rates, (1, 2, 2), strict=True)
    ]
    (path := tmp_path / "a").write_bytes(b"".join(part.getvalue() for part in parts))
    whole = decode(path)
    assert len(whole.samples) / whole.rate == pytest.approx(24, abs=0.4)
    assert onset(whole) == pytest.approx(21, abs=0.4)
    assert abs(np.fft.rfft(whole.samples[-4 * whole.rate :])).argmax() == 4 * 440
    slack = 0.06 if form in ("mp2", "mp3") else 0.001
    assert onset(decode(path, 20, 23)) == pytest.approx(onset(whole) - 20, abs=slack)


@pytest.fixture(scope="module")
def both_at_once():
    sides = [joined(voice(hertz), np.random.default_rng(hertz), 50)[0] for hertz in (110, 220)]
    return np.hstack([side[: min(map(len, sides))] for side in sides])


@pytest.mark.parametrize("form", ["call", "tracks", "four channels"])
def test_rows_are_read_back_with_their_own_voice(model, both_at_once, tmp_path, form):
    names = {"call": ["left", "right"], "tracks": ["track 1", "track 2"]}
    names = names.get(form, ["channel 1", "channel 2"])
    files = [tmp_path / (name + (".mkv" if form == "tracks" else ".wav")) for name in "ab"]
    for file, samples in zip(files, (both_at_once, both_at_once[RATE // 4 :]), strict=True):
        if form == "tracks":
            stream(file, "flac", [samples[:, [0]], samples[:, [1]]])
        else:
            wide = np.pad(samples, ((0, 0), (0, 2 * (form != "call"))))
            soundfile.write(file, wide, RATE, format="WAV" if form == "call" else "AU")
    table = predict(model, *files, out=tmp_path / "r.csv").dropna(subset="emotion")
    assert list(table.columns[-2:]) == ["speaker", "channel"]
    clips = xcorpus.load_corpora([str(tmp_path / "r.csv")]).utterances
    assert clips["person"].nunique() == 4
    assert xcorpus.load_inputs([tmp_path / "r.csv"]).utterances["person"].nunique() == 4
    places = xcorpus.clip_places(clips)
    for speaker, (file, start, end, channel) in zip(clips["speaker"], places, strict=True):
        first = round(start * RATE) + RATE // 4 * (file == str(files[1]))
        found = xcorpus.examine_audio(file, start, end, channel).samples
        expected = both_at_once[first : first + len(found), names.index(speaker)]
        np.testing.assert_allclose(found, expected, atol=1e-3)
    again = predict(model, tmp_path / "r.csv", out=tmp_path / "again.csv", jobs=1)
    assert xcorpus.clip_places(xcorpus.load_inputs([tmp_path / "again.csv"]).utterances) == places
    as_a_table = predict(model, again[["file", "start", "end", "channel"]], jobs=1)
    xcorpus.write_csv(as_a_table[["file"]], tmp_path / "names.csv")
    assert xcorpus.clip_places(xcorpus.load_inputs([tmp_path / "names.csv"]).utterances) == places


def test_repeated_tracks_and_gaps_get_a_note(model, both_at_once, tmp_path):
    one = both_at_once[:, [0]]
    path = stream(tmp_path / "a.mkv", "flac", [one, one / 2])
    table = predict(model, path)
    assert len(table) == len(predict(model, one, rate=RATE, timeline=True))
    assert table["speaker"].isna().all()
    assert "audio track 2" in table.attrs["notes"][0]
    assert [flaw.kind for flaw in decode(path).flaws] == ["tracks unread"]
    gapped = predict(model, stream(tmp_path / "b.mkv", "aac", [one], [(3, 20)]))
    assert "20.00 s without packets" in gapped.attrs["notes"][0]


def test_a_line_break_in_a_name_stays_in_its_cell(tmp_path):
    names = ["a\r=1+1.wav", 'b"\r\n.wav', "c\n", "d"]
    xcorpus.write_csv(pd.DataFrame({"file": names, "n": 1}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        assert [row["file"] for row in csv.DictReader(file)] == names
    assert (tmp_path / "a.csv").read_bytes().endswith(b"\nd,1\n")


@pytest.mark.skipif(sys.platform == "win32", reason="no such name there")
def test_a_name_with_a_carriage_return_is_read_back(model, tmp_path):
    soundfile.write(file := tmp_path / "a\r=1+1.wav", voice(130)[0], RATE)
    predict(model, file, out=tmp_path / "r.csv")
    assert xcorpus.load_inputs([tmp_path / "r.csv"]).utterances["file"].tolist() == [str(file)]


def test_the_limit_on_duration_holds_for_every_input(model, both_at_once, tmp_path):
    unstated = stream(tmp_path / "a.aac", "aac", [both_at_once[:, [0]]])
    rows = [dict(file="a.aac", start=0, end=end) for end in (4, 6)]
    inputs = unstated, unstated.read_bytes(), both_at_once, write_rows(tmp_path / "t.csv", rows)
    table = predict(model, *inputs, rate=RATE, max_seconds=5, jobs=1)
    assert table["emotion"].notna().tolist() == [False, False, False, True, False]
    assert set(table.attrs["rejected"].values()) == {"too long: over the limit of 5 s"}


CAPPED = """
import resource, sys, xcorpus_models
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20, 1500 << 20))
table = xcorpus_models.predict(*sys.argv[1:], max_seconds=600, jobs=1)
print(table["emotion"].count(), *table.attrs["rejected"].values(), sep="\\n")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_files_beyond_the_limits_cost_little_and_stop_no_folder(model, tmp_path):
    (folder := tmp_path / "audio").mkdir()
    hiss = np.random.default_rng(0).uniform(-0.1, 0.1, (10_000, 65))
    soundfile.write(folder / "good.wav", soxr.resample(voice(130)[0], RATE, 8000), 8000)
    soundfile.write(folder / "slow.wav", hiss[:, 0], 1)
    soundfile.write(folder / "fast.wav", hiss[:, 0], 2_000_000_000)
    soundfile.write(folder / "wide.wav", hiss, RATE)
    with soundfile.SoundFile(folder / "long.flac", "w", 2000, 1) as file:
        for _ in range(10):
            file.write(np.zeros(3600 * 2000, np.int16))
    xcorpus_models.save_model(model, tmp_path / "m.npz")
    command = [sys.executable, "-c", CAPPED, tmp_path / "m.npz", folder]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert said.startswith("1\n")
    for words in ("rate is 1 Hz", "2000000000 Hz", "65 channels", "limit of 600 s"):
        assert words in said
