"""Command-line options, for plugins' commands to share with `xc run`."""

import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from xcorpus.errors import XcError

_METHOD, _WORK = "Method", "Resources"

CORPUS_HELP = "NAME=FOLDER, NAME:SUBSET=FOLDER, a NAME under $XC_DATA, a table, or a folder."

Corpus = Annotated[str, typer.Argument(metavar="CORPUS", help=CORPUS_HELP)]
Corpora = Annotated[list[str] | None, typer.Argument(metavar="CORPUS...", help=CORPUS_HELP)]
OutFolder = Annotated[Path, typer.Option("--out", metavar="DIR", help="Folder for the results.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _method(flag: str, metavar: str | None, text: str) -> object:
    return typer.Option(flag, metavar=metavar, help=text, rich_help_panel=_METHOD)


Features = Annotated[
    list[str] | None, _method("--features", "NAME|FILE", "Default is12; a+b joins two.")
]
KeepPauses = Annotated[
    bool, _method("--keep-pauses", None, "Leave the silence or room noise at a clip's ends in.")
]
Norm = Annotated[
    list[str] | None,
    _method("--norm", "NAME", "Normaliser (default speaker; for ratings, corpus; to train, auto)."),
]
Task = Annotated[
    list[str] | None, _method("--task", "NAME", "Which classes to tell apart (default common).")
]
Classes = Annotated[list[str] | None, _method("--classes", "A,B,...", "Use only these emotions.")]
Classifier = Annotated[
    list[str] | None, _method("--classifier", "NAME", "Classifier (default svm).")
]
Select = Annotated[
    int | None, _method("--select", "N", "Keep the N best features of each training side.")
]
Selector = Annotated[
    str | None, _method("--selector", "NAME", "What --select ranks by (default information-gain).")
]
Tune = Annotated[bool, _method("--tune", None, "Choose C on speaker-disjoint training folds.")]
Adapt = Annotated[
    list[str] | None, _method("--adapt", "NAME", "Adapt to the unlabelled test audio, or none.")
]
Method = Annotated[
    list[str] | None, _method("--method", "NAME", "A whole method (default plain); a+b wraps b.")
]
Fuse = Annotated[bool, _method("--fuse", None, "Also fuse the scores of the repeated --features.")]
Seed = Annotated[
    list[int] | None, _method("--seed", "N", "Seed for methods that draw random numbers.")
]
Mapping = Annotated[
    Path | None, _method("--mapping", "FILE", "Table of label, and emotion, arousal or valence.")
]
Settings = Annotated[
    list[str] | None, _method("--set", "PLUGIN.KEY=VALUE", "Change a plugin's setting.")
]
By = Annotated[
    list[str] | None,
    typer.Option("--by", metavar="COLUMN", help="Score each group, such as gender, by itself too."),
]
Augment = Annotated[
    list[str] | None,
    _method("--augment", "NAME[:AMOUNT]", "Also train on degraded copies, such as rooms."),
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

_METHOD_FLAGS: dict[str, tuple[Any, object]] = {
    "features": (Features, None),
    "keep_pauses": (KeepPauses, False),
    "norm": (Norm, None),
    "task": (Task, None),
    "classes": (Classes, None),
    "classifier": (Classifier, None),
    "select": (Select, None),
    "selector": (Selector, None),
    "tune": (Tune, False),
    "adapt": (Adapt, None),
    "method": (Method, None),
    "fuse": (Fuse, False),
    "seed": (Seed, None),
    "mapping": (Mapping, None),
    "settings": (Settings, None),
}


def method_flags(*names: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these method flags of `xc run`, or all of them.

    They arrive in its `**flags`, as the keywords that `xcorpus.declare` takes.
    """

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(function)
        def command(**given: Any) -> None:
            if "settings" in given:
                given["settings"] = parse_settings(given["settings"])
            function(**given)

        *own, _ = inspect.signature(function).parameters.values()
        for name in names or _METHOD_FLAGS:
            annotation, default = _METHOD_FLAGS[name]
            kind = inspect.Parameter.KEYWORD_ONLY
            own.append(inspect.Parameter(name, kind, default=default, annotation=annotation))
        command.__dict__["__signature__"] = inspect.Signature(own)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
        return command

    return decorate


def parse_settings(assignments: Iterable[str] | None) -> dict[str, str]:
    """Read the values of `--set PLUGIN.KEY=VALUE`."""
    settings: dict[str, str] = {}
    for assignment in assignments or ():
        setting, equals, value = assignment.partition("=")
        if not equals:
            raise XcError(f"--set takes PLUGIN.KEY=VALUE, not '{assignment}'.")
        if settings.setdefault(setting.strip(), value.strip()) != value.strip():
            raise XcError(f"--set {setting} has two values. Make two runs, and use `xc compare`.")
    return settings
