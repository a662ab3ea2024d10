"""Lines with whiskers, and points in a plane."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from xcorpus import Doubles
from xcorpus_report.plots.charts import PALETTE, Colours
from xcorpus_report.plots.panels import GREY, RULE, SIZE, Panel, label, text_width

_WIDTH, _HEIGHT = 190.0, 125.0
_KEY_LINE = 10.0
_MARKERS = "os^Dv"


class Line(NamedTuple):
    """Places, and for each a value alone or with its interval's two ends. A key needs a name."""

    name: str
    x: Sequence[float]
    values: Doubles
    colour: str
    dashed: bool = False


def lines(
    title: str, drawn: Sequence[Line], axis_names: tuple[str, str], *, zero: bool = False
) -> Panel:
    """Plot lines. Places that span orders of magnitude get a logarithmic axis."""
    places = sorted({x for line in drawn for x in line.x})
    logarithmic = places[0] > 0 and places[-1] >= 50 * places[0]
    keys = [label(line.name, 56) for line in drawn if line.name]
    colours = list(dict.fromkeys(line.colour for line in drawn))

    def draw(axes: Axes) -> None:
        if logarithmic:
            axes.set_xscale("log")
        if zero:
            axes.axhline(0, color=GREY, lw=0.8)
        for line in drawn:
            at = colours.index(line.colour)
            aside = 2.5 * (at - (len(colours) - 1) / 2) / 72  # so that whiskers do not coincide
            shifted = axes.transData + ScaledTranslation(aside, 0, axes.figure.dpi_scale_trans)
            value, *ends = line.values.T
            style: dict[str, Any] = {"marker": _MARKERS[at % len(_MARKERS)], "ms": 3, "lw": 1.2}
            style |= {"ls": (0, (3, 2)), "mfc": "white", "lw": 0.9} if line.dashed else {}
            name = f" {label(line.name, 56)}" if line.name else None  # matplotlib hides `_name`
            marks = axes.plot(line.x, value, color=line.colour, label=name, **style)
            if ends:
                reach = np.column_stack([*ends, np.full(len(value), np.nan)]).ravel()
                marks += axes.plot(np.repeat(line.x, 3), reach, color=line.colour, lw=0.8)
            for mark in marks:
                mark.set_transform(shifted)
        axes.margins(0.07)
        ticks = _spaced(places, logarithmic=logarithmic)
        axes.set_xticks(ticks, [f"{x:g}" for x in ticks])
        axes.minorticks_off()
        axes.locator_params("y", nbins=5, steps=[1, 2, 5, 10])
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.tick_params(colors=GREY, labelsize=SIZE - 1)
        axes.set_xlabel(label(axis_names[0], 44), color=GREY, labelpad=2)
        axes.set_ylabel(axis_names[1], color=GREY, labelpad=2)
        if keys:
            axes.legend(
                loc="upper left", bbox_to_anchor=(-0.18, -29 / _HEIGHT), frameon=False,
                fontsize=SIZE - 1.5, borderpad=0, borderaxespad=0, labelspacing=0.3,
            )  # fmt: skip

    right = max(text_width(keys, SIZE - 1.5) - _WIDTH, 10)
    bottom = 30 + _KEY_LINE * len(keys)
    return Panel(title, draw, _WIDTH, _HEIGHT, left=42, right=right, top=2, bottom=bottom)


def scatter(title: str, points: pd.DataFrame, by: str, colours: Colours) -> Panel:
    """Plot `x` and `y` with a colour for each value of a column. The axes have no unit."""
    names: Mapping[str, str] = {name: label(name, 22) for name in colours}
    markers = {name: _MARKERS[at // len(PALETTE) % len(_MARKERS)] for at, name in enumerate(names)}

    def draw(axes: Axes) -> None:
        for turn in range(4):  # in turns, so that no group covers the others
            for name, rows in points.iloc[turn::4].groupby(by):
                style: dict[str, Any] = {"color": colours[str(name)], "marker": markers[str(name)]}
                axes.plot(rows["x"], rows["y"], ls="", ms=2.4, mew=0, alpha=0.7, **style)
        for name, text in names.items():
            axes.plot([], [], markers[name], color=colours[name], ms=4, mew=0, label=f" {text}")
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set_color(RULE)
        axes.legend(
            loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=SIZE - 1.5,
            borderpad=0, handletextpad=0, handlelength=1, labelspacing=0.3,
        )  # fmt: skip

    right = text_width(names.values(), SIZE - 1.5) + 20
    below = max(_KEY_LINE * len(names) - _WIDTH, 0)
    return Panel(title, draw, _WIDTH, _WIDTH * 0.85, right=max(right, 70), bottom=below)


def _spaced(places: Sequence[float], *, logarithmic: bool) -> list[float]:
    """Keep the places whose numbers have room beside the one before."""
    along = np.log(places) if logarithmic else np.array(places, float)
    along = (along - along[0]) / (np.ptp(along) or 1) * _WIDTH / 1.14
    kept, end = [], -np.inf
    for place, at in zip(places, along, strict=True):
        half = text_width([f"{place:g}"], SIZE - 1) / 2 + 1.5
        if at - half >= end:
            kept.append(place)
            end = at + half
    return kept
