"""Inputs that would select the wrong audio if they were read at face value."""

import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from pympi import Elan

import xcorpus
from tones import tone, write_rows
from xcorpus import XcError


def table(folder, /, **cells):
    (folder / "s2").mkdir()
    for file in (folder / "a.wav", folder / "s2/a.wav"):
        soundfile.write(file, tone(), 16_000)
    return write_rows(folder / "t.csv", [dict(file="a.wav", speaker="s", emotion="sad", **cells)])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (dict(start_min=1, start_sec=5, end_min=1, end_sec=9), "both 'start_min' and 'start_sec'"),
        (dict(Track=2), "table.channel=track"),
        (dict(start=0.000012, end=0.000034), "fractions of a day"),
    ],
)
def test_a_doubt_is_asked_about(tmp_path, cells, cause):
    with pytest.raises(XcError, match=cause):
        xcorpus.load_corpora(table(tmp_path, **cells))


def test_a_folder_column_leads_to_the_file(tmp_path):
    files = xcorpus.load_corpora(table(tmp_path, folder="s2")).utterances["file"]
    assert files.tolist() == [str(tmp_path / "s2/a.wav")]


def test_each_elan_tier_gets_its_speaker_s_recording(tmp_path):
    document = Elan.Eaf()
    for name in ("Ann", "Bo"):
        soundfile.write(tmp_path / f"talk_{name.lower()}.wav", tone(), 16_000)
        document.add_linked_file(str(tmp_path / f"talk_{name.lower()}.wav"))
        document.add_tier(f"emotion {name}", part=name)
        document.add_annotation(f"emotion {name}", 0, 200, "sad")
    document.to_file(str(tmp_path / "talk.eaf"))
    clips = xcorpus.load_corpora(tmp_path / "talk.eaf").utterances
    assert [file[-7:] for file in clips["file"]] == ["ann.wav", "_bo.wav"]


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize("form", ["mp4", "mkv"])
def test_a_video_s_late_sound_is_on_the_picture_s_clock(tmp_path, form):
    soundfile.write(tmp_path / "a.wav", np.r_[np.zeros(64_000), tone(), np.zeros(32_000)], 16_000)
    command = f"ffmpeg -f lavfi -i color=s=32x32:d=12 -itsoffset 3 -i a.wav -c:a aac v.{form}"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    video = str(tmp_path / f"v.{form}")
    whole = np.concatenate([block.samples for block in xcorpus.audio_blocks(video)])
    assert np.argmax(np.abs(whole) > 0.05) / 16_000 == pytest.approx(7, abs=0.07)
    part = xcorpus.examine_audio(video, 6.5, 8).samples
    assert np.argmax(np.abs(part) > 0.05) / 16_000 == pytest.approx(0.5, abs=0.07)
