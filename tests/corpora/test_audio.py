"""However a recording was saved, it gives the same signal or a reason why it gives none."""

import functools
import io
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

import xcorpus
from corpora.containers import decode, encode
from corpora.loading import lay_out
from tones import tone
from xcorpus import UnusableAudio, XcError, audio_files, load_audio, prepare_audio
from xcorpus.audio.fingerprints import fingerprints_of
from xcorpus_formats.audio.decoder import LONGEST_CLIP

VOICE = (np.round(tone(seconds=1) * np.hanning(16_000) ** 0.1 * 32768) / 32768).astype(np.float32)
VOICE[[0, -1]] = 1 / 32768


def snr(signal, reference):
    length = min(len(signal), len(reference))
    error = signal[:length] - reference[:length]
    return 10 * np.log10((reference @ reference) / (error @ error + 1e-30))


def saved(path, samples=VOICE, rate=16_000, **keywords):
    soundfile.write(path, samples, rate, **keywords)
    return path


@pytest.mark.parametrize(
    ("name", "samples", "keywords"),
    [
        ("24.wav", VOICE, dict(subtype="PCM_24")),
        ("float.wav", VOICE, dict(subtype="FLOAT")),
        ("Glück 喜び [1].FLAC", VOICE, {}),
        ("little.sph", VOICE, dict(format="NIST", endian="LITTLE")),
        ("big.sph", VOICE, dict(format="NIST", endian="BIG")),
        ("twice.wav", np.c_[VOICE, VOICE], {}),
        ("dead.wav", np.c_[0 * VOICE, VOICE], {}),
        ("inverted.wav", np.c_[VOICE, -VOICE], {}),
        ("padded.wav", np.pad(VOICE, (99, 32_000)), {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_lossless_forms_are_identical(tmp_path, name, samples, keywords):
    assert np.array_equal(
        load_audio(saved(tmp_path / name, samples, **keywords)), prepare_audio(VOICE, 16_000)
    )


def test_a_wav_written_to_a_pipe_is_not_truncated(tmp_path):
    data = bytearray(saved(tmp_path / "a.wav").read_bytes())
    data[4:8] = data[40:44] = b"\xff" * 4
    (tmp_path / "a.wav").write_bytes(data)
    assert np.array_equal(load_audio(tmp_path / "a.wav"), prepare_audio(VOICE, 16_000))


@pytest.mark.parametrize(
    ("name", "codec", "rate", "least"),
    [
        ("a.wav", "pcm_s16le", 96_000, 35),
        ("a.avi", "pcm_s16le", 48_000, 35),
        ("a.wav", "pcm_mulaw", 8000, 20),
        ("a.wav", "pcm_u8", 16_000, 20),
        ("a.mp3", "libmp3lame", 44_100, 18),
        ("a.ogg", "libopus", 48_000, 18),
        ("a.m4a", "aac", 44_100, 18),
    ],
)
def test_other_rates_and_lossy_forms_are_close_and_not_shifted(tmp_path, name, codec, rate, least):
    samples = soxr.resample(VOICE, 16_000, rate)
    decoded = decode(encode(tmp_path / name, samples, rate, codec, video=name == "a.avi"))
    assert len(decoded.samples) / decoded.rate == pytest.approx(1, abs=0.03)
    assert snr(soxr.resample(decoded.samples, decoded.rate, 16_000), VOICE) > least


@given(st.floats(-0.4, 0.4), st.integers(0, 500), st.booleans())
def test_offset_padding_and_polarity_do_not_matter(offset, padding, inverted):
    plain = prepare_audio(VOICE, 16_000)
    assert np.allclose(prepare_audio(VOICE.astype(float) + offset + 1e-7, 16_000), plain, atol=1e-6)
    other = prepare_audio(np.pad(-VOICE if inverted else VOICE, padding), 16_000)
    assert len(set(fingerprints_of(other, plain))) == 1


def wav(samples, subtype="PCM_16"):
    return saved(io.BytesIO(), samples, format="WAV", subtype=subtype).getvalue()


UNUSABLE = {
    "too short: 30 ms": wav(VOICE[:480]),
    "too short: 0 ms": wav(VOICE[:1]),
    "no audio$": wav(VOICE[:0]),
    "silent": wav(0 * VOICE),
    "NaN": wav(np.r_[VOICE, np.nan], "FLOAT"),
    "full scale is 1": wav(VOICE * 32768, "FLOAT"),
    "truncated": wav(VOICE)[:16_001],
    "no audio, incomplete file": wav(VOICE)[:44],
    "git lfs pull": b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
    "not audio": b"\0\5\26\7\0\2\0\0Mac OS X" + bytes(80),
    "unreadable": b"",
}


@pytest.mark.parametrize("reason", UNUSABLE)
def test_unusable_files_are_rejected_by_name_and_reason(tmp_path, reason):
    (tmp_path / "odd.wav").write_bytes(UNUSABLE[reason])
    with pytest.raises(UnusableAudio, match=rf"odd\.wav.*{reason}"):
        load_audio(tmp_path / "odd.wav")


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.sph", None), ("a.aiff", "pcm_s16be"), ("a.flac", "flac"), ("a.mp3", "libmp3lame"),
        ("a.avi", "pcm_s16le"), ("a.webm", "libopus"), ("a.m4a", "aac"),
    ],
)  # fmt: skip
def test_half_a_file_is_not_taken_for_a_whole_one(tmp_path, name, codec):
    path = tmp_path / name
    if codec:
        encode(path, np.tile(VOICE, 3), 16_000, codec, video=name == "a.avi")
    else:
        saved(path, format="NIST")
    assert len(load_audio(path)) >= len(VOICE)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UnusableAudio, match=r"truncated|damaged"):
        load_audio(path)


def melody(rate, seconds=8):
    """A signal whose every part differs from the others, and that is silent at first."""
    parts = [tone(str(n), rate=rate, seconds=0.5) for n in range(2 * seconds - 1)]
    return np.concatenate([np.zeros(rate // 2, np.float32), *parts])


def remux(source, path, **options):
    with av.open(str(source)) as old, av.open(str(path), "w", options=options) as new:
        track = new.add_stream_from_template(old.streams[0])
        for packet in old.demux():
            if packet.dts is not None:
                packet.stream = track
                new.mux(packet)
    return path


def check_segments(path):
    whole, rate, flaws = decode(path)
    assert not flaws
    assert len(whole) / rate == pytest.approx(8, abs=0.1)
    for start, end in [(0, 0.7), (1.2, 2.5), (2.013, 3), (4.777, 5.5), (6.9, None), (7.8, 7.9)]:
        expected = whole[round(start * rate) : end and round(end * rate)]
        np.testing.assert_allclose(decode(path, start, end).samples, expected, rtol=0, atol=1e-6)
    for start, end in [(7, 9), (500, None)]:
        with pytest.raises(UnusableAudio, match="runs past the end"):
            decode(path, start, end)


@pytest.mark.parametrize(
    ("name", "codec", "rate"),
    [
        ("a.wav", "pcm_s16le", 16_000), ("a.flac", "flac", 16_000), ("a.mp3", "libmp3lame", 44_100),
        ("a.opus", "libopus", 48_000), ("a.webm", "libopus", 48_000), ("a.m4a", "aac", 16_000),
        ("a.aac", "aac", 16_000), ("a.mka", "aac", 22_050), ("a.wma", "wmav2", 44_100),
        ("video.avi", "pcm_s16le", 48_000), ("video.mkv", "pcm_s16le", 44_100),
        ("a.flv", "libmp3lame", 44_100),
    ],
)  # fmt: skip
def test_a_segment_is_what_cutting_the_whole_gives(tmp_path, name, codec, rate):
    # With noise substitution, an AAC decoder draws random numbers.
    options = {"b": "64000"} | ({"aac_pns": "0", "aac_coder": "fast"} if codec == "aac" else {})
    video = name.startswith("video")
    check_segments(encode(tmp_path / name, melody(rate), rate, codec, video=video, options=options))


def test_a_stream_that_begins_late_and_unannounced_is_passed_over(tmp_path):
    plain = encode(tmp_path / "plain.flv", np.tile(melody(44_100), 2), 44_100, "libmp3lame")
    # An FLV tag: video, two bytes, a timestamp and a stream id, then the tag's own size.
    late = b"\x09\0\0\x02" + (20_000).to_bytes(3) + bytes(4) + b"\x12\0" + (13).to_bytes(4)
    (tmp_path / "late.flv").write_bytes(plain.read_bytes() + late)
    np.testing.assert_array_equal(load_audio(tmp_path / "late.flv"), load_audio(plain))


def test_segments_of_vorbis_with_its_frames_of_several_sizes(tmp_path):
    check_segments(saved(tmp_path / "a.ogg", melody(44_100), 44_100))
    check_segments(remux(tmp_path / "a.ogg", tmp_path / "a.webm"))


def test_an_mp3_that_does_not_state_its_length_is_read_to_its_end(tmp_path):
    loud_start = np.r_[np.random.default_rng(0).normal(0, 0.2, 8000), melody(16_000)[8000:]]
    saved(tmp_path / "variable.mp3", loud_start)
    check_segments(remux(tmp_path / "variable.mp3", tmp_path / "bare.mp3", write_xing="0"))


def test_segments_of_a_format_that_cannot_seek(tmp_path):
    check_segments(saved(tmp_path / "a.wav", melody(8000), 8000, subtype="GSM610"))


@pytest.mark.parametrize(("name", "codec"), [("a.mka", "flac"), ("a.m4a", "alac")])
def test_a_segment_of_an_hour_is_sought_and_the_hour_is_refused(tmp_path, monkeypatch, name, codec):
    hour = np.random.default_rng(0).uniform(-0.5, 0.5, 3600 * 1000).astype(np.float32)
    path = encode(tmp_path / name, hour, 1000, codec, block=50_000)
    read = []

    class Counting(io.FileIO):
        def read(self, size=-1):
            read.append(size)
            return super().read(size)

    size = path.stat().st_size
    monkeypatch.setattr(Path, "open", lambda path, _: Counting(path))
    assert decode(path, 3500, 3503).samples == pytest.approx(hour[3500_000:3503_000], abs=2e-5)
    with pytest.raises(UnusableAudio, match="over 30 minutes; give start and end"):
        decode(path)
    assert sum(read) < size / 5


def test_the_longest_clip_is_read_and_a_longer_one_is_not(tmp_path):
    path = saved(tmp_path / "a.wav", np.zeros(LONGEST_CLIP * 1000 + 1000), 1000)
    assert len(decode(path, 1).samples) == LONGEST_CLIP * 1000
    with pytest.raises(UnusableAudio, match="too long"):
        decode(path)
    with pytest.raises(XcError, match="cannot run from 2 to 1"):
        decode(path, 2, 1)


def test_a_scan_finds_any_case_once_and_nothing_hidden(tmp_path):
    lay_out(tmp_path, ["A.WAV", "b/[1].flac", "._A.WAV", "__MACOSX/c.wav", ".git/d.wav", "e.txt"])
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert audio_files(tmp_path) == [tmp_path / "A.WAV", tmp_path / "b/[1].flac"]


def test_real_speech_in_other_forms(real_data):
    cases = real_data / "audio-cases"
    load_audio = functools.partial(xcorpus.load_audio, keep_pauses=True)
    original = load_audio(cases / "same/original.wav")
    cut = len(xcorpus.load_audio(cases / "same/original.wav"))
    same = audio_files(cases / "same")
    assert len(same) == 16
    for file in same:
        least = 44 if file.name.startswith(("rate", "video")) else 250
        assert snr(load_audio(file), original) > least, file
        assert len(xcorpus.load_audio(file)) == pytest.approx(cut, abs=16), file
    for file in audio_files(cases / "lossy"):
        samples, rate, _ = decode(file)  # with the zeros at its ends, so as to stay aligned
        assert snr(soxr.resample(samples, rate, 16_000), original) > 17, file
        assert len(load_audio(file)) == pytest.approx(len(original), abs=400)
    assert np.array_equal(load_audio(cases / "odd/zeros_appended.wav"), original)
    assert snr(2 * load_audio(cases / "odd/dc_offset.wav"), original) > 60
