"""The core's own commands. They come through the `Command` hook, as a plugin's do."""

from collections.abc import Callable
from typing import Any

from xcorpus.cli import authoring, cache, compare, extract, list_plugins, run, score
from xcorpus.hooks.others import Command
from xcorpus.hooks.specs import hookimpl


class _Function(Command):
    def __init__(self, function: Callable[..., None]) -> None:
        self.name, self.__doc__ = function.__name__.replace("_", "-"), function.__doc__
        self._function = function

    def function(self) -> Any:
        return self._function


@hookimpl
def xcorpus_commands() -> list[Command]:
    functions: list[Callable[..., None]] = [
        *(
            run.run,
            extract.extract,
            compare.compare,
            score.score,
            list_plugins.list_plugins,
            cache.cache,
        ),
        *(authoring.new_plugin, authoring.check_plugin),
    ]
    return [_Function(function) for function in functions]
