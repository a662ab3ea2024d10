"""The sections on more labels and on more source corpora."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from xcorpus_report.plots import paper_figures
from xcorpus_report.plots.paper_figures import MOST_LINES, overall
from xcorpus_report.sections.blocks import Block, Cells, Section, table_block
from xcorpus_report.sections.standings import by_topic
from xcorpus_report.statistics.paper.held_out import MEAN
from xcorpus_report.statistics.paper.learning_curve import GAIN, OVER_ALONE
from xcorpus_report.wording import difference, number, scored, units

_UNCORRECTED = "They are not corrected for the number of rows."


def learning(table: pd.DataFrame, baselines: set[str]) -> Iterator[Section]:
    """The learning curve, led by the first method that is no baseline."""
    blocks, paragraphs = list[Block](), []
    cells: Cells = {
        "labels": "shots",
        "UAR": scored,
        "over no labels": lambda row: difference(row, GAIN) if row["shots"] else "",
        "labels alone": lambda row: number(row["alone"]),
        "over labels alone": lambda row: difference(row, OVER_ALONE),
    }
    for name, measure, rows in by_topic(table, "learning-curve"):
        if not blocks:
            proposed = rows[~rows["method"].isin(baselines)]
            paragraphs.append(_most_labels(overall(proposed if len(proposed) else rows)))
            if rows["draws"].max() == 2:
                paragraphs.append(
                    "Two draws say little of how draws vary, which can make the intervals very "
                    "wide. Repeat --seed more often, or leave it out for five draws."
                )
        caption = (
            f"Means over {rows['draws'].max()} draws of the labels, which come from other speakers "
            "than those scored. “Labels alone” is the same method trained on nothing else. The 95% "
            "intervals are over speakers and draws, and those of gains are paired."
        )
        panels = paper_figures.learning_panels(rows)
        blocks.append(Block(name, "", caption + _cut(rows), panels))
        title, caption = f"{measure} by number of labels", f"{caption} {_UNCORRECTED}"
        blocks += _overall_and_each(name, title, caption, rows, cells)
        if len(each := rows[rows["test"] != MEAN]) < len(rows):
            panels = paper_figures.learning_panels_by_test(each)
            title = "The curve of each test corpus"
            blocks.append(Block(f"{name}-each", title, "", panels, folded=True))
    if blocks:
        yield Section("learning-curve", "Learning curve", paragraphs, blocks)


def sources(curves: pd.DataFrame | None, pairs: pd.DataFrame | None) -> Iterator[Section]:
    """The score against the number of source corpora, and training sides in pairs."""
    blocks = []
    cells: Cells = {
        "sources": "sources",
        "training sides": "sides",
        "score": scored,
        "over the fewest": difference,
    }
    for name, measure, rows in by_topic(curves, "sources") if curves is not None else ():
        caption = (
            "Each score is the mean over the training sides of its size, on the same test clips. "
            "More corpora are also more clips. The 95% intervals are over test speakers."
        )
        blocks.append(Block(name, "", caption + _cut(rows), paper_figures.source_panels(rows)))
        title = f"{measure} by number of source corpora"
        blocks += _overall_and_each(name, title, f"{caption} {_UNCORRECTED}", rows, cells)
    if pairs is not None:
        alike = (pairs["method_a"] == pairs["method_b"]).all()
        cells = {
            "trained on": lambda row: _side(row, "b", with_method=not alike),
            "in place of": lambda row: _side(row, "a", with_method=not alike),
            "difference": difference,
        }
        caption = (
            f"On the same test clips. {units(pairs)} In brackets: paired intervals over speakers, "
            "which hold jointly at 95%."
        )
        rows = pairs.assign(method=pairs["method_a"]) if alike else pairs
        block = table_block("side-comparisons", "Training sides compared", caption, rows, cells)
        blocks.append(replace(block, folded=block.folded or bool(blocks)))
    if blocks:
        yield Section("sources", "Source corpora", (), blocks)


def _overall_and_each(
    name: str, title: str, caption: str, rows: pd.DataFrame, cells: Cells
) -> Iterator[Block]:
    means, each = rows[rows["test"] == MEAN], rows[rows["test"] != MEAN]
    if len(means):
        over = f"{title}, averaged over {each['test'].nunique()} test corpora"
        yield table_block(name, over, caption, means.drop(columns="test"), cells)
        name, title = f"{name}-each", f"{title}, for each test corpus"
    places = each.groupby(["test", "method"], sort=False).ngroup()
    block = table_block(name, title, caption, each.iloc[places.argsort(kind="stable")], cells)
    yield replace(block, folded=block.folded or bool(len(means)))


def _most_labels(rows: pd.DataFrame) -> str:
    """Word the end of the first curve."""
    first = rows.iloc[0]
    curve = rows[(rows["method"] == first["method"]) & (rows["test"] == first["test"])]
    last = curve.to_dict("records")[-1]
    where = "on average" if last["test"] == MEAN else f"on {last['test']}"
    gain, over_alone = difference(last, GAIN), difference(last, OVER_ALONE)
    return (
        f"With {last['shots']} labelled clips of the test corpus, “{last['method']}” goes from "
        f"{number(first['score'])} to {number(last['score'])}% UAR {where}: {gain} "
        f"points. Against those labels alone, the difference is {over_alone}."
    )


def _side(row: Mapping[Any, Any], which: str, *, with_method: bool) -> str:
    method = f" ({row[f'method_{which}']})" if with_method else ""
    return str(row[f"train_{which}"]).replace("+", " + ") + method


def _cut(rows: pd.DataFrame) -> str:
    many = max(rows["method"].nunique(), rows["test"].nunique() - 1) > MOST_LINES
    return f" A plot has at most {MOST_LINES} lines; the tables have all." if many else ""
