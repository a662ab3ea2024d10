"""`xc run`."""

from typing import Annotated, Any

import typer

from xcorpus import options
from xcorpus.errors import XcError
from xcorpus.hooks.settings import parse_settings

_SPLITS = "Splits"


def run(
    out: options.OutFolder,
    corpora: options.Corpora = None,
    train: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CORPUS", help="Train on this; repeat to pool.", rich_help_panel=_SPLITS
        ),
    ] = None,
    test: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CORPUS", help="Test on this; repeat for several.", rich_help_panel=_SPLITS
        ),
    ] = None,
    evaluator: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Default: within, pairwise and pooled.", rich_help_panel=_SPLITS
        ),
    ] = None,
    features: options.Features = None,
    norm: options.Norm = None,
    task: options.Task = None,
    classes: options.Classes = None,
    classifier: options.Classifier = None,
    select: options.Select = None,
    selector: options.Selector = None,
    tune: options.Tune = False,
    adapt: options.Adapt = None,
    seed: options.Seed = 0,
    mapping: options.Mapping = None,
    settings: options.Settings = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Evaluate within each corpus and across them.

    Repeat --features, --norm or --task for a grid. Give DIR/run.toml alone to repeat a run.
    """
    from xcorpus.api import runs
    from xcorpus.results.summary import show_results

    flags: dict[str, Any] = {
        "train": train, "test": test, "evaluator": evaluator, "features": features, "norm": norm,
        "task": task, "classes": classes, "classifier": classifier, "select": select,
        "selector": selector, "tune": tune, "adapt": adapt, "seed": seed, "mapping": mapping,
        "settings": parse_settings(settings),
    }  # fmt: skip
    corpora = corpora or []
    if any(corpus.lower().endswith(".toml") for corpus in corpora):
        if len(corpora) > 1 or any(flags.values()):
            raise XcError("A run.toml holds the whole experiment. Give it alone, or edit a copy.")
        results = runs.rerun(corpora[0], out, jobs, scheduler, progress=True)
    else:
        results = runs.run(
            *corpora, out=out, jobs=jobs, scheduler=scheduler, progress=True, **flags
        )
    show_results(results, out)
