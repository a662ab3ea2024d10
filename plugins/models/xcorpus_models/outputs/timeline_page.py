"""One page with each recording's timeline, its speakers' shares, and a player."""

import itertools
import os
from collections import Counter
from pathlib import Path, PurePath
from urllib.parse import quote

import jinja2

from xcorpus_models.outputs.turns import THIRDS, Predictions, shares

# Okabe and Ito's colours, which readers with any kind of colour vision tell apart
_USUAL = {"anger": "#d55e00", "joy": "#e69f00", "neutral": "#a9b0b8", "sadness": "#0072b2"}
_USUAL |= dict(zip(THIRDS, ("#0072b2", "#a9b0b8", "#d55e00"), strict=True))
_FURTHER = ("#009e73", "#cc79a7", "#56b4e9", "#f0e442", "#444444")
_STEPS = (1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 36_000)  # seconds between ticks


def page(predictions: Predictions, folder: Path) -> str:
    """Give the HTML. The audio is not copied: the page points to it from `folder`."""
    recordings, card = predictions.recordings(), predictions.model.card
    names = Counter(PurePath(recording.file).name for recording in recordings)
    classes = THIRDS if card.scale else card.classes
    further = itertools.cycle(_FURTHER)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("xcorpus_models"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("timeline.html").render(
        recordings=recordings,
        colours={name: _USUAL.get(name) or next(further) for name in classes},
        rates=bool(card.scale),
        expect=card.expect,
        priors=predictions.priors,
        warnings=card.warnings(),
        rejected=predictions.table.attrs["rejected"],
        shares=lambda turns: shares(turns, classes),
        address=lambda file: _address(file, folder),
        name=lambda file: file if names[PurePath(file).name] > 1 else PurePath(file).name,
        clock=clock,
        ticks=_ticks,
    )


def clock(seconds: float) -> str:
    """Write `1:05` or `1:02:03`."""
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _ticks(seconds: float) -> range:
    step = next((step for step in _STEPS if seconds / step <= 7), _STEPS[-1])
    return range(0, int(seconds * 0.95) + 1, step)


def _address(file: str, folder: Path) -> str | None:
    if not Path(file).is_file():
        return None
    if Path(file).anchor != folder.anchor:  # another drive has no relative path
        return Path(file).absolute().as_uri()
    return quote(os.fsencode(PurePath(os.path.relpath(file, folder)).as_posix()))
