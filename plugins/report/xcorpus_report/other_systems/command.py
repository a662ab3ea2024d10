"""`xc score`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from xcorpus import options


@options.method_flags("classes", "mapping", "settings")
def score(
    predictions: Annotated[
        Path, typer.Argument(metavar="PREDICTIONS", help="A table of file and emotion.")
    ],
    corpus: options.Corpus,
    out: options.OutFolder,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Of the system (default: the table's)."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one that holds the answers.")
    ] = None,
    partition: Annotated[
        str | None, typer.Option(metavar="NAME", help="Score only this one, such as test.")
    ] = None,
    by: options.By = None,
    jobs: options.Jobs = None,
    **flags: Any,
) -> None:
    """Score another system's answers, as a run that xc compare pairs with yours."""
    from xcorpus import show_results
    from xcorpus_report.other_systems.scoring import score_system

    results = score_system(
        predictions,
        corpus,
        name=name,
        column=column,
        partition=partition,
        by=by,
        out=out,
        jobs=jobs,
        progress=True,
        **flags,
    )
    show_results(results, out)
