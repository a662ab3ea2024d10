"""Plots scores against how badly the test audio was degraded."""

import functools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from xcorpus_report.plots.charts import PALETTE
from xcorpus_report.plots.panels import GREY, SIZE, Panel, label
from xcorpus_report.statistics.analyses import SETTING
from xcorpus_report.wording import SCORE

_MOST_PANELS = 12


def panels(table: pd.DataFrame) -> list[Panel]:
    """Make a panel for each setting and degradation, with a line for each method."""
    parts = table["condition"].str.partition(":")
    table = table.assign(name=parts[0], amount=pd.to_numeric(parts[2], errors="coerce").fillna(0))
    keys = [key for key in SETTING if key != "method"]
    charts = []
    for _, rows in table.groupby([*keys, "name"], sort=False):
        first = rows.iloc[0]
        means = rows.groupby("amount")["score"].mean()
        # Which way is worse depends on the degradation's unit, so the scores say.
        amounts = sorted(means.index, reverse=bool(means.iloc[-1] > means.iloc[0]))
        what = "UAR in %" if first["metric"] == "uar" else f"CCC of {first['classes']}"
        title = f"{first['train']} → {first['test']} {first['split']}: {what} under {first['name']}"
        legend = 11 * count if (count := rows["method"].nunique()) > 1 else 0
        draw = functools.partial(_draw, rows, amounts)
        charts.append(Panel(title, draw, 170, 100, left=28, right=8, top=legend, bottom=18))
    return charts[:_MOST_PANELS]


def _draw(rows: pd.DataFrame, amounts: Sequence[float], axes: Axes) -> None:
    factor = 100 if rows["metric"].iloc[0] == "uar" else 1
    for at, (method, line) in enumerate(rows.groupby("method", sort=False)):
        line = line.sort_values("amount", key=lambda column: column.map(amounts.index))
        places, colour = [1 + amounts.index(a) for a in line["amount"]], PALETTE[at % len(PALETTE)]
        score, low, high = factor * line[SCORE].to_numpy().T
        clean = factor * line["score_clean"].iloc[0]
        x = np.array([0, *places]) + 0.04 * at
        axes.plot(x, [clean, *score], "o-", color=colour, ms=3, label=label(method, 36))
        axes.vlines(x[1:], low, high, colour, lw=1)
    names = dict(zip(rows["amount"], rows["condition"].str.rpartition(":")[2], strict=True))
    axes.set_xticks(range(len(amounts) + 1), ["clean", *(label(names[a], 12) for a in amounts)])
    axes.set_xlim(-0.3, len(amounts) + 0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(colors=GREY, labelsize=SIZE - 1)
    if rows["method"].nunique() > 1:
        axes.legend(loc=(0, 1), frameon=False, fontsize=SIZE - 1.5, borderpad=0, labelspacing=0.3)
