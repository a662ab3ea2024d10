"""Refuses a component that lacks a method, or has one that the core would never call."""

import difflib
import inspect
from typing import Any, Protocol

from xcorpus.errors import XcError
from xcorpus.hooks.specs import Kind

_LIKENESS = 0.8


def check_members(component: Any, kind: Kind) -> None:
    """Raise `XcError` unless the component is of its kind, complete and spelt as the kind is."""
    name, bases = type(component).__name__, type(component).__mro__
    if kind.protocol not in bases:
        wanted = kind.protocol.__name__
        raise XcError(f"{component!r} must be an instance of a subclass of {wanted}.")
    protocol = next(b for b in bases if Protocol in b.__bases__ and kind.protocol in b.__mro__)
    if not isinstance(getattr(component, "name", None), str):
        raise XcError(f"{name} needs a `name`.")
    classes = [cls for cls in type(component).__mro__ if cls not in protocol.__mro__]
    written = _public(*classes) | set(getattr(component, "__dict__", ()))
    known = _public(*protocol.__mro__) | {"name"}
    settings = set(getattr(component, "__dataclass_fields__", ()))
    for member in sorted(written - known - settings):
        if not any(_may_mean(member, other) for other in known - written):
            continue  # the usual case, and every command checks every component
        own = _is_method(component, member)
        unwritten = [other for other in known - written if _is_method(protocol, other) == own]
        for meant in difflib.get_close_matches(member, unwritten, 1, _LIKENESS):
            if _may_mean(member, meant):
                raise XcError(
                    f"{name} has `{member}`, which xcorpus would ignore. Did you mean `{meant}`? "
                    "If not, give it a name that is less like that."
                )
    for member in written & set(declared := protocol.__annotations__):
        wanted = "Literal[True, False]" if declared[member] == "bool" else str(declared[member])
        if wanted.startswith("Literal") and repr(getattr(component, member)) not in wanted:
            raise XcError(f"xcorpus reads {name}'s `{member}` as {wanted}. Rename yours.")
    for member in written.intersection(kind.retired):
        raise XcError(
            f"{name} has `{member}`, which xcorpus no longer calls. Move it into a Method, as the "
            "changelog shows."
        )
    for method in kind.required:
        if not written & {method, f"{method}_batch"}:
            raise XcError(f"{name} needs the method `{method}` of {protocol.__name__}.")


def _may_mean(member: str, meant: str) -> bool:
    return abs(len(meant) - len(member)) <= 1 and meant[0] == member[0].lower()


def _public(*classes: type) -> set[str]:
    return {member for cls in classes for member in vars(cls) if member[0] != "_"}


def _is_method(owner: object, member: str) -> bool:
    return inspect.isroutine(inspect.getattr_static(owner, member, None))
