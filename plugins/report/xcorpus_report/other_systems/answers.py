"""Another system's table of answers: which column holds them, and which clip each row means."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from xcorpus import Clip, Components, XcError, emotion_name, fold
from xcorpus_formats import match_clips

TABLE_LOADER = "table"
_PREDICTION = re.compile(r"predict|(?<![a-z])(?:pred|hyp|answer|guess|y_?hat)")
_ANSWER_NAME = re.compile(f"^(?:emotion|output|system|model)$|{_PREDICTION.pattern}")
_WORD = re.compile(r"[^\W\d_]{2}")
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*(?:e[-+]?\d+)?")


class Answers(NamedTuple):
    """The chosen column's name and cells, with each row's file and its clip's place, or -1."""

    column: str
    labels: list[str]
    files: list[Path]
    places: list[int]
    rivals: list[str]
    """Other columns that could hold the answers, should the chosen one turn out to be the truth."""


def read_answers(
    path: Path,
    utterances: pd.DataFrame,
    column: str | None,
    known: Collection[str],
    settings: Mapping[str, Any],
) -> Answers:
    """Read the table as a corpus's, except that its audio need not be there.

    `known` has the labels that show a column to hold classes. The `table` settings may be meant
    for the corpus alone, so they are used only if no fewer rows then find their clip.
    """
    given = {key: value for key, value in settings.items() if key.startswith(f"{TABLE_LOADER}.")}
    readings, failures = [], []
    for own in [given, {}] if given else [given]:
        loader = Components(own | {f"{TABLE_LOADER}.emotion": ""}).get("corpus", TABLE_LOADER)
        try:
            rows = list(loader.clips(path.absolute(), None))
            readings.append((rows, _places(rows, path, utterances)))
        except XcError as error:
            failures.append(error)
    if not readings:
        raise failures[0]
    rows, places = min(readings, key=lambda reading: reading[1].count(-1))
    cells = [row.columns or {"emotion": row.label} for row in rows]
    names = dict.fromkeys(name for own in cells for name in own)
    columns = {name: [str(own.get(name) or "") for own in cells] for name in names}
    chosen = fold(column) if column else _answer_column(path, columns, known)
    if chosen not in columns:
        raise XcError(
            f"{path} has no column '{chosen}' of answers. Name one of these with --column: "
            f"{', '.join(list(columns)[:12]) or 'none'}."
        )
    rivals = [
        name
        for name, cells in columns.items()
        if name != chosen and name not in utterances and any(map(_WORD.search, cells))
    ]
    settled = column or _PREDICTION.search(chosen)
    files = [row.file for row in rows]
    return Answers(chosen, columns[chosen], files, places, [] if settled else rivals)


def _answer_column(path: Path, columns: Mapping[str, list[str]], known: Collection[str]) -> str:
    """A column could be the answers if it names a class, or if it is called after answers."""
    classes = set(map(emotion_name, known))
    found: dict[tuple[str, ...], str] = {}
    for name, cells in columns.items():
        if any(map(_FRACTION.fullmatch, cells)) or not any(cells):
            continue
        meant = {cell: emotion_name(cell) for cell in set(cells)}
        if _ANSWER_NAME.search(name) or not classes.isdisjoint(meant.values()):
            found.setdefault(tuple(map(meant.__getitem__, cells)), name)
    rivals = list(found.values())
    if not any(map(_PREDICTION.search, rivals)):  # they may be the truth, beside faulty answers
        rivals += [name for name in columns if rivals and _PREDICTION.search(name)]
    if len(rivals) > 1:
        raise XcError(
            f"{path} has several columns that may hold the answers: {', '.join(rivals)}. "
            "Say which with --column NAME."
        )
    return rivals[0] if rivals else "label" if "label" in columns else "emotion"


def _places(rows: Sequence[Clip], path: Path, utterances: pd.DataFrame) -> list[int]:
    cells = [
        (row.file.as_posix(), row.start, row.end, (row.columns or {}).get("channel"), row.channel)
        for row in rows
    ]
    table = pd.DataFrame(cells, columns=["file", "start", "end", "channel", "channel_index"])
    return list(match_clips(table, utterances, path).places.tolist())
