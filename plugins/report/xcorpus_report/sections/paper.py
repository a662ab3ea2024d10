"""The tables and sections of a paper that proposes a method."""

from collections.abc import Iterator

import pandas as pd

from xcorpus import Experiment, Results
from xcorpus_report.once import once
from xcorpus_report.sections import curves, standings
from xcorpus_report.sections.blocks import Section
from xcorpus_report.sections.published import published
from xcorpus_report.settings import settings_of_run
from xcorpus_report.statistics.labels import labels_of
from xcorpus_report.statistics.paper.learning_curve import learning_curve
from xcorpus_report.statistics.paper.main_table import main_table, unknown_baseline
from xcorpus_report.statistics.paper.published import published_gaps
from xcorpus_report.statistics.paper.sources import side_comparisons, source_curve
from xcorpus_report.statistics.paper.sweeps import sweep_scores

_TABLES = {
    "main": main_table,
    "learning_curve": learning_curve,
    "sweep": sweep_scores,
    "published": published_gaps,
    "sources": source_curve,
    "side_comparisons": side_comparisons,
}


@once
def paper_tables(results: Results) -> dict[str, pd.DataFrame]:
    """Give the tables that have rows, by the names of their CSV files. A study has its own."""
    if results.record.study:
        return {}
    wanted = dict(_TABLES)
    one_method = len({label.family for label in labels_of(results).values()}) == 1
    if one_method and not settings_of_run(results).baseline:  # it would repeat the sweep's table
        del wanted["main"]
    plans = {(e.corpora, e.evaluators) for e in results.record.experiments}
    if len(plans) == 1 and set() < set(min(plans)[1]) <= set(Experiment.evaluators):
        del wanted["sources"], wanted["side_comparisons"]  # the heat map and the means show them
    return {name: table for name, make in wanted.items() if len(table := make(results))}


@once
def leading_sections(results: Results) -> list[Section]:
    """Give the sections that follow the finding."""
    tables, sections = paper_tables(results), list[Section]()
    if "published" in tables:
        sections += published(results, tables["published"])
    if "main" in tables:
        sections += standings.main_tables(results, tables["main"])
    if "learning_curve" in tables:
        baselines = set(tables["main"]["baseline"]) if "main" in tables else set()
        sections += curves.learning(tables["learning_curve"], baselines)
    if "sweep" in tables:
        sections += standings.sweeps(tables["sweep"])
    return sections


def source_sections(results: Results) -> Iterator[Section]:
    """Give the section on training sides."""
    tables = paper_tables(results)
    yield from curves.sources(tables.get("sources"), tables.get("side_comparisons"))


def baseline_warnings(results: Results) -> list[str]:
    """Warn if the main table could not follow `report.baseline`."""
    if complaint := unknown_baseline(results, settings_of_run(results).baseline):
        return [f"{complaint} The first stands in; choose with `xc compare RUN --baseline NAME`."]
    return []
