"""Command-line options, for plugins' commands to share with `xc run`."""

from pathlib import Path
from typing import Annotated

import typer

_METHOD, _WORK = "Method", "Resources"

CORPUS_HELP = "NAME=FOLDER, NAME:SUBSET=FOLDER, a NAME under $XC_DATA, or a table file."

Corpus = Annotated[str, typer.Argument(metavar="CORPUS", help=CORPUS_HELP)]
Corpora = Annotated[list[str] | None, typer.Argument(metavar="CORPUS...", help=CORPUS_HELP)]
OutFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="Folder for the results.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _method(flag: str, metavar: str | None, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=_METHOD)


Features = Annotated[
    list[str] | None, _method("--features", "NAME", "Feature set (default is12); a+b joins two.")
]
Norm = Annotated[list[str] | None, _method("--norm", "NAME", "Normaliser (default speaker).")]
Task = Annotated[
    list[str] | None, _method("--task", "NAME", "Which classes to tell apart (default common).")
]
Classes = Annotated[list[str] | None, _method("--classes", "A,B,...", "Use only these emotions.")]
Classifier = Annotated[str | None, _method("--classifier", "NAME", "Classifier (default svm).")]
Select = Annotated[
    int | None, _method("--select", "N", "Keep the N best features of each training side.")
]
Selector = Annotated[
    str | None, _method("--selector", "NAME", "What --select ranks by (default information-gain).")
]
Tune = Annotated[bool, _method("--tune", None, "Choose C on speaker-disjoint training folds.")]
Adapt = Annotated[str | None, _method("--adapt", "NAME", "Adapt to the unlabelled test audio.")]
Seed = Annotated[int, _method("--seed", "N", "Seed for methods that draw random numbers.")]
Mapping = Annotated[
    Path | None, _method("--mapping", "FILE", "Table of label, and emotion, arousal or valence.")
]
Settings = Annotated[
    list[str] | None, _method("--set", "PLUGIN.KEY=VALUE", "Change a plugin's setting.")
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", metavar="N", help="Cores to use (default all).", rich_help_panel=_WORK),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.", rich_help_panel=_WORK
    ),
]
