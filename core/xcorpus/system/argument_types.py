"""Holds the public functions' arguments to their annotations."""

import functools
import inspect
import os
import types
import typing
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, ParamSpec, TypeVar

from xcorpus.errors import XcError

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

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
                _check(name, value, wanted)
        return function(*arguments, **keywords)

    return checked


def _check(name: str, value: object, wanted: Any) -> None:
    from pydantic_core import SchemaValidator

    schema, words = _schema(wanted)
    if not SchemaValidator(schema, {"strict": True}).isinstance_python(value):
        raise XcError(f"`{name}` takes {words}, not {value!r:.60}.")


@functools.cache
def _schema(wanted: Any) -> tuple[Any, str]:
    """Give pydantic's schema of an annotation, and words for it.

    pydantic's own reading would refuse NumPy's numbers, and look into every dataclass's fields.
    """
    from pydantic_core import core_schema as schemas

    origin, inner = typing.get_origin(wanted) or wanted, typing.get_args(wanted)
    if origin in (typing.Union, types.UnionType):
        choices, words = zip(*map(_schema, inner), strict=True)
        return schemas.union_schema(list(choices)), " or ".join(dict.fromkeys(words))
    if origin is typing.Literal:
        return schemas.literal_schema(list(inner)), " or ".join(map(repr, inner))
    if origin is Any or not isinstance(origin, type) or origin.__module__.startswith("numpy"):
        return schemas.any_schema(), "anything"
    before = schemas.no_info_before_validator_function
    if origin in (int, float, bool):
        return before(_without_numpy, {"type": origin.__name__}), _WORDS[origin]
    instance = schemas.is_instance_schema(origin)
    if not (inner and issubclass(origin, Iterable)):
        return instance, _WORDS.get(origin, f"a {origin.__name__}")
    item, item_words = _schema(inner[0])
    items = schemas.chain_schema([instance, before(_items, schemas.list_schema(item))])
    return items, _WORDS.get(origin, f"a list of ({item_words})")


def _without_numpy(value: Any) -> object:
    return value.item() if type(value).__module__ == "numpy" and not value.shape else value


def _items(value: object) -> list[object]:
    return list(value) if isinstance(value, Collection) else []  # an iterator is not used up
