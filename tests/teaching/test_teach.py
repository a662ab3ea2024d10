"""`xc teach` on synthetic speech."""

import codecs
import csv
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

import xcorpus
import xcorpus_models
from long_recordings import joined
from synthetic_speech import THREE, utterance
from tones import read_rows, write_rows
from xcorpus import XcError
from xcorpus_models import load_model
from xcorpus_models.teaching.collection import Collection


def teach(*arguments, **flags):
    return xcorpus_models.teach(*arguments, jobs=1, **flags)


def predict(*arguments, **flags):
    return xcorpus_models.predict(*arguments, jobs=1, **flags)


def fill(path, truth):
    write_rows(path, [row | {"emotion": truth[row["file"]]} for row in read_rows(path)])


def labelled(path, truth, rows, **columns):
    pairs = list(truth.items())[rows]
    return write_rows(path, [{"file": file, "emotion": name} | columns for file, name in pairs])


def test_rounds_of_asking_give_an_ordinary_model(xc, parent, collection, tmp_path):
    (table, truth), labels, out = collection, tmp_path / "labels.csv", tmp_path / "mine"
    command = "teach", parent, table, "--labels", labels, "--jobs", 1
    xc(*command, "--ask", 20)
    rows = read_rows(labels)
    assert list(rows[0]) == ["file", "start", "end", "speaker", "emotion", "purpose"]
    assert {(row["emotion"], row["purpose"]) for row in rows} == {("", "teach")}
    assert {row["speaker"] for row in rows} == {"'=s0", "'=s1", "'=s2"}
    fill(labels, truth)
    xc(*command, "--ask", 24)
    fill(labels, truth)
    shown = xc(*command, "--out", out).out
    assert "need 18 more checks" in shown
    assert "'joy' is a new class" in shown

    card, emotions = load_model(out).card, pd.read_csv(labels)["emotion"]
    assert (card.teaching.parents, card.teaching.label_files) == (("parent",), ("labels.csv",))
    assert card.teaching.labels == emotions.value_counts().to_dict()
    assert list(card.priors.values()) == pytest.approx([0.25] * 4, abs=0.08)
    for given in (table, table.parent):
        before, after = (predict(model, given).set_index("file") for model in (parent, out))
        right = [np.mean(t["emotion"] == t.index.map(truth)) for t in (before, after)]
        assert right[0] + 0.1 < right[1]
        assert after[[*THREE, "joy"]].sum(axis=1).to_numpy() == pytest.approx(1)
    explained = predict(out, table, target="joy", priors="equal")
    assert set(explained["towards_target"]) == {"not known for a taught class"}


def test_the_estimates_are_of_what_predict_says(xc, parent, collection, tmp_path):
    table, truth = collection
    labels = labelled(tmp_path / "labels.csv", truth, slice(None), purpose="Check")
    done, before = teach(parent, table, labels=labels), predict(parent, table)
    assert (done.checks, done.checks_needed) == (72, 0)
    right = np.mean(before["emotion"] == before["file"].map(truth))
    assert done.accuracy["value"]["before"] == right < done.accuracy["value"]["after"]
    assert done.shares.to_numpy() == pytest.approx(0.25)
    assert f"{100 * right:.1f}" in xc("teach", parent, table, "--labels", labels, "--jobs", 1).out


def test_teaching_again_keeps_earlier_labels_and_counts_none_twice(parent, collection, tmp_path):
    table, truth = collection
    first = labelled(tmp_path / "first.csv", truth, slice(20))
    teach(parent, table, labels=first, out=tmp_path / "child")
    second = labelled(tmp_path / "second.csv", truth, slice(10, 30))
    again = teach(tmp_path / "child", table, labels=second).model
    assert again.card.teaching.parents == ("parent", "child")
    assert sum(again.card.teaching.labels.values()) == 30
    at_once = teach(parent, table, labels=labelled(second, truth, slice(30))).model
    assert np.mean(predict(again, table)["emotion"] == predict(at_once, table)["emotion"]) > 0.9


def test_a_call_is_taught_from_corrected_predictions(parent, tmp_path):
    clips = [utterance(THREE[at % 3], (120, 200)[at % 2], at) for at in range(12)]
    samples, _ = joined(clips, np.random.default_rng(0), channels=[0, 1] * 6)
    soundfile.write(call := tmp_path / "call.wav", samples, 16_000)
    labels = tmp_path / "labels.csv"
    stretches = predict(parent, call, out=labels)
    rows = [
        row | {"emotion": "Frustrated" if at < 4 else ""}
        for at, row in enumerate(read_rows(labels))
    ]
    write_rows(labels, rows[:6])
    done = teach(parent, call, labels=labels, ask=99)
    assert done.model.card.teaching.labels == {"frustrated": 4}
    assert not any("not among" in note for note in done.notes)
    assert any("output of xc predict" in note for note in done.notes)
    after = read_rows(labels)
    assert after[:6] == [row | {"purpose": "" if row["emotion"] else "teach"} for row in rows[:6]]
    assert len(done.asked) == len(rows) - 4
    places = [sorted((float(r["start"]), r["channel"]) for r in each) for each in (after, rows)]
    assert places[0] == places[1]
    assert predict(done.model, call)["start"].tolist() == stretches["start"].tolist()

    for changes in ({"channel": ""}, {"start": 0.01}):  # the same stretches, and then others
        write_rows(labels, [row | changes for row in rows[:4]])
        done = teach(parent, call, labels=labels)
        assert done.model.card.teaching.labels == {"frustrated": 4}
        assert any("not among" in note for note in done.notes) == ("start" in changes)


def test_a_spreadsheets_file_keeps_its_form(parent, collection, tmp_path):
    table, truth = collection
    near = [os.path.relpath(file, tmp_path) for file in truth]
    grid = [["My labels"], ["File", "Note", "Emotion"], [near[0], "a;\nb é", "Angry"]]
    grid += [[near[1], "", "?"], [near[2], "", "Not sure"]]
    with (labels := tmp_path / "labels.csv").open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows(grid)
    done = teach(parent, table, labels=labels, ask=99)
    assert done.model.card.teaching.labels == {"anger": 1}
    assert sorted(done.asked["file"]) == sorted(list(truth)[3:])
    assert labels.read_bytes().startswith(codecs.BOM_UTF8)
    with labels.open(encoding="utf-8-sig", newline="") as stream:
        after = list(csv.reader(stream, delimiter=";"))
    assert [row[:3] for row in after[:5]] == grid
    assert [row[0] for row in after[5:]] == done.asked["file"].tolist()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"emotion": "nuetral"}, "line 3: 'nuetral' looks like a slip for neutral"),
        ({"emotion": "frustration"}, "'frustration' beside 'frustrated'"),
        ({"emotion": "unsur"}, "line 3: 'unsur' looks like a slip for unsure"),
        *(({"emotion": x}, "not the name of one class") for x in ("n", "1", "anger/joy", "joy?")),
        ({"purpose": "test"}, "line 3: the purpose"),
        ({"start": "soon"}, "line 3: start and end are seconds"),
        ({"channel": "middle"}, "line 3: the channel"),
        ({"file": ""}, "line 3 names no file"),
        ({"file": "gone.wav"}, "line 3: there is no file"),
        ({}, "line 3 calls a clip joy, and .*line 2 calls it frustrated"),
    ],
)
def test_a_bad_row_is_named_and_nothing_changes(parent, collection, tmp_path, changes, message):
    table, truth = collection
    row = {"file": next(iter(truth)), "emotion": "frustrated"}
    labels = write_rows(tmp_path / "labels.csv", [row, row | {"emotion": "joy"} | changes])
    before = labels.read_bytes()
    with pytest.raises(XcError, match=message):
        teach(parent, table, labels=labels, ask=3, out=tmp_path / "model")
    assert labels.read_bytes() == before
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--labels", "l.csv"], "There is no file l.csv"),
        (["--labels", "l.csv", "--ask", 0], "1 or more"),
        (["--labels", "l.csv", "--ask", 1, "--page"], "either"),
        (["--labels", "l.csv", "--ask", 1, "--out", "model"], "has an emotion yet"),
        (["--labels", "l.csv", "--ask", 1, "--out", "l.csv"], "the same file"),
        (["--labels", "l.csv", "--ask", 1, "--set", "svm.c=1"], "has no effect"),
        (["--labels", "l.xlsx", "--ask", 1], "only to a .csv"),
    ],
)
def test_a_bad_request_is_refused(xc, parent, collection, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    assert message in xc("teach", parent, collection[0], *flags, "--jobs", 1, status=1).err
    assert not list(tmp_path.iterdir())


def test_a_collection_is_heard_once_until_it_changes(parent, collection, tmp_path, monkeypatch):
    (folder := tmp_path / "clips").mkdir()
    files = [shutil.copy(file, folder) for file in list(collection[1])[:3]]
    monkeypatch.setattr(xcorpus, "settled_stamp", lambda file: os.path.getsize(file))  # noqa: PTH202
    heard, listen = [], Collection.of
    monkeypatch.setattr(Collection, "of", lambda *given: heard.append(1) or listen(*given))

    def asked():
        (labels := tmp_path / "labels.csv").unlink(missing_ok=True)
        return teach(parent, folder, labels=labels, ask=3).asked["file"].tolist()

    assert (asked(), len(heard)) == (asked(), 1)
    assert len(heard) == 1
    for stored in xcorpus.unpacked_folder().glob("collection-*"):
        stored.write_bytes(stored.read_bytes().replace(b".wav", b".waw"))
    assert (sorted(asked()), len(heard)) == (sorted(files), 2)
    soundfile.write(files[0], np.zeros(8000), 16_000)
    assert (sorted(asked()), len(heard)) == (sorted(files[1:]), 3)


def test_the_manuals_commands(xc, parent, collection, tmp_path, monkeypatch):
    """A file called starter stands in for the built-in model, which refuses synthetic speech."""
    monkeypatch.chdir(tmp_path)
    shutil.copy(parent, "starter")
    shutil.copytree(collection[0].parent, "calls")
    truth = {str(Path("calls", Path(f).name).absolute()): e for f, e in collection[1].items()}
    text = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
    for line in "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", text)).splitlines():
        xc(*line.split()[1:], "--jobs", 1)
        fill(Path("labels.csv"), truth)
    assert set(pd.read_csv("emotions.csv")["emotion"]) == set(truth.values())


def test_a_model_taught_on_lone_clips_still_judges_by_speaker(parent, collection, tmp_path):
    table, truth = collection
    labels = labelled(tmp_path / "labels.csv", truth, slice(30))
    model = teach(parent, lone := pd.DataFrame({"file": list(truth)}), labels=labels).model
    alone, after = (predict(model, given) for given in (lone, table))
    assert alone["file"].tolist() == after["file"].tolist()
    assert (after["anger"] - alone["anger"]).abs().max() > 0.01
    right = [np.mean(t["emotion"] == t["file"].map(truth)) for t in (predict(parent, table), after)]
    assert right[0] + 0.1 < right[1]


def test_teaching_again_asks_for_no_clip_that_the_model_holds(parent, collection, tmp_path):
    table, truth = collection
    child = teach(parent, table, labels=labelled(tmp_path / "old.csv", truth, slice(30))).model
    asked = teach(child, table, labels=tmp_path / "fresh.csv", ask=99).asked
    assert sorted(asked["file"]) == sorted(list(truth)[30:])


def test_a_new_class_needs_two_labels_and_goes_with_them(parent, collection, tmp_path):
    table, truth = collection

    def taught(model, *emotions, given=table):
        labels = labelled(tmp_path / "l.csv", dict(zip(truth, emotions, strict=False)), slice(9))
        return teach(model, given, labels=labels)

    first = taught(parent, "anger", "joi", "bliss", "bliss")
    assert first.model.card.teaching.labels == {"anger": 1, "bliss": 2}
    assert any("line 3: 'joi' is not learnt" in note for note in first.notes)
    for given in (table, pd.DataFrame({"file": list(truth)[4:]})):
        card = taught(first.model, "anger", "", "unsure", "anger", given=given).model.card
        assert (card.classes, card.teaching.labels) == (first.model.card.classes[:3], {"anger": 2})


def test_rounded_times_with_decimal_commas_name_the_same_stretches(parent, tmp_path):
    clips = [utterance(THREE[at % 3], 150, at) for at in range(6)]
    soundfile.write(
        call := tmp_path / "call.wav", joined(clips, np.random.default_rng(0))[0], 16_000
    )
    labels, flags = tmp_path / "labels.csv", {"timeline": True}
    rows = predict(parent, call, **flags)[["start", "end"]].assign(file=call, emotion="anger")
    rows[:3].to_csv(labels, index=False)
    child = teach(parent, call, labels=labels, **flags).model
    rows[:3].round(1).assign(emotion="neutral").to_csv(labels, index=False, sep=";", decimal=",")
    assert teach(child, call, labels=labels, **flags).model.card.teaching.labels == {"neutral": 3}
    teach(parent, call, labels=labels, ask=99, **flags)
    after = pd.read_csv(labels, sep=";", decimal=",")
    assert len(after) > 3
    assert sorted(after["start"]) == pytest.approx(rows["start"].tolist(), abs=0.051)


def test_an_export_is_named_as_one(tmp_path):
    (path := tmp_path / "model.onnx").write_bytes(b"\x08\x08")
    with pytest.raises(XcError, match="is an export"):
        load_model(path)


@pytest.mark.parametrize("timeline", [True, False])
def test_a_label_replaces_that_of_the_same_audio_however_it_is_cut(parent, tmp_path, timeline):
    clips = [utterance(THREE[at % 3], 150, at) for at in range(6)]
    samples, _ = joined(clips, np.random.default_rng(0))
    soundfile.write(call := tmp_path / "call.wav", samples, 16_000)
    rows = predict(parent, call, timeline=True)[["start", "end"]].assign(file=call, emotion="anger")
    rows[:4].to_csv(labels := tmp_path / "labels.csv", index=False)
    child = teach(parent, call, labels=labels, timeline=True).model
    moved = call.rename(tmp_path / "moved.wav")

    def again(table):
        table.assign(file=moved).to_csv(labels, index=False)
        return teach(child, moved, labels=labels, timeline=timeline)

    halves = rows.assign(end=(rows["start"] + rows["end"]) / 2)
    too_short = rows.assign(start=rows["end"] - 0.01)
    touching = rows.assign(start=rows["end"].shift() - 0.05)
    for table, expected in [
        (rows[:4], {"anger": 4}),
        (halves[:3].assign(emotion="neutral"), {"anger": 1, "neutral": 3}),
        (too_short[:3].assign(emotion="unsure"), {"anger": 1}),
        (touching[4:5].assign(emotion="neutral"), {"anger": 4, "neutral": 1}),
    ]:
        assert again(table).model.card.teaching.labels == expected
    merged = again(rows[:1].assign(end=rows["end"][1], emotion="neutral"))
    assert merged.model.card.teaching.labels == {"anger": 2, "neutral": 1}
    assert any("replace or remove: 2." in note for note in merged.notes)


def test_a_label_leaves_that_of_another_turn_which_it_lies_within(parent, tmp_path):
    clips = [utterance(THREE[at % 3], 150, at) for at in range(6)]
    soundfile.write(call := tmp_path / "call.wav", np.concatenate(clips), 16_000)
    turns = pd.DataFrame({"file": call, "start": [0, 0.7, 2], "end": [2, 1.2, 3]})
    turns.to_csv(table := tmp_path / "turns.csv", index=False)
    turns[:1].assign(emotion="anger").to_csv(labels := tmp_path / "labels.csv", index=False)
    child = teach(parent, table, labels=labels).model
    turns[1:2].assign(emotion="neutral").to_csv(labels, index=False)
    taught = teach(child, table, labels=labels).model
    assert taught.card.teaching.labels == {"anger": 1, "neutral": 1}
    turns[:1].assign(emotion="unsure").to_csv(labels, index=False)
    fewer = teach(taught, table, labels=labels, out=tmp_path / "fewer.model").model
    assert fewer.card.teaching.labels == {"neutral": 1}
