"""What all components share.

A component subclasses one of the protocols in this folder, and so gets its defaults. If it is a
dataclass, its fields are its settings: users change them with `--set NAME.KEY=VALUE`, and they are
recorded in `run.toml` and in the cache key.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats: TypeAlias = NDArray[np.float32]
    Rows: TypeAlias = NDArray[np.intp]
    Ids: TypeAlias = NDArray[Any]
else:  # so that a plugin can annotate with them and still leave NumPy unimported
    Floats = Rows = Ids = Any


class Component(Protocol):
    """Anything that is found by name. The first line of its docstring is its summary."""

    name: str
    citation: str = ""
    """The work that those who publish results from it should cite."""
