"""Runs an encoder on ONNX Runtime, from a graph that is built once and kept in the cache."""

import functools
import threading
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import xcorpus
from xcorpus import Floats, Workers
from xcorpus_acoustics import onnx_session
from xcorpus_encoders import store
from xcorpus_encoders.network import Network
from xcorpus_encoders.pooling import Window, pooled
from xcorpus_encoders.runtime import GRAPH, Products

_VERSION = 1  # raise it when graph.py adds other nodes
_LOADING = threading.Lock()  # or each thread would load a copy of its own


@dataclass(frozen=True)
class Encoder:
    """Some states of one network."""

    network: Network
    states: tuple[int, ...]
    products: Products

    def embed(self, signals: Sequence[Floats]) -> list[Floats]:
        """Give each signal's state means, joined. No signal affects another's, to the last bit."""
        network, encode = self.network, functools.partial(map, self._sums)
        return pooled(signals, encode, network.longest, network.hop, network.count_frames)

    def build(self, workers: Workers) -> Path:
        """Fetch the weights and write the graph, unless the cache has it whole. Give its folder."""
        network, states = self.network, "_".join(map(str, self.states))
        options = [getattr(network, field.name) for field in fields(network)[1:]]
        facts = network.title, network.checkpoint.revision, *options, states, self.products
        name = store.home() / "-".join(map(str, (*facts, network.version, _VERSION))).lower()
        if folder := store.find(name):
            return folder
        from xcorpus_encoders.graph import write_graph

        with store.writable(name.parent), xcorpus.locked(name.parent / "lease"):
            if not store.find(name):
                with store.keeping(name) as draft:
                    draft.mkdir()
                    write_graph(draft, network, self.states, self.products, workers)
        return store.kept(name)

    def _sums(self, window: Window) -> Floats:
        given = {
            "frames": self.network.front_end(window.samples)[None],
            "weights": window.weights[None, None],
        }
        with _LOADING:
            session = _loaded(self)
        sums: Floats = session.run(None, given)[0].ravel()
        return sums


@functools.lru_cache(maxsize=2)
def _loaded(encoder: Encoder) -> Any:
    return onnx_session(encoder.build(Workers()) / GRAPH)
