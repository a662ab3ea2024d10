"""Another system's table of answers: which column holds them, and which clip each row means."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from xcorpus import Clip, Components, XcError, emotion_name, fold

TABLE_LOADER = "table"
_PREDICTION = re.compile(r"predict|(?<![a-z])(?:pred|hyp|answer|guess|y_?hat)")
_ANSWER_NAME = re.compile(f"^(?:emotion|output|system|model)$|{_PREDICTION.pattern}")
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*(?:e[-+]?\d+)?")
_SAME_TIME = 0.0051  # seconds, so that times may be rounded to hundredths


class Answers(NamedTuple):
    """The chosen column's name and cells, with each row's file and its clip's place, or -1."""

    column: str
    labels: list[str]
    files: list[Path]
    places: list[int]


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
    return Answers(chosen, columns[chosen], [row.file for row in rows], places)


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
    if not any(
        map(_PREDICTION.search, rivals)
    ):  # then they may be the truth, beside faulty answers
        rivals += [name for name in columns if rivals and _PREDICTION.search(name)]
    if len(rivals) > 1:
        raise XcError(
            f"{path} has several columns that may hold the answers: {', '.join(rivals)}. "
            "Say which with --column NAME."
        )
    return rivals[0] if rivals else "label" if "label" in columns else "emotion"


def _places(rows: Sequence[Clip], path: Path, utterances: pd.DataFrame) -> list[int]:
    """Find each row's clip: of those with its name, times and channel, the nearest by its path."""
    files = [PurePosixPath(file.replace("\\", "/")) for file in utterances["file"]]
    by_stem = defaultdict[str, list[int]](list)
    for at, file in enumerate(files):
        by_stem[file.stem].append(at)
    namesakes = {stem: np.array(own) for stem, own in by_stem.items()}
    parts = utterances.reindex(columns=["start", "end", "channel_index", "channel"])
    starts, ends, channels = parts.iloc[:, :3].fillna({"start": 0.0}).to_numpy(float).T
    written, whole = (
        parts["channel"].astype(object).to_numpy(na_value=""),
        (starts == 0) & np.isnan(ends),
    )
    places = []
    for row in rows:
        file, start, end, channel = _apart(row)
        found = namesakes.get(file.stem, namesakes.get(file.name, np.zeros(0, int)))
        channel = channel or str((row.columns or {}).get("channel") or "")
        if channel and (row.channel is None or (written[found] == channel).any()):
            found = found[written[found] == channel]
        elif row.channel is not None:
            found = found[(channels[found] == row.channel) | np.isnan(channels[found])]
        apart = np.fmax(abs(starts[found] - start), abs(ends[found] - end))
        near = (apart <= _SAME_TIME) & (np.isnan(ends[found]) | (not math.isnan(end)))
        fits = {
            at: (_alike(files[at].parts[-2::-1], file.parts[-2::-1]), close, -gap * close)
            for at, close, gap in zip(
                *(own[near | whole[found]].tolist() for own in (found, near, apart)), strict=True
            )
        }
        nearest = max(fits.values(), default=None)
        best = [at for at, fit in fits.items() if fit == nearest]
        if len(best) > 1:
            raise XcError(
                f"In {path}, {file.name} may be any of several clips. Give its folder or channel."
            )
        places.append(best[0] if best else -1)
    return places


def _alike(one: Sequence[str], other: Sequence[str]) -> int:
    return [*(a == b for a, b in zip(one, other, strict=False)), False].index(False)


def _apart(row: Clip) -> tuple[PurePosixPath, float, float, str]:
    """Give a row's file, start, end and channel, which a name such as `a.wav#t=1,2` may hold."""
    name, start, end, channel = row.file.as_posix(), row.start, row.end, ""
    part = r"(.+)#(?=t=|channel=)(?:t=(\d[\d.]*(?:e-\d+)?)?(?:,([\d.]+))?&?)?(?:channel=(.+))?"
    if found := re.fullmatch(part, name):
        name, first, last, channel = found.groups("")
        start, end = pd.to_numeric([first or start, last or end], errors="coerce").tolist()
    start = 0.0 if start is None or math.isnan(start) else start
    return PurePosixPath(name), start, math.nan if end is None else end, channel
