"""One page with each recording's timeline and a player, behind an overview if there are several."""

import itertools
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import quote

import jinja2

from xcorpus_models.outputs.summary import mean_rating
from xcorpus_models.outputs.turns import (
    THIRDS,
    Moment,
    Predictions,
    Recording,
    heated_moments,
    shares,
)

# These differ in lightness as well as in hue, for readers with any kind of colour vision.
_RED, _YELLOW, _GREY, _BLUE = "#c9222f", "#f2c200", "#a0a8b2", "#2a7fd4"
_USUAL = {"anger": _RED, "joy": _YELLOW, "neutral": _GREY, "sadness": _BLUE}
_USUAL |= dict(zip(THIRDS, (_BLUE, _GREY, _RED), strict=True))
_FURTHER = ("#009e73", "#cc79a7", "#7fd0f5", "#8455c4", "#94703a", "#f08a3c")
_STRIPES = "repeating-linear-gradient({}deg, #000a 0 1px, #0000 1px 5px)"
_DOTS = "radial-gradient(#000a 1px, #0000 1.5px) 0 0 / 5px 5px"
_TEXTURES = (_STRIPES.format(45), _DOTS, *map(_STRIPES.format, (0, 135, 90)))
_PART = re.compile(r"(.*?)(?:#((?:t|channel)=[^#/\\]*))?", re.DOTALL)  # as in `a.wav#t=1,2`


class Place(NamedTuple):
    """Where the page looks for a recording's audio."""

    address: str
    shown: str


class Entry(NamedTuple):
    """What the page says about a recording."""

    recording: Recording
    name: str
    places: list[Place]
    rejected: dict[str, list[str]]
    """Each reason, with the parts that it holds for. It has none if it holds for the file."""
    speech: float
    speakers: int
    guessed: bool
    figures: list[float]
    """Each emotion's share, or each dimension's mean rating."""
    heated: list[Moment]


def page(predictions: Predictions, folder: Path) -> str:
    """Give the HTML. The audio is not copied: the page points to it from `folder`."""
    card = predictions.model.card
    classes = THIRDS if card.scale else card.classes
    further, textures = itertools.cycle(_FURTHER), itertools.cycle(_TEXTURES)
    colours = [_USUAL.get(name) or next(further) for name in classes]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("xcorpus_models"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    corpora = ", ".join(corpus.name for corpus in card.corpora)
    html = environment.get_template("timeline.html").render(
        entries=list(_entries(predictions, folder)),
        model_name=predictions.model_name or f"trained on {corpora}",
        classes=classes,
        columns=card.classes,
        looks=[(colour, "none" if colour == _GREY else next(textures)) for colour in colours],
        colours_repeat=len(set(colours)) < len(colours),
        rates=bool(card.scale),
        expect=card.expect,
        priors=predictions.priors,
        warnings=card.warnings(),
        shares=shares,
        clock=clock,
    )
    return html.encode(errors="replace").decode()  # a file's name may not be Unicode


def clock(seconds: float) -> str:
    """Write `1:05` or `1:02:03`."""
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _entries(predictions: Predictions, folder: Path) -> Iterator[Entry]:
    card, rejected = predictions.model.card, _rejected(predictions)
    recordings = {recording.file: recording for recording in predictions.recordings()}
    recordings |= {file: Recording(file, 1.0, []) for file in rejected if file not in recordings}
    names, answered = _short_names(recordings), defaultdict(list)
    folders = [PurePath(*_parts(file)[:-1]) for file in recordings]
    shared_depth = len(PurePath(os.path.commonpath(folders)).parts)
    for row in predictions.rows:
        if not row.reason:
            answered[row.file].append(row)
    for file, recording in recordings.items():
        turns_per_row = len(card.classes) if card.scale else 1
        yield Entry(
            recording=recording,
            name=names[file],
            places=_places(file, folder, names[file], shared_depth),
            rejected=rejected.get(file, {}),
            speech=sum(turn.end - turn.start for turn in recording.turns) / turns_per_row,
            speakers=len({row.speaker for row in answered[file] if row.speaker}),
            guessed=any(row.guessed for row in answered[file]),
            figures=_figures(recording, card.classes, rates=bool(card.scale)),
            heated=heated_moments(recording.turns),
        )


def _figures(recording: Recording, classes: Sequence[str], *, rates: bool) -> list[float]:
    if rates and recording.turns:
        return [mean_rating(recording.turns, name) for name in classes]
    return list(shares(recording.turns, classes).values())


def _rejected(predictions: Predictions) -> dict[str, dict[str, list[str]]]:
    """Gather by file the reasons of rows, and of what was left out before it became a row."""
    faults = [
        (row.file, row.reason, _span(row.start, row.end)) for row in predictions.rows if row.reason
    ]
    with_rows = {row.name for row in predictions.rows if row.reason}
    for name, reason in predictions.table.attrs["rejected"].items():
        if name not in with_rows and (match := _PART.fullmatch(name)):
            faults.append((match[1], reason, match[2] or ""))
    by_file: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for file, reason, part in faults:
        path = Path(file).absolute()
        parts = by_file[file].setdefault(reason.replace(str(path), path.name), [])
        if part:
            parts.append(part)
    return by_file


def _span(start: float | None, end: float | None) -> str:
    if start is None and end is None:
        return ""
    return f"{clock(start or 0)}–{'the end' if end is None else clock(end)}"


def _absolute(file: str) -> Path:
    """Drop `..` as a browser does, and keep the names of links."""
    return Path(os.path.normpath(Path(file).absolute()))


def _parts(file: str) -> tuple[str, ...]:
    return _absolute(file).parts[1:]


def _short_names(files: Iterable[str]) -> dict[str, str]:
    """Name each file by as little of its path's end as tells it from the others."""
    paths = {file: _parts(file) for file in files}
    ends = Counter(path[at:] for path in set(paths.values()) for at in range(len(path)))
    names = {}
    for file, path in paths.items():
        shortest_first = (path[at:] for at in reversed(range(len(path))))
        names[file] = "/".join(next((end for end in shortest_first if ends[end] == 1), path))
    return names


def _places(file: str, folder: Path, name: str, shared_depth: int) -> list[Place]:
    """List where the audio is, and where it would be if it, or its folder, were beside the page."""
    if not Path(file).is_file():
        return []
    path = _absolute(file)
    if path.anchor != folder.anchor:  # another drive has no relative path
        first = Place(path.as_uri(), f"…/{name}")
    else:
        relative = PurePath(os.path.relpath(path, folder)).as_posix()
        spells_out_the_path = f"/{relative}".endswith(path.as_posix().removeprefix(path.drive))
        first = Place(
            quote(os.fsencode(relative)), f"../…/{name}" if spells_out_the_path else relative
        )
    parts = _parts(file)
    named_from = len(parts) - len(PurePath(name).parts)  # any shorter end is another's too
    depths = {shared_depth - 1, shared_depth, min(len(parts) - 2, named_from)}
    ends = ["/".join(parts[max(depth, 1) :]) for depth in sorted(depths)]
    beside = [Place(quote(os.fsencode(end)), end) for end in (*ends, name) if end]
    return list(dict.fromkeys([first, *beside]))
