"""DES, the Danish Emotional Speech database."""

from xcorpus import LabelMapping
from xcorpus_corpora.mappings.levels import levels
from xcorpus_corpora.published.table_in_folder import TabledCorpus


class Des(TabledCorpus):
    """Danish Emotional Speech: acted, 4 speakers, 5 emotions. Reads your table des.csv."""

    name = "des"
    language, style, checked = "Danish", "acted", "description"
    citation = (
        "Engberg and Hansen, Documentation of the Danish Emotional Speech Database DES, "
        "Aalborg University"
    )
    obtain = "Aalborg University; it used to be at http://kom.aau.dk/~tb/speech/Emotions/"
    labels = ("anger", "happiness", "neutral", "sadness", "surprise")
    example = dict(file="audio/clip1.wav", speaker="actor1", emotion="happiness")
    expected = {None: dict(anger=85, joy=86, neutral=85, sadness=84, surprise=79)}
    expected_speakers = {None: 4}


class DesLabels(LabelMapping):
    """DES's arousal and valence, as in Table I of Schuller et al."""

    name = "des"
    arousal = levels(low=["neutral", "sadness"], high=["anger", "joy", "surprise"])
    valence = levels(negative=["anger", "sadness"], positive=["joy", "neutral", "surprise"])
