"""Published folds beside the same folds without shared speakers."""

from collections.abc import Iterator, Sequence

import pandas as pd

from xcorpus import Results
from xcorpus_report.sections.blocks import Cells, Section, table_block
from xcorpus_report.statistics.labels import labelled
from xcorpus_report.statistics.paper.published import GAP
from xcorpus_report.wording import (
    INTERVALS,
    difference,
    listed,
    number,
    scored,
    units,
)


def published(results: Results, gaps: pd.DataFrame) -> Iterator[Section]:
    """The two scores and their gap."""
    apart = listed(filter(None, gaps["apart"]))
    cells: Cells = {
        f"speakers and {apart} apart" if gaps["apart"].all() else "speaker-disjoint": scored,
        "as published": lambda row: number(row["as_published"], row["metric"]),
        "gap": lambda row: difference(row, GAP),
        "shared clips": "left_out",
    }
    caption = f"{_what_is_shared(gaps, apart)} {units(gaps)} {INTERVALS}"
    shared = listed(filter(None, ["speakers" if gaps["left_out"].any() else "", apart]))
    title = "Published folds" + (f", with and without shared {shared}" if shared else "")
    block = table_block("published", title, caption, labelled(results, gaps), cells)
    yield Section("published", "Published folds", (), [block])


def _what_is_shared(gaps: pd.DataFrame, apart: str) -> str:
    sharing = gaps["left_out"] > 0
    text = "The published folds have no speaker or audio on both sides."
    if sharing.any():
        folds = "folds" if sharing.all() else f"folds of {listed(gaps.loc[sharing, 'test'], 8)}"
        text = (
            f"As published, the {folds} train on clips that share a speaker or audio with the test "
            "side (“shared clips”). The first score leaves those out, so it also trains on fewer "
            "clips unless the folds were dealt anew. Only that score says how the method does on "
            "new speakers, and only it enters any mean."
        )
    if apart:
        where = "The" if gaps["apart"].all() else "Where its split says so, the"
        text += (
            f" {where} first score also keeps {apart} apart, so the gap holds that effect too, "
            "and is not the speakers' alone."
        )
    return text


def gap_sentence(gaps: pd.DataFrame, evaluations: Sequence[int]) -> str:
    """Word the gaps of the finding's evaluations, or else the first method's."""
    rows = gaps[gaps["evaluation"].isin(evaluations)]
    if rows.empty:
        rows = gaps[gaps["method"] == gaps["method"].iloc[0]].drop_duplicates("test")
    if not rows["left_out"].any() and not rows["gap"].any():
        return f"The published folds of {listed(rows['test'], 3)} give the same score."
    sizes = (
        difference(row, GAP)
        + (" points" if row["metric"] == "uar" else f" for {row['target']}")
        + f" on {row['test']}"
        for row in rows.to_dict("records")
    )
    apart = list(filter(None, rows["apart"]))
    kept = listed(["speakers", *apart] if rows["left_out"].any() or not apart else apart)
    return f"Run as published, without keeping {kept} apart, it moves by {listed(sizes, 3)}."
