"""Holds the public functions' arguments to their annotations."""

import functools
import inspect
import numbers
import os
import types
import typing
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, ParamSpec, TypeVar

from xcorpus.errors import XcError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_NUMBERS = {int: numbers.Integral, float: numbers.Real}  # NumPy's numbers are no int or float
_WORDS = {
    str: "text", int: "a whole number", float: "a number", bool: "True or False",
    os.PathLike: "a path", Mapping: "a dict", type(None): "None",
}  # fmt: skip


def typed(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Make a function raise `XcError` for an argument that it lacks, or that has the wrong type."""
    signature = inspect.signature(function)
    hints = functools.cache(lambda: typing.get_type_hints(function))

    @functools.wraps(function)
    def checked(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Result:
        try:
            given = signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise XcError(f"{function.__name__}() cannot be called so: {error}.") from None
        for name, passed in given.items():
            kind, wanted = signature.parameters[name].kind, hints().get(name, Any)
            for value in passed if kind is inspect.Parameter.VAR_POSITIONAL else [passed]:
                if not _fits(value, wanted):
                    raise XcError(f"`{name}` takes {_worded(wanted)}, not {value!r:.60}.")
        return function(*arguments, **keywords)

    return checked


def _fits(value: object, wanted: Any) -> bool:
    origin, inner = typing.get_origin(wanted) or wanted, typing.get_args(wanted)
    if origin in (typing.Union, types.UnionType):
        return any(_fits(value, one) for one in inner)
    if origin is typing.Literal:
        return isinstance(value, str) and value in inner
    if origin is Any or not isinstance(origin, type) or origin.__module__.startswith("numpy"):
        return True
    if origin in _NUMBERS:
        return isinstance(value, _NUMBERS[origin]) and not isinstance(value, bool)
    if origin is bool:
        return isinstance(value, bool) or type(value).__module__ == "numpy"
    if not isinstance(value, origin):
        return False
    items = inner and issubclass(origin, Iterable) and isinstance(value, Collection)
    return not items or all(_fits(item, inner[0]) for item in typing.cast(Any, value))


def _worded(wanted: Any) -> str:
    origin, inner = typing.get_origin(wanted) or wanted, typing.get_args(wanted)
    if origin in (typing.Union, types.UnionType, typing.Literal):
        words = (repr(one) if isinstance(one, str) else _worded(one) for one in inner)
        return " or ".join(dict.fromkeys(words))
    if origin not in _WORDS and inner and issubclass(origin, Iterable):
        return f"a list of ({_worded(inner[0])})"
    return _WORDS.get(origin, f"a {origin.__name__}")
