"""A run's figures: as panels for the report, and as matplotlib figures for anybody."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import xcorpus
from xcorpus import TEXT, UAR, Exhibit, Results, XcError
from xcorpus_report.plots import charts
from xcorpus_report.plots.panels import Panel, sheet
from xcorpus_report.statistics import contrasts
from xcorpus_report.statistics.contrasts import TRAINED_ON, Digest, Evaluation, View
from xcorpus_report.statistics.means import tallier_of, weighted_tallies
from xcorpus_report.wording import counted, listed, number, span

_COLOURS = dict(zip(TRAINED_ON.values(), charts.PALETTE, strict=False))
_MOST_NUMBERED_CLASSES = 12


@xcorpus.typed
def transfer_figure(results: Results, method: str | None = None, task: str | None = None) -> Figure:
    """Draw the train × test heat map of one method and task, by default the report's first."""
    digest = _digest(results, method=method, task=task)
    return sheet([transfer_panel(digest, digest.lead.view)])


@xcorpus.typed
def confusion_figure(results: Results, *evaluations: int) -> Figure:
    """Draw confusion matrices, by the `evaluation` column of the scores or else the heat map's."""
    digest = Digest(results)
    known = {e.evaluation: e for e in digest.evaluations}
    if unknown := set(evaluations) - set(known):
        raise XcError(f"No evaluation has the number {min(unknown)}. See the scores' last column.")
    chosen = [known[number] for number in evaluations] or digest.lead.view.evaluations
    return sheet([confusion_panel(digest, evaluation) for evaluation in chosen])


@xcorpus.typed
def speaker_figure(results: Results, method: str | None = None, task: str | None = None) -> Figure:
    """Draw each test speaker's UAR, within and across corpora."""
    digest = _digest(results, method=method, task=task)
    return sheet_of(speaker_panels(digest, speaker_scores(digest)), "test clips with speaker ids")


@xcorpus.typed
def class_count_figure(results: Results, method: str | None = None) -> Figure:
    """Draw box plots of UAR by number of classes, for each test corpus."""
    return sheet_of(
        class_count_panels(_digest(results, method=method)), "a run with --task subsets"
    )


@xcorpus.typed
def normalizer_figure(results: Results) -> Figure:
    """Draw each normaliser's mean distance to maximum."""
    return sheet_of(normalizer_panels(results), "a run with several --norm")


@xcorpus.typed
def exhibit_figure(exhibit: Exhibit) -> Figure:
    """Draw an exhibit of the kind `bars` or `boxes`."""
    return sheet_of(exhibit_panels(exhibit), "an exhibit of bars or boxes with at least one row")


def transfer_cells(view: View) -> tuple[list[str], list[str], dict[tuple[int, int], Evaluation]]:
    """Lay a view out: the training sides, the test corpora, and the evaluation at each place."""
    tests = list(dict.fromkeys(e.test for e in view.evaluations))
    pooled = [e for e in view.evaluations if e.kind == "pooled"]
    rest = "all others" not in tests and all({*e.corpora} == {*tests} - {e.test} for e in pooled)

    def row_of(e: Evaluation) -> str:
        return "all others" if rest and e.kind == "pooled" else e.train

    def place(e: Evaluation) -> tuple[int, int]:
        return len(e.corpora), tests.index(e.train) if e.train in tests else len(tests)

    rows = list(dict.fromkeys(map(row_of, sorted(view.evaluations, key=place))))
    return rows, tests, {(rows.index(row_of(e)), tests.index(e.test)): e for e in view.evaluations}


def transfer_panel(digest: Digest, view: View) -> Panel:
    """Make a view's heat map. Its shades run from chance to 100%, alike in every panel."""
    rows, tests, cells = transfer_cells(view)
    uniform = len({e.classes for e in view.evaluations}) == 1
    shades = np.full((len(rows), len(tests)), np.nan)
    texts, framed = {}, [at for at, e in cells.items() if e.kind == "within"]
    for at, e in cells.items():
        shades[at] = max(e.uar - e.chance, 0) / (1 - e.chance or 1)
        texts[at] = [number(e.uar), span(e.uar_low, e.uar_high)]
        texts[at] += [] if uniform else [f"{e.n_classes} classes"]
    chance = f"; chance {number(view.evaluations[0].chance)}" if uniform else ""
    title = f"UAR in % for {digest.classes(view.evaluations)} ({view.title}{chance})"
    return charts.grid(title, rows, tests, ("trained on", "tested on"), shades, texts, framed)


def confusion_panel(digest: Digest, evaluation: Evaluation, detail: str = "") -> Panel:
    """Make a confusion matrix in percent of each true class."""
    names, counts = digest.confusion(evaluation.evaluation)
    totals = counts.sum(axis=1)
    shares = counts / np.maximum(totals, 1)[:, None]
    numbered = np.ndindex(shares.shape) if len(names) <= _MOST_NUMBERED_CLASSES else ()
    texts = {(row, column): [f"{100 * shares[row, column]:.0f}"] for row, column in numbered}
    rows = [f"{name} ({total:,})" for name, total in zip(names, totals, strict=True)]
    train, test, split = evaluation.train, evaluation.test, evaluation.split
    sides = f"within {test}" if train == test else f"{train} → {test}"
    title = f"{sides}{f', {split}' if split else ''}{detail}: UAR {number(evaluation.uar)}"
    return charts.grid(title, rows, names, ("true", "predicted"), shares, texts)


def speaker_scores(digest: Digest) -> dict[str, pd.DataFrame]:
    """Break the finding down: for each test corpus, speakers × kinds of training, in percent."""
    results, tables = digest.results, {}
    people, first = np.unique(tallier_of(results).people, return_index=True)
    names = dict(zip(people, results.predictions["speaker"].iloc[first], strict=True))

    def per_speaker(evaluations: Sequence[Evaluation]) -> "pd.Series[float]":
        tallies = weighted_tallies(results, contrasts.mean_weights(evaluations))
        terms = [pd.DataFrame({"uar": w * UAR.value(t.sums), "w": w}, t.people) for w, t in tallies]
        sums = pd.concat(terms).groupby(level=0, sort=False).sum().drop(-1, errors="ignore")
        return 100 * (sums["uar"] / sums["w"])

    for test in digest.lead.tests:
        sides = {TRAINED_ON[k]: [e for e in s if e.test == test] for k, s in digest.sides.items()}
        table = pd.DataFrame({name: per_speaker(side) for name, side in sides.items()})
        if len(table):
            lead = TRAINED_ON[digest.lead.kind]
            tables[test] = table.sort_values(lead, ascending=False, kind="stable").rename(names)
    return tables


def speaker_panels(digest: Digest, tables: dict[str, pd.DataFrame]) -> list[Panel]:
    """Make a dot plot of each table of `speaker_scores`."""
    panels = []
    for test, table in tables.items():
        chance = 100 * contrasts.mean_chance([e for e in digest.lead.evaluations if e.test == test])
        colours = {name: _COLOURS[name] for name in table.columns}
        title = f"{test}: {counted(len(table), 'speaker')}"
        panels.append(charts.dots(title, table, colours, "UAR in %", chance))
    return panels


def class_count_panels(digest: Digest) -> list[Panel]:
    """Make box plots for the lead method, if it ran on several sets of emotions."""
    settings = {
        (e.train, e.question): e
        for e in digest.evaluations
        if e.method == digest.method and e.split in ("", digest.lead.view.split)
    }
    emotions = [(e.train, e.test) for e in settings.values() if e.target == "emotion"]
    if len(set(emotions)) == len(emotions):
        return []
    panels = []
    for test in dict.fromkeys(e.test for e in settings.values()):
        tested = [e for e in settings.values() if e.test == test]
        across = {e.question for e in tested if e.kind != "within"}
        shown = [e for e in tested if e.question in across or not across]
        shown.sort(key=lambda e: (e.target != "emotion", e.target, e.n_classes))
        names = [f"{e.n_classes} classes" if e.target == "emotion" else e.target for e in shown]
        series = ["within" if e.kind == "within" else "across" for e in shown]
        table = pd.DataFrame({"x": names, "series": series, "value": [100 * e.uar for e in shown]})
        chance = dict(zip(names, (100 * e.chance for e in shown), strict=True))
        both = charts.palette(["within", "across"])
        colours = {name: ink for name, ink in both.items() if name in set(table["series"])}
        title = f"tested on {test}" + ("" if len(colours) > 1 else f" ({min(colours)})")
        panels.append(charts.boxes(title, table, colours, (0, 100), "UAR in %", chance))
    return panels


def normalizer_panels(results: Results) -> list[Panel]:
    """Make a bar chart of the mean distances for each feature set."""
    distances = results.distances
    if distances.empty:
        return []
    table = distances.rename(columns={"normalizer": "x", "mean": "value"})
    table = table.assign(series=table["measure"].str.upper(), value=table["value"].round(2))
    limits = charts.limits_of(table["value"], from_zero=True)
    colours = charts.palette(table["series"].tolist())
    return [
        charts.bars(str(features), rows, colours, limits, "mean distance (lower is better)")
        for features, rows in table.groupby("features", sort=False)
    ]


def exhibit_panels(exhibit: Exhibit) -> list[Panel]:
    """Make a chart's panels, all on one scale."""
    if exhibit.chart == "table" or exhibit.table.empty:
        return []
    bars = exhibit.chart == "bars"
    keys = ["panel", "x", "series"] if bars else ["panel", "x"]
    table = exhibit.table[keys].astype(TEXT).fillna("")
    amounts = exhibit.table.reindex(columns=["value", "error"]).astype(float)
    table[["value", "error"]] = amounts.where(np.isfinite(amounts)).to_numpy()
    if not bars:
        table["series"] = ""
    reach = table["error"].fillna(0)
    ends = pd.concat([table["value"] - reach, table["value"] + reach])
    limits = charts.limits_of(ends, from_zero=bars)
    colours = charts.palette(table["series"].tolist())
    chart = charts.bars if bars else charts.boxes
    return [
        chart(str(name), rows, colours, limits) for name, rows in table.groupby("panel", sort=False)
    ]


def _digest(results: Results, **wanted: str | None) -> Digest:
    scores = results.scores
    for column, value in wanted.items():
        if value is not None:
            if value not in set(scores[column]):
                known = listed(f"'{name}'" for name in scores[column])
                raise XcError(f"The run has no {column} '{value}'. It has {known}.")
            scores = scores[scores[column] == value]
    if contrasts.clean_classes(results := replace(results, scores=scores)).empty:
        raise XcError("There is nothing to draw: these figures need classes, not ratings.")
    return Digest(results)


def sheet_of(panels: Sequence[Panel], needs: str) -> Figure:
    """Draw panels, or say what it `needs` to have any."""
    if not panels:
        raise XcError(f"There is nothing to draw: this figure needs {needs}.")
    return sheet(panels)
