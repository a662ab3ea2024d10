"""`xc compare`."""

from pathlib import Path
from typing import Annotated

import typer

from xcorpus import options
from xcorpus.errors import XcError


def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders of earlier runs.")],
    out: options.OutFolder,
) -> None:
    """Join earlier runs, and compare their methods on the clips that they share."""
    from xcorpus.api.joining import compare_runs
    from xcorpus.api.runs import show_results

    if out.resolve() in [run.resolve() for run in runs]:
        raise XcError("--out is one of the runs to compare. Choose another folder.")
    results = compare_runs(*runs)
    results.save(out)
    show_results(results, out)
