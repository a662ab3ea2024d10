"""The plugin's entry point: the reporter, `xc compare`, and the tables that a run gains."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from xcorpus import Command, Reporter, XcError, hookimpl, options
from xcorpus_report.other_systems.command import score
from xcorpus_report.settings import ReportSettings

if TYPE_CHECKING:
    from xcorpus import Components, Experiment, Results


@dataclass
class Report(ReportSettings, Reporter):
    """One offline page, report.html, with its figures as PDF and its tables as LaTeX."""

    name = "report"

    def report(self, results: Results, folder: Path) -> None:
        from xcorpus_report.writers.page import write_report

        write_report(results, folder)

    def show(self, results: Results) -> None:
        from xcorpus_report.writers.summary import show_scores

        show_scores(results)


def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders of earlier runs.")],
    out: options.OutFolder,
    baseline: Annotated[
        str | None, typer.Option(metavar="METHOD", help="What the main table compares with.")
    ] = None,
) -> None:
    """Join earlier runs, and compare their methods on the clips that they share."""
    from xcorpus import show_results
    from xcorpus_report.statistics.joining import compare_runs

    if out.resolve() in [run.resolve() for run in runs]:
        raise XcError("--out is one of the runs to compare. Choose another folder.")
    results = compare_runs(*runs, baseline=baseline)
    results.save(out)
    show_results(results, out)


@hookimpl
def xcorpus_reporters() -> list[Reporter]:
    return [Report()]


@hookimpl
def xcorpus_check_plan(experiment: Experiment, components: Components) -> list[str]:
    """Check the report's settings before the run, and so have them recorded."""
    if any(setting.startswith("report.") for setting in experiment.settings):
        report = components.get("reporter", Report.name)
        if report.projection != Report.projection and not report.map:
            raise XcError("--set report.projection has no effect without --set report.map=true.")
    return []


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(compare), Command.of(score)]


@hookimpl
def xcorpus_tables() -> dict[str, Callable[[Results], Any]]:
    def compared(results: Results) -> Any:
        from xcorpus_report.statistics import comparisons, pairing

        return comparisons.compare(pairing.pairs_of(results))

    def compared_means(results: Results) -> Any:
        from xcorpus_report.statistics import comparisons, contrasts, pairing

        published = contrasts.published_splits(results)
        pairs = [pair for pair in pairing.pairs_of(results) if pair.a["split"] not in published]
        return comparisons.compare_means(pairs)

    def mean_scores(results: Results) -> Any:
        from xcorpus_report.statistics.seeds import over_seeds

        return over_seeds(results)

    return {
        "_mean_scores": mean_scores,
        "comparisons": compared,
        "mean_comparisons": compared_means,
    }
