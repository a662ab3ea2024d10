"""`xc reproduce` and `xc relevance`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

import xcorpus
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
            xcorpus.show_exhibit(exhibit)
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


def relevance(
    out: options.OutFolder,
    corpora: options.Corpora = None,
    best: Annotated[int, typer.Option("--select", metavar="N", help="How many to list.")] = 15,
    features: options.Features = None,
    norm: options.Norm = None,
    classes: options.Classes = None,
    selector: options.Selector = None,
    mapping: options.Mapping = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
) -> None:
    """Rank features by information gain in each corpus, and compare the corpora."""
    from xcorpus_papers.relevance import rank_features

    found = rank_features(
        *corpora or (), out=out, best=best, features=features, norm=norm, classes=classes,
        selector=selector, mapping=mapping, settings=xcorpus.parse_settings(settings), jobs=jobs,
        progress=True,
    )  # fmt: skip
    screen.show_notes(found.notes, found.skipped)
    for exhibit in found.exhibits.values():
        xcorpus.show_exhibit(exhibit)
    screen.say(f"\nSaved in {out}.")


class Reproduce(Command):
    """Run a paper's study."""

    name = "reproduce"

    def function(self) -> Callable[..., None]:
        return reproduce


class Relevance(Command):
    """Rank features in each corpus."""

    name = "relevance"

    def function(self) -> Callable[..., None]:
        return relevance


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Reproduce(), Relevance()]
