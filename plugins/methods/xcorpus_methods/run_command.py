"""`xc run`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

import xcorpus
from xcorpus import Command, XcError, hookimpl, options

_PATTERNS = re.compile(rb"(?m)^\W*patterns?\s*=")


def _splits(metavar: str, text: str) -> object:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Splits")


def _is_a_record(argument: str) -> bool:
    """Any other TOML file describes a corpus, and so has patterns."""
    path = Path(argument)
    described = (
        path.suffix.lower() == ".toml" and path.is_file() and _PATTERNS.search(path.read_bytes())
    )
    return path.suffix.lower() == ".toml" and not described


@options.method_flags()
def run(
    out: options.OutFolder,
    corpora: options.Corpora = None,
    train: Annotated[list[str] | None, _splits("CORPUS", "Train on this; repeat to pool.")] = None,
    test: Annotated[
        list[str] | None, _splits("CORPUS", "Test on this; repeat for several.")
    ] = None,
    evaluator: Annotated[
        list[str] | None, _splits("NAME", "Default: within, pairwise and pooled.")
    ] = None,
    by: options.By = None,
    degrade: Annotated[
        list[str] | None,
        _splits("NAME[:AMOUNT]", "Also test under noise:10, reverb:0.5, telephone or opus:12."),
    ] = None,
    apart: Annotated[
        list[str] | None, _splits("COLUMN", "Keep its values, such as sentences, to one side.")
    ] = None,
    shots: Annotated[
        list[str] | None, _splits("0,20,40", "Grant labelled clips of the test corpus.")
    ] = None,
    sweep: Annotated[
        list[str] | None, _splits("PLUGIN.KEY=VALUE", "Repeat it to try several values.")
    ] = None,
    augment: options.Augment = None,
    votes: Annotated[
        bool,
        typer.Option("--votes", help="Train on every rater's class.", rich_help_panel="Method"),
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    **flags: Any,
) -> None:
    """Evaluate within each corpus and across them.

    Repeat --features, --norm, --task, --classifier, --method, --adapt or --seed for a grid. Give
    DIR/run.toml alone to repeat a run.
    """
    flags |= {"train": train, "test": test, "evaluator": evaluator}
    flags |= {"by": by, "degrade": degrade, "augment": augment, "votes": votes}
    flags |= {"apart": apart, "shots": shots, "sweep": sweep}
    corpora = corpora or []
    if any(map(_is_a_record, corpora)):
        if len(corpora) > 1 or any(flags.values()):
            raise XcError("A run.toml holds the whole experiment. Give it alone, or edit a copy.")
        results = xcorpus.rerun(corpora[0], out, jobs, scheduler, progress=True)
    else:
        results = xcorpus.run(
            *corpora, out=out, jobs=jobs, scheduler=scheduler, progress=True, **flags
        )
    xcorpus.show_results(results, out)


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(run)]
