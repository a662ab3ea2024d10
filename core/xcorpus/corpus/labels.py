"""From a corpus's own label to its emotion, arousal and valence."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from xcorpus.corpus.sources import Source
from xcorpus.corpus.vocabulary import EMOTIONS, emotion_name, fold, is_marker, near_miss, twins
from xcorpus.errors import XcError
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import Components

DEFAULT_MAPPING = "default"

_STRUCTURED = re.compile(r"""[\[{]\s*["'{]|^[\[{(].*[:,].*[\]})]$""")

LEVELS = {"arousal": ("low", "high"), "valence": ("negative", "positive")}
"""The two levels of arousal and of valence."""


@dataclass(frozen=True)
class Rule:
    """One line of a user's mapping. An empty field changes nothing; no corpus means all."""

    label: str
    emotion: str = ""
    arousal: str = ""
    valence: str = ""
    corpus: str = ""


Meaning: TypeAlias = tuple[str | None, str | None, str | None]
"""The emotion, and the arousal and valence where they are defined."""

MappingArgument: TypeAlias = str | os.PathLike[str] | Mapping[str, str] | Sequence[Rule] | None
"""What `mapping=` takes: a table, a dict of label to emotion, or rules."""


def stop(message: str) -> None:
    """Meet a fault in a corpus's description in the usual way. An audit notes it and goes on."""
    raise XcError(message)


class Labeller:
    """Interprets labels: the user's rules first, then the corpus's mapping, then the spelling."""

    def __init__(self, rules: Iterable[Rule], components: Components) -> None:
        self._rules = sorted(rules, key=lambda rule: not rule.corpus)
        self._components = components
        self.unused = list(self._rules)

    def interpret_all(
        self,
        source: Source,
        labels: Iterable[str],
        refuse: Callable[[str], None],
        why_garbled: Callable[[], str],
    ) -> dict[str, Meaning]:
        """Interpret a corpus's labels, and refuse those that would be classes by mistake."""
        meanings, unknown = {}, []
        for label in labels:
            meanings[label], explained = self._interpret(source, label)
            if explained:
                continue
            remedy = "or say what it means with --mapping FILE (columns: label, emotion)."
            start = f"{source.path} has the unknown label '{label:.80}'."
            if _STRUCTURED.search(label):
                refuse(f"{start} A list or JSON is no class. Keep one label in each cell, {remedy}")
                meanings[label] = None, None, None
            elif meant := near_miss(label):
                refuse(f"{start} Did you mean '{meant}'? Correct it, {remedy}")
            elif is_marker(label):
                meanings[label] = None, None, None
            elif not label.isascii() and (cause := why_garbled()):
                refuse(f"{start} {cause}")
            else:
                unknown.append(label)
        for one, other in twins(unknown):
            refuse(
                f"{source.path} has the labels '{one}' and '{other}', which look like one. Write "
                "them alike, or say what each means with --mapping FILE (columns: label, emotion)."
            )
        return meanings

    def mapped_levels(self, source: Source) -> list[str]:
        """Name the dimensions that the user's rules give for a corpus."""
        return [name for name in LEVELS if any(getattr(rule, name) for rule in self._of(source))]

    def _of(self, source: Source) -> list[Rule]:
        names = ("", fold(source.name), source.loader)
        return [rule for rule in self._rules if fold(rule.corpus) in names]

    def _interpret(self, source: Source, label: str) -> tuple[Meaning, bool]:
        """Also says whether a rule, a mapping or the vocabulary has the label."""
        names = [n for n in (source.loader, DEFAULT_MAPPING) if n in plugins().names("mapping")]
        mappings = [self._components.get("mapping", name) for name in names]
        translations = (_listed(mapping.emotions, label) for mapping in mappings)
        listed = next(filter(None, translations), None)
        emotion = listed or emotion_name(label)

        rules = self._rules_for(source, label, emotion)
        renamed = next((rule.emotion for rule in rules if rule.emotion), None)
        explained = bool(listed or rules) or emotion in EMOTIONS
        if renamed:
            emotion = emotion_name(renamed)
            rules += [
                rule for rule in self._rules_for(source, emotion, emotion) if not rule.emotion
            ]

        def level(column: str) -> str | None:
            given = [fold(getattr(rule, column)) for rule in rules]
            known = [getattr(mapping, column).get(emotion) for mapping in mappings]
            return next(filter(None, [*given, *known]), None)

        return (emotion, level("arousal"), level("valence")), explained

    def _rules_for(self, source: Source, label: str, emotion: str) -> list[Rule]:
        ours = self._of(source)
        rules = [rule for rule in ours if fold(rule.label) == fold(label)]
        rules += [rule for rule in ours if emotion_name(rule.label) == emotion]
        self.unused = [rule for rule in self.unused if rule not in rules]
        return rules


def _listed(emotions: Mapping[str, str], label: str) -> str | None:
    """Letter case does not matter, unless it tells two of a corpus's labels apart."""
    alike = {emotion for native, emotion in emotions.items() if fold(native) == fold(label)}
    return emotions.get(label) or (alike.pop() if len(alike) == 1 else None)
