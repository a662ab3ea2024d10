"""Nothing from the test side may reach training: not its labels, speakers or recordings."""

import random
import shutil

import numpy as np
import pytest
import soundfile

import xcorpus
from corpora import stand_ins
from tones import LABELS, read_rows, tone, write_corpus, write_rows, write_tone
from xcorpus import Evaluator, Split, XcError, hookimpl

pytestmark = pytest.mark.usefixtures("toys")


def run(*corpora, **flags):
    return xcorpus.run(*corpora, **{"features": "bands", "jobs": 1} | flags)


NORMALIZERS, ADAPTERS = (xcorpus.plugins().names(kind) for kind in ("normalizer", "adapter"))


@pytest.mark.parametrize(
    "flags",
    [
        {"select": 3, "tune": True, "norm": ["none", "speaker", "auto"]},
        {"task": "subsets", "norm": NORMALIZERS},
        *({"adapt": name, "norm": NORMALIZERS} for name in [None, *ADAPTERS]),
    ],
    ids=lambda flags: str(flags.get("adapt") or next(iter(flags))),
)
def test_shuffling_all_test_labels_changes_no_prediction(tmp_path, flags):
    """A class is left out and some clips have no label, so the shuffle changes which are scored."""
    train, test = (write_corpus(tmp_path, n, 3, (*LABELS, "fear"), 6, blur=0.4) for n in "ab")
    rows = [row | {"emotion": ""} if n % 6 == 0 else row for n, row in enumerate(read_rows(test))]
    labels = random.Random(0).sample([row["emotion"] for row in rows], len(rows))
    shuffled = [row | {"emotion": label} for row, label in zip(rows, labels, strict=True)]
    before, after = (
        run(train=train, test=write_rows(test, own), classes=LABELS, **flags).predictions
        for own in (rows, shuffled)
    )
    both = before.merge(after, on=["evaluation", "clip"])
    assert 0.3 * len(before) < len(both) < 0.8 * len(before)
    assert (both["truth_x"] != both["truth_y"]).mean() > 0.3
    for column in ("prediction", *(f"score_{label}" for label in LABELS)):
        assert both[f"{column}_x"].equals(both[f"{column}_y"])


def test_a_setting_that_lets_labels_choose_the_clips_is_pointed_out(tmp_path):
    notes = run(write_corpus(tmp_path, "a"), settings={"speaker.statistics": "task"}).record.notes
    assert "true labels choose the test clips" in notes[0]


def test_without_normalisation_other_test_clips_change_nothing(tmp_path):
    train, test = (write_corpus(tmp_path, name, takes=6, blur=0.3) for name in "ab")
    whole = run(train=train, test=test, norm="none").predictions.set_index("file")["prediction"]
    rows = read_rows(test)
    skewed = [row for row in rows if row["emotion"] == "anger"] + [rows[6], rows[12]]
    part = run(train=train, test=write_rows(test, skewed), norm="none").predictions
    assert list(part["prediction"]) == list(whole[list(part["file"])])


def test_tables_on_the_same_folders_share_their_speakers(tmp_path):
    rows = read_rows(write_corpus(tmp_path, "all", speakers=["03", "3", "NA"]))
    test = [row for row in rows if row["speaker"] == "03"][::3]
    train = [row for row in rows if row not in test]
    results = run(
        train=write_rows(tmp_path / "train.csv", train),
        test=write_rows(tmp_path / "test.csv", test),
    )
    score = results.scores.iloc[0]
    assert (score["n_train"], score["left_out_speaker"]) == (18, 6)
    assert any("6 clips are left out of training" in note for note in results.record.notes)


def test_one_id_in_two_corpora_is_two_people_unless_the_user_says_otherwise(tmp_path):
    a, b = write_corpus(tmp_path, "a", ["03", "04"]), write_corpus(tmp_path, "b", ["03", "05"])
    apart = run(train=a, test=b)
    assert apart.scores["n_train"].item() == 18
    assert any("same_speakers" in note for note in apart.record.notes)
    assert (
        run(train=a, test=b, settings={"table.same_speakers": "true"}).scores["n_train"].item() == 9
    )


def test_a_whole_number_is_one_speaker_with_or_without_its_decimals(tmp_path):
    assert run(write_corpus(tmp_path, "a", ["3", "3.0", "4", "x"])).scores["n_speakers"].item() == 3


def test_ids_that_are_written_differently_in_unrelated_corpora_get_no_note(tmp_path):
    a, b = write_corpus(tmp_path, "a", ["03", "04"]), write_corpus(tmp_path, "b", ["003", "004"])
    assert all("shortcut" in note for note in run(train=a, test=b).record.notes)


def test_a_copy_of_a_corpus_has_the_same_speakers(tmp_path):
    rows = read_rows(write_corpus(tmp_path / "one", "a"))
    shutil.copytree(tmp_path / "one", tmp_path / "two")
    test = write_rows(tmp_path / "two" / "b.csv", rows[:9:3])
    assert run(train=tmp_path / "one" / "a.csv", test=test).scores["left_out_speaker"].item() == 9


@pytest.mark.parametrize("alias", ["3", "Anna"])
def test_a_speaker_under_another_id_is_known_by_their_recordings(tmp_path, alias):
    train = write_corpus(tmp_path, "a", ["03", "08", "09"])
    rows = [row | {"speaker": alias} for row in read_rows(train)[:9:3]]
    results = run(train=train, test=write_rows(tmp_path / "b.csv", rows))
    assert results.scores["left_out_speaker"].item() == 9
    assert not any("different people" in note for note in results.record.notes)


@pytest.mark.parametrize(
    "layout", ["test", "test1", "Test_set", "links", "respelt", "3.0", "segments"]
)
def test_the_usual_ways_to_split_a_corpus_keep_its_speakers_together(tmp_path, layout):
    rows = read_rows(write_corpus(tmp_path, "train", ["03", "08", "09"]))
    train, test = [row for row in rows if row not in rows[:9:3]], list(map(dict, rows[:9:3]))
    for row in test:
        old = tmp_path / row["file"]
        if layout in ("respelt", "3.0"):
            row["speaker"] = layout.replace("respelt", "Actor_3")
        elif layout == "segments":
            row.update(speaker="Anna", start=0.05, end=0.25)
            train = rows
        else:
            row["file"] = f"{'elsewhere' if layout == 'links' else layout}/{old.name}"
            (new := tmp_path / row["file"]).parent.mkdir(exist_ok=True)
            new.symlink_to(old) if layout == "links" else old.rename(new)
    sides = dict(
        train=write_rows(tmp_path / "a.csv", train), test=write_rows(tmp_path / "b.csv", test)
    )
    assert run(**sides).scores["n_train"].item() == 18


@pytest.mark.parametrize("layout", ["sibling folders", "one planted copy", "links into one store"])
def test_distinct_corpora_with_the_same_ids_stay_distinct(tmp_path, layout):
    tables = [write_corpus(tmp_path, name, ["1", "2", "3"]) for name in "ab"]
    for table in tables:
        rows = read_rows(table)
        for number, row in enumerate(rows):
            old = tmp_path / row["file"]
            if layout == "sibling folders":
                row["file"] = f"all/{table.stem}_{row['speaker']}/{old.name}"
                (tmp_path / row["file"]).parent.mkdir(parents=True, exist_ok=True)
                old.rename(tmp_path / row["file"])
            elif layout == "links into one store":
                old.symlink_to(old.rename(tmp_path / f"{table.stem}{number}"))
        write_rows(table, rows)
    if planted := layout == "one planted copy":
        shutil.copy(tmp_path / "a" / "0-0.wav", tmp_path / "b" / "0-0.wav")
    assert run(train=tables[0], test=tables[1]).scores["n_train"].item() == 27 - planted


def test_sessions_below_a_speaker_s_folder_have_one_speaker(tmp_path):
    tables = [
        write_rows(
            tmp_path / f"{day}.csv",
            [
                dict(
                    file=write_tone(tmp_path / who / day / f"{label}.wav", label, who + day),
                    speaker=who,
                    emotion=label,
                )
                for who in cast
                for label in LABELS
            ],
        )
        for day, cast in (("monday", ["ann", "bo"]), ("friday", ["ann"]))
    ]
    assert run(train=tables[0], test=tables[1]).scores["left_out_speaker"].item() == 3
    others = write_corpus(tmp_path, "a")
    assert run(train=[tables[1], others], test=tables[0]).scores["folds"].item() == 2
    lone = write_rows(tmp_path / "lone.csv", read_rows(tables[0])[:3])
    with pytest.raises(XcError, match="all of friday has the test side's speakers"):
        run(train=[tables[1], others], test=lone)


def test_a_table_can_say_that_it_has_a_named_corpus_s_speakers(tmp_path):
    sides = dict(
        train=f"emodb={stand_ins.emodb(tmp_path / 'emodb')}",
        test=write_corpus(tmp_path, "b", ["03"]),
    )
    assert any("table.speakers_of=emodb" in note for note in run(**sides).record.notes)
    score = run(**sides, settings={"table.speakers_of": "emodb"}).scores.iloc[0]
    assert (score["n_train"], score["left_out_speaker"]) == (12, 6)


@pytest.mark.parametrize("columns", [{"Subject": "x"}, {"speaker": "x", "speech_onset": 0.1}])
def test_a_column_that_would_be_passed_over_at_a_cost_is_refused(tmp_path, columns):
    rows = [
        {"file": r["file"], "emotion": r["emotion"]} | columns
        for r in read_rows(write_corpus(tmp_path, "a"))
    ]
    with pytest.raises(XcError, match="has a column"):
        run(write_rows(tmp_path / "a.csv", rows))


def test_a_subset_shares_its_corpus_s_speakers(real_data):
    folder = real_data / "corpora" / "emodb"
    across = run(train=f"emodb={folder}", test=f"emodb:494={folder}")
    assert across.scores.loc[0, ["folds", "kind"]].tolist() == [10, "within"]
    within = run(f"emodb={folder}").scores
    assert across.scores["uar"].item() == pytest.approx(within["uar"].item(), abs=0.05)


@pytest.mark.parametrize("disguise", ["flac", "padded", "inverted", "stereo"])
def test_a_recording_under_another_name_is_left_out_of_training(tmp_path, disguise):
    train, test = write_corpus(tmp_path, "a"), write_corpus(tmp_path, "b")
    original = read_rows(test)[0]
    samples, rate = soundfile.read(tmp_path / original["file"], dtype="int16")
    samples = {
        "flac": samples,
        "padded": np.pad(samples, 500),
        "inverted": -samples,
        "stereo": np.c_[0 * samples, samples],
    }[disguise]
    soundfile.write(tmp_path / "a" / "copy.flac", samples, rate)
    write_rows(train, [*read_rows(train), original | {"file": "a/copy.flac", "speaker": "a0"}])
    score = run(train=train, test=test).scores.iloc[0]
    assert (score["n_train"], score["left_out_recording"]) == (27, 1)


def test_copies_under_other_speakers_cannot_lift_noise_above_chance(tmp_path):
    noise, rows = np.random.default_rng(0), []
    for number in range(150):
        samples = noise.normal(0, 0.1, 3200)
        for speaker in (number % 6, (number + 1) % 6):
            soundfile.write(tmp_path / f"{number}-{speaker}.wav", samples, 16_000)
            label = LABELS[number // 6 % 2]
            rows.append({"file": f"{number}-{speaker}.wav", "speaker": speaker, "emotion": label})
    settings = {"bands.count": 400, "svm.c": 10}
    score = run(write_rows(tmp_path / "t.csv", rows), norm="none", settings=settings).scores.iloc[0]
    assert score["left_out_recording"] == 300
    assert score["uar"] < 0.7


def test_an_overlapping_segment_is_left_out_and_a_neighbour_is_not(tmp_path):
    soundfile.write(
        tmp_path / "long.wav", np.concatenate([tone(take=n) for n in range(12)]), 16_000
    )

    def rows(speaker, *starts):
        return [
            dict(
                file="long.wav",
                speaker=speaker,
                emotion=LABELS[n % 2],
                start=start,
                end=start + 0.3,
            )
            for n, start in enumerate(starts)
        ]

    train = write_rows(tmp_path / "train.csv", rows("x", 0, 0.3, 0.6, 0.9, 2.0, 1.69))
    test = write_rows(tmp_path / "test.csv", rows("y", 1.98, 2.5))
    score = run(train=train, test=test, norm="corpus").scores.iloc[0]
    assert (score["n_train"], score["left_out_recording"]) == (5, 1)


def test_a_careless_evaluator_cannot_put_a_speaker_on_both_sides(tmp_path, toys):
    class Careless(Evaluator):
        name = "careless"

        def splits(self, utterances):
            yield Split(("a",), "a", [(np.arange(1, 27), np.arange(0, 9, 3))])

        @hookimpl
        def xcorpus_evaluators(self):
            return [self]

    toys.add(Careless())
    assert run(write_corpus(tmp_path, "a"), evaluator="careless").scores["n_train"].item() == 18


def test_without_speaker_ids_only_sound_evaluations_run(tmp_path):
    train, test = write_corpus(tmp_path, "a"), write_corpus(tmp_path, "b")
    rows = [{"file": row["file"], "emotion": row["emotion"]} for row in read_rows(test)]
    write_rows(test, rows)
    with pytest.raises(XcError, match="cannot be evaluated within itself"):
        run(test, norm="corpus")
    with pytest.raises(XcError, match="--norm corpus"):
        run(train=train, test=test)
    with pytest.raises(XcError, match="one person could be on both"):
        run(train=write_rows(tmp_path / "c.csv", rows[:9]), test=test, norm="corpus")
    score = run(train=train, test=test, norm="corpus").scores.iloc[0]
    assert score["uar"] > 0.9
    assert np.isnan(score["uar_low"])


def elsewhere(table, name="x.parquet"):
    """Save a corpus's features as if they had been made elsewhere."""
    xcorpus.extract(*table, features="bands", out=table[0].parent / name, jobs=1)
    return table[0].parent / name


@pytest.mark.parametrize("way", ["file", "fusion", "sweep"])
def test_outside_features_fusion_and_sweeps_owe_nothing_to_test_labels_or_order(tmp_path, way):
    train, test = (write_corpus(tmp_path, n, 3, (*LABELS, "fear"), 4, blur=0.4) for n in "ab")
    file = elsewhere([train, test])
    flags = {
        "file": {"features": file, "norm": ["speaker", "none"]},
        "fusion": {"features": [file, "pros"], "fuse": True, "norm": ["auto", "none"]},
        "sweep": {"sweep": {"svm.c": [0.001, 1]}, "norm": ["speaker", "none"]},
    }[way]
    rows = read_rows(test)
    labels = random.Random(0).sample([row["emotion"] for row in rows], len(rows))
    shuffled = [row | {"emotion": label} for row, label in zip(rows, labels, strict=True)]
    before = run(train=train, test=test, classes=LABELS, **flags)
    write_rows(train, read_rows(train)[::-1])
    write_rows(test, sorted(shuffled, key=lambda row: row["emotion"]))
    after = run(train=train, test=test, classes=LABELS, **flags)

    both = before.predictions.merge(after.predictions, on=["evaluation", "clip"])
    assert (both["truth_x"] != both["truth_y"]).mean() > 0.3
    for column in ("prediction", *(f"score_{label}" for label in LABELS)):
        assert both[f"{column}_x"].equals(both[f"{column}_y"])
    assert before.scores["training_score"].notna().all() == (way == "sweep")
    for column in ("training_score", "chosen"):
        assert before.scores[column].equals(after.scores[column])


def test_outside_features_and_fusion_still_lose_copies_and_shared_speakers(tmp_path):
    train, test = write_corpus(tmp_path, "a", ["x", "y", "z"]), write_corpus(tmp_path, "b", ["z"])
    shutil.copy(tmp_path / "b/0-0.wav", tmp_path / "a/0-0.wav")
    flags = {"features": [elsewhere([train, test]), "pros"], "fuse": True}
    scores = run(train=train, test=test, settings={"table.same_speakers": True}, **flags).scores
    counts = scores[["n_train", "left_out_speaker", "left_out_recording"]]
    assert counts.to_numpy().tolist() == [[17, 9, 1]] * 3


def test_copies_under_other_speakers_cannot_lift_a_sweep_s_training_score(tmp_path):
    noise, rows = np.random.default_rng(0), []
    for number in range(72):
        samples = noise.normal(0, 0.1, 3200)
        for speaker in (number % 4, (number + 1) % 4):
            soundfile.write(tmp_path / f"{number}-{speaker}.wav", samples, 16_000)
            label = LABELS[number // 4 % 2]
            rows.append({"file": f"{number}-{speaker}.wav", "speaker": speaker, "emotion": label})
    sides = dict(train=write_rows(tmp_path / "t.csv", rows), test=write_corpus(tmp_path, "b"))
    flags = dict(norm="none", settings={"bands.count": 400}, sweep={"svm.c": [1, 10]})
    assert run(**sides, **flags).scores["training_score"].max() < 0.75
