"""The main table and the sweeps: rows of scores on each held-out corpus, with marks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from xcorpus import EXTERNAL, Results
from xcorpus_report.plots import paper_figures
from xcorpus_report.sections.blocks import Block, Section
from xcorpus_report.statistics.labels import labels_of, parts_of_name
from xcorpus_report.statistics.paper.held_out import MEAN, TOPIC, Topic, topics
from xcorpus_report.statistics.paper.sweeps import PICKED
from xcorpus_report.wording import BOLD, MISSING, counted, listed, number, quoted, scored, unit
from xcorpus_report.writers.tables import ABOVE, BELOW, Table

_ON_TEST = "The best of a sweep is picked on test data, which flatters it."


def by_topic(
    table: pd.DataFrame, stem: str, keys: Sequence[str] = ()
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Split a table by task and split. Yield a file's name, words for a title, and the rows."""
    several = table["task"].nunique() > 1
    for at, (_, rows) in enumerate(table.groupby([*TOPIC, *keys], sort=False)):
        first = rows.iloc[0]
        words = [
            first["target"] if first["target"] != "emotion" else "",
            first["task"] if several and first["task"] != first["target"] else "",
            first["split"],
            f"{first['shots']} labels" if keys and first["shots"] else "",
        ]
        about = ", ".join(filter(None, words))
        name = re.sub("[^A-Za-z0-9]+", "-", f"{stem} {about or first['task']}") if at else stem
        yield name, unit(first["metric"]) + (f" ({about})" if about else ""), rows


def main_tables(results: Results, table: pd.DataFrame) -> Iterator[Section]:
    """Methods as rows, and held-out corpora as columns."""
    blocks, labels = [], labels_of(results)
    for name, measure, rows in by_topic(table, "main", ["shots"]):
        first = rows.iloc[0]
        ran = [labels[method] for method in topics(results)[Topic(*first[TOPIC])]]
        ran = [label for label in ran if label.shots == first["shots"]]
        names, shared = _without_shared_parts(rows["method"].unique().tolist())
        caption = _training(rows) + (f" All rows use “{shared}”." if shared else "")
        caption += f" {_marks(rows, f'the baseline, “{names[first.baseline]}”')}"
        caption += " Claim a difference from the baseline by these marks."
        if rows["swept"].any():
            caption += f" {_ON_TEST} So no swept value is bold"
            caption += f"; the row “{PICKED}” is the one to claim." if rows["picked"].any() else "."
        if absent := [label.name for label in ran if label.name not in set(rows["method"])]:
            caption += f" Not on the baseline's sides and clips, and so left out: {quoted(absent)}."
        shown = rows.assign(method=rows["method"].map(names), competes=~rows["swept"])
        blocks.append(Block(name, measure, caption, table=_grid(shown, ["method"])))
    if blocks:
        yield Section("main", "Main table", (), blocks)


def sweeps(table: pd.DataFrame) -> Iterator[Section]:
    """Each swept value's scores, and those of the value that the training side picks."""
    blocks, paragraphs = list[Block](), list[str]()
    for name, measure, rows in by_topic(table, "sweep"):
        if not blocks:
            paragraphs += [_verdict(its) for _, its in rows.groupby("method", sort=False)]
        if panels := paper_figures.sweep_panels(rows):
            caption = (
                "Whiskers are 95% intervals over speakers. Paired differences are in the table."
            )
            blocks.append(Block(name, "", caption, panels))
        picked = rows[rows["picked"]]
        caption = f"{_marks(rows, 'the first setting')} {_ON_TEST}"
        if len(picked):
            caption += f" In the row “{PICKED}”, folds within each training side chose the setting."
        keys = ["method", "setting"] if rows["method"].nunique() > 1 else ["setting"]
        settings = rows["setting"].mask(rows["picked"], PICKED)
        grid = _grid(rows.assign(setting=settings, competes=~rows["picked"]), keys)
        of = f" of “{rows['method'].iloc[0]}”" if len(keys) == 1 else ""
        blocks.append(Block(name, f"{measure}{of} by setting", caption, table=grid))
        if len(picked := picked[picked["test"] != MEAN]):
            choices = Table.of(picked[["method", "test", "setting"]]).if_varying("method")
            title = f"The settings {PICKED}"
            blocks.append(Block(f"{name}-picked", title, table=choices, folded=True))
    if blocks:
        yield Section("sweep", "Sweep", paragraphs, blocks)


def _without_shared_parts(names: Sequence[str]) -> tuple[dict[str, str], str]:
    """Shorten the names, and give what all of them had. No name is left empty."""
    parts = {name: parts_of_name(name) for name in names}
    shared = [part for part in parts[names[0]] if all(part in its for its in parts.values())]
    if any(set(its) == set(shared) for its in parts.values()):
        shared.pop()
    kept = {name: [part for part in its if part not in shared] for name, its in parts.items()}
    return {name: ", ".join(its) for name, its in kept.items()}, ", ".join(shared)


def _verdict(rows: pd.DataFrame) -> str:
    """Set the best value on test data beside the training side's choice."""
    overall = paper_figures.overall(rows[~rows["picked"]])
    best = overall.loc[[overall["score"].idxmax()]].to_dict("records")[0]
    where = "on average" if best["test"] == MEAN else f"on {best['test']}"
    text = (
        f"For “{best['method']}”, {best['setting']} scores best {where}: {scored(best)}. That was "
        "picked on test data, so it is optimistic."
    )
    for row in rows[rows["picked"] & (rows["test"] == best["test"])].to_dict("records"):
        return f"{text} Picked on the training corpora alone, the score is {scored(row)}."
    return (
        f"{text} A choice on training data needs one training side for all the test clips, with "
        "speakers to hold out, as across corpora."
    )


def _grid(rows: pd.DataFrame, keys: list[str]) -> Table:
    """Lay scores out by test corpus. Of those that compete, what prints as the best is bold."""
    tests = sorted(rows["test"].unique(), key=MEAN.__eq__)
    best = rows[rows["competes"]].groupby("test")["score"].max()
    body, bold = list[list[str]](), set()
    for names, line in rows.groupby(keys, sort=False):
        cells = dict.fromkeys(tests, MISSING)
        for row in line.to_dict("records"):
            shown = number(row["score"], row["metric"])
            cells[row["test"]] = shown + _mark(row)
            if row["competes"] and shown == number(best[row["test"]], row["metric"]):
                bold.add((len(body), len(keys) + tests.index(row["test"])))
        body.append([*map(str, names), *cells.values()])
    header = [*keys, *("mean" if test == MEAN else test for test in tests)]
    return Table(header, body, bold=frozenset(bold))


def _mark(row: Mapping[Any, Any]) -> str:
    return ABOVE if row["difference_low"] > 0 else BELOW if row["difference_high"] < 0 else ""


def _marks(rows: pd.DataFrame, reference: str) -> str:
    text = (
        f"{BOLD} {ABOVE} and {BELOW} mark scores above and below {reference}, by paired intervals "
        f"over speakers, corrected over {counted(rows['difference'].count(), 'comparison')} to "
        "hold jointly at 95% (Bonferroni)."
    )
    if (rows["difference"].notna() & rows["difference_low"].isna()).any():
        text += (
            " Some differences have no interval, and so no mark: it takes two known test speakers, "
            "and several seeds for a method that draws random numbers."
        )
    return text


def _training(rows: pd.DataFrame) -> str:
    """Say what was trained on for each column."""
    first = rows[(rows["train"] != EXTERNAL) & (rows["test"] != MEAN)].drop_duplicates("test")
    if first.empty:
        return "Each column is a test corpus."
    trains, tests = first["train"].tolist(), first["test"].tolist()
    if trains == tests:
        return "Each column is within a corpus."
    if any("; " in train for train in trains):
        return "Each column is a held-out corpus, averaged over its training sides."
    sides = [set(train.split("+")) for train in trains]
    if len(tests) > 1 and all(s == set(tests) - {t} for s, t in zip(sides, tests, strict=True)):
        return "Each column is a held-out corpus, after training on the others."
    ways = listed((f"{train} for {test}" for train, test in zip(trains, tests, strict=True)), 8)
    return f"Each column is a held-out corpus. Trained on: {ways}."
