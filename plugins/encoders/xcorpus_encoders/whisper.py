"""Whisper's encoder (Radford et al. 2023). Its position table is cut to the clip, not padded to."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xcorpus import SAMPLE_RATE, Floats
from xcorpus_encoders.network import Network

if TYPE_CHECKING:
    from xcorpus_encoders.graph import Graph

_FRAME, _STEP = 400, 160
_HANN = np.hanning(_FRAME + 1)[:-1].astype(np.float32)
_RANGE = 8  # bels below the loudest value that are kept


@dataclass(frozen=True)
class WhisperNetwork(Network):
    """Two convolutions over a log-mel spectrogram, then transformer layers."""

    title, layer_size = "Whisper", 12
    licences: ClassVar = {"openai/whisper-small": "Apache-2.0"}

    def __post_init__(self) -> None:
        self.checkpoint.require(activation_function="gelu")

    @property
    def longest(self) -> int:
        return self.checkpoint.size("max_source_positions") * self.hop

    def count_frames(self, samples: int) -> int:
        return (samples + _STEP) // self.hop

    def front_end(self, window: Floats) -> Floats:
        return log_mel(window, self.checkpoint.size("num_mel_bins"))

    def count_nodes(self, graph: Graph, samples: str) -> str:
        return str(graph.node("Div", graph.node("Add", samples, _STEP), self.hop))

    def front_end_nodes(self, graph: Graph, window: str) -> str:
        node, filters = graph.node, _filters(self.checkpoint.size("num_mel_bins"))
        padded = node("Pad", window, [_FRAME // 2] * 2, mode="reflect")
        transform = np.fft.rfft(np.diag(_HANN).astype(float), norm="ortho")
        powers = node("Slice", graph.mel_powers(padded, transform, _STEP, filters), [0], [-1])
        logs = node("Log", node("Max", powers, np.float32(1e-10)))
        bels = node("Div", logs, np.float32(np.log(10)))
        bels = node("Max", bels, node("Sub", node("ReduceMax", bels), np.float32(_RANGE)))
        return str(node("Div", node("Add", bels, np.float32(4)), np.float32(4)))

    def parts(self, depth: int) -> list[str]:
        ends = ["conv1.", "conv2.", "embed_positions.", "layer_norm."]
        return ends + [f"layers.{n}." for n in range(depth)]

    def states(self, graph: Graph, frames: str) -> Iterator[str]:
        state = graph.node("Transpose", frames, perm=[0, 2, 1])
        for name, stride in (("conv1", 1), ("conv2", 2)):
            kernel, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
            state = graph.node("Conv", state, kernel, bias, pads=[1, 1], strides=[stride])
            state = graph.fused("Gelu", state)
        table, zero = graph.weight("embed_positions.weight"), np.zeros(1, np.int64)
        positions = graph.node("Slice", table, zero, graph.count(), zero)
        state = graph.node("Add", graph.node("Transpose", state, perm=[0, 2, 1]), positions)
        for number in range(self.checkpoint.layers):
            yield state
            state = self._layer(graph, state, f"layers.{number}")
        yield graph.norm(state, "layer_norm")

    def _layer(self, graph: Graph, state: str, name: str) -> str:
        matrix = np.vstack([graph.weight(f"{name}.self_attn.{x}_proj.weight") for x in "qkv"])
        first, last = (graph.weight(f"{name}.self_attn.{x}_proj.bias") for x in "qv")
        joined = graph.product_by_frame(graph.norm(state, f"{name}.self_attn_layer_norm"), matrix)
        parts = graph.node("Split", joined, outputs=3, axis=2)
        bias = np.concatenate([first, 0 * first, last])  # keys have none
        attended = graph.fused("MultiHeadAttention", *parts, bias, num_heads=self.checkpoint.heads)
        state = _added(graph, state, attended, f"{name}.self_attn.out_proj")
        normed = graph.norm(state, f"{name}.final_layer_norm")
        wide = graph.product_by_frame(normed, graph.weight(f"{name}.fc1.weight"))
        wide = graph.fused("BiasGelu", wide, graph.weight(f"{name}.fc1.bias"))
        return _added(graph, state, wide, f"{name}.fc2")


def _added(graph: Graph, state: str, given: str, name: str) -> str:
    product = graph.product_by_frame(given, graph.weight(f"{name}.weight"))
    return str(graph.node("Add", state, graph.node("Add", product, graph.weight(f"{name}.bias"))))


def log_mel(signal: Floats, bands: int) -> Floats:
    """Give frames × bands, scaled to about ±1."""
    frames = sliding_window_view(np.pad(signal, _FRAME // 2, "reflect"), _FRAME)[::_STEP][:-1]
    spectrum = np.fft.rfft(frames * _HANN, norm="ortho")
    power = np.square(spectrum.real) + np.square(spectrum.imag)
    bels = np.log10(np.maximum(power @ _filters(bands), 1e-10))
    return np.asarray((np.maximum(bels, bels.max() - _RANGE) + 4) / 4, np.float32)


@functools.cache
def _filters(bands: int) -> Floats:
    """Slaney's triangles of equal area: evenly spaced up to 1 kHz, and logarithmically above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    hertz = np.fft.rfftfreq(_FRAME, 1 / SAMPLE_RATE)[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    return np.asarray(triangles * 2 / (high - low) * _FRAME, np.float32)
