"""`xc compare`."""

from pathlib import Path
from typing import Annotated

import typer

from xcorpus import XcError, options


def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders of earlier runs.")],
    out: options.OutFolder,
) -> None:
    """Join earlier runs, and compare their methods on the clips that they share."""
    from xcorpus import show_results
    from xcorpus_report.statistics.joining import compare_runs

    if out.resolve() in [run.resolve() for run in runs]:
        raise XcError("--out is one of the runs to compare. Choose another folder.")
    results = compare_runs(*runs)
    results.save(out)
    show_results(results, out)
