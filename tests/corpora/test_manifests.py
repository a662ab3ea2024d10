"""Kaldi's folders, and Lhotse's and SpeechBrain's manifests."""

import gzip
import json

import numpy as np
import pytest
import soundfile

import xcorpus
from xcorpus import XcError


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "data" / "train").mkdir(parents=True)
    soundfile.write(tmp_path / "a b.wav", np.zeros((80_000, 2)), 8000)
    soundfile.write(tmp_path / "c.flac", np.zeros(80_000), 8000)
    return tmp_path


def rows(corpus, *columns, labels="optional"):
    table = xcorpus.load_corpora([corpus], labels=labels).utterances
    table = table.assign(file=table["file"].str.rpartition("/")[2]).reindex(columns=columns)
    return table.astype(object).where(table.notna(), None).values.tolist()


def kaldi(recipe, **files):
    for name, text in files.items():
        (recipe / "data" / "train" / name.replace("_", ".")).write_text(text)
    return recipe / "data" / "train"


def test_a_kaldi_folder_is_a_corpus(recipe):
    folder = kaldi(
        recipe,
        wav_scp="a a b.wav\nc flac -c -d -s c.flac |\n",
        segments="u1 a 1 3 1\nu2 c 6.5 -1\n",
        utt2spk="u1 ann\nu2 bo\n",
        spk2gender="ann f\n",
        text="u1 hello  there\nu2\n",
    )
    with pytest.raises(XcError, match="utt2emotion"):
        rows(folder, labels="required")
    kaldi(recipe, utt2emo="u1 angry\nu2 sad\n")
    columns = "file start end channel_index speaker gender emotion text id".split()
    for given in (folder, folder / "wav.scp"):
        assert rows(given, *columns) == [
            ["a b.wav", 1, 3, 1, "ann", "female", "anger", "hello  there", "u1"],
            ["c.flac", 6.5, None, None, "bo", None, "sadness", None, "u2"],
        ]
    assert xcorpus.load_inputs([folder]).utterances["speaker"].tolist() == ["ann", "bo"]
    with pytest.raises(XcError, match="'x' of 'u1'"):
        rows(kaldi(recipe, segments="u1 x 1 3\n"))


def test_kaldi_s_commands_are_not_run_and_its_stand_ins_are_not_speakers(recipe):
    scp = f"a a b.wav\nb touch {recipe}/ran |\nc sox c.flac -t wav - speed 0.9 |\n"
    corpora = xcorpus.load_inputs([kaldi(recipe, wav_scp=scp, utt2spk="a a\nb b\nc c\n")])
    assert corpora.utterances["speaker"].isna().tolist() == [True]
    assert corpora.skipped["detail"].str.contains("command").tolist() == [True, True]
    assert not (recipe / "ran").exists()


@pytest.mark.parametrize(
    ("command", "channel"),
    [
        ("ffmpeg -i a.wav -f wav -", None),
        ("/bin/ffmpeg -nostdin -v 8 -i a.wav -vn -acodec pcm_s16le -ar 16000 -f wav pipe:1", None),
        ("ffmpeg -i a.wav -ac 1 -f wav -loglevel error -", xcorpus.MIX),
        ("sox a.wav -t wav -r 16k -e signed-integer - remix 2", 1),
        ("sox a.wav -c 1 -t wav - remix 1", 0),
        ("sox a.wav -t wav - remix -", xcorpus.MIX),
        ("sox a.wav -c 1 -t wav -", xcorpus.MIX),
        ("sox a.wav -t wav - channels 1", xcorpus.MIX),
        ("sox a.wav -t wav - remix 2 rate 16k", 1),
        ("sox a.wav -t wav - rate 22.05k remix 1 channels 1", 0),
        ("sox 'a.wav' -r 8000 -t wav -", None),
        ("sox a.wav -t wav - channels 1 remix 2", "left out"),
        ("sox a.wav -t wav - channels 2", "left out"),
        ('sox "$D/a.wav" -t wav -', "left out"),
        ("ffmpeg -ss 3 -i a.wav -f wav -", "left out"),
        ("ffmpeg -i a.wav -af atempo=0.9 -f wav -", "left out"),
        ("ffmpeg -ar 8000 -i a.wav -f wav -", "left out"),
        ("ffmpeg -i a.wav -f wav - | sox - -t wav - vol 2", "left out"),
        ("sox a.wav -t wav - remix 0", "left out"),
        ("sox a.wav -t wav - remix 1 trim 3", "left out"),
    ],
)
def test_a_command_that_only_decodes_stands_for_its_file_and_channel(recipe, command, channel):
    (recipe / "a b.wav").rename(recipe / "a.wav")
    folder = kaldi(recipe, wav_scp=f"c c.flac\na {command} |\n")
    found = xcorpus.clip_places(xcorpus.load_inputs([folder]).utterances)[1:]
    assert found == [(str(recipe / "a.wav"), None, None, channel)] * (channel != "left out")


@pytest.mark.parametrize(
    "command",
    ["ffmpeg -i {} -ar {} -f wav -", "sox {} -r {} -t wav -", "sox {} -r 16k -t wav - rate {}"],
)
def test_a_command_that_narrows_the_band_is_left_out(recipe, command):
    soundfile.write(recipe / "wide  rate 1.wav", np.zeros(48_000), 48_000)
    wide, narrow = '"wide  rate 1.wav"', "'a b.wav'"
    asked = {"w": (wide, 16_000), "x": (wide, "8k"), "y": (narrow, 8000), "z": (narrow, 6000)}
    scp = "".join(f"{key} {command.format(*each)} |\n" for key, each in asked.items())
    corpora = xcorpus.load_inputs([kaldi(recipe, wav_scp=scp)])
    assert corpora.utterances["file"].tolist() == [str(recipe / f[1:-1]) for f in (wide, narrow)]
    assert corpora.skipped["detail"].str.contains("narrows the band").tolist() == [True, True]


RECORDING = dict(
    id="a", sources=[dict(type="file", channels=[0, 1], source="a b.wav")], duration=10
)


def supervision(start, duration, channel, **more):
    return dict(id=f"s{channel}", recording_id="a", start=start, duration=duration, **more) | {
        "channel": channel,
        "custom": {"emotion": "angry", "mood": "sad"},
    }


def manifest(path, *entries):
    text = "".join(json.dumps(entry) + "\n" for entry in entries).encode()
    path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)
    return path


def test_lhotse_s_supervisions_and_cuts_give_the_same_clips(recipe):
    said = dict(speaker="ann", text="hello")
    folder, columns = recipe / "data", "file start end channel_index speaker emotion text".split()
    listed = [supervision(2.5, 1, 1, **said), supervision(2, 2, 0)]
    supervisions = manifest(folder / "x_supervisions_dev.jsonl.gz", *listed)
    with pytest.raises(XcError, match="recordings beside it"):
        rows(supervisions)
    manifest(folder / "x_recordings_dev.jsonl.gz", RECORDING)
    within = [supervision(0.5, 1, 1, **said), supervision(-1, 9, 0)]
    cut = dict(id="c", start=2, duration=2, channel=[0, 1], supervisions=within)
    faster = RECORDING | {"transforms": [{"name": "Speed"}]}
    cuts = manifest(
        folder / "cuts.jsonl",
        *(cut | {"recording": recording} for recording in (RECORDING, faster)),
        dict(id="mixed", tracks=[]),
    )
    for given in (supervisions, cuts):
        assert rows(given, *columns) == [
            ["a b.wav", 2.5, 3.5, 1, "ann", "anger", "hello"],
            ["a b.wav", 2, 4, 0, None, "anger", None],
        ]
    assert len(xcorpus.load_corpora([cuts]).skipped) == 3
    other = xcorpus.load_corpora([cuts], None, xcorpus.Components({"table.emotion": "mood"}))
    assert set(other.utterances["emotion"]) == {"sadness"}
    supervisions.write_bytes(supervisions.read_bytes()[:-20])
    with pytest.raises(XcError, match="damaged"):
        xcorpus.load_inputs([supervisions])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.json", '{"u": {"wav": {"file": "{data_root}/c.flac", "start": 8000, "stop": 24000}}}'),
        ("a.json", '{"u": {"wav": "c.flac", "emotion": [{"emo": "sad", "start": 1, "end": 3}]}}'),
        ("a.csv", "ID,duration,wav,start,stop\nu,10.0,$data_root/c.flac,8000,24000\n"),
        ("a.csv", "ID,duration,wav,start,stop\nu,2.0,c.flac,1,3\n"),
    ],
)
def test_speechbrain_s_parts(name, text, recipe):
    (recipe / name).write_text(text)
    assert rows(recipe / name, "file", "start", "end") == [["c.flac", 1, 3]]


def test_a_table_beside_its_audio_heeds_the_time_unit(recipe):
    (table := recipe / "c.tsv").write_text("start\tend\temotion\n1000\t3000\tsad\n")
    loaded = xcorpus.load_corpora([table], None, xcorpus.Components({"table.time_unit": "ms"}))
    assert loaded.utterances[["start", "end"]].values.tolist() == [[1, 3]]
