"""The labels of eNTERFACE and SUSAS, with arousal and valence as in Table I of Schuller et al."""

from xcorpus import LabelMapping
from xcorpus_corpora.mappings.levels import levels


class EnterfaceLabels(LabelMapping):
    """eNTERFACE's arousal and valence, as in Table I of Schuller et al."""

    name = "enterface"
    arousal = levels(low=["disgust", "sadness"], high=["anger", "fear", "joy", "surprise"])
    valence = levels(negative=["anger", "disgust", "fear", "sadness"], positive=["joy", "surprise"])


class SusasLabels(LabelMapping):
    """SUSAS's conditions; screams count as fear. Levels as in Table I of Schuller et al."""

    name = "susas"
    emotions = dict(medst="medium stress", hist="high stress", scream="fear", freefall="fear")
    arousal = levels(low=["neutral"], high=["high stress", "medium stress", "fear"])
    valence = levels(negative=["high stress", "fear"], positive=["medium stress", "neutral"])
