"""The learning curve, sweeps, the number of sources and the map: as panels, and as figures."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import xcorpus
from xcorpus import Doubles, Results
from xcorpus_report.plots.charts import PALETTE, palette
from xcorpus_report.plots.figures import sheet_of
from xcorpus_report.plots.line_chart import Line, lines, scatter
from xcorpus_report.plots.panels import GREY, Panel
from xcorpus_report.statistics.labels import Label
from xcorpus_report.statistics.paper.held_out import MEAN, TOPIC
from xcorpus_report.statistics.paper.learning_curve import GAIN, OVER_ALONE, learning_curve
from xcorpus_report.statistics.paper.sources import source_curve
from xcorpus_report.statistics.paper.sweeps import sweep_scores
from xcorpus_report.wording import SCORE, number, unit

MOST_LINES = len(PALETTE)
_LABELS = "labelled clips of the test corpus"


@xcorpus.typed
def learning_figure(results: Results) -> Figure:
    """Draw the first task's learning curve, and its gains over no labels and the labels alone."""
    return sheet_of(learning_panels(_first_topic(learning_curve(results))), "a run with --shots")


@xcorpus.typed
def sweep_figure(results: Results) -> Figure:
    """Draw the first task's score against each swept setting that is a number."""
    return sheet_of(sweep_panels(_first_topic(sweep_scores(results))), "a --sweep over numbers")


@xcorpus.typed
def source_figure(results: Results) -> Figure:
    """Draw the first task's score against the number of source corpora."""
    panels = source_panels(_first_topic(source_curve(results)))
    return sheet_of(panels, "training sides of several sizes, as from --evaluator sources")


@xcorpus.typed
def map_figure(results: Results, projection: Literal["pca", "tsne"] | None = None) -> Figure:
    """Draw the features by corpus and by class, before and after normalisation."""
    from xcorpus_report.statistics.paper.feature_map import feature_map

    return sheet_of(map_panels(*feature_map(results, projection)), "several corpora or classes")


def overall(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the means over test corpora, or all rows if there are none."""
    return means if len(means := rows[rows["test"] == MEAN]) else rows


def learning_panels(rows: pd.DataFrame) -> list[Panel]:
    """Make the curve of the mean over test corpora, and its two paired differences."""
    panels = []
    for test, curve in overall(rows).groupby("test", sort=False):
        panels += learning_panels_by_test(curve)
        for title, columns in (("no labels", GAIN), ("the labels alone", OVER_ALONE)):
            drawn = list(_by_method(curve.dropna(subset=columns[0]), "shots", columns))
            axes = _LABELS, "points of UAR"
            panels.append(lines(f"{_where(test)}: gain over {title}", drawn, axes, zero=True))
    return panels


def learning_panels_by_test(rows: pd.DataFrame) -> list[Panel]:
    """Make a curve for each value of `test`."""
    panels = []
    for test, curve in rows.groupby("test", sort=False):
        alone = _by_method(curve[curve["shots"] > 0], "shots", ["alone"])
        drawn = [*_by_method(curve, "shots", SCORE), *_dashed(list(alone), "the labels alone")]
        panels.append(lines(_where(test), drawn, (_LABELS, _unit(curve))))
    return panels


def sweep_panels(rows: pd.DataFrame) -> list[Panel]:
    """Make a panel for each numeric setting, with a line for each method and other setting."""
    rows = overall(rows[~rows["picked"].astype(bool)])
    swept = [json.loads(text) for text in rows["sweep"]]
    panels = []
    for key in dict.fromkeys(key for values in swept for key in values):
        places = [_numeric(values[key]) for values in swept if key in values]
        if None in places:
            continue
        others = ({k: v for k, v in values.items() if k != key} for values in swept)
        names = [Label(m, rest, 0).name for m, rest in zip(rows["method"], others, strict=True)]
        having = rows.assign(method=names)[[key in values for values in swept]].assign(
            x=np.array(places)
        )
        for test, curve in having.groupby("test", sort=False):
            drawn = list(_by_method(curve, "x", SCORE))
            if curve["training_score"].count():
                inner = list(_by_method(curve, "x", ["training_score"]))
                drawn += _dashed(inner, "on folds of the training side")
            panels.append(lines(_where(test), drawn, (key, _unit(curve))))
    return panels


def source_panels(rows: pd.DataFrame) -> list[Panel]:
    """Draw a line for each method, or for each test corpus if there is one method."""
    if rows.empty:
        return []
    axes = "source corpora", _unit(rows)
    if rows["method"].nunique() > 1:
        curves = overall(rows).groupby("test", sort=False)
        return [lines(_where(t), list(_by_method(c, "sources", SCORE)), axes) for t, c in curves]
    means, each = rows[rows["test"] == MEAN], rows[rows["test"] != MEAN]
    drawn = list(_by_method(each.assign(method=each["test"]), "sources", SCORE))
    if len(means):
        drawn = [line._replace(values=line.values[:, :1], dashed=True) for line in drawn]
        drawn.append(Line("mean", means["sources"].tolist(), _values(means, SCORE), "black"))
    return [lines(rows["method"].iloc[0], drawn, axes)]


def map_panels(points: pd.DataFrame, scores: pd.DataFrame) -> list[Panel]:
    """Make a panel for each feature set, stage and colouring."""
    panels, nearest = [], scores[scores["probe"] == "neighbours"]
    for row in nearest.to_dict("records"):
        same = (points["features"] == row["features"]) & (points["normalizer"] == row["normalizer"])
        told = f"{row['told']}, UAR {number(row['score'])}"
        title = f"{row['features']} {stage(row['normalizer'])}: {told}"
        colours = palette(sorted(points[row["told"]].dropna().unique()))
        panels.append(scatter(title, points[same], row["told"], colours))
    return panels


def stage(normalizer: str) -> str:
    """Word a map's normaliser."""
    return "before normalisation" if normalizer == "none" else f"after “{normalizer}”"


def _by_method(rows: pd.DataFrame, x: str, columns: list[str]) -> Iterator[Line]:
    for colour, (name, line) in zip(PALETTE, rows.groupby("method", sort=False), strict=False):
        line = line.sort_values(x)
        yield Line(str(name), line[x].tolist(), _values(line, columns), colour)


def _dashed(drawn: Sequence[Line], name: str) -> list[Line]:
    """Dash some lines, and give them one key."""
    key = Line(name, [], drawn[0].values[:0], GREY if drawn[1:] else drawn[0].colour, dashed=True)
    return [*(line._replace(name="", dashed=True) for line in drawn), key]


def _values(rows: pd.DataFrame, columns: list[str]) -> Doubles:
    values: Doubles = rows[columns].to_numpy(float)
    return 100 * values if rows["metric"].iloc[0] == "uar" else values


def _numeric(value: Any) -> float | None:
    """Read a number, or a list of one, as a sweep over layers has."""
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return value if type(value) in (int, float) else None


def _unit(rows: pd.DataFrame) -> str:
    return unit(rows["metric"].iloc[0])


def _where(test: object) -> str:
    return "Mean over test corpora" if test == MEAN else str(test)


def _first_topic(table: pd.DataFrame) -> pd.DataFrame:
    return next((rows for _, rows in table.groupby(TOPIC, sort=False)), table)
