"""The sections on groups, degraded audio and raters, and the tables that are saved for them."""

import re
from collections.abc import Iterator

import pandas as pd

from xcorpus import Results
from xcorpus_report.once import once
from xcorpus_report.plots import severity_chart
from xcorpus_report.sections import variants
from xcorpus_report.sections.blocks import Block, Cells, Section, table_block
from xcorpus_report.statistics.agreement import rater_agreement
from xcorpus_report.statistics.analyses import breakdown, group_gaps, grouping_columns, robustness
from xcorpus_report.statistics.labels import labelled
from xcorpus_report.wording import INTERVALS, SCORE, difference, number, scored, units


@once
def further_tables(results: Results) -> dict[str, pd.DataFrame]:
    """Give the tables that are saved as `NAME.csv`, unless they have no row."""
    tables = {"robustness": robustness(results)}
    if grouping_columns(results):
        tables |= {"breakdown": breakdown(results), "gaps": group_gaps(results)}
        tables["raters"] = rater_agreement(results)
    return {name: table for name, table in tables.items() if len(table)}


@once
def further_sections(results: Results) -> list[Section]:
    """Give the sections that need no lead result. The screen shows their tables too."""
    makers = variants.ratings, variants.on_average, variants.seeds, _groups, _robustness, _raters
    return [section for make in makers for section in make(results)]


def _groups(results: Results) -> Iterator[Section]:
    tables, blocks = further_tables(results), []
    if "breakdown" not in tables:
        return
    about = labelled(results, results.mean_scores)
    about = about.drop(columns=[*SCORE, "n_test", "n_speakers", "n_classes"])
    groups = breakdown(results, over_seeds=True) if about["spread"].count() else tables["breakdown"]
    for name, rows in about.merge(groups, on="evaluation").groupby("column", sort=False):
        file = re.sub("[^A-Za-z0-9]", "-", str(name))
        cells: Cells = {
            str(name): "value",
            "clips": "n_test",
            "speakers": lambda row: row["n_speakers"] or "",
            "score": scored,
        }
        if (rows.groupby("evaluation")["n_classes"].nunique() > 1).any():
            cells = {**cells, "its classes": "n_classes"}
        caption = f"{units(rows)} {INTERVALS}"
        if (rows["metric"] == "uar").any():
            caption += " A group's UAR is over the classes that it has."
        blocks.append(table_block(f"by-{file}", f"Scores by {name}", caption, rows, cells))
        if "gaps" in tables and len(gaps := tables["gaps"][tables["gaps"]["column"] == name]):
            rows = about.merge(gaps, on="evaluation")
            cells = {str(name): "b", "compared with": "a", "difference": difference}
            caption = (
                f"On the classes that both groups have. {units(rows)} {INTERVALS} It is not "
                "corrected for the number of rows."
            )
            blocks.append(table_block(f"gaps-{file}", f"Gaps by {name}", caption, rows, cells))
    yield Section("groups", "Groups", (), blocks)


def _robustness(results: Results) -> Iterator[Section]:
    if (rows := further_tables(results).get("robustness")) is not None:
        rows = labelled(results, rows)
        cells: Cells = {
            "audio": "condition",
            "clean": lambda row: number(row["score_clean"], row["metric"]),
            "degraded": scored,
            "change": difference,
        }
        whiskers = "Whiskers are 95% intervals over speakers."
        chart = Block("robustness", "", whiskers, severity_chart.panels(rows))
        caption = f"The same fitted method on the same clips. {units(rows)} {INTERVALS}"
        table = table_block("robustness", "Scores on degraded test audio", caption, rows, cells)
        yield Section("robustness", "Robustness", (), [chart, table])


def _raters(results: Results) -> Iterator[Section]:
    if (rows := further_tables(results).get("raters")) is not None:
        cells: Cells = {
            "corpus": "corpus",
            "rated": "target",
            "clips": "clips",
            "alpha": lambda row: number(row["alpha"], "ccc"),
            "a listener against the others": scored,
        }
        ways = {
            "ccc": "CCC against the others' mean",
            "uar": "UAR in % against the others' majority",
        }
        used = ", or ".join(way for metric, way in ways.items() if metric in set(rows["metric"]))
        caption = f"Krippendorff's alpha, and one listener's {used}. {INTERVALS}"
        if (rows["metric"] == "uar").any():
            caption += (
                " The UAR leaves out judgements where the others are tied, so it is on other, "
                "easier cases than a method's."
            )
        block = table_block("raters", "The raters' agreement", caption, rows, cells)
        yield Section("raters", "Raters", (), [block])
