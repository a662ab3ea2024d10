"""From labels to emotions, arousal and valence, by spelling or by a user's mapping."""

import pytest

from corpora.loading import counts, lay_out, load
from corpora.stand_ins import write_text
from tones import read_rows, write_corpus, write_rows
from xcorpus import XcError, load_corpora


@pytest.fixture
def meanings(tmp_path):
    """Gives each label's emotion, arousal and valence under the text of a mapping file."""

    def interpret(*labels, mapping=None):
        rows = [dict(file=f"{n}.wav", emotion=label) for n, label in enumerate(labels)]
        path = write_rows(lay_out(tmp_path, [row["file"] for row in rows]) / "own.csv", rows)
        corpora = load(path, mapping and write_text(tmp_path / "mapping.csv", mapping))
        found = corpora.utterances[["emotion", "arousal", "valence"]].fillna("-")
        return [" ".join(row) for row in found.to_numpy()] + list(corpora.notes)

    return interpret


def test_synonyms_join_the_vocabulary_and_other_labels_keep_their_names(meanings):
    assert meanings("ANGRY", "Happiness", "Calm", "pondering", "unhappy", "contempt") == [
        "anger high negative",
        "joy high positive",
        "calm low positive",
        "pondering - -",
        "unhappy - -",
        "contempt - negative",
    ]


@pytest.mark.parametrize(
    ("label", "meant"),
    dict(Angray="anger", nuetral="neutral", suprise="surprise", jyo="joy", sadd="sadness").items(),
)
def test_a_near_miss_is_an_error_that_a_mapping_settles_either_way(meanings, label, meant):
    with pytest.raises(XcError, match=f"'{label}'. Did you mean '{meant}'.*--mapping"):
        meanings(label)
    assert meanings(label, mapping=f"label,emotion\n{label},{meant}") == meanings(meant)
    assert meanings(label, mapping=f"label,emotion\n{label},{label}") == [f"{label.lower()} - -"]


def test_a_mapping_renames_and_sets_levels(meanings):
    mapping = (
        "Label;Emotion;Arousal;Valence;Corpus\nwut;Angry;;;\ncalm;neutral;;;\nneutral;;High;;\n"
        "stress;;high;negative;\nstress;;;positive;own\nsad;joy;;;other\n"
    )
    assert meanings("Wut", "calm", "stress", "sad", mapping=mapping) == [
        "anger high negative",
        "neutral high positive",
        "stress high positive",
        "sadness low negative",
        "No clip of a corpus called 'other' has the label 'sad' of the mapping.",
    ]


def test_a_mapping_takes_native_labels_or_emotions_and_can_name_a_corpus(stand_in, tmp_path):
    susas = f"susas={stand_in('susas')}"
    assert counts(load(susas, {"scream": "screaming", "high stress": "anger"})) == dict.fromkeys(
        ["neutral", "medium stress", "anger", "screaming", "fear"], 6
    )
    mapping = write_text(tmp_path / "m.csv", "label,arousal,corpus\nneutral,high,susas")
    clips = load_corpora([susas, f"des={stand_in('des')}"], mapping).utterances
    neutral = clips[clips["emotion"] == "neutral"]
    assert dict(neutral[["corpus", "arousal"]].to_numpy()) == {"susas": "high", "des": "low"}


@pytest.mark.parametrize(
    ("mapping", "message"),
    {
        "from,to\na,joy": "no column 'label'. Columns found: from, to",
        "label,emotion": "no rows",
        "label,emotion\na,": "line 2 needs a label, and an emotion",
        "label,emotion\na,joy\nA,fear": "line 3 maps 'A' a second time",
        "label,emotion\na,angre": "line 2 maps to the unknown 'angre'",
        "label,arousal\na,5": "line 2: arousal must be low or high",
        "label,emotion,arousel\na,joy,low": "column 'arousel'. Rename it to 'arousal'",
    }.items(),
)
def test_a_faulty_mapping_is_refused(meanings, mapping, message):
    with pytest.raises(XcError, match=message):
        meanings("a", mapping=mapping)


def test_a_mapping_file_gives_a_run_its_arousal(xc, toys, tmp_path):
    table = write_corpus(tmp_path, "own", labels=["tense", "relaxed"])
    run = ["run", table, "--task", "arousal", "--features", "bands", "--jobs", 1]
    run += ["--out", tmp_path / "out"]
    assert "--mapping" in xc(*run, status=1).err
    assert "There is no file" in xc(*run, "--mapping", tmp_path / "m.csv", status=1).err
    mapping = write_text(tmp_path / "m.csv", "label,arousal\ntense,high\nrelaxed,low")
    xc(*run, "--mapping", mapping)
    [row] = read_rows(tmp_path / "out/results.csv")
    assert (row["classes"], row["n_test"]) == ("high+low", "18")
