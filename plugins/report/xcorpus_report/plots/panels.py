"""Lays out panels as matplotlib figures, and saves them the same way every time.

A panel knows its size, so no layout engine has to draw it twice. The page shows panels one by one,
which lets them wrap on a phone; a PDF shows them together.
"""

import contextlib
import functools
import io
import math
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.textpath import text_to_path

from xcorpus_report.wording import visible

INK, GREY, RULE = "#1c2530", "#5b6673", "#dde2e8"
SIZE = 8.5
"""The font size. It and all lengths here are in points."""
LINE = 12.0

_SHEET_WIDTH = 760.0
_MARGIN = 5.0
_WIDER_FONTS = (
    "Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Microsoft YaHei", "Arial Unicode MS",
)  # fmt: skip
_STYLE = {"font.size": SIZE, "text.parse_math": False, "text.color": INK, "svg.hashsalt": "xcorpus"}
_UNDATED: dict[str, dict[str, None]] = {
    ".pdf": {"CreationDate": None},
    ".svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
}


@dataclass(frozen=True)
class Panel:
    """One plot: the size of its axes, the room that its labels need around them, and its pen."""

    title: str
    draw: Callable[[Axes], None]
    width: float
    height: float
    left: float = 0
    right: float = 0
    top: float = 0
    bottom: float = 0

    @functools.cached_property
    def heading(self) -> list[str]:
        """The title, broken into lines that fit."""
        lines: list[str] = []
        room = max(self.left + self.width + self.right, 150)
        for word in self.title.split():
            word = label(word, 40)
            if lines and text_width([f"{lines[-1]} {word}"], SIZE + 1) <= room:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines

    @functools.cached_property
    def size(self) -> tuple[float, float]:
        """The width and height with everything on it."""
        width = max(self.left + self.width + self.right, text_width(self.heading, SIZE + 1))
        height = self.top + self.height + self.bottom + LINE * len(self.heading) + 4
        return width + 2 * _MARGIN, height + 2 * _MARGIN


def label(text: object, most: int = 30) -> str:
    """Make text fit for a figure. The middle of a long name goes, since its ends tell it apart."""
    name = visible(text)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def text_width(texts: Iterable[str], size: float = SIZE) -> float:
    """Measure the widest of some lines."""
    return max(map(_unit_width, texts), default=0) * size


def sheet(panels: Sequence[Panel], most_columns: int | None = None) -> Figure:
    """Draw panels in rows, on a figure that pyplot knows nothing of."""
    width = max(panel.size[0] for panel in panels)
    fitting = min(max(int(_SHEET_WIDTH // width), 1), most_columns or len(panels))
    columns = math.ceil(len(panels) / math.ceil(len(panels) / fitting))
    rows = [panels[at : at + columns] for at in range(0, len(panels), columns)]
    heights = [max(panel.size[1] for panel in row) for row in rows]
    across, up = columns * width, sum(heights)
    with _style():
        figure = Figure((across / 72, up / 72))
        for number, row in enumerate(rows):
            top = up - sum(heights[:number]) - _MARGIN
            for column, panel in enumerate(row):
                left = column * width + _MARGIN
                for at, line in enumerate(panel.heading):
                    figure.text(left / across, (top - LINE * at - 9) / up, line, size=SIZE + 1)
                bottom = top - LINE * len(panel.heading) - 4 - panel.top - panel.height
                x, y = (left + panel.left) / across, bottom / up
                panel.draw(figure.add_axes((x, y, panel.width / across, panel.height / up)))
    return figure


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Save as PDF, SVG or PNG, by the path's ending. The same figure gives the same bytes."""
    # Publishers want TrueType (42), but matplotlib embeds East Asian fonts well only as Type 3.
    drawn = [*figure.texts, *(text for axes in figure.axes for text in axes.texts)]
    highest = max("".join(text.get_text() for text in drawn), default="")
    with _style({"pdf.fonttype": 3 if highest >= "\u2e80" else 42}):
        figure.savefig(path, metadata=_UNDATED.get(Path(path).suffix.lower()), dpi=200)


def svg_content(figure: Figure, salt: str) -> str:
    """Give what goes inside a page's `<svg>`. Its text stays text, and `salt` keeps ids apart."""
    stream = io.StringIO()
    with _style({"svg.fonttype": "none", "svg.hashsalt": salt}):
        figure.savefig(stream, format="svg", metadata=_UNDATED[".svg"], transparent=True)
    content = stream.getvalue().partition("</defs>")[2].rpartition("</svg>")[0]
    # Users' text cannot match, as its angle brackets are escaped and it has no line breaks.
    return re.sub(r"\s*\n\s*", " ", re.sub(r'<g id="[^"]*"', "<g", content))


@functools.cache
def _families() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _WIDER_FONTS if name in installed)]


@functools.lru_cache(maxsize=4096)
def _unit_width(text: str) -> float:
    font = font_manager.FontProperties(family=_families(), size=1)
    with _quiet_fonts():
        return float(text_to_path.get_text_width_height_descent(text, font, ismath=False)[0])


@contextlib.contextmanager
def _quiet_fonts() -> Iterator[None]:
    """A browser has its own fonts, so a script that matplotlib's lack is no cause for alarm."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


@contextlib.contextmanager
def _style(changes: dict[str, Any] | None = None) -> Iterator[None]:
    """Set the user's matplotlibrc aside for the block."""
    style = {"font.family": _families(), **_STYLE, **(changes or {})}
    with matplotlib.style.context(["default", style]), _quiet_fonts():
        yield
