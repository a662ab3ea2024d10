"""AVIC, the Audiovisual Interest Corpus of TU München."""

from xcorpus import LabelMapping
from xcorpus_corpora.mappings.levels import levels
from xcorpus_corpora.published.table_in_folder import TabledCorpus


class Avic(TabledCorpus):
    """AVIC: English, spontaneous, 21 speakers, 3 levels of interest. Reads your table avic.csv."""

    name = "avic"
    language, style, checked = "English", "natural", "description"
    citation = (
        "Schuller, Müller, Hörnler, Höthker, Konosu and Rigoll, Audiovisual Recognition of "
        "Spontaneous Interest within Conversations, ICMI 2007"
    )
    obtain = "its authors, Schuller et al."
    labels = ("loi1", "loi2", "loi3", "boredom", "neutral", "joyful")
    example = dict(file="audio/turn1.wav", speaker="subject1", emotion="loi2")
    hint = "The last three are other names for the first three. "
    expected = {None: dict(boredom=316, joy=170, neutral=510)}
    expected_speakers = {None: 21}


class AvicLabels(LabelMapping):
    """AVIC's levels of interest. In Table I of Schuller et al. its neutral has high arousal."""

    name = "avic"
    emotions = dict(loi1="boredom", loi2="neutral", loi3="joy")
    arousal = levels(low=["boredom"], high=["neutral", "joy"])
    valence = levels(negative=["boredom"], positive=["neutral", "joy"])
