"""A table gives the same clips however it was saved, or a message that names the cause."""

import csv
import datetime
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.loading import counts, lay_out, load
from corpora.stand_ins import write_text
from xcorpus import XcError, load_corpora, parse_source, read_table
from xcorpus_formats.tables import limits as table_limits

CLEAN = "file,speaker,emotion\nwav/a.wav,03,anger\nwav/ü.wav,Zoë,joy\nwav/c.wav,NA,calm\n"


@pytest.fixture
def table(tmp_path):
    """Saves text as a table beside its audio, and loads it."""
    lay_out(tmp_path / "wav", ["a.wav", "ü.wav", "c.wav"])

    def save_and_load(text, encoding="utf-8"):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return load(tmp_path / "t.csv")

    return save_and_load


def essence(corpora):
    return corpora.utterances[["file", "speaker", "emotion"]].to_numpy().tolist()


SAME = {
    "semicolons": (CLEAN.replace(",", ";"), "utf-8-sig"),
    "tabs": (CLEAN.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
    "windows": (CLEAN.replace("/", "\\"), "cp1252"),
    "old mac": (CLEAN.replace("\n", "\r"), "utf-8"),
    "decomposed": (unicodedata.normalize("NFD", CLEAN), "utf-8"),
    "spaces": (CLEAN.replace(",", " ,\xa0"), "utf-8"),
    "titles": ("sep=,\nFile,study 2\n,,\n" + CLEAN.replace("\n", "\n,,\n\n"), "utf-8"),
    "letter case": (CLEAN.replace("file", "FILE").replace("joy", "Happy"), "utf-8"),
    "pasted together": (CLEAN + "File,Speaker,Emotion\n", "utf-8"),
}


@pytest.mark.parametrize("form", SAME)
def test_other_forms_give_the_same_clips(table, tmp_path, form):
    assert essence(table(*SAME[form])) == [
        [str(tmp_path / "wav/a.wav"), "03", "anger"],
        [str(tmp_path / "wav/ü.wav"), "Zoë", "joy"],
        [str(tmp_path / "wav/c.wav"), "NA", "calm"],
    ]


cells = st.text('abÄé0 ,;|\t"=', max_size=6).map(str.strip)


@given(
    st.lists(st.tuples(cells.filter(bool), cells), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.integers(0, 2),
)
def test_cells_come_back_as_they_were_written(tmp_path_factory, rows, separator, encoding, titles):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding=encoding, newline="") as stream:
        writer = csv.writer(stream, delimiter=separator)
        writer.writerows([["A study"]] * titles + [["File", "Speaker"], *rows])
    found = read_table(path, ["file"], ["speaker"])
    assert [tuple(row.cells.values()) for row in found] == rows
    assert [row.place for row in found] == [
        f"{path}, line {titles + 2 + at}" for at in range(len(rows))
    ]


TIMED = "file;emotion;start;end\nwav/a.wav;joy;{};{}\n"
REFUSED = {
    "no column 'file'. Columns found: take, speaker.*table.file=": CLEAN.replace("file", "take"),
    "no column 'emotion'. Columns found: file, speaker, mood": CLEAN.replace("emotion", "mood"),
    "two columns called 'emotion'": CLEAN.replace("speaker", "Emotion"),
    "line 3 has 4 cells": CLEAN.replace("Zoë", "Doe, Zoë"),
    "line 2 opens a quote": CLEAN.replace("03", '"03'),
    "line 2 has no file": CLEAN.replace("wav/a.wav", ""),
    r"lists b.wav, which is not in \S+wav \(1 of 3": CLEAN.replace("a.wav", "b.wav"),
    "'Angray'. Did you mean 'anger'": CLEAN.replace("anger", "Angray"),
    "a.wav twice, as anger and as joy": CLEAN + "wav/../wav/a.wav,03,joy",
    "line 2: the speaker is #N/A": CLEAN.replace("03", "#N/A"),
    r"'\*\*anger\*\*'. Did you mean": CLEAN.replace("anger", "**anger**"),
    "is empty": "",
    "holds no clips": "file,speaker,emotion\n",
    "not a text table": "\0\1\2" * 9,
    "line 2: the start 'soon' is not a time": TIMED.format("soon", 1),
    "line 2: the start '-1' is not a time": TIMED.format(-1, 1),
    "line 2: the end '1:75' is not a time": TIMED.format(0, "1:75"),
    "line 2: the end, 1 s, is not after": TIMED.format(1, 1),
    "'1,250' could be 1.250 s or 1250 s": TIMED.format(0, "1,250"),
    "column 'speech_start'.*table.start=": TIMED.replace("start", "Speech_Start").format(1, 2),
    "column 'speech stops'.*table.end=": TIMED.replace("end", "speech stops").format(1, 2),
    "column 'subject'.*table.speaker=": CLEAN.replace("speaker", "subject"),
    "column 'time'.*table.start=": "file,time,emotion\nwav/a.wav,2,joy\nwav/a.wav,3.5,joy",
    "column 'span'.*table.start=": "file,span,emotion\nwav/a.wav,0.5-1.5,joy",
    "counts frames": TIMED.replace("start", "start_frame").format(1, 2),
    "may hold the start: onset, from": "file,emotion,onset,from\nwav/a.wav,joy,1,2",
    "may hold the emotion: label, class": "file,label,class\nwav/a.wav,joy,fear",
    "line 4 opens a quote": CLEAN.replace("NA", '"NA'),
    "line 2 opens a quote that runs on into the next cells": CLEAN.replace(
        "03,anger", '"03,anger"'
    ),
    "line 2 opens a quote that runs on into the next rows": (
        'file,text,speaker,emotion\nwav/a.wav,"Hi,3,joy\nwav/c.wav,bye",4,fear'
    ),
    "holds several choices": CLEAN.replace("anger", "\"['anger', 'joy']\""),
    "'high stress' and 'high_stress', which look like one": (
        CLEAN.replace("anger", "high stress").replace("joy", "High_Stress")
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_faulty_table_is_refused_with_the_cause(table, message):
    with pytest.raises(XcError, match=message):
        table(REFUSED[message])


@pytest.mark.parametrize(
    ("text", "seconds"),
    {"90.5": 90.5, "90,5": 90.5, "9.05E+01": 90.5, "1:30.5": 90.5, "1:01:30,5": 3690.5,
     "0 days 00:01:30.500000": 90.5, "1 days": 86_400,
        "90 s": 90}.items(),
)  # fmt: skip
def test_spellings_of_a_time(table, text, seconds):
    assert table(TIMED.format("", text)).utterances["end"][0] == seconds


@pytest.mark.parametrize(("other", "ids"), [("", {"12"}), ("12.1", {"12.0", "12.1"})])
def test_ids_that_pandas_saved_as_floats_are_whole_again(table, other, ids):
    corpora = table(f"file,speaker,emotion\nwav/a.wav,12.0,joy\nwav/c.wav,{other},joy")
    assert set(counts(corpora, "speaker")) == ids


def test_a_repeated_row_is_used_once_and_listed(table):
    corpora = table(CLEAN + "wav/a.wav,03,Angry\nwav/a.wav,08,anger")
    assert len(corpora.utterances) == 3
    assert corpora.skipped["detail"].tolist() == [
        "a repeated row; the clip is used once",
        "a repeated row; the clip is used once, as speaker 03's, though this row says 08",
    ]


def test_a_workbook_with_notes_numbers_times_and_merged_cells(table, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["File", "notes on the study"])
    sheet = book.create_sheet("clips")
    for row in (
        ["My study"],
        [None, "File", "Speaker", "Emotion", "End"],
        [None, "wav/a.wav", 7, "anger", datetime.time(0, 1, 30, 500_000)],
        [None, "wav/c.wav", None, "joy", 1.25],
    ):
        sheet.append(row)
    sheet.merge_cells("C3:C4")
    book.save(path := tmp_path / "t.xlsx")
    found = load(path).utterances[["speaker", "emotion", "end"]]
    assert found.to_numpy().tolist() == [["7", "anger", 90.5], ["7", "joy", 1.25]]

    sheet["E4"] = "#REF!"
    book.save(path)
    with pytest.raises(XcError, match="row 4: the end is #REF!"):
        load(path)
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(XcError, match=r"several sheets .*\(clips, clips Copy\)"):
        load(path)
    sheet["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(XcError, match="reaches to XFD1048576"):
        load(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(XcError, match="not a readable workbook"):
        load(path)


def test_limits_are_checked_before_any_row_is_parsed(table, tmp_path):
    with pytest.raises(XcError, match="more than 2,000,000 rows"):
        table("no header\n" + "a\n" * (table_limits.MOST_ROWS + 1))
    with (tmp_path / "t.csv").open("wb") as stream:
        stream.truncate(table_limits.LARGEST_TABLE + 1)
    with pytest.raises(XcError, match="more than 500 MB"):
        load(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("argument", "message"),
    {
        "wav": "is not a folder of class folders",
        "wav/a.wav": "is audio, but a table is needed",
        "absent.csv": "There is no file",
        "emodb=absent": "There is no folder",
        "emodb=": "lacks a folder",
        "emodb": "try `xc download emodb`",
        "emodb:495=wav": "no subset '495'. Its subsets: 494",
        "emdb=wav": "Did you mean 'emodb'",
    }.items(),
)
def test_a_mistaken_corpus_argument(table, tmp_path, monkeypatch, argument, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(XcError, match=message):
        load(argument)


def test_tables_are_named_after_their_stem_and_clashes_after_their_folder(tmp_path):
    paths = [write_text(tmp_path / side / "x=1.csv", "file,emotion\na.wav,joy") for side in "ab"]
    lay_out(tmp_path, ["a/a.wav", "b/a.wav"])
    assert parse_source(paths[0]).name == "x=1"
    assert load_corpora(paths).utterances["corpus"].tolist() == ["a/x=1", "b/x=1"]
    with pytest.raises(XcError, match="named twice"):
        load_corpora([paths[0], paths[0]])


def test_tables_as_users_saved_them(real_data):
    cases = real_data / "table-cases"
    clean = load(cases / "clean.csv")
    assert counts(clean) == dict(anger=4, joy=4, neutral=4)
    same = "excel-semicolon.csv excel-unicode.txt title-and-blank-rows.csv label-spellings.csv"
    for name in [*same.split(), "segments.csv", "repeated-row.csv"]:
        assert essence(load(cases / name)) == essence(clean), name
    windows = load(cases / "windows-1252.csv").utterances
    assert windows["file"].equals(clean.utterances["file"])
    assert set(windows["speaker"]) == {"Jürgen Müller", "Käthe Größl"}
    times = load(cases / "segments.csv").utterances[["start", "end"]].drop_duplicates()
    assert times.to_numpy().tolist() == [[0.25, 1.25]]
    assert set(counts(load(cases / "speaker-ids.csv"), "speaker")) == {"03", "3", "NA"}
    assert len(load_corpora([cases / "no-emotion-column.csv"], labels="optional").utterances) == 12
    for name, message in {
        "label-typo.csv": "'Angray'. Did you mean 'anger'",
        "missing-audio.csv": r"\.wav, which is not in /",
        "no-emotion-column.csv": "no column 'emotion'. Columns found: file, speaker",
    }.items():
        with pytest.raises(XcError, match=message):
            load(cases / name)
