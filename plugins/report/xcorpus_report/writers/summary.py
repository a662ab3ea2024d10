"""The tables that close a run on the screen."""

import math
import sys

import pandas as pd

from xcorpus import Exhibit, Results, screen
from xcorpus_report.sections.analyses import further_sections
from xcorpus_report.sections.blocks import MOST_OPEN_ROWS, Block
from xcorpus_report.sections.feature_map import map_section
from xcorpus_report.sections.paper import baseline_warnings, leading_sections, source_sections
from xcorpus_report.statistics.contrasts import clean_classes, published_splits
from xcorpus_report.statistics.labels import between_families, labelled, variants_of
from xcorpus_report.statistics.swaps import swap_notes
from xcorpus_report.wording import BOLD, INTERVALS, MINUS, SEEDS, difference, number, scored


def show_scores(results: Results) -> None:
    """Print a study's exhibits, or else the train × test tables."""
    screen.show_notes([*swap_notes(results), *baseline_warnings(results)])
    for exhibit in results.exhibits:
        show_exhibit(exhibit)
    if results.exhibits:
        return
    if len(results.distances):
        caption = "0 means that the normaliser was the best in every evaluation."
        screen.show_frame("Distance to maximum, by number of classes", results.distances, caption)
    compared = between_families(results, results.comparisons.query("condition == 'clean'"))
    _show_comparisons(labelled(results, compared), len(results.comparisons))
    sides = results.sides.set_index("evaluation")
    scores = clean_classes(results)
    published = scores["split"].isin(published_splits(results))
    elsewhere = scores["method"].isin(variants_of(results)) | published
    views = labelled(results, scores[~elsewhere]).groupby(["method", "task", "split"], sort=False)
    for (method, task, split), rows in views:
        title = f"{method}; task {task}" + (f"; split {split}" if split else "")
        if rows.duplicated(["train", "test"]).any():
            _show_sizes(title, rows)
        else:
            _show_grid(title, rows, sides.loc[rows["evaluation"]])
    for section in further_sections(results):
        if section.anchor != "seeds" or not results.scores["shots"].any():
            for block in section.blocks:
                _show_block(block)
    for section in (*map_section(results), *source_sections(results), *leading_sections(results)):
        for at, block in enumerate(block for block in section.blocks if block.table):
            if at == 0 or not block.folded:
                _show_block(block)
        for paragraph in section.paragraphs:
            screen.say(paragraph)


def show_exhibit(exhibit: Exhibit) -> None:
    """Print an exhibit. A chart is shown as the numbers that it draws."""
    table = exhibit.table
    if exhibit.chart == "bars":
        text = table["value"].map("{:.1f}".format)
        if "error" in table:
            text += table["error"].map(" ± {:.1f}".format)
        table = table.assign(value=text)
        wide = table.pivot_table("value", ["panel", "x"], "series", "first", sort=False)
        table = wide.rename_axis(["", " "]).reset_index()
    elif exhibit.chart == "boxes":
        boxes = table.groupby(["panel", "x"], sort=False)["value"].describe().drop(columns="std")
        table = boxes.astype({"count": int}).reset_index()
        table = table.sort_values("panel", kind="stable").rename(columns={"panel": "", "x": " "})
    screen.show_frame(exhibit.title, table, exhibit.caption)


def _show_block(block: Block) -> None:
    """Print the start of a block's table, if it has one. A star stands in for bold."""
    if table := block.table:
        rows = [
            [cell + "*" if (at, column) in table.bold else cell for column, cell in enumerate(row)]
            for at, row in enumerate(table.rows[:MOST_OPEN_ROWS])
        ]
        caption = block.caption.replace(BOLD, "* is the best of its column.")
        if len(rows) < len(table.rows):
            caption += f" The report has all {len(table.rows)} rows."
        screen.show_table(block.title, table.header, rows, caption)


def _show_comparisons(table: pd.DataFrame, count: int) -> None:
    """Print paired comparisons, or count them if they are many. `count` is of the whole run's."""
    clear = (table["difference_low"] > 0) | (table["difference_high"] < 0)
    if len(table) > MOST_OPEN_ROWS:
        screen.say(
            f"\nOf {len(table)} paired comparisons, {clear.sum()} have an interval that excludes 0."
        )
    elif len(table):
        caption = f"Intervals and p-values are corrected for the number of comparisons ({count})."
        if (clear != (table["mcnemar_p_holm"] < 0.05))[table["mcnemar_p"].notna()].any():
            caption += (
                " They disagree where McNemar's test, which counts clips whatever their class or "
                "speaker, sees another difference than UAR does. Trust the interval."
            )
        if table.loc[table["metric"] == "uar", "mcnemar_p"].hasnans:
            caption += f" {SEEDS}"
        tests = table.groupby(["train", "test", "split", "classes"], sort=False)
        for place, (_, pairs) in enumerate(tests, start=1):
            rows = [
                (
                    row["method_a"],
                    row["method_b"],
                    difference(row).replace(MINUS, "-"),
                    f"{row['mcnemar_p_holm']:.2g}" if row["mcnemar_p_holm"] >= 0 else None,
                )
                for row in pairs.to_dict("records")
            ]
            first = pairs.iloc[0]
            classes = f" ({first['classes']})" if table["classes"].nunique() > 1 else ""
            classes += f"; split {first['split']}" if first["split"] else ""
            width = 4 if first["metric"] == "uar" else 3
            screen.show_table(
                f"Paired comparisons: {first['train']} → {first['test']}{classes}",
                ["a", "b", f"{first['metric'].upper()} of b - a", "McNemar p"][:width],
                [row[:width] for row in rows],
                caption if place == len(tests) else "",
            )


def _show_grid(title: str, rows: pd.DataFrame, sides: pd.DataFrame) -> None:
    uniform = rows["classes"].nunique() == 1
    cells = {
        (row["train"], row["test"]): scored(row)
        + ("" if uniform else f"\nchance {100 * row['chance']:.1f}")
        for row in rows.to_dict("records")
    }
    joint = " + " if sys.stdout.isatty() else "+"  # a narrow terminal then wraps between corpora
    tests = list(dict.fromkeys(rows["test"]))
    corpora = dict(zip(rows["train"], sides["train"], strict=True))
    trains = dict.fromkeys([*(name for name in tests if name in corpora), *corpora])
    chance = number(rows["chance"].iloc[0])
    classes = f"Classes: {', '.join(sides['classes'].iloc[0])}. Chance: {chance}. "
    official = rows[rows["evaluator"] == "official"]
    remarks = [f" Tuning chose {row.chosen!s}." for row in official.itertuples() if row.chosen]
    remarks += [
        f" The partitions of {row.test!s} share speakers, so {row.left_out_speaker!s} clips were "
        "left out of training."
        for row in official.itertuples()
        if row.left_out_speaker
    ]
    body = [[joint.join(corpora[a]), *(cells.get((a, b), "") for b in tests)] for a in trains]
    caption = (classes if uniform else "") + INTERVALS + "".join(remarks)
    screen.show_table(f"UAR in % ({title})", ["train \\ test", *tests], body, caption)


def _show_sizes(title: str, rows: pd.DataFrame) -> None:
    means = rows.pivot_table("uar", ["train", "test"], "n_classes", sort=False).sort_index(axis=1)
    body = [
        [*split, *(None if math.isnan(uar) else f"{100 * uar:.1f}" for uar in uars)]
        for split, *uars in means.itertuples()
    ]
    chance = ["chance", "", *(f"{100 / int(size):.1f}" for size in means.columns)]
    screen.show_table(
        f"Mean UAR in % by number of classes ({title})",
        ["train", "test", *means.columns],
        [*body, chance],
        f"results.csv has all {len(rows)} evaluations with their intervals.",
    )
