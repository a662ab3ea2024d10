"""What all components share.

A component subclasses one of the protocols in this folder, and so gets its defaults. If it is a
dataclass, its fields are its settings: users change them with `--set NAME.KEY=VALUE`, and they are
recorded in `run.toml` and in the cache key.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats: TypeAlias = NDArray[np.float32]
    """An array of float32: a signal, a vector, or clips × features."""
    Rows: TypeAlias = NDArray[np.intp]
    """Positions of rows, as a vector."""
    Ids: TypeAlias = NDArray[Any]
    """A vector with an id for each clip, such as its speaker or class."""
    Doubles: TypeAlias = NDArray[np.float64]
    """An array of float64: ratings, probabilities or statistics."""
    Mask: TypeAlias = NDArray[np.bool_]
    """A vector that marks some rows."""
else:  # so that a plugin can annotate with them and still leave NumPy unimported
    Floats = Rows = Ids = Doubles = Mask = Any


class Use(NamedTuple):
    """What a component may need to know of a run in order to describe itself."""

    tuned: bool
    speakers: Mapping[str, int]
    """How many each corpus has."""


class Component(Protocol):
    """Anything that is found by name. The first line of its docstring is its summary."""

    name: str
    citation: str = ""
    """The work that those who publish results from it should cite."""

    def describe_use(self, use: Use) -> str:
        """Word what it does with its settings, for the report's methods paragraph.

        The words go on from "features were" for a normaliser, "the classifier was" for a
        classifier, "the classes to tell apart were" for a task, and "the classifier was trained"
        for an evaluator. Without them, the report gives the summary and the settings.
        """
        return ""
