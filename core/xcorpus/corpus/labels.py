"""From a corpus's own label to its emotion, arousal and valence."""

import difflib
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import xcorpus
from xcorpus.corpus.sources import Source
from xcorpus.corpus.vocabulary import EMOTIONS, emotion_name, fold, is_marker, near_miss, twins
from xcorpus.errors import XcError
from xcorpus.hooks.registry import plugins
from xcorpus.hooks.settings import Components

DEFAULT_MAPPING = "default"

_STRUCTURED = re.compile(r"""[\[{]\s*["'{]|^[\[{(].*[:,].*[\]})]$""")

LEVELS = {"arousal": ("low", "high"), "valence": ("negative", "positive")}
_OPTIONAL = ["emotion", *LEVELS, "corpus"]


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


def read_mapping(mapping: MappingArgument) -> tuple[Rule, ...]:
    """Read rules from a table file, or from a dict of label to emotion."""
    if isinstance(mapping, Mapping):
        if not all(isinstance(emotion, str) for emotion in mapping.values()):
            raise XcError("A mapping gives each label's emotion as text, as in {'Wut': 'anger'}.")
        placed = [("The mapping", Rule(label, emotion)) for label, emotion in mapping.items()]
    elif isinstance(mapping, str | os.PathLike):
        rows = xcorpus.read_table(Path(mapping), ["label"], _OPTIONAL)
        if not rows:
            raise XcError(f"{mapping} has no rows under its header. Add a row for each label.")
        _check_columns(mapping, rows[0].columns)
        placed = [(row.place, Rule(**row.cells)) for row in rows]
    else:
        placed = [("The mapping", rule) for rule in mapping or ()]

    rules: dict[tuple[str, str], Rule] = {}
    for place, rule in placed:
        _check(place, rule)
        if rules.setdefault((fold(rule.corpus), fold(rule.label)), rule) != rule:
            raise XcError(f"{place} maps '{rule.label}' a second time. Keep one line for it.")
    return tuple(rules.values())


def _check_columns(file: object, columns: Sequence[str]) -> None:
    for name in _OPTIONAL:
        if name not in columns and (close := difflib.get_close_matches(name, columns, 1, 0.7)):
            raise XcError(f"{file} has a column '{close[0]}'. Rename it to '{name}', or remove it.")


def _check(place: str, rule: Rule) -> None:
    if not rule.label or not (rule.emotion or rule.arousal or rule.valence):
        raise XcError(f"{place} needs a label, and an emotion, arousal or valence to map it to.")
    if fold(rule.emotion) != fold(rule.label) and (meant := near_miss(rule.emotion)):
        raise XcError(f"{place} maps to the unknown '{rule.emotion}'. Did you mean '{meant}'?")
    for column, levels in LEVELS.items():
        if fold(value := getattr(rule, column)) not in ("", *levels):
            raise XcError(f"{place}: {column} must be {' or '.join(levels)}, not '{value}'.")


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
