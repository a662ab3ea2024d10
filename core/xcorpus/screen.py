"""Terminal output for commands. Whatever text it is given stays plain text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    import pandas as pd
    from rich.progress import Progress

_CONTROL = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPE_WIDTH = 200


def plain(text: object, style: str = "") -> Text:
    """Wrap text so that neither rich's markup nor terminal control codes in it take effect."""
    return Text(_CONTROL.sub(lambda code: ascii(code[0])[1:-1], str(text)), style=style)


def say(text: object = "", style: str = "", *, stderr: bool = False) -> None:
    """Print a line, unbroken, so that paths and commands can be copied."""
    _console(stderr=stderr).print(plain(text, style), soft_wrap=True)


def show_table(
    title: str, header: Sequence[object], rows: Iterable[Sequence[object]], caption: str = ""
) -> None:
    """Print rows under a header. A column of numbers is aligned on the right."""
    cells = [[_cell(value) for value in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for at, name in enumerate(header):
        numeric = at > 0 and all(re.match(r"[-+]?\d|$|–$", row[at]) for row in cells)
        table.add_column(plain(name), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*map(plain, row))
    say()
    say(title, "bold")
    _console().print(table)
    if caption:
        _console().print(plain(caption, "dim"))


def show_frame(title: str, frame: pd.DataFrame, caption: str = "") -> None:
    """Print a DataFrame without its index."""
    show_table(title, list(frame.columns), frame.itertuples(index=False), caption)


def show_notes(
    notes: Iterable[str], skipped: pd.DataFrame | None = None, most: int | None = 3
) -> None:
    """Print notes, and count skipped clips by corpus, reason and class, naming `most` of each."""
    for note in notes:
        console = _console()
        console.print(plain(f"Note: {note}", "yellow"), soft_wrap=not console.is_terminal)
    if skipped is None:
        return
    for (corpus, reason), clips in skipped.groupby(["corpus", "reason"], sort=False):
        counts = clips["emotion"].fillna("no label").value_counts().sort_index()
        by_class = ", ".join(f"{emotion} {count}" for emotion, count in counts.items())
        say(f"Skipped {len(clips)} of {corpus}, {reason}: {by_class}.", "yellow")
        for file, detail in clips[["file", "detail"]].iloc[:most].itertuples(index=False):
            say(f"  {file}: {detail}", "dim")


def progress_bar() -> Progress:
    """Make a progress bar on standard error."""
    from rich import progress

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
        console=Console(stderr=True),
        refresh_per_second=4,
    )


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, highlight=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    return console


def _cell(value: object) -> str:
    if value is None or str(value) == "<NA>" or (isinstance(value, float) and math.isnan(value)):
        return "–"
    return f"{value:.2f}" if isinstance(value, float) else str(value)
