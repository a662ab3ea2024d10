"""Tables of the scores that only some runs have: ratings, means, seeds and shortcuts."""

from collections.abc import Iterator

import pandas as pd

from xcorpus import Results
from xcorpus_report.sections.blocks import Cells, Section, table_block
from xcorpus_report.sections.paper import paper_tables
from xcorpus_report.statistics.labels import between_families, labelled
from xcorpus_report.wording import INTERVALS, SEEDS, counted, difference, number, scored, units


def ratings(results: Results) -> Iterator[Section]:
    """Predicted ratings."""
    if len(rows := results.mean_scores.query("condition == 'clean' and metric == 'ccc'")):
        cells: Cells = {
            "rating": "target",
            "clips": "n_test",
            "CCC": scored,
            "Pearson's r": lambda row: number(row["pearson"], "ccc"),
        }
        caption = f"CCC is the concordance correlation; 0 is chance. {INTERVALS}"
        if rows["method"].nunique() == 1:
            caption += f" Method: {rows['method'].iloc[0]}."
        rows = labelled(results, rows.drop(columns="classes"))
        block = table_block("ratings", "Predicted ratings", caption, rows, cells)
        yield Section("ratings", "Ratings", (), [block])


def on_average(results: Results) -> Iterator[Section]:
    """The mean difference of two methods. Sweeps and learning curves have their own tables."""
    if len(rows := labelled(results, between_families(results, results.mean_comparisons))):
        cells: Cells = {
            "splits": lambda row: f"{row['evaluations']} {row['kind']}",
            "target": "target",
            "a": "method_a",
            "b": "method_b",
            "b minus a": difference,
        }
        caption = (
            f"Test corpora count equally. {units(rows)} In brackets: intervals over speakers, "
            f"corrected over {counted(len(results.mean_comparisons), 'comparison')} of means to "
            "hold jointly at 95% (Bonferroni)."
        )
        if "main" in paper_tables(results):
            caption += (
                " The main table corrects over other comparisons, so the two may disagree. Claim a "
                "difference from the baseline by its marks, and one between other methods by this."
            )
        if results.scores.get("random", pd.Series()).any():
            caption += f" {SEEDS}"
        title = "Is one method better on average?"
        block = table_block("mean-comparisons", title, caption, rows, cells)
        yield Section("on-average", "On average", (), [block])


def seeds(results: Results) -> Iterator[Section]:
    """Means and spreads over seeds."""
    if len(rows := results.mean_scores.query("condition == 'clean'").dropna(subset="spread")):
        cells: Cells = {
            "seeds": lambda row: len(row["evaluations"]),
            "mean": scored,
            "SD": lambda row: number(row["spread"], row["metric"]),
        }
        caption = (
            f"SD is the standard deviation over seeds. {units(rows)} In brackets: 95% interval "
            "over speakers and seeds."
        )
        text = "Scores are means over seeds. Confusions are the first's."
        block = table_block("seeds", "Scores over seeds", caption, labelled(results, rows), cells)
        yield Section("seeds", "Seeds", [text], [block])


def shortcuts(results: Results) -> Iterator[Section]:
    """What length, bandwidth and the noise floor alone achieve."""
    rows = results.mean_scores.query("condition == 'clean'").dropna(subset="shortcut_uar")
    rows = labelled(results, rows).sort_values("n_classes", ascending=False, kind="stable")
    rows = rows.drop_duplicates(["train", "test", "split", "target"]).sort_index()
    if len(rows):
        cells: Cells = {
            "method's UAR": lambda row: number(row["uar"]),
            "cues' UAR": lambda row: number(row["shortcut_uar"]),
            "chance": lambda row: number(row["chance"]),
            "strongest cue": lambda row: row["shortcut_cue"].replace("_", " "),
        }
        text = (
            "A naive Bayes classifier was given only each clip's length, bandwidth and noise "
            "floor, on the same folds. Emotion moves these a little. If they come near the "
            "method, the classes may differ in how they were recorded."
        )
        block = table_block("shortcuts", "UAR in % from three cues alone", "", rows, cells)
        yield Section("shortcuts", "Shortcuts", [text], [block])
