"""Reads `--mapping`."""

import difflib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import xcorpus
from xcorpus import LEVELS, MappingArgument, Rule, XcError, fold, near_miss

_OPTIONAL = ["emotion", *LEVELS, "corpus"]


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
