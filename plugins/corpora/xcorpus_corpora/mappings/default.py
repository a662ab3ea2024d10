"""Arousal and valence for the emotions that a corpus's own mapping does not place."""

import functools

import xcorpus
from xcorpus import LabelMapping, hookimpl
from xcorpus_corpora.mappings.levels import levels


class Default(LabelMapping):
    """Arousal and valence for any corpus: as most corpora have them in Schuller's Table I."""

    name = "default"
    arousal = levels(
        low=["boredom", "disgust", "neutral", "sadness", "calm"],
        high=["anger", "fear", "joy", "surprise", "excited", "excitement"],
    )
    valence = levels(
        negative=[
            *("anger", "boredom", "disgust", "fear", "sadness"),
            *("ashamed", "contempt", "frustrated", "frustration", "negative", "shame"),
        ],
        positive=[
            *("joy", "neutral", "surprise"),
            *("calm", "excited", "excitement", "positive", "pride", "proud"),
        ],
    )


@functools.lru_cache(4096)
def is_emotion(word: str) -> bool:
    """Say whether a word is an emotion that needs no mapping of the user's."""
    return xcorpus.emotion_name(word) in Default.valence


@hookimpl
def xcorpus_mappings() -> list[LabelMapping]:
    return [Default()]
