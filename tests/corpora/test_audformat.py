"""Databases written by the audformat library."""

import pandas as pd
import pytest

from corpora.loading import counts, lay_out, load
from corpora.stand_ins import write_text
from xcorpus import XcError, load_corpora

audformat = pytest.importorskip("audformat")

FILES = ["wav/03a01Wa.wav", "wav/08a01Fa.wav", "wav/08a01Na.wav"]
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(params=["csv", "parquet"])
def save(request, tmp_path):
    def save(db):
        db.save(str(lay_out(tmp_path, FILES)), storage_format=request.param)
        return f"audformat={tmp_path}"

    return save


def database():
    db = audformat.Database("test")
    db.schemes["emotion"] = audformat.Scheme(labels=["anger", "happiness", "neutral"])
    return db


def add(db, table, index, split=None, scheme=None, **columns):
    if split:
        db.splits[split] = audformat.Split(split)
    if table not in db:
        db[table] = audformat.Table(index, split_id=split)
    for name, values in columns.items():
        db[table][name] = audformat.Column(scheme_id=name if name in db.schemes else scheme)
        db[table][name].set(values)
    return db


def whole(files=FILES):
    return audformat.filewise_index(files)


def rows(corpora, *columns):
    return corpora.utterances[list(columns)].astype(object).fillna("-").to_numpy().tolist()


def test_a_database_like_audeerings_emodb_loads_under_both_names(save, tmp_path):
    db = database()
    db["speaker"] = audformat.MiscTable(pd.Index([3, 8], name="speaker"))
    db["speaker"]["gender"] = audformat.Column()
    db["speaker"]["gender"].set(["male", "female"])
    db.schemes["speaker"] = audformat.Scheme("int", labels="speaker")
    add(db, "files", whole(), speaker=[3, 8, 8])
    add(db, "emotion", whole(), emotion=["anger", "happiness", "neutral"])
    add(db, "emotion.test.gold", whole(FILES[:1]), "test", emotion=["anger"])
    expected = [["anger", "male"], ["joy", "female"], ["neutral", "female"]]
    assert rows(load(save(db)), "emotion", "gender") == expected
    assert counts(load(save(db)), "speaker") == {"3": 1, "8": 2}
    assert rows(load(f"audformat:test={tmp_path}"), "speaker", "emotion") == [["3", "anger"]]
    assert rows(load(f"emodb={tmp_path}"), "emotion", "gender") == expected
    with pytest.raises(XcError, match="no labelled table in a 'dev' split"):
        load(f"audformat:dev={tmp_path}")


def test_segments_take_their_speaker_from_their_file(save):
    db = database()
    db.schemes["speaker"] = audformat.Scheme(labels={"03": {"gender": "male"}, "NA": {"age": 9}})
    add(db, "files", whole(FILES[:2]), speaker=["03", "NA"])
    index = audformat.segmented_index(
        [FILES[0], *FILES], ["0.5s", "3601.0000625s", "0s", "2s"], ["1.25s", "25h", None, None]
    )
    add(db, "turns", index, scheme="emotion", state=["anger", "neutral", None, "happiness"])
    assert rows(load(save(db)), "speaker", "gender", "emotion", "start", "end") == [
        ["03", "male", "anger", 0.5, 1.25],
        ["03", "male", "neutral", 3601.0000625, 90_000],
        ["NA", "-", "-", "-", "-"],
        ["-", "-", "joy", 2, "-"],
    ]


def test_segments_that_all_start_at_zero(save):
    index = audformat.segmented_index(FILES[:2], ["0s", "0s"], ["1s", None])
    corpus = save(add(database(), "turns", index, emotion=["anger", "neutral"]))
    assert rows(load(corpus), "start", "end") == [[0, 1], ["-", "-"]]


def test_tables_that_disagree_need_a_choice(save):
    db = add(database(), "acted", whole(), emotion=["anger"] * 3)
    corpus = save(add(db, "heard", whole(), emotion=["anger", "neutral", None]))
    with pytest.raises(XcError, match=r"db\.heard.* 'neutral', but .* 'anger'.*audformat\.tables"):
        load(corpus)
    assert counts(load(corpus, audformat_tables="heard")) == dict(anger=1, neutral=1)
    with pytest.raises(XcError, match="no table 'seen'"):
        load(corpus, audformat_tables="seen")
    add(db, "turns", audformat.segmented_index(FILES[:1], ["0s"], ["1s"]), emotion=["anger"])
    with pytest.raises(XcError, match="both whole files and segments"):
        load(save(db))


def test_numbered_classes_get_their_names(save):
    db = database()
    db.schemes["mood"] = audformat.Scheme("int", labels={0: "angry", 1: "sad"})
    corpus = save(add(db, "files", whole(), mood=[0, 1, 1]))
    assert counts(load(corpus, audformat_emotion="mood")) == {"anger": 1, "sadness": 2}


def test_ratings_come_with_their_scale(save):
    db = database()
    db.schemes["arousal"] = audformat.Scheme("float", minimum=-1, maximum=1)
    clips = load_corpora([save(add(db, "files", whole(), arousal=[-0.5, 0.0, 0.25]))]).utterances
    assert clips["arousal_rating"].tolist() == [-0.5, 0, 0.25]
    assert clips["arousal"].fillna("").tolist() == ["low", "", "high"]


def test_the_label_column_can_be_named(save):
    db = database()
    db.schemes["effort"] = audformat.Scheme("float")
    corpus = save(add(db, "files", whole(), mood=["sad"] * 3, effort=[0.1, 0.2, 0.3]))
    with pytest.raises(XcError, match=r"Its columns: effort, mood.*audformat\.emotion"):
        load(corpus)
    assert len(load_corpora([corpus], labels="optional").utterances) == 3
    assert counts(load(corpus, audformat_emotion="mood")) == {"sadness": 3}
    with pytest.raises(XcError, match="ratings, not classes"):
        load(corpus, audformat_emotion="effort")
    add(db, "files", whole(), scheme="emotion", one=["anger"] * 3, two=["neutral"] * 3)
    with pytest.raises(XcError, match="several columns for emotion: one, two"):
        load(save(db))


def test_damaged_and_pickled_databases_are_refused(tmp_path):
    add(database(), "t", whole(), emotion=["anger"] * 3).save(str(tmp_path), storage_format="pkl")
    for file, text, message in [
        ("notes.txt", "", r"no db\.t\.parquet or db\.t\.csv"),
        ("db.t.parquet", "junk", r"db\.t\.parquet is damaged"),
        ("db.yaml", "name: x\ntables: [", r"db\.yaml is not an audformat header.*line"),
        ("db.yaml", "name: x", "not an audformat header.*tables"),
    ]:
        write_text(tmp_path / file, text)
        with pytest.raises(XcError, match=message):
            load(f"audformat={tmp_path}")
