"""The plugin's entry point."""

from xcorpus import Command, Format, hookimpl
from xcorpus_formats import bundled
from xcorpus_formats.features.command import extract


@hookimpl
def xcorpus_commands() -> list[Command]:
    return [Command.of(extract)]


@hookimpl
def xcorpus_formats() -> list[Format]:
    return [bundled.Media(), bundled.Tables()]
