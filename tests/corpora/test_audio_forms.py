"""Channels, and files that were piped, left unfinished, joined, cut or damaged."""

import io
import tracemalloc

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

import xcorpus
from corpora.containers import decode, encode
from corpora.loading import load
from synthetic_speech import utterance, write_corpora
from tones import read_rows, tone, write_rows
from xcorpus import MIX, UnusableAudio, XcError, audio_blocks, load_audio
from xcorpus.evaluation.separation import Separator
from xcorpus.system import digests
from xcorpus_formats.audio import headers

RATE = 16_000


def voice(name, seconds=1.0):
    return np.round(tone(name, seconds=seconds) * 32768).astype(np.float32) / 32768


def song(seconds=8):
    return np.concatenate([voice(str(n), 0.5) for n in range(2 * seconds)])


def call(quieter=0.2, turns=4):
    """Two synthetic voices that take turns of a second, each on its own channel."""
    samples = np.zeros((turns * RATE, 2), np.float32)
    for turn in range(turns):
        side = turn % 2
        samples[turn * RATE : (turn + 1) * RATE, side] = voice("ab"[side]) * (1, quieter)[side]
    return samples


def saved(path, samples, **keywords):
    soundfile.write(path, samples, RATE, **keywords)
    return path


@pytest.mark.parametrize(
    "names", [("0", "1"), ("1", "2"), ("left", "Right"), ("A", "B"), ("L", "R"), ("ch1", "ch2")]
)
def test_each_row_gets_its_own_channel(tmp_path, toys, names):
    sides = voice("caller"), voice("agent") / 4
    saved(tmp_path / "call.wav", np.c_[sides], subtype="FLOAT")
    rows = [
        dict(file="call.wav", channel=name, speaker=name, emotion=emotion)
        for name, emotion in zip(names, ("anger", "neutral"), strict=True)
    ]
    found = xcorpus.extract(write_rows(tmp_path / "t.csv", rows), features="bands", jobs=1)
    expected = [xcorpus.feature_set("bands").extract(side, RATE) for side in sides]
    np.testing.assert_array_equal(found.matrix, expected)
    assert found.about()["file"].tolist() == [f"{tmp_path}/call.wav#channel={n}" for n in names]
    utterances = found.corpora.utterances
    assert utterances["clip"].nunique() == utterances["recording"].nunique() == 2
    assert Separator(utterances).separate(np.array([0]), np.array([1])).train.tolist() == [0]
    mixed = utterances.assign(channel_index=[0, MIX])
    assert not len(Separator(mixed).separate(np.array([0]), np.array([1])).train)


def test_channels_that_are_unclear_are_asked_about(tmp_path):
    saved(tmp_path / "call.wav", call())

    def table(channel):
        return write_rows(
            tmp_path / "t.csv", [dict(file="call.wav", channel=channel, emotion="joy")]
        )

    with pytest.raises(XcError, match=r"from 0 or 1.*table\.first_channel"):
        load(table("1"))
    assert load(table("1"), table_first_channel=0).utterances["channel_index"].item() == 1
    with pytest.raises(XcError, match=r"'phone' is not left.*table\.channel="):
        load(table("phone"))
    assert load(table("phone"), table_channel="").utterances["own_channel"].item() == "phone"
    with pytest.raises(UnusableAudio, match="only 2 channels"):
        load_audio(tmp_path / "call.wav", channel=2)


@given(st.floats(0.02, 1), st.booleans(), st.sampled_from([0, 0.02]))
def test_a_call_is_not_judged_by_the_louder_voice(quieter, swapped, crosstalk):
    samples = call(quieter)
    samples = samples + crosstalk * quieter * samples[:, ::-1]
    with pytest.raises(UnusableAudio, match="different voices"):
        xcorpus.prepare_audio(samples[:, ::-1] if swapped else samples, RATE)


@given(st.floats(0.01, 0.5), st.integers(0, 200), st.floats(0, 0.002))
def test_one_voice_on_two_microphones_is_taken_from_the_stronger(gain, delay, noise):
    near = call(turns=6)[:, 0]
    far = gain * np.roll(near, delay) + np.random.default_rng(0).normal(0, noise, len(near))
    found = xcorpus.prepare_audio(np.c_[far, near], RATE)
    np.testing.assert_array_equal(found, xcorpus.prepare_audio(near, RATE))


def test_a_call_can_be_mixed_and_a_turn_of_it_needs_no_channel(tmp_path):
    path = saved(tmp_path / "call.wav", samples := call(), subtype="FLOAT")
    np.testing.assert_array_equal(decode(path, channel=MIX).samples, samples.mean(axis=1))
    np.testing.assert_array_equal(decode(path, 1, 2).samples, samples[RATE : 2 * RATE, 1])
    assert [flaw.kind for flaw in decode(path, 0.5, 1.5).flaws] == ["channels differ"]


def tracks(path, codec, layout, signals, default=None):
    with av.open(str(path), "w") as container:
        streams = [container.add_stream(codec, rate=RATE, layout=layout) for _ in signals]
        if default is not None:
            streams[default].disposition = av.stream.Disposition.default.value
        for stream, samples in zip(streams, signals, strict=True):
            packed = np.round(samples * 32768).astype(np.int16).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(packed, format="s16", layout=layout)
            frame.sample_rate, frame.pts = RATE, 0
            container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(
    ("name", "codec", "layout"),
    [("a.wav", "pcm_s16le", "5.1"), ("a.flac", "flac", "7.1"), ("a.m4a", "aac", "5.1"),
     ("a.mka", "flac", "7.1")],
)  # fmt: skip
def test_surround_sound_gives_its_dialogue_unless_that_is_dead(tmp_path, name, codec, layout):
    samples = np.zeros((RATE, av.AudioLayout(layout).nb_channels), np.float32)
    samples[:, 0], samples[:, 2] = voice("music"), voice("dialogue") / 4
    for wanted in (2, 0):
        found = decode(tracks(tmp_path / name, codec, layout, [samples])).samples
        assert np.corrcoef(found[:RATE], samples[:, wanted])[0, 1] > 0.95
        samples[:, 2] = 0


def test_a_container_gives_its_default_track(tmp_path):
    signals = [voice("commentary"), voice("film") / 2]
    path = tracks(tmp_path / "a.mkv", "pcm_s16le", "mono", signals, default=1)
    np.testing.assert_allclose(decode(path).samples, signals[1], atol=2e-5)


FORMATS = {
    "wav": ("wav", "pcm_s16le", {}), "rf64.wav": ("wav", "pcm_s16le", {"rf64": "always"}),
    "w64": ("w64", "pcm_s16le", {}), "aiff": ("aiff", "pcm_s16be", {}),
    "au": ("au", "pcm_s16be", {}), "caf": ("caf", "pcm_s16be", {}), "flac": ("flac", "flac", {}),
    "opus": ("opus", "libopus", {}), "mp3": ("mp3", "libmp3lame", {}),
    "webm": ("webm", "libopus", {}), "wma": ("asf", "wmav2", {}), "tta": ("tta", "tta", {}),
    "m4a": ("mp4", "aac", {"movflags": "empty_moov", "frag_duration": "1000000"}),
    "sox": ("sox", "pcm_s32le", {}), "avi": ("avi", "pcm_s16le", {}),
}  # fmt: skip


class Pipe:
    def __init__(self):
        self.write = (stream := io.BytesIO()).write
        self.getvalue = stream.getvalue


def written(kind, samples, sink=io.BytesIO):
    form, codec, options = FORMATS[kind]
    with av.open(out := sink(), "w", format=form, options=options) as container:
        track = container.add_stream(codec, rate=RATE, layout="mono", options={"b": "48000"})
        for at in range(0, len(samples), 1000):
            part = np.round(samples[None, at : at + 1000] * 32768).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(part, format="s16", layout="mono")
            frame.sample_rate, frame.pts = RATE, at
            container.mux(track.encode(frame))
        container.mux(track.encode(None))
    return out.getvalue()


def read(folder, kind, content, *segment):
    (path := folder / f"a.{kind}").write_bytes(content)
    return decode(path, *segment)


def seconds(decoded):
    return len(decoded.samples) / decoded.rate


@pytest.mark.parametrize("kind", FORMATS)
def test_piped_files_are_read_joined_ones_whole_and_cut_ones_not(tmp_path, kind):
    first, second = written(kind, song(4)), written(kind, song(3)[::-1])
    piped = read(tmp_path, kind, written(kind, song(4), Pipe))
    assert seconds(piped) == pytest.approx(4, abs=0.15)
    joined = read(tmp_path, kind, first + second)
    assert seconds(joined) == pytest.approx(7, abs=0.3)
    if kind not in ("m4a", "avi"):
        segment = read(tmp_path, kind, first + second, 3.5, 6).samples
        expected = joined.samples[round(3.5 * joined.rate) : 6 * joined.rate]
        np.testing.assert_allclose(segment, expected, atol=5e-3)  # WMA draws noise
    with pytest.raises(UnusableAudio, match="truncated"):
        read(tmp_path, kind, first[: len(first) * 7 // 10])


@pytest.mark.parametrize(("riff", "data"), [(0, 0), (36, 0), (8036, 8000), (2**31 - 1, 2**31 - 1)])
def test_a_wav_that_its_recorder_left_is_read_to_its_end(tmp_path, riff, data):
    content = bytearray(saved(tmp_path / "b.wav", voice("a")).read_bytes())
    content[4:8], content[40:44] = riff.to_bytes(4, "little"), data.to_bytes(4, "little")
    np.testing.assert_array_equal(read(tmp_path, "wav", content).samples, voice("a"))


@pytest.mark.parametrize("tail", [b"LIST" + (9000).to_bytes(4, "little"), b"ID3\3\0\0\0\0"])
def test_tags_after_the_audio_are_not_audio(tmp_path, tail):
    content = saved(tmp_path / "b.wav", voice("a")).read_bytes() + tail + b"x" * 9000
    np.testing.assert_array_equal(read(tmp_path, "wav", content).samples, voice("a"))


@given(
    st.sampled_from(sorted(FORMATS)), st.lists(st.tuples(st.integers(4, 120), st.integers(0, 255)))
)
def test_any_header_gives_parts_that_tile_the_file(kind, changes):
    content = bytearray(written(kind, voice("a", 0.2)) * 2)
    for at, byte in changes:
        content[at] = byte
    parts = headers.parts_of(io.BytesIO(content))
    assert [part.begin for part in parts] == [0, *(part.end for part in parts[:-1])]
    assert parts[-1].end == len(content)


@pytest.mark.parametrize("kind", ["mp3", "flac", "opus", "m4a"])
def test_a_few_damaged_packets_cost_a_note(tmp_path, kind):
    content = bytearray(written(kind, song()))
    at = len(content) * 9 // 16
    content[at : at + 500] = np.random.default_rng(0).bytes(500)
    found = read(tmp_path, kind, content)
    assert seconds(found) == pytest.approx(8, abs=0.25)
    assert [flaw.kind for flaw in found.flaws] == ["damaged"]


def test_the_pauses_that_amr_leaves_out_keep_their_length(tmp_path):
    speech, pause = b"\x3c" + bytes(range(31)), b"\x44" + bytes(5) + b"\x7c" * 24
    found = read(tmp_path, "amr", b"#!AMR\n" + (speech * 25 + pause) * 2 + speech * 25)
    assert seconds(found) == 125 * 0.02
    if int(av.__version__.partition(".")[0]) < 19:  # later, FFmpeg itself decodes the pauses
        assert "1.00 s without packets" in found.flaws[0].detail


@pytest.mark.parametrize(("name", "codec"), [("a.flac", "flac"), ("a.m4a", "alac")])
def test_blocks_are_the_recording_without_a_break(tmp_path, name, codec):
    samples = np.tile(song(), 10)
    blocks = list(audio_blocks(encode(tmp_path / name, samples, RATE, codec), 1.5))
    assert len(blocks) > 1
    lengths = np.cumsum([1.5 * RATE, *(len(block.samples) for block in blocks)])
    assert [block.first for block in blocks] == lengths[:-1].tolist()
    np.testing.assert_array_equal(
        np.concatenate([b.samples[:, 0] for b in blocks]), samples[24_000:]
    )


def test_memory_follows_the_one_channel(tmp_path):
    one = np.tile(song(), 40)
    with soundfile.SoundFile(tmp_path / "a.wav", "w", RATE, 16) as sound:
        for part in np.split(one, 40):
            sound.write(np.outer(part, np.arange(16) == 5))
    tracemalloc.start()
    found = decode(tmp_path / "a.wav").samples
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(found, one)
    assert peak < 4 * one.nbytes


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp3", "libmp3lame"), ("a.aac", "aac"), ("a.m4a", "aac"), ("a.webm", "libopus")],
)
def test_many_segments_cost_one_pass_and_their_order_changes_nothing(
    tmp_path, monkeypatch, name, codec
):
    options = (
        {"b": "96000", "aac_coder": "fast"}
        if codec == "aac"
        else {"b": "128000", "compression_level": "7" if codec == "libmp3lame" else "0"}
    )
    path = encode(tmp_path / name, np.tile(song(), 40), RATE, codec, options=options)
    starts = range(0, 300, 20)
    alone = [decode(path, start, start + 20).samples for start in starts]
    monkeypatch.setattr(digests, "_COARSEST_CLOCK", -1)
    counts, readinto = [], headers.Window.readinto
    monkeypatch.setattr(
        headers.Window, "readinto", lambda *a: counts.append(readinto(*a)) or counts[-1]
    )
    together = [decode(path, start, start + 20).samples for start in starts]
    assert sum(counts) < 2.5 * path.stat().st_size
    backwards = [decode(path, start, start + 20).samples for start in starts[::-1]][::-1]
    np.testing.assert_array_equal(together, alone)
    np.testing.assert_array_equal(backwards, alone)
    encode(path, np.tile(song()[::-1], 5), RATE, codec, options=options)
    assert not np.array_equal(decode(path, 0, 20).samples, alone[0])


def test_predict_never_judges_a_call_by_whoever_is_louder(tmp_path, toys, unlevelled, xc):
    tables = write_corpora(tmp_path)
    xc("train", tables[0], "--features", "bands", "--jobs", 1, "--out", tmp_path / "m.model")
    samples = np.zeros((12 * RATE, 2))
    for side, emotion in enumerate(("anger", "sadness")):
        speech = np.concatenate([utterance(emotion, seed=n) for n in range(6)])[: 6 * RATE]
        samples[6 * side * RATE :, side][: len(speech)] = speech
    saved(tmp_path / "call.wav", samples)
    rows = [dict(take="call.wav", channel=side) for side in ("left", "right")]
    inputs = tmp_path / "call.wav", write_rows(tmp_path / "t.csv", rows)
    flags = "--set", "table.file=take", "--jobs", 1, "--out", tmp_path / "p.csv"
    xc("predict", tmp_path / "m.model", *inputs, *flags)
    *stretches, left, right = read_rows(tmp_path / "p.csv")
    assert (left["emotion"], right["emotion"]) == ("anger", "sadness")
    assert all((row["speaker"] == "right") == (float(row["start"]) > 5.9) for row in stretches)


def test_a_tag_in_latin_1_changes_nothing(tmp_path):
    plain = encode(tmp_path / "plain.mkv", voice("anger"), RATE, "flac")
    tagged = tmp_path / "tagged.mkv"
    tagged.write_bytes(plain.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert tagged.read_bytes() != plain.read_bytes()
    np.testing.assert_array_equal(load_audio(tagged), load_audio(plain))
