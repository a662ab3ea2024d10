"""Tables under other column names, in other formats, and as annotation tools export them."""

import datetime
import json
import os
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from odf import opendocument, table, text
from pyarrow import parquet

import xcorpus
import xcorpus_corpora
from corpora.loading import counts, load
from tones import read_rows, write_corpus, write_rows, write_tone
from xcorpus import XcError, load_corpora

HEADER = ["file", "speaker", "emotion", "start", "end"]
ROWS = [["wav/a.wav", "03", "anger", 0.2, 0.6], ["wav/b.wav", "Zoë", "joy", 0.25, 1]]
CLIPS = [["a.wav", *ROWS[0][1:]], ["b.wav", *ROWS[1][1:]]]


@pytest.fixture
def folder(tmp_path):
    for name in "ab":
        write_tone(tmp_path / f"wav/{name}.wav", name, seconds=1)
    return tmp_path


def clips(corpora):
    rows = corpora.utterances[HEADER].to_numpy().tolist()
    return [[Path(file).name, *rest] for file, *rest in rows]


def saved(path, content, encoding="utf-8"):
    path.write_bytes(content.encode(encoding))
    return path


def write_xlsx(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)


def write_xls(path, rows):
    sheet = (book := xlwt.Workbook()).add_sheet("clips")
    for at, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(at, column, value)
    book.save(path)


def write_ods(path, rows):
    """A cell may be given as an element, and a row as a number of empty rows."""
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="clips")
    for row in rows:
        empty = isinstance(row, int)
        sheet.addElement(own := table.TableRow(numberrowsrepeated=row if empty else 1))
        for cell in [table.TableCell(numbercolumnsrepeated=1024)] if empty else row:
            own.addElement(ods_cell(cell) if isinstance(cell, str | int | float) else cell)
    document.spreadsheet.addElement(sheet)
    document.save(path)


def ods_cell(value, **about):
    about |= (
        dict(valuetype="string") if isinstance(value, str) else dict(valuetype="float", value=value)
    )
    (cell := table.TableCell(**about)).addElement(text.P(text=str(value)))
    return cell


def frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


WRITERS = {
    ".csv": lambda path, rows: frame(rows).to_csv(path),
    ".tsv": lambda path, rows: frame(rows).to_csv(path, sep="\t"),
    ".txt": lambda path, rows: frame(rows).to_csv(path, sep="\t", encoding="utf-16"),
    ".xlsx": write_xlsx, ".xlsm": write_xlsx, ".xls": write_xls, ".ods": write_ods,
    ".parquet": lambda path, rows: frame(rows).astype({"start": "float32"}).to_parquet(path),
    ".pq": lambda path, rows: frame(rows).astype({"emotion": "category"}).to_parquet(path),
    ".jsonl": lambda path, rows: frame(rows).to_json(path, orient="records", lines=True),
    ".ndjson": lambda path, rows: frame(rows).to_json(path, orient="records", lines=True),
    ".json": lambda path, rows: frame(rows).to_json(path, orient="records", indent=2),
}  # fmt: skip


@pytest.mark.parametrize("suffix", xcorpus.TABLE_EXTENSIONS)
def test_every_listed_format_gives_the_same_clips(folder, suffix):
    WRITERS[suffix](path := folder / f"t{suffix}", [HEADER, *ROWS])
    assert clips(load(path)) == CLIPS
    if suffix not in (".csv", ".tsv", ".txt"):
        path.write_bytes(path.read_bytes()[:100])
        with pytest.raises(XcError, match=r"not a readable workbook|damaged|not JSON"):
            load(path)


def test_an_ods_file_with_merged_cells_an_empty_rest_or_a_stray_cell(folder):
    first = ["wav/a.wav", ods_cell("03", numberrowsspanned=2), "anger"]
    rows = [HEADER[:3], first, ["wav/b.wav", table.CoveredTableCell(), "joy"], 1_000_000]
    write_ods(path := folder / "t.ods", rows)
    assert counts(load(path), "speaker") == {"03": 2}
    write_ods(path, [HEADER, *ROWS, 1_000_000, ["", "", "", "", "", "x"]])
    with pytest.raises(XcError, match="reaches to F1000004"):
        load(path)


def test_a_far_cell_of_a_workbook_counts_only_if_it_has_a_value(folder):
    write_xlsx(path := folder / "t.xlsx", [HEADER, *ROWS])
    book = openpyxl.load_workbook(path)
    book.active["AZ1048576"].font = openpyxl.styles.Font(bold=True)
    book.save(path)
    assert clips(load(path)) == CLIPS
    book.active["J900000"] = 1
    book.save(path)
    with pytest.raises(XcError, match="reaches to J900000"):
        load(path)


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("file_name,speaker_id,label,tmin,tmax", "0.2,0.6"),
        ("path,Spk,Emotion Label,from,to", "0.2,0.6"),
        ("audio,Actor,class,onset,offset", "0.2,0.6"),
        ("audio_filepath,participant,emo,offset,duration", "0.2,0.4"),
        ("wav,talker,category,StartTime,EndTime", "0:00:00.2,00:00.600"),
        ("filename,speaker,emotion,start_ms,End (ms)", "200,600"),
        ("file,speaker,emotion,start_sample,end_sample", "3200,9600"),
        ("file,speaker,emotion,start,dur [s]", "0.2,0.4"),
        ("File,speaker,emotion,Begin Time - msec,End Time - msec", "200,600"),
        (
            "File,speaker,emotion,Begin Time - PAL,Begin Time - hh:mm:ss.ms,Begin Time - ss.msec,"
            "End Time - ss.msec,Duration - ss.msec",
            "00:00:00:05,00:00:00.200,0.2,0.6,0.4",
        ),
    ],
)
def test_usual_names_are_read_as_they_are(folder, header, times):
    assert (
        clips(load(saved(folder / "t.csv", f"{header}\nwav/a.wav,03,anger,{times}"))) == CLIPS[:1]
    )


@pytest.mark.parametrize("name", ["wav/a", "wav/a.eaf", "wav/a.TextGrid", "s3://bucket/x/a.wav"])
def test_an_export_may_name_the_audio_indirectly(folder, name):
    path = write_rows(folder / "t.csv", [dict(zip(HEADER, [name, *ROWS[0][1:]], strict=True))])
    assert load(path).utterances["file"].item() == str(folder / "wav/a.wav")


def test_settings_settle_the_rest(folder):
    path = saved(folder / "t.csv", "take,who,mood,label,a,b\nwav/a.wav,03,anger,x,200,600")
    named = dict(
        zip([f"table_{role}" for role in HEADER], "Take who mood a b".split(), strict=True)
    )
    assert clips(load(path, **named, table_time_unit="ms")) == CLIPS[:1]
    with pytest.raises(XcError, match=r"table\.end=c: .* has no column 'c'"):
        load(path, **named | {"table_end": "c"})


def test_times_of_the_uncut_recording_are_refused_with_the_setting_that_helps(folder):
    rows = [["file", "emotion", "StartTime", "EndTime"]]
    rows += [[f"wav/{name}.wav", "joy", "00:16:10,059", "00:16:11,059"] for name in "ab"]
    frame(rows).to_csv(path := folder / "t.csv")
    with pytest.raises(XcError, match=r"--set table\.start= --set table\.end= to read them whole"):
        load(path)
    whole = load(path, table_start="", table_end="").utterances
    assert whole[["start", "end"]].isna().all(axis=None)


@given(st.lists(st.text('ab ",', max_size=5), min_size=1, max_size=5), st.sampled_from("\t;"))
def test_stray_quotes_never_give_a_file_another_rows_label(tmp_path_factory, texts, separator):
    rows = [["file", "text", "emotion"], *([f"{n}.wav", t, f"e{n}"] for n, t in enumerate(texts))]
    path = saved(tmp_path_factory.getbasetemp() / "q.csv", "\n".join(map(separator.join, rows)))
    try:
        found = [[*row.cells.values()] for row in xcorpus.read_table(path, ["file", "emotion"])]
    except XcError as error:
        found = "quote" in str(error) and separator != "\t" and [row[::2] for row in rows[1:]]
    assert found == [row[::2] for row in rows[1:]]


def test_a_cell_may_still_hold_several_lines(folder):
    rows = [dict(text="Well,\nthen, no", file="wav/a.wav", emotion="joy", comment="one\ntwo")]
    assert load(write_rows(folder / "t.csv", rows)).utterances["comment"].item() == "one\ntwo"


@pytest.mark.parametrize(
    "marker", ["xxx", "<unk>", "[noise]", "???", "Unknown", "None", "--", "[]"]
)
def test_a_marker_is_no_class_unless_a_mapping_says_so(folder, marker):
    path = saved(folder / "t.csv", f"file,emotion\nwav/a.wav,joy\nwav/b.wav,{marker}")
    assert counts(found := load(path)) == {"joy": 1}
    if marker != "[]":
        assert f"read as no label: '{marker}' (1)" in found.notes[0]
        assert counts(load(path, {marker: "other"})) == {"joy": 1, "other": 1}


def test_inspect_lists_the_labels_outside_the_vocabulary(folder):
    path = saved(folder / "t.csv", "file,emotion\nwav/a.wav,pleasant_surprised\nwav/b.wav,Smug")
    audit = xcorpus_corpora.inspect_corpus(path, jobs=1)
    assert audit.summary()["labels"] == {"smug": 1, "surprise": 1}
    assert audit.summary()["outside_vocabulary"] == {"smug": 1}
    assert any("'smug' (1)" in note for note in audit.notes)


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1250", "złość"), ("cp1251", "гнев"), ("gbk", "生气")]
)
def test_another_encoding_is_named_as_the_cause_and_can_be_set(folder, encoding, word):
    write_tone(folder / f"{word}.wav")
    for file, label in [("wav/a.wav", word), (f"{word}.wav", "joy")]:
        for own in (encoding, "utf-8"):
            path = saved(folder / "t.csv", f"file,emotion\n{file},{label}", own)
            assert counts(load(path, table_encoding=encoding)) == {label: 1}
        with pytest.raises(XcError, match=r"encoding.*table\.encoding"):
            load(saved(path, f"file,emotion\n{file},{label}", encoding))
    with pytest.raises(XcError, match="'klingon' is no encoding"):
        load(path, table_encoding="klingon")


def test_windows_1252_works_but_not_pasted_onto_utf_8(folder):
    path = saved(folder / "t.csv", "file,speaker,emotion\nwav/a.wav,Jürgen,Ärger\n", "cp1252")
    assert counts(load(path, {"Ärger": "anger"})) == {"anger": 1}
    path.write_bytes(path.read_bytes() + "wav/b.wav,Jürgen,joy".encode())
    with pytest.raises(XcError, match=r"speakers 'Jürgen' and .*table\.encoding"):
        load(path, {"Ärger": "anger"})


def write_shard(path, files, labels):
    audio = [
        {"bytes": file.read_bytes(), "path": None if n else "x.wav"} for n, file in enumerate(files)
    ]
    features = {
        "audio": {"_type": "Audio"},
        "label": {"names": ["sad", "angry"], "_type": "ClassLabel"},
    }
    columns = {"file": ["/gone/x.wav"] * len(files), "audio": audio, "label": labels}
    about = {"huggingface": json.dumps({"info": {"features": features}})}
    path.parent.mkdir(exist_ok=True)
    parquet.write_table(pa.table(columns | {"speaker_id": [7] * len(files)}, metadata=about), path)
    return path


def test_hugging_faces_parquet_with_its_audio_and_numbered_classes(folder, empty_cache):
    files = [folder / "wav/a.wav", folder / "wav/b.wav", write_tone(folder / "c.wav")]
    train = write_shard(folder / "data/train-00000-of-00001.parquet", files[:2], [1, 0])
    test = write_shard(folder / "data/test-00000-of-00002.parquet", files[2:], [-1])
    found = load_corpora([train, test], labels="optional")
    assert found.utterances["emotion"].fillna("").tolist() == ["anger", "sadness", ""]
    assert found.utterances["person"].nunique() == 1
    assert [Path(f).read_bytes() for f in found.utterances["file"]] == [
        f.read_bytes() for f in files
    ]
    assert "one of 2" in found.notes[-1]
    assert counts(load(folder / "data"), "split") == {"train": 2, "test": 1}
    xcorpus.clear_cache()
    assert not list(empty_cache.rglob("*.wav"))
    with pytest.raises(XcError, match="row 1: the label is 2, but the file names only 2"):
        load(write_shard(train, files[:1], [2]))


def test_label_studios_exports(folder):
    tasks, flat = [], []
    for file, speaker, emotion, start, end in ROWS:
        data = {"audio": f"/data/upload/3/0a1b2c3d-{Path(file).name}", "speaker": speaker}
        region = {"start": start, "end": end, "channel": 0, "labels": [emotion]}
        result = [{"id": "r", "from_name": "label", "type": "labels", "value": region}]
        skipped = {"was_cancelled": True, "result": []}
        tasks.append({"id": 1, "data": data, "annotations": [skipped, {"result": result}]})
        flat.append(data | {"label": [region]})
    as_csv = write_rows(
        folder / "t.csv", [row | {"label": json.dumps(row["label"])} for row in flat]
    )
    for path in (
        as_csv,
        saved(folder / "a.json", json.dumps(tasks)),
        saved(folder / "b.json", json.dumps(flat)),
    ):
        assert clips(load(path)) == CLIPS
    flat[0]["label"] *= 2
    flat[0]["label"][1] = {"start": 0.7, "end": 0.9, "labels": ["Sad"]}
    assert counts(load(saved(path, json.dumps(flat)))) == dict(anger=1, sadness=1, joy=1)
    flat[0]["label"][1]["labels"] += ["Angry"]
    with pytest.raises(XcError, match=r"row 1: the label .* holds several choices"):
        load(saved(path, json.dumps(flat)))


def test_a_dataframe_is_a_table(folder, monkeypatch):
    monkeypatch.chdir(folder)
    given = frame([HEADER, *ROWS])
    given["file"] = given["file"].map(Path)
    given["start"] = [datetime.timedelta(seconds=start) for start in given["start"]]
    for form in (given, given.set_index(["file", "start", "end"]), given.assign(x=[np.ones(2), 1])):
        assert clips(load_corpora(form)) == CLIPS
    assert len(xcorpus.load_inputs([given]).utterances) == 2


def test_a_run_on_a_dataframe_can_be_repeated_from_anywhere(tmp_path, monkeypatch, toys):
    monkeypatch.chdir(tmp_path)
    given = pd.DataFrame(read_rows(path := write_corpus(tmp_path, "a")))
    given.attrs["name"] = "a"
    first = xcorpus.run(given, features="bands", jobs=1, out="first")
    os.chdir("a")
    again = xcorpus.rerun(tmp_path / "first/run.toml", jobs=1)
    for other in (again, xcorpus.run(path, features="bands", jobs=1)):
        pd.testing.assert_frame_equal(first.scores, other.scores)


def test_a_run_with_settings_and_channels_can_be_repeated_and_opened(tmp_path, toys):
    rows = [
        dict(take=row["file"], speaker=row["speaker"], label=row["emotion"], channel="A", start=99)
        for row in read_rows(write_corpus(tmp_path, "a"))
    ]
    path = write_rows(tmp_path / "t.csv", [*rows, rows[0]])
    settings = {"table.file": "take", "table.start": ""}
    first = xcorpus.run(path, features="bands", jobs=1, out=tmp_path / "o", settings=settings)
    pd.testing.assert_frame_equal(first.scores, xcorpus.rerun(tmp_path / "o/run.toml").scores)
    assert xcorpus.open_run(tmp_path / "o").skipped["channel"].tolist() == ["A"]


def test_only_regions_that_hold_the_labels_are_segments(folder):
    row = {"file": "wav/a.wav", "emotion": "joy", "words": [{"start": 0, "end": 0.3, "text": "a"}]}
    assert load(saved(folder / "t.jsonl", json.dumps(row))).utterances["end"].isna().all()
    row["words"][0]["labels"] = ["sad"]
    with pytest.raises(XcError, match="labels in 'emotion', and regions in 'words'"):
        load(saved(folder / "t.jsonl", json.dumps(row)))
    assert counts(load(folder / "t.jsonl", table_emotion="words")) == {"sadness": 1}
    with pytest.raises(XcError, match="JSON is no class"):
        load(write_rows(folder / "t.csv", [dict(file="wav/a.wav", emotion='{"choices": ["jo')]))
