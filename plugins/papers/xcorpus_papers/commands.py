"""`xc reproduce` and `xc relevance`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import xcorpus
import xcorpus_report
from xcorpus import Command, XcError, hookimpl, options, screen


def reproduce(
    study: Annotated[
        str, typer.Argument(metavar="STUDY", help="schuller2010, marchi2012, or a plugin's.")
    ],
    corpora: options.Corpora = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Folder for the results.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the plan.")] = False,
    mapping: options.Mapping = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Run a paper's study, on those of its corpora that you have or on any others."""
    from xcorpus_papers import reproduction

    if dry_run:
        for exhibit in reproduction.plan(study, *corpora or (), mapping=mapping):
            xcorpus_report.show_exhibit(exhibit)
        return
    if out is None:
        raise XcError("Say where the results go with --out DIR, or add --dry-run.")
    results = reproduction.reproduce(
        study,
        *corpora or (),
        out=out,
        mapping=mapping,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
    )
    xcorpus.show_results(results, out)


@options.method_flags(
    "features", "keep_pauses", "norm", "classes", "selector", "mapping", "settings"
)
def relevance(
    out: options.OutFolder,
    corpora: options.Corpora = None,
    best: Annotated[int, typer.Option("--select", metavar="N", help="How many to list.")] = 15,
    jobs: options.Jobs = None,
    **flags: Any,
) -> None:
    """Rank features by information gain in each corpus, and compare the corpora."""
    from xcorpus_papers.relevance import rank_features

    ranked = rank_features(*corpora or (), out=out, best=best, jobs=jobs, progress=True, **flags)
    screen.show_notes(ranked.notes, ranked.skipped)
    for exhibit in ranked.exhibits.values():
        xcorpus_report.show_exhibit(exhibit)
    screen.say(f"\nSaved in {out}.")


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(reproduce), Command.of(relevance)]
