import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from corpora.stand_ins import write_text
from tones import read_rows, tone, write_corpus, write_rows, write_tone
from xcorpus_acoustics import is_voiced
from xcorpus_corpora import inspect_corpus
from xcorpus_corpora.inspection import label_checks
from xcorpus_formats.audio.sound_flaws import clipped_share


def faults(audit):
    """Give the stems of the clips with each kind of problem."""
    found = defaultdict(set)
    for kind, clip, _ in audit.problems.itertuples(index=False):
        if clip:
            found[kind].add(Path(clip).stem)
    return found


def table_of(files, path):
    return write_rows(path, [dict(file=file, speaker="a", emotion="joy") for file in files])


def test_json_is_all_that_is_printed(xc, stand_in):
    about = json.loads(xc("inspect", f"avic={stand_in('avic')}", "--json", "--jobs", 1).out)
    assert (about["utterances"], about["speakers"], about["rates"]) == (18, 3, {"44100": 18})
    assert about["labels"] == dict(boredom=6, joy=6, neutral=6)
    assert about["by_speaker"]["vp2"] == dict(boredom=2, joy=2, neutral=2)
    assert about["seconds"] == dict(total=5.4, shortest=0.3, median=0.3, longest=0.3)
    assert about["problems"] == [
        "count: 6 clips of boredom, against 316 published",
        "count: 6 clips of joy, against 170 published",
        "count: 6 clips of neutral, against 510 published",
        "count: 3 speakers, against 21 published",
    ]


def test_a_sound_corpus_has_no_problems_and_its_text_stays_plain(xc, tmp_path):
    table = write_corpus(tmp_path, "own", speakers=["<b>[red]Ann</b>", "\x1b[2J"], takes=1)
    shown = xc("inspect", table, "--jobs", 1).out
    assert "No problems found" in shown
    assert "<b>[red]Ann</b>" in shown
    assert "\x1b" not in shown


def test_each_fault_of_the_audio_is_found(xc, tmp_path):
    voice = tone(seconds=0.5)
    for name, samples in dict(
        fine=voice,
        twin=np.c_[-voice, -voice],
        silent=0 * voice,
        short=voice[:480],
        loud=np.clip(10 * voice, -1, 1),
        flattened=np.clip(voice, -0.2, 0.2),
        noise=np.random.default_rng(0).normal(0, 0.1, 32_000),
        phone=soxr.resample(soxr.resample(voice, 16_000, 8000), 8000, 16_000),
    ).items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 16_000, "FLOAT")
    write_tone(tmp_path / "slow.wav", rate=8000)
    (tmp_path / "half.wav").write_bytes((tmp_path / "fine.wav").read_bytes()[:9000])
    (tmp_path / "text.wav").write_text("not audio")
    table = table_of(sorted(tmp_path.iterdir()), tmp_path / "t.csv")
    audit = inspect_corpus(table, jobs=1)
    assert faults(audit) == {
        "duplicate": {"twin", "phone"},
        "silent": {"silent"},
        "too short": {"short"},
        "clipped": {"loud", "flattened"},
        "no voiced speech": {"noise"},
        "narrow band": {"phone", "slow"},
        "truncated": {"half"},
        "unreadable": {"text"},
    }
    assert audit.utterances["usable"].sum() == 7
    shown = xc("inspect", table, "--jobs", 1).out
    assert "speaker a has only joy" in shown
    assert all(f"{clip}: {detail}" in shown for _, clip, detail in audit.problems.values if clip)


def test_a_faulty_table_is_audited_to_the_end_and_then_fails(xc, tmp_path):
    for name in "abc":
        write_tone(tmp_path / f"{name}.wav", name)
    rows = "a.wav,1,Angray\nb.wav,1,joy\nb.wav,1,fear\ngone.wav,2,joy\nc.wav,,\n"
    table = write_text(tmp_path / "t.csv", "file,speaker,emotion\n" + rows)
    outcome = xc("inspect", table, "--json", "--jobs", 1, status=1)
    problems = "\n".join(json.loads(outcome.out)["problems"])
    for expected in ("'Angray'", "b.wav twice", "gone.wav: the file is", "no label", "no speaker"):
        assert expected in problems
    assert f"lists gone.wav, which is not in {tmp_path}" in outcome.err


@pytest.mark.parametrize("text", ["file\ngone.wav", "file\nt.csv"])
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_corpus_with_nothing_usable(xc, tmp_path, text, flags):
    outcome = xc("inspect", write_text(tmp_path / "t.csv", text), *flags, "--jobs", 1, status=1)
    assert "no column 'emotion'" in outcome.out


def test_signs_of_an_altered_copy(tmp_path, registry, monkeypatch):
    for take in "abcdefghijklmnopqrst":
        write_tone(tmp_path / f"03a01W{take}.wav", take, rate=22_050)
    monkeypatch.setattr(registry.get("corpus", "emodb"), "expected", {None: {"anger": 20}})
    problems = inspect_corpus(f"emodb={tmp_path}", jobs=1).problems
    assert problems["detail"][problems["kind"] == "altered copy"].tolist() == [
        "20 clips are at 22050 Hz; the release has 16000 Hz",
        "20 files last exactly 0.3 s, as if cut or padded",
        "the clips last 6 s in all, and the release's 1487 s",
    ]


@pytest.mark.parametrize("gain", [1.05, 2, 10])
def test_the_clipped_share_of_a_sine_follows_from_its_gain(gain):
    sine = np.clip(gain * np.sin(np.arange(16_000) * 0.0437), -1, 1)
    expected = 1 - 2 / np.pi * np.arcsin(1 / gain)
    assert clipped_share(sine) == pytest.approx(expected, abs=0.01)
    assert clipped_share(sine / 2) == pytest.approx(expected, abs=0.01)


def test_a_short_quiet_word_is_found_in_loud_noise_around_it():
    noise = np.random.default_rng(1).normal(0, 0.2, 48_000).astype(np.float32)
    assert not is_voiced(noise)
    assert is_voiced(np.r_[noise, tone(seconds=0.25) / 5])


def test_real_speech_in_odd_forms(real_data, tmp_path):
    files = [*(real_data / "audio-cases").glob("*/*")]
    found = faults(inspect_corpus(table_of(files, tmp_path / "t.csv"), jobs=1))
    assert len(found.pop("duplicate")) == 24
    assert found == {
        "narrow band": {"pcm_8k", "mulaw_8k"},
        "clipped": {"clipped"},
        "no voiced speech": {"white_noise"},
        "too short": {"clip_30ms", "one_sample"},
        "silent": {"silence"},
        "truncated": {"truncated"},
        "unreadable": {"zero_samples", "float_nan", "header_only", "lfs_pointer", "._original"},
    }


@pytest.mark.usefixtures("empty_cache")
def test_suspects_are_cached_until_a_label_a_sound_or_a_setting_changes(tmp_path, monkeypatch):
    runs, contradicted = [], label_checks._contradicted
    monkeypatch.setattr(
        label_checks, "_contradicted", lambda *a: runs.append(a) or contradicted(*a)
    )
    monkeypatch.setattr(label_checks, "_FEWEST", 20)
    table = write_corpus(tmp_path, "own")
    rows = read_rows(table)
    emotion, other = rows[0]["emotion"], rows[-1]["emotion"]

    def suspects(**options):
        return inspect_corpus(table, jobs=1, **options).doubts

    suspects()
    write_rows(table, [rows[0] | {"emotion": other}, *rows[1:]])
    first, again = suspects(), suspects()
    assert (len(runs), first["sounds like"][0]) == (2, emotion)
    assert again.equals(first)
    write_tone(table.parent / rows[0]["file"], other)
    assert not suspects().equals(first)
    suspects(settings={"table.speaker": "speaker"})
    assert len(runs) == 4
