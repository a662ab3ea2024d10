"""The sections that only some runs have: ratings, seeds, groups, robustness, raters, shortcuts.

They need no lead result, and the screen shows their tables too.
"""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from xcorpus import Results
from xcorpus_report.plots import severity_chart
from xcorpus_report.sections.blocks import Block, Section
from xcorpus_report.statistics import analyses
from xcorpus_report.statistics.agreement import rater_agreement
from xcorpus_report.wording import MISSING, SEEDS, percent, scored
from xcorpus_report.writers.tables import Table

Cell = Callable[[Mapping[Any, Any]], str]

_INTERVALS = "In brackets: 95% interval over speakers."
_JOINTLY = "In brackets: intervals over speakers, which hold jointly at 95%."
_WITH_SEEDS = "In brackets: 95% interval over speakers and seeds."
_UNCORRECTED = "It is not corrected for the number of rows."
_HEADERS = {"classes": "predicting", "condition": "audio"}
_UNITS = "UAR is in percent, and CCC a fraction."
_MOST_OPEN_ROWS = 24


class Further:
    """A run's further tables, each computed once."""

    def __init__(self, results: Results) -> None:
        self.results, self._scores = results, results.mean_scores

    @functools.cached_property
    def files(self) -> dict[str, pd.DataFrame]:
        """The tables that are saved as `NAME.csv`. Those without a row are left out."""
        results, tables = self.results, dict[str, pd.DataFrame]()
        if analyses.grouping_columns(results):
            tables |= {
                "breakdown": analyses.breakdown(results),
                "gaps": analyses.group_gaps(results),
            }
            tables["raters"] = rater_agreement(results)
        if (self._scores["condition"] != "clean").any():
            tables["robustness"] = analyses.robustness(results)
        return {name: table for name, table in tables.items() if len(table)}

    def sections(self) -> Iterator[Section]:
        """Yield those that apply."""
        for make in (
            self._ratings,
            self._means,
            self._seeds,
            self._groups,
            self._robustness,
            self._raters,
        ):
            yield from make()

    def shortcuts(self) -> Iterator[Section]:
        """What length, bandwidth and the noise floor alone achieve."""
        rows = self._clean()[self._clean()["shortcut_uar"].notna()]
        rows = rows.sort_values("n_classes", ascending=False, kind="stable")
        rows = rows.drop_duplicates(["train", "test", "split", "target"]).sort_index()
        if len(rows):
            cells: dict[str, Cell] = {
                "method's UAR": lambda row: percent(row["uar"]),
                "cues' UAR": lambda row: percent(row["shortcut_uar"]),
                "chance": lambda row: percent(row["chance"]),
                "strongest cue": lambda row: row["shortcut_cue"].replace("_", " "),
            }
            text = (
                "A naive Bayes classifier was given only each clip's length, bandwidth and noise "
                "floor, on the same folds. Emotion moves these a little. If they come near the "
                "method, the classes may differ in how they were recorded."
            )
            block = _block("shortcuts", "UAR in % from three cues alone", "", rows, cells)
            yield Section("shortcuts", "Shortcuts", [text], [block])

    def _clean(self) -> pd.DataFrame:
        return self._scores[self._scores["condition"] == "clean"]

    def _ratings(self) -> Iterator[Section]:
        if len(rows := self._clean()[self._clean()["metric"] == "ccc"]):
            cells: dict[str, Cell] = {
                "rating": lambda row: row["target"],
                "clips": lambda row: str(row["n_test"]),
                "CCC": scored,
                "Pearson's r": lambda row: scored({"metric": "ccc", "score": row["pearson"]}),
            }
            caption = f"CCC is the concordance correlation; 0 is chance. {_INTERVALS}"
            caption += f" Method: {rows['method'].iloc[0]}." * (rows["method"].nunique() == 1)
            block = _block(
                "ratings", "Predicted ratings", caption, rows.drop(columns="classes"), cells
            )
            yield Section("ratings", "Ratings", (), [block])

    def _means(self) -> Iterator[Section]:
        if len(rows := self.results.mean_comparisons):
            cells: dict[str, Cell] = {
                "splits": lambda row: f"{row['evaluations']} {row['kind']}",
                "target": lambda row: row["target"],
                "a": lambda row: row["method_a"],
                "b": lambda row: row["method_b"],
                "b minus a": _difference,
            }
            caption = f"Test corpora count equally. {_UNITS} {_JOINTLY} {SEEDS}"
            block = _block(
                "mean-comparisons", "Is one method better on average?", caption, rows, cells
            )
            yield Section("on-average", "On average", (), [block])

    def _seeds(self) -> Iterator[Section]:
        if len(rows := self._clean()[self._clean()["spread"].notna()]):
            cells: dict[str, Cell] = {
                "seeds": lambda row: str(len(row["evaluations"])),
                "mean": scored,
                "SD": lambda row: scored({"metric": row["metric"], "score": row["spread"]}),
            }
            caption = f"SD is the standard deviation over seeds. {_UNITS} {_WITH_SEEDS}"
            text = "Scores are means over seeds. Confusions are the first's."
            yield Section(
                "seeds",
                "Seeds",
                [text],
                [_block("seeds", "Scores over seeds", caption, rows, cells)],
            )

    def _groups(self) -> Iterator[Section]:
        if "breakdown" not in self.files:
            return
        about = self._scores.drop(columns=[*analyses.SCORE, "n_test", "n_speakers", "n_classes"])
        groups = (
            analyses.breakdown(self.results, over_seeds=True)
            if about["spread"].count()
            else self.files["breakdown"]
        )
        blocks = []
        for column, rows in about.merge(groups, on="evaluation").groupby("column", sort=False):
            name, file = (
                str(column),
                "".join(c if c.isalnum() and c.isascii() else "-" for c in str(column)),
            )
            cells: dict[str, Cell] = {
                name: lambda row: row["value"],
                "clips": lambda row: str(row["n_test"]),
                "speakers": lambda row: str(row["n_speakers"] or MISSING),
                "score": scored,
            }
            if (rows.groupby("evaluation")["n_classes"].nunique() > 1).any():
                cells["its classes"] = lambda row: str(row["n_classes"])
            caption = f"{_UNITS} A group's UAR is over the classes that it has. {_INTERVALS}"
            blocks.append(_block(f"by-{file}", f"Scores by {name}", caption, rows, cells))
            if (gaps := self.files.get("gaps")) is not None and len(
                own := gaps[gaps["column"] == column]
            ):
                cells = {
                    "a": lambda row: row["a"],
                    "b": lambda row: row["b"],
                    "b minus a": _difference,
                }
                caption = f"On the classes that both groups have. {_INTERVALS} {_UNCORRECTED}"
                blocks.append(
                    _block(
                        f"gaps-{file}",
                        f"Gaps by {name}",
                        caption,
                        about.merge(own, on="evaluation"),
                        cells,
                    )
                )
        yield Section("groups", "Groups", (), blocks)

    def _robustness(self) -> Iterator[Section]:
        if (rows := self.files.get("robustness")) is not None:
            cells: dict[str, Cell] = {
                "audio": lambda row: row["condition"],
                "clean": lambda row: scored({"metric": row["metric"], "score": row["score_clean"]}),
                "degraded": scored,
                "change": _difference,
            }
            caption = f"The same fitted method on the same clips. {_UNITS} {_INTERVALS}"
            blocks = [
                Block(
                    "robustness",
                    "",
                    "Whiskers are 95% intervals over speakers.",
                    severity_chart.panels(rows),
                ),
                _block(
                    "robustness",
                    "Scores on degraded test audio",
                    caption,
                    rows,
                    cells,
                    without=["condition"],
                ),
            ]
            yield Section("robustness", "Robustness", (), blocks)

    def _raters(self) -> Iterator[Section]:
        if (rows := self.files.get("raters")) is not None:
            cells: dict[str, Cell] = {
                "corpus": lambda row: row["corpus"],
                "rated": lambda row: row["target"],
                "clips": lambda row: str(row["clips"]),
                "alpha": lambda row: scored({"metric": "ccc", "score": row["alpha"]}),
                "a listener against the others": scored,
            }
            caption = (
                "Krippendorff's alpha, and one listener's CCC against the others' mean, or UAR in "
                "% against their majority. The UAR leaves out judgements where the others are "
                f"tied, so it is on other, easier cases than a method's. {_INTERVALS}"
            )
            yield Section(
                "raters",
                "Raters",
                (),
                [_block("raters", "The raters' agreement", caption, rows, cells)],
            )


def _block(
    name: str,
    title: str,
    caption: str,
    rows: pd.DataFrame,
    cells: Mapping[str, Cell],
    without: Sequence[str] = (),
) -> Block:
    """Make a table that starts with what tells its rows' evaluations apart."""
    if "target" in rows and "classes" in rows:
        levels = (rows["metric"] == "uar") & (rows["target"] != "emotion")
        rows = rows.assign(classes=rows["classes"].mask(levels, rows["target"] + " level"))
    keys = [key for key in (*analyses.SETTING, "condition") if key in rows and key not in without]
    keys = [key for key in keys if key == "test" or rows[key].nunique() > 1]
    if (
        "task" in keys
        and "classes" in keys
        and (rows.groupby("classes")["task"].nunique() == 1).all()
    ):
        keys.remove("task")
    body = [
        [*(row[key] or MISSING for key in keys), *(cell(row) for cell in cells.values())]
        for row in rows.to_dict("records")
    ]
    return Block(
        name,
        title,
        caption,
        table=Table([*(_HEADERS.get(key, key) for key in keys), *cells], body),
        folded=len(body) > _MOST_OPEN_ROWS,
    )


def _difference(row: Mapping[Any, Any]) -> str:
    return scored(row, "difference")
