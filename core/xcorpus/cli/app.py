"""Assembles `xc` from the commands in the registry."""

import functools
import io
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from importlib import metadata
from typing import Annotated, Any

import typer

from xcorpus import screen
from xcorpus.errors import XcError, blaming
from xcorpus.hooks.registry import plugins
from xcorpus.system.workers import collect_garbage_rarely


def build() -> typer.Typer:
    """Make the application. A command that cannot be built fails only when it is run."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_root)
    for entry in plugins().entries("command"):
        try:
            function = plugins().get("command", entry.name).function()
            if entry.distribution != "xcorpus":  # the tests build those
                function = _blamed(entry.name, function)
                probe = typer.Typer()
                probe.command()(function)
                typer.main.get_command(probe)
        except Exception as error:
            _add_broken(app, entry.name, str(error))
        else:
            app.command(entry.name)(function)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run `xc`. A mistake ends in one line on standard error and exit status 1."""
    # Jobs are this program's unit of parallel work. Idle BLAS threads would spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_garbage_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a log file's encoding may lack "→" or a name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app = build()
        _refuse_repeats(app, sys.argv[1:] if arguments is None else arguments)
        app(arguments, prog_name="xc")
    except (XcError, OSError) as error:
        screen.say(f"Error: {error}", "red", stderr=True)
        sys.exit(1)
    except MemoryError:
        screen.say("Error: out of memory. Try fewer --jobs or a smaller feature set.", stderr=True)
        sys.exit(1)


def _refuse_repeats(app: typer.Typer, arguments: Sequence[str]) -> None:
    """typer would silently keep the last value of an option that takes one."""
    counts = Counter(argument.partition("=")[0] for argument in arguments if argument[:2] == "--")
    repeated = {flag for flag, count in counts.items() if count > 1}
    commands = getattr(typer.main.get_command(app), "commands", {}) if repeated else {}
    for option in commands[arguments[0]].params if commands and arguments[0] in commands else ():
        if not option.multiple and (flags := repeated.intersection(option.opts)):
            raise XcError(f"{flags.pop()} can be given only once.")


def _blamed(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def command(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except Exception as error:
            if type(error).__module__.partition(".")[0] in ("typer", "click"):  # an exit, or usage
                raise
            with blaming("command", name):
                raise

    return command


def _add_broken(app: typer.Typer, name: str, reason: str) -> None:
    def broken() -> None:
        """Broken; run it to see why."""
        raise XcError(f"The command '{name}' cannot be used: {reason}")

    if name not in [command.name for command in app.registered_commands]:
        lenient = {"allow_extra_args": True, "ignore_unknown_options": True}
        app.command(name, context_settings=lenient)(broken)


def _show_version(wanted: bool) -> None:
    if wanted:
        screen.say(f"xcorpus {metadata.version('xcorpus')}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """How well does a speech emotion recogniser work on a corpus it has never seen?

    Start with `xc demo`.
    """
