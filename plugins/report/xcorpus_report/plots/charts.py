"""The report's kinds of plot. They take plain numbers and know nothing of runs."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from xcorpus import Doubles
from xcorpus_report.plots.panels import GREY, INK, LINE, RULE, SIZE, Panel, label, text_width
from xcorpus_report.writers.tables import numbers

Limits = tuple[float, float]
Colours = Mapping[str, str]

PALETTE: tuple[str, ...] = (
    "#0b62a4",
    "#d9660b",
    "#0a8a66",
    "#b0569a",
    "#56b4e9",
    "#b89b00",
    "#444444",
    "#8c6d4f",
)
"""After Okabe and Ito's, whose hues stay apart under colour blindness."""

MOST_NAMED = 40
"""Rows of a dot plot. Above this, names are left out."""

_PLOT_WIDTH = 185.0
_MARKERS = "osD^v"


def grid(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    axis_names: tuple[str, str],
    shades: Doubles,
    texts: Mapping[tuple[int, int], Sequence[str]],
    framed: Sequence[tuple[int, int]] = (),
) -> Panel:
    """Make a heat map of shades from 0 to 1. A cell's first line of text is its main one."""
    rows, columns = [label(row) for row in rows], [label(column) for column in columns]
    depth = max(map(len, texts.values()), default=1)
    small, large = SIZE - 1.5, SIZE + (2 if depth > 1 else 0)
    needed = text_width((line for lines in texts.values() for line in lines[1:]), small) + 16
    cell_width, cell_height = (max(needed, 28), 10 + 11 * depth) if texts else (LINE, LINE)
    names = text_width(columns) + 5
    if names <= max(cell_width, 160 / len(columns), 62 if depth > 1 else 0):
        cell_width, slant = max(cell_width, names), 0
    else:
        slant = 45 if texts else 90
    above = max(names * math.sin(math.radians(slant)) + 6, LINE + 2)
    left, width, height = text_width(rows) + 20, cell_width * len(columns), cell_height * len(rows)

    def draw(axes: Axes) -> None:
        axes.set_axis_off()  # ticks cost more to draw than everything else
        axes.set(xlim=(0, width), ylim=(height, 0))

        def outline(row: int, column: int) -> Doubles:
            return _box(column, column + 1, row, row + 1) * (cell_width, cell_height)

        fills = matplotlib.colormaps["Blues"].with_extremes(bad="#fafafa")(0.04 + 0.9 * shades)
        cells = [outline(*at) for at in np.ndindex(shades.shape)]
        _shapes(axes, cells, facecolors=fills.reshape(-1, 4), edgecolors="white")
        frames = [outline(*at) for at in framed]
        _shapes(axes, frames, facecolors="none", edgecolors=INK, lw=1.2, clip_on=False)
        for (row, column), lines in texts.items():
            ink = "white" if shades[row, column] > 0.68 else "black"
            x, y = (column + 0.5) * cell_width, (row + 0.5) * cell_height - 5 * len(lines) + 8
            for at, line in enumerate(lines):
                axes.text(x, y + 10 * at, line, size=small if at else large, c=ink, ha="center")
        for at, name in enumerate(rows):
            axes.text(-4, (at + 0.5) * cell_height + 3, name, ha="right")
        for at, name in enumerate(columns):
            x, align = (at + 0.5) * cell_width, "left" if slant else "center"
            axes.text(x, -5, name, ha=align, rotation=slant, rotation_mode="anchor")
        axes.text(
            8 - left, height / 2, axis_names[0], c=GREY, ha="center", rotation=90,
            rotation_mode="anchor",
        )  # fmt: skip
        axes.text(width / 2, -above - 4, axis_names[1], c=GREY, ha="center")

    overhang = text_width(columns[-1:]) * math.cos(math.radians(slant)) - cell_width / 2
    right = max(overhang, 0) if slant else 0
    return Panel(title, draw, width, height, left, right, top=above + LINE)


def dots(title: str, table: pd.DataFrame, colours: Colours, unit: str, chance: float) -> Panel:
    """Plot percentages, a row for each of the table's and a marker for each column."""
    named = len(table) <= MOST_NAMED

    def draw(axes: Axes) -> None:
        axes.axvline(chance, color=GREY, lw=0.8, ls=(0, (3, 2)))
        for at, name in enumerate(colours):
            axes.plot(
                table[name].to_numpy(float), np.arange(len(table)), _MARKERS[at],
                color=colours[name], ms=4.5 if named else 1.5, mew=0, alpha=0.85, clip_on=False,
            )  # fmt: skip
        if named:
            ends = table.to_numpy(float)
            links = [[(np.nanmin(row), y), (np.nanmax(row), y)] for y, row in enumerate(ends)]
            _lines(axes, links, colors="#b8c0ca", lw=1, zorder=1)

    names = [str(name) for name in table.index] if named else []
    height = 11 * len(table) if named else 170
    return _rows(title, draw, names, len(table), height, (0, 100), unit, colours, _MARKERS)


def boxes(
    title: str,
    table: pd.DataFrame,
    colours: Colours,
    limits: Limits,
    unit: str = "",
    chance: Mapping[str, float] | None = None,
) -> Panel:
    """Plot the extremes, quartiles, median and mean of `value`, for each `x` and `series`."""
    names = list(dict.fromkeys(table["x"]))
    order = list(colours)

    def draw(axes: Axes) -> None:
        bodies, lines, inks, means = [], [], [], []
        for (name, series), values in table.groupby(["x", "series"], sort=False)["value"]:
            if values.isna().all():
                continue
            y = names.index(name) + _offset(order.index(str(series)), len(order))
            half = 0.3 / len(order)
            least, lower, median, upper, most = np.nanpercentile(values, [0, 25, 50, 75, 100])
            bodies.append(_box(lower, upper, y - half, y + half))
            lines += [[(least, y), (lower, y)], [(upper, y), (most, y)]]
            lines += [[(x, y - half), (x, y + half)] for x in (least, median, most)]
            inks.append(colours[str(series)])
            means.append((values.mean(), y))
            axes.text(
                1.04, y, f"n={values.count()}", size=SIZE - 2, c=GREY, va="center",
                transform=axes.get_yaxis_transform(),
            )  # fmt: skip
        faces = [f"{ink}40" for ink in inks]
        _shapes(axes, bodies, facecolors=faces, edgecolors=inks, lw=0.8)
        strokes = [ink for ink in inks for _ in range(5)]
        _lines(axes, lines, colors=strokes, lw=0.9, clip_on=False)
        axes.plot(*np.reshape(means, (-1, 2)).T, "D", color=INK, ms=3.2, mew=0, clip_on=False)
        if chance:
            marks = [[(chance[n], y - 0.5), (chance[n], y + 0.5)] for y, n in enumerate(names)]
            _lines(axes, marks, colors=GREY, lw=0.8, ls=(0, (3, 2)))

    height = len(names) * (8 + 10 * len(order))
    return _rows(title, draw, names, len(names), height, limits, unit, colours, right=36)


def bars(
    title: str, table: pd.DataFrame, colours: Colours, limits: Limits, unit: str = ""
) -> Panel:
    """Plot each row's `value` as a bar with its number, grouped by `x` and coloured by `series`.

    If there is a column `error`, a whisker reaches that far to both sides.
    """
    groups = dict(list(table.groupby("x", sort=False)))
    slots = max(map(len, groups.values()))
    table = pd.concat(groups.values())
    texts = numbers(table["value"].tolist())
    values = table["value"].fillna(0)
    errors = table.get("error", 0 * values).fillna(0)
    reaches = zip(texts, errors, numbers(errors.tolist()), strict=True)
    texts = [f"{text} ± {reach}" if error else text for text, error, reach in reaches]

    def draw(axes: Axes) -> None:
        places = [
            y + _offset(at, len(rows)) * len(rows) / slots
            for y, rows in enumerate(groups.values())
            for at in range(len(rows))
        ]
        half, bodies, whiskers = 0.36 / slots, [], []
        for y, value, error, text in zip(places, values, errors, texts, strict=True):
            whiskers += [[(value - error, y), (value + error, y)]] if error else []
            bodies.append(_box(0, value, y - half, y + half))
            x = max(value + error, 0) + 0.015 * (limits[1] - limits[0])
            axes.text(x, y, text, size=SIZE - 1.5, va="center_baseline")
        inks = [colours[series] for series in table["series"]]
        _shapes(axes, bodies, facecolors=inks, lw=0)
        _lines(axes, whiskers, colors=INK, lw=1)

    names, height = list(map(str, groups)), len(groups) * (5 + 11 * slots)
    right = text_width(texts, SIZE - 1.5) + 6
    return _rows(title, draw, names, len(names), height, limits, unit, colours, right=right)


def limits_of(values: "pd.Series[float]", *, from_zero: bool) -> Limits:
    """Choose round ends for an axis that several panels share. Percentages stop near 100."""
    shown = [*values.dropna(), *([0] if from_zero else [])]
    low, high = min(shown, default=0), max(shown, default=0)
    ticks = _ticks((low, high) if low < high else (low - (not from_zero), high + 1))
    return ticks[0], min(ticks[-1], max(high, 100)) if high <= 110 else ticks[-1]


def palette(names: Sequence[str]) -> Colours:
    """Give each distinct name a colour."""
    return {name: PALETTE[at % len(PALETTE)] for at, name in enumerate(dict.fromkeys(names))}


def _box(left: float, right: float, top: float, bottom: float) -> Doubles:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


def _shapes(axes: Axes, outlines: Sequence[Doubles], **style: Any) -> None:
    axes.add_collection(PolyCollection(outlines, **style), autolim=False)


def _lines(axes: Axes, segments: Sequence[Any], **style: Any) -> None:
    axes.add_collection(LineCollection(segments, **style), autolim=False)


def _ticks(limits: Limits) -> list[float]:
    return list(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(*limits))


def _offset(at: int, count: int) -> float:
    return 0.8 * ((at + 0.5) / count - 0.5)


def _rows(
    title: str,
    marks: Callable[[Axes], None],
    names: Sequence[str],
    count: int,
    height: float,
    limits: Limits,
    unit: str,
    colours: Colours,
    markers: str = "s",
    right: float = 10,
) -> Panel:
    """Frame marks that lie in `count` rows, with names on the left and a scale below."""
    names = [label(name, 44) for name in names]
    keys = [label(name, 44) for name in colours] if len(colours) > 1 else []
    left = max(text_width(names) + 6, 10)
    places, x, line = [], 0.0, 0
    for key in keys:
        step = text_width([key], SIZE - 1) + 18
        if x and x + step - 8 > left + _PLOT_WIDTH + right:
            x, line = 0, line + 1
        places.append((x - left, line))
        x += step
    top = LINE * (line + 1) + 3 if keys else 0

    def draw(axes: Axes) -> None:
        axes.set_axis_off()
        axes.set(xlim=limits, ylim=(count - 0.5, -0.5))
        per_x, per_y = (limits[1] - limits[0]) / _PLOT_WIDTH, count / height  # units in a point
        slack = per_x / 100
        ticks = [t for t in _ticks(limits) if limits[0] - slack <= t <= limits[1] + slack]
        rules = [[(tick, -0.5), (tick, count - 0.5)] for tick in ticks]
        _lines(axes, rules, colors=RULE, lw=0.7, zorder=0, clip_on=False)
        for tick, text in zip(ticks, numbers([round(t, 9) for t in ticks]), strict=True):
            axes.text(tick, count - 0.5 + 11 * per_y, text, c=GREY, ha="center")
        if unit:
            axes.text(sum(limits) / 2, count - 0.5 + 23 * per_y, unit, c=GREY, ha="center")
        for at, name in enumerate(names):
            axes.text(limits[0] - 6 * per_x, at + 3 * per_y, name, ha="right")
        for at, (key, colour) in enumerate(zip(keys, colours.values(), strict=False)):
            x = limits[0] + places[at][0] * per_x
            y = -0.5 + (6 - top + LINE * places[at][1]) * per_y
            marker = markers[at % len(markers)]
            sign = Line2D([x + 3 * per_x], [y], c=colour, marker=marker, ms=5, mew=0, clip_on=False)
            axes.add_artist(sign)
            axes.text(x + 9 * per_x, y + 2.7 * per_y, key, size=SIZE - 1)
        marks(axes)

    return Panel(title, draw, _PLOT_WIDTH, height, left, right, top, 26 if unit else 14)
