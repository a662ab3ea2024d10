"""The plugin's entry point."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from xcorpus import Reporter, hookimpl

if TYPE_CHECKING:
    from xcorpus import Results


class Report(Reporter):
    """One offline page, report.html, with its figures as PDF and its tables as LaTeX."""

    name = "report"

    def report(self, results: Results, folder: Path) -> None:
        from xcorpus_report.page import write_report

        write_report(results, folder)

    def show(self, results: Results) -> None:
        from xcorpus_report.summary import show_scores

        show_scores(results)


@hookimpl
def xcorpus_reporters() -> list[Reporter]:
    return [Report()]
