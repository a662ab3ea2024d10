"""Every form of turn file, and how turns find their recordings. The audio is synthetic."""

import json

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid
from pympi import Elan

import xcorpus
from xcorpus import XcError
from xcorpus_recordings.turns.reading import read_turns

BOTH = [(1, 3, "ann", "first"), (6, 8.5, "bo", "second one")]
WORDS = [(start, end, "", text) for start, end, _, text in BOTH]
VOICES = [(start, end, who, "") for start, end, who, _ in BOTH]
SRT = (
    "1\n00:00:01,000 --> 00:00:03,000\n{}first\n\n2\n00:00:06,000 --> 00:00:08,500\n{}second\none\n"
)
SEGMENTS = [dict(start=a, end=b, speaker=who, text=f" {text}") for a, b, who, text in BOTH]


def rttm(recording="talk", turns=BOTH, channels="11"):
    return "".join(
        f"SPEAKER {recording} {channel} {start:.3f} {end - start:.3f} <NA> <NA> {who} <NA> <NA>\n"
        for (start, end, who, _), channel in zip(turns, channels, strict=False)
    )


def read(path, tiers="", notes=None, **settings):
    loader = xcorpus.Components({f"table.{k}": v for k, v in settings.items()})
    turns = read_turns(path, "talk.wav", tiers, loader.get("corpus", "table"), notes or [])
    return sorted(turn[:4] for turn in turns)


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
    return path


FORMS = [
    ("rttm", ";; x\nSPKR-INFO talk 1 <NA> <NA> <NA> unknown ann <NA>\n" + rttm(), VOICES),
    ("rttm", rttm("my talk 2").replace(" <NA>\n", "\n"), VOICES),
    (
        "stm",
        "talk A ann 1 3 <o,f0,female> first\ntalk A inter_segment_gap 3 6\n"
        "talk A bo 6 8.5 second one\n",
        BOTH,
    ),
    ("srt", SRT.format("<i>", "{\\an8}"), WORDS),
    ("srt", SRT.format("", "").replace("\n", " \n"), WORDS),
    ("srt", SRT.format("", "").replace("first\n", ""), [(1, 3, "", ""), WORDS[1]]),
    ("srt", SRT.format("[ann]: ", "[bo]: "), BOTH),
    ("srt", SRT.format("ann: ", "bo: "), BOTH),
    ("srt", SRT.format("Note: ", ""), [(1, 3, "", "Note: first"), WORDS[1]]),
    (
        "vtt",
        "WEBVTT\n\nNOTE x\n\n00:01.000 --> 00:03.000 line:0\n<v ann>first</v>\n\n"
        "id\n00:00:06.000 --> 00:00:08.500\n<v.loud bo>second <00:07.000>one\n",
        BOTH,
    ),
    ("json", {"text": "", "segments": SEGMENTS, "word_segments": []}, BOTH),
    ("json", SEGMENTS, BOTH),
    ("json", {"chunks": [dict(timestamp=[a, b], text=text) for a, b, _, text in BOTH]}, WORDS),
    (
        "json",
        {
            "transcription": [
                dict(offsets={"from": 1000 * a, "to": 1000 * b}, text=text)
                for a, b, _, text in BOTH
            ]
        },
        WORDS,
    ),
    ("tsv", "start\tend\ttext\n1000\t3000\tfirst\n6000\t8500\tsecond one\n", WORDS),
    ("tsv", "start\tend\ttext\n1\t3\tfirst\n", WORDS[:1]),
    ("csv", "Speaker;Onset;Duration\nann;1;2\nbo;6;2,5\n", VOICES),
    ("tsv", "tmin\ttier\ttext\ttmax\n1\tann\tfirst\t3\n6\tbo\tsecond one\t8.5\n", BOTH),
    ("txt", "1.0\t3.0\tfirst\n6.0\t8.5\tsecond one\n", WORDS),
]


@pytest.mark.parametrize(("form", "text", "turns"), FORMS)
def test_each_form_gives_its_times_speakers_and_text(form, text, turns, tmp_path):
    file = written(tmp_path / f"talk.{form}", text)
    assert read(file) == turns
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert read(file) == turns


@given(st.lists(st.tuples(st.integers(0, 36_000_000), st.integers(200, 60_000)), min_size=1))
def test_the_forms_agree_on_any_times(tmp_path_factory, spans):
    def clock(ms):
        return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"

    folder = tmp_path_factory.getbasetemp()
    forms = {
        "srt": "".join(f"1\n{clock(a)} --> {clock(a + n)}\nx\n\n" for a, n in spans),
        "tsv": "start\tend\ttext\n" + "".join(f"{a}\t{a + n}\tx\n" for a, n in spans),
        "rttm": "".join(rttm(turns=[(a / 1000, (a + n) / 1000, "x", "")]) for a, n in spans),
    }
    for form, text in forms.items():
        times = [turn[:2] for turn in read(written(folder / f"any.{form}", text))]
        assert times == sorted((a / 1000, (a + n) / 1000) for a, n in spans)


@pytest.mark.parametrize(
    ("form", "text", "message"),
    [
        ("rttm", rttm() + "SPEAKER talk 1 x 2 <NA> <NA> bo <NA> <NA>", "line 3"),
        ("stm", "talk 1 ann 3 1 x", "from 3 to 1"),
        ("srt", SRT.format("", "").replace("08,500", "0x"), "1 of the 2 cues"),
        ("vtt", SRT, "VTT"),
        ("json", {"segments": [{"start": 1}]}, "segment 1"),
        ("json", {"segments": [{"start": -1, "end": 2}]}, "from -1"),
        ("json", "{", "not JSON"),
        ("csv", "start,speaker\n1,ann\n", "lacks a start or an end"),
        ("docx", "x", "ends in one of"),
    ],
)
def test_a_faulty_file_is_refused_with_the_place(form, text, message, tmp_path):
    with pytest.raises(XcError, match=message):
        read(written(tmp_path / f"talk.{form}", text))


def grid(path, **tiers):
    document = textgrid.Textgrid()
    for name, entries in tiers.items():
        document.addTier(textgrid.IntervalTier(name, entries, 0, 10))
    document.save(str(path), "long_textgrid", includeBlankSpaces=True)
    return path


def test_a_tier_is_a_speaker_unless_it_describes_another(tmp_path):
    tiers = {
        "ann - phones": [(1, 2, "f"), (2, 3, "t")],
        "ann - words": [(1, 3, "first")],
        "bo": [(2, 2.5, "hm"), (6, 8.5, "second one")],
        "emotion": [(6, 8.5, "anger")],
    }
    file, notes = grid(tmp_path / "a.TextGrid", **tiers), ["earlier"]
    assert read(file, notes=notes) == [BOTH[0], (2, 2.5, "bo", "hm"), BOTH[1]]
    assert "ann - phones, emotion" in notes[1]
    assert read(file, "Emotion") == [(6, 8.5, "", "anger")]
    named = grid(file, speaker=[t[:3] for t in BOTH], text=[(*t[:2], t[3]) for t in BOTH])
    assert read(named) == BOTH
    assert read(grid(file, speaker=[t[:3] for t in BOTH])) == VOICES


def test_elan_gives_participants_and_the_recording_s_offset(tmp_path):
    document = Elan.Eaf()
    document.add_linked_file("file:///x/room.wav", "./room.wav", "audio/x-wav", 0)
    document.add_linked_file("file:///x/talk.wav", "./talk.wav", "audio/x-wav", 500)
    for start, end, who, text in BOTH:
        document.add_tier(f"tier {start}", part=who)
        document.add_annotation(f"tier {start}", 1000 * start - 500, int(1000 * end) - 500, text)
    document.to_file(str(tmp_path / "a.eaf"))
    assert read(tmp_path / "a.eaf") == BOTH


def recording(path, channels=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(0).normal(0, 0.1, (80_000, channels))
    soundfile.write(path, noise, 8000)
    return path


def cut(turns, *inputs):
    components = xcorpus.Components({"turns.path": str(turns)})
    choices = {"segmenter": "turns", "workers": xcorpus.Workers(1)}
    return xcorpus.load_inputs(inputs, components, cutting=choices)


def test_a_folder_s_turns_are_matched_by_name_and_subfolder(tmp_path):
    audio, turns = tmp_path / "audio", tmp_path / "turns"
    for name in ("1/talk", "2/talk", "b.2", "c", "d", "e", "lost", "spoilt"):
        recording(audio / f"{name}.wav")
    for name in ("1/talk", "2/talk", "b.2.wav"):
        written(turns / f"{name}.json", [dict(start=1, end=2, speaker=name)])
    written(turns / "b.2.srt", SRT)
    written(turns / "c.json", {"recorder": "x"})
    written(turns / "c.en.srt", SRT)
    written(turns / "all.rttm", rttm("d", BOTH[:1]) + rttm("e", BOTH[1:]))
    written(turns / "spoilt.vtt", "x")
    corpora = cut(turns, audio)
    rows = corpora.utterances.fillna({"speaker": ""})
    names = rows["file"].str.removeprefix(f"{audio}/")
    assert sorted(zip(names, rows["speaker"], strict=True)) == [
        *(("1/talk.wav", "1/talk"), ("2/talk.wav", "2/talk"), ("b.2.wav", "b.2.wav")),
        *(("c.wav", ""), ("c.wav", ""), ("d.wav", "ann"), ("e.wav", "bo")),
    ]
    lost, spoilt = corpora.skipped["detail"]
    assert "lost.wav" in lost
    assert "spoilt.vtt" in spoilt
    assert "not the .srt" in corpora.notes[0]


def test_turns_never_serve_two_recordings_or_none(tmp_path):
    one, other = recording(tmp_path / "a" / "talk.wav"), recording(tmp_path / "b" / "talk.wav")
    file = written(tmp_path / "turns" / "talk.rttm", rttm("waveform"))
    assert "'waveform'" in cut(file, one).notes[0]
    for turns in (file, file.parent):
        with pytest.raises(XcError, match="would serve both"):
            cut(turns, one, other)
    with pytest.raises(XcError, match="no turns for talk"):
        cut(written(file, rttm("x") + rttm("y")), one)
    with pytest.raises(XcError, match="no effect"):
        cut(file, written(tmp_path / "t.csv", "file,start,end\na/talk.wav,1,2\n"))
    with pytest.raises(XcError, match="there is no file"):
        cut(tmp_path / "absent", one)


@pytest.mark.parametrize(
    ("written_as", "channels"), [("21", ["right", "left"]), ("AB", ["left", "right"]), ("11", [])]
)
def test_channels_count_where_several_are_named(written_as, channels, tmp_path):
    samples = np.random.default_rng(0).normal(0, 0.1, 80_000)
    soundfile.write(audio := tmp_path / "talk.wav", np.column_stack([samples, samples]), 8000)
    rows = cut(written(tmp_path / "t.rttm", rttm(channels=written_as)), audio).utterances
    assert (len(rows), rows["channel"].dropna().tolist()) == (2, channels)


def test_a_diariser_s_names_do_not_join_recordings(tmp_path):
    rows = [
        f"{recording(tmp_path / f'{name}.wav')},{start},9,{who}"
        for name in "ab"
        for start, who in enumerate(["SPEAKER_00", "ann"])
    ]
    table = written(tmp_path / "t.csv", "\n".join(["file,start,end,speaker", *rows]))
    assert xcorpus.load_inputs([table]).utterances["person"].factorize()[0].tolist() == [0, 1, 2, 1]


def test_an_unusable_turn_costs_only_its_own_row(tmp_path):
    spans = [(1, 2), (3, 3), (4, 4.02), (50, 52)]
    file = written(tmp_path / "t.json", [dict(start=start, end=end) for start, end in spans])
    corpora = cut(file, recording(tmp_path / "talk.wav"))
    assert corpora.utterances["start"].tolist() == [1]
    assert corpora.skipped["start"].tolist() == [3, 4, 50]
