"""The common emotion vocabulary, and how other spellings reach it."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from xcorpus.errors import XcError

_SYNONYMS = {
    "anger": ("angry", "angriness", "ang"),
    "boredom": ("bored", "bor"),
    "disgust": ("disgusted", "dis"),
    "fear": ("fearful", "afraid", "scared", "fea"),
    "joy": ("joyful", "joyous", "happy", "happiness", "hap"),
    "neutral": ("neutrality", "neu"),
    "sadness": ("sad",),
    "surprise": (
        *("surprised", "sur"),
        *(f"pleasant{mark}surprise{end}" for mark in ("", " ", "_", "-") for end in ("", "d")),
    ),
}
_SPELLINGS = {word: emotion for emotion, words in _SYNONYMS.items() for word in (emotion, *words)}
_WHOLE_WORDS = [word for word in _SPELLINGS if len(word) > 3 or word in ("joy", "sad")]
_NEGATION = re.compile(r"^(?:un|non|not)[-_ ]?")  # `unhappy` is no misspelling of `happy`
_ENDING = re.compile(r"(?<=\w{4})(?:e?d|e|ion|iness|ness|e?ment|ing|s|y)$")
_MISSING = re.compile(r"|na|n/a|n\.a\.|nan|nat|<na>|null|none|nil|\\n|[-–—?._*#/]+")
_MARKER = re.compile(
    r"x{2,}|unk|unknown|undefined|unlabell?ed|unannotated|missing|tbd|todo"
    r"|no[-_ ]?(?:label|agreement|consensus|majority)|<[^<>]*>|\[[\w\s?-]*\]|\{[\w\s?-]*\}"
)
_PARTITIONS = {
    "train": "train(?:ing)?",
    "dev": "dev(?:el(?:opment)?)?|val(?:id(?:ation)?)?",
    "test": "test(?:ing)?|eval(?:uation)?",
}
PARTITION = rf"(?i:({'|'.join(_PARTITIONS.values())})(?:[-_ ]?(?:set|split|data))?([-_ ]?\d+)?)"
"""The regular expression for a partition's name, as in `devel` or `test_set1`."""
_NOBODY = re.compile(r"(?:speaker|spk)?[-_ ]?(?:unk|unknown|unidentified)(?:[-_ ]?speaker)?")
_COULD_BE_A_NAME = re.compile(r"(?i:na|n\.a\.|nil|x{2,}|tbd)|Nan")

DIMENSIONS = ("arousal", "valence", "dominance")
"""What can be rated. A clip's ratings are in columns such as `arousal_rating`."""

EMOTIONS = tuple(_SYNONYMS)
"""The emotions that have usual synonyms. Any other label keeps its own name."""


def fold(label: str) -> str:
    """Drop differences of letter case, spacing and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def emotion_name(label: str) -> str:
    """Give a label's name in the vocabulary (`Angry` is `anger`), or else its own, folded."""
    if not isinstance(label, str):
        raise XcError(f"A label is text, not {label!r:.60}.")
    return _SPELLINGS.get(fold(label), fold(label))


def partition_name(text: str) -> str | None:
    """Give `train`, `dev` or `test` for any usual name of a partition, with its number if any."""
    if not (parts := re.fullmatch(PARTITION, text.strip())):
        return None
    name = next(name for name, form in _PARTITIONS.items() if re.fullmatch(form, parts[1].lower()))
    return name + (parts[2] or "").strip("-_ ")


def is_missing(cell: str) -> bool:
    """Say whether this is how programs write an empty cell, as `NA`, `null` or `-`."""
    return _MISSING.fullmatch(fold(cell)) is not None


def is_marker(label: str) -> bool:
    """Say whether this is how programs or annotators write that there is no label."""
    return is_missing(label) or _MARKER.fullmatch(fold(label)) is not None


def is_nobody(speaker: str) -> bool:
    """Say whether this stands for a speaker who is not known. Initials such as `NA` do not."""
    word = speaker.strip("<>[]{}() ")
    if _COULD_BE_A_NAME.fullmatch(speaker):
        return False
    return is_marker(word or "?") or _NOBODY.fullmatch(fold(word)) is not None


def twins(labels: Iterable[str]) -> list[tuple[str, str]]:
    """Pair labels that differ only in an ending or in what parts their words."""
    first: dict[str, str] = {}
    pairs = []
    for label in dict.fromkeys(map(fold, labels)):
        stem = _ENDING.sub("", re.sub(r"(?<=[^\W\d_])[-_ .]+(?=\w)", "", label))
        if first.setdefault(stem, label) != label:
            pairs.append((first[stem], label))
    return pairs


def near_miss(label: str) -> str | None:
    """Give the emotion that an unknown label looks like a misspelling of."""
    word = fold(label)
    if word in _SPELLINGS or _NEGATION.sub("", word) in _SPELLINGS:
        return None
    close = difflib.get_close_matches(word, _WHOLE_WORDS, n=1, cutoff=0.75)
    letters = sorted(filter(str.isalpha, word))
    close += [known for known in _WHOLE_WORDS if sorted(known) == letters]
    return _SPELLINGS[close[0]] if close else None
