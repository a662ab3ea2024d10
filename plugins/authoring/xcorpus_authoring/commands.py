"""`xc new-plugin` and `xc check-plugin`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from xcorpus import Command, XcError, hookimpl, options, screen
from xcorpus_authoring.list_plugins import list_plugins

_STYLES = {"passed": "green", "failed": "red", "skipped": "yellow"}


def new_plugin(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What users will call it.")],
    kind: Annotated[
        str,
        typer.Option(
            "--kind",
            metavar="KIND",
            help="Any that xc list-plugins shows, such as features; or description.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Folder for the package.")],
) -> None:
    """Start a plugin: a small working package with its entry point and a test."""
    from xcorpus_authoring import scaffolding

    for file in scaffolding.new_plugin(name, kind, out):
        screen.say(f"Wrote {file}")
    screen.say(
        f"\nNext:\n  pip install -e {shlex.quote(str(out.absolute()))}\n  xc check-plugin {name}"
    )


def check_plugin(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A component or a distribution.")],
    data: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="A copy of the corpus to check a loader on."),
    ] = None,
    settings: options.Settings = None,
) -> None:
    """Check that an installed plugin behaves as xcorpus relies on."""
    from xcorpus import testing

    findings = testing.examine(name, data, options.parse_settings(settings))
    for kind, component, check, status, message in findings:
        screen.say(f"{status:8}{kind} {component}: {check}", _STYLES[status])
        if message:
            screen.say(f"{'':8}{message}")
    counts = Counter(finding.status for finding in findings)
    if counts["failed"]:
        raise XcError(f"{counts['failed']} of {len(findings)} checks of '{name}' failed.")
    screen.say(f"Checks: {', '.join(f'{count} {status}' for status, count in counts.items())}.")


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(function) for function in (list_plugins, new_plugin, check_plugin)]
