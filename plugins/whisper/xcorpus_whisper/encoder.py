"""Runs Whisper's encoder on ONNX Runtime, from a graph that is built once and kept in the cache."""

import functools
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

import xcorpus
from xcorpus import Floats, Workers, XcError
from xcorpus_acoustics import onnx_session
from xcorpus_whisper import mel
from xcorpus_whisper.checkpoints import Checkpoint
from xcorpus_whisper.pooling import Window, pooled
from xcorpus_whisper.runtime import GRAPH, Products, safe_products

_GRAPH_VERSION = 1
_HOP = 2 * mel.HOP


@dataclass(frozen=True)
class Encoder:
    """Some states of one set of weights, in float32 if `exact` and otherwise in 8 bits."""

    checkpoint: Checkpoint
    states: range
    exact: bool

    def embed(self, signals: Sequence[Floats]) -> list[Floats]:
        """Give each signal's state means, joined. No signal affects another's, to the last bit."""
        means = pooled(
            signals,
            lambda windows: [self._sums(window) for window in windows],
            self.checkpoint.positions * _HOP,
            _HOP,
            lambda samples: (samples + mel.HOP) // _HOP,
        )
        return means if self.exact else [self._standardized(mean) for mean in means]

    def build(self, workers: Workers) -> Path:
        """Fetch the weights and write the graph, unless it is in the cache. Give its folder."""
        states = f"{self.states.start}-{self.states.stop}"
        name = f"whisper-{self.checkpoint.revision}-{states}-{self._products}-{_GRAPH_VERSION}"
        folder = xcorpus.cache_folder() / "models" / name
        if folder.is_dir():
            return folder
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            with (
                xcorpus.locked(folder.parent / "lease"),
                tempfile.TemporaryDirectory(dir=folder.parent) as home,
            ):
                if not folder.is_dir():
                    (draft := Path(home, name)).mkdir()
                    self._write(draft, workers)
                    draft.rename(folder)
        except OSError as error:
            raise XcError(
                f"Cannot write to the cache in {folder.parent}: {error.strerror or error}. Free "
                "some space, or set XC_CACHE to a writable folder."
            ) from error
        return folder

    @property
    def _products(self) -> Products:
        return "float32" if self.exact else safe_products()

    def _write(self, folder: Path, workers: Workers) -> None:
        from xcorpus_whisper.graph import write_graph
        from xcorpus_whisper.weights import encoder_weights

        write_graph(
            folder,
            encoder_weights(self.checkpoint, workers.progress),
            self.checkpoint,
            self.states,
            self._products,
            lambda layers: workers.track(layers, len(layers), "Preparing Whisper, once"),
        )

    def _sums(self, window: Window) -> Floats:
        given = {
            "mel": mel.log_mel(window.samples, self.checkpoint.bands)[None],
            "weights": window.weights[None, None],
        }
        sums: Floats = _loaded(self).run(None, given)[0].ravel()
        return sums

    def _standardized(self, mean: Floats) -> Floats:
        """A state's overall size says more about the recording than about the emotion."""
        states = mean.reshape(len(self.states), -1)
        states = states - states.mean(axis=1, keepdims=True)
        return np.asarray(states / (states.std(axis=1, keepdims=True) + 1e-12)).ravel()


@functools.lru_cache(maxsize=2)
def _loaded(encoder: Encoder) -> Any:
    folder = encoder.build(Workers())
    try:
        return onnx_session(folder / GRAPH)
    except Exception:  # ONNX Runtime's errors share no base; the cached graph is damaged
        shutil.rmtree(folder, ignore_errors=True)
        return onnx_session(encoder.build(Workers()) / GRAPH)
