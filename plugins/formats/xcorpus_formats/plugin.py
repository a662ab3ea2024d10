"""The plugin's entry point."""

from xcorpus import Command, hookimpl
from xcorpus_formats.features.command import extract


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(extract)]
