"""What tells one encoder from another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from xcorpus import Floats, XcError
from xcorpus_encoders.checkpoints import Checkpoint

if TYPE_CHECKING:
    from xcorpus_encoders.graph import Graph


@dataclass(frozen=True)
class Network:
    """An encoder's front end in NumPy, and its layers as steps of a graph.

    A subclass may add fields. Each choice of their values has a graph of its own.
    """

    checkpoint: Checkpoint

    title: ClassVar[str]
    licences: ClassVar[Mapping[str, str]] = {}
    """Of the weights that are known, by their names on the hub."""
    version: ClassVar[int] = 1
    """Raise it when `states` adds other nodes, and the feature set's `recipe` if values change."""
    hop: ClassVar[int] = 320
    """Samples from one frame of a state to the next."""
    layer_size: ClassVar[int]
    """A layer's weights, in units of the width squared."""

    @property
    def longest(self) -> int:
        """The most samples that are encoded at once."""
        raise NotImplementedError

    def count_frames(self, samples: int) -> int:
        """Give the frames that a state has for a window of so many samples."""
        raise NotImplementedError

    def front_end(self, window: Floats) -> Floats:
        """Give the graph's input, as frames × values."""
        raise NotImplementedError

    def count_nodes(self, graph: Graph, samples: str) -> str:
        """Add nodes that do what `count_frames` does. Only `xc export` needs them."""
        raise XcError(f"{self.title} cannot be exported: its network has no `count_nodes`.")

    def front_end_nodes(self, graph: Graph, window: str) -> str:
        """Add nodes that do what `front_end` does. Only `xc export` needs them."""
        raise XcError(f"{self.title} cannot be exported: its network has no `front_end_nodes`.")

    def parts(self, depth: int) -> Sequence[str]:
        """Give the starts of the tensors' names that the first `depth` layers use."""
        raise NotImplementedError

    def states(self, graph: Graph, frames: str) -> Iterator[str]:
        """Add nodes, and yield the first layer's input and then a state of each layer."""
        raise NotImplementedError
