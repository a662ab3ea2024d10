"""The core's own commands. They come through the `Command` hook, as a plugin's do."""

from xcorpus.cli.run import run
from xcorpus.hooks.others import Command
from xcorpus.hooks.specs import hookimpl


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(run)]
