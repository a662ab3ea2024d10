"""The conformer of w2v-BERT 2.0 (Seamless Communication et al. 2023)."""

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

_FRAME, _STEP, _FFT, _BANDS = 400, 160, 512, 80
_POVEY = (np.hanning(_FRAME) ** 0.85).astype(np.float32)
_EMPHASIS = np.float32(0.97)


@dataclass(frozen=True)
class W2vBertNetwork(Network):
    """Pairs of filter-bank frames, then layers of attention and convolution."""

    attention: bool
    """Whether a layer's state is what its heads gather, and not its output."""

    title, layer_size = "w2v-BERT", 23
    licences: ClassVar = {"facebook/w2v-bert-2.0": "MIT"}
    longest = 10 * SAMPLE_RATE  # attention costs the square of it

    def __post_init__(self) -> None:
        self.checkpoint.require(
            position_embeddings_type="relative_key",
            feature_projection_input_dim=2 * _BANDS,
            hidden_act="swish",
            layer_norm_eps=1e-5,
        )

    def count_frames(self, samples: int) -> int:
        return ((samples - _FRAME) // _STEP + 1) // 2

    def front_end(self, window: Floats) -> Floats:
        return filter_bank(window)[: 2 * self.count_frames(len(window))].reshape(-1, 2 * _BANDS)

    def count_nodes(self, graph: Graph, samples: str) -> str:
        return str(graph.node("Div", graph.node("Sub", samples, _FRAME - _STEP), self.hop))

    def front_end_nodes(self, graph: Graph, window: str) -> str:
        node, tiny = graph.node, np.finfo(np.float32).eps
        peak = node("Max", node("ReduceMax", node("Abs", window)), np.float32(1e-30))
        scaled = node("Mul", window, node("Div", np.float32(2**15), peak))
        emphasis = np.eye(_FRAME) - _EMPHASIS * np.eye(_FRAME, k=1) - float(1 - _EMPHASIS) / _FRAME
        powers = graph.mel_powers(scaled, np.fft.rfft(emphasis * _POVEY, _FFT), _STEP, _filters())
        logs = node("Log", node("Max", powers, tiny))
        logs = node("Sub", logs, node("ReduceMean", logs, axes=[0]))
        others = node("CastLike", node("Sub", node("Shape", logs, end=1), 1), logs)
        variance = node("Div", node("ReduceSumSquare", logs, axes=[0]), others)
        bank = node("Div", logs, node("Sqrt", node("Add", variance, np.float32(1e-7))))
        paired = node("Mul", self.count_nodes(graph, node("Shape", window)), 2)
        return str(node("Reshape", node("Slice", bank, [0], paired), [-1, 2 * _BANDS]))

    def parts(self, depth: int) -> list[str]:
        layers = [f"layers.{n}." for n in range(depth)]
        if self.attention and layers:
            layers[-1:] = [layers[-1] + part for part in ("ffn1", "self_attn")]
        return ["feature_projection.", *layers]

    def states(self, graph: Graph, frames: str) -> Iterator[str]:
        state = graph.norm(frames, "feature_projection.layer_norm")
        state = graph.node("MatMul", state, graph.weight("feature_projection.projection.weight").T)
        state = graph.node("Add", state, graph.weight("feature_projection.projection.bias"))
        distances = self._distances(graph)
        yield state
        for name in (f"layers.{number}" for number in range(self.checkpoint.layers)):
            state = graph.node("Add", state, _feed_forward(graph, state, f"{name}.ffn1"))
            attended = self._attention(graph, state, f"{name}.self_attn", distances)
            if self.attention:
                yield attended
            state = graph.node(
                "Add", state, _linear(graph, attended, f"{name}.self_attn.linear_out")
            )
            state = graph.node("Add", state, _convolution(graph, state, f"{name}.conv_module"))
            state = graph.node("Add", state, _feed_forward(graph, state, f"{name}.ffn2"))
            state = graph.norm(state, f"{name}.final_layer_norm")
            if not self.attention:
                yield state

    def _distances(self, graph: Graph) -> str:
        """Give 1 × heads × queries × keys: each pair's row in the table of distances."""
        left, right = (
            self.checkpoint.size(f"{x}_max_position_embeddings") for x in ("left", "right")
        )
        count = graph.node("CastLike", graph.node("Squeeze", graph.count()), np.int32(0))
        times = graph.node("Range", np.int32(0), count, np.int32(1))
        ahead = graph.node("Sub", times, graph.node("Unsqueeze", times, [1]))
        rows = graph.node("Add", ahead, np.int32(left))
        rows = graph.node("Clip", rows, np.int32(0), np.int32(left + right))
        return str(graph.node("Expand", rows, [1, self.checkpoint.heads, 1, 1]))

    def _attention(self, graph: Graph, state: str, name: str, distances: str) -> str:
        """A query also scores a learnt vector for its distance to each key."""
        heads, linears = self.checkpoint.heads, [f"{name}.linear_{x}" for x in "qkv"]
        matrix = np.vstack([graph.weight(f"{linear}.weight") for linear in linears])
        bias = np.concatenate([graph.weight(f"{linear}.bias") for linear in linears])
        joined = graph.product(graph.norm(state, f"{name}_layer_norm"), matrix, bias)
        joined = graph.node("Reshape", joined, [0, 0, 3 * heads, -1])
        joined = graph.node("Transpose", joined, perm=[0, 2, 1, 3])
        query, key, value = graph.node("Split", joined, outputs=3, axis=1)
        table = graph.weight(f"{name}.distance_embedding.weight").T
        scale = len(table) ** -0.5
        near = graph.node("MatMul", query, scale * table)
        near = graph.node("GatherElements", near, distances, axis=3)
        scores = graph.fused("FusedMatMul", query, key, transB=1, alpha=scale)
        shares = graph.node("Softmax", graph.node("Add", scores, near))
        attended = graph.node("Transpose", graph.node("MatMul", shares, value), perm=[0, 2, 1, 3])
        return str(graph.node("Reshape", attended, [0, 0, -1]))


def _feed_forward(graph: Graph, state: str, name: str) -> str:
    wide = _linear(graph, graph.norm(state, f"{name}_layer_norm"), f"{name}.intermediate_dense")
    return _linear(graph, _swish(graph, wide), f"{name}.output_dense", 0.5)


def _convolution(graph: Graph, state: str, name: str) -> str:
    """It looks only backwards. As an image one pixel high, it gets the runtime's quick kernel."""
    normed = graph.norm(state, f"{name}.layer_norm")
    both = graph.product(normed, graph.weight(f"{name}.pointwise_conv1.weight")[..., 0])
    values, gates = graph.node("Split", both, outputs=2, axis=2)
    gated = graph.node("Unsqueeze", graph.node("Mul", values, graph.node("Sigmoid", gates)), [1])
    kernel = graph.weight(f"{name}.depthwise_conv.weight")[:, None]
    image = graph.node("Transpose", gated, perm=[0, 3, 1, 2])
    image = graph.node(
        "Conv", image, kernel, group=len(kernel), pads=[0, kernel.shape[3] - 1, 0, 0]
    )
    mixed = graph.node("Squeeze", graph.node("Transpose", image, perm=[0, 2, 3, 1]), [1])
    mixed = _swish(graph, graph.norm(mixed, f"{name}.depthwise_layer_norm"))
    return graph.product(mixed, graph.weight(f"{name}.pointwise_conv2.weight")[..., 0])


def _linear(graph: Graph, given: str, name: str, factor: float = 1) -> str:
    matrix, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
    return graph.product(given, factor * matrix, factor * bias)


def _swish(graph: Graph, given: str) -> str:
    return graph.fused("QuickGelu", given, alpha=1.0)


def filter_bank(signal: Floats) -> Floats:
    """Give frames × bands of Kaldi's log-mel energies, each band standardised over the signal.

    The signal is first brought to full scale, so that the energies' floor follows its gain.
    """
    scaled = signal * (2**15 / max(float(np.abs(signal).max()), 1e-30))
    frames = sliding_window_view(scaled, _FRAME)[::_STEP]
    emphasised = sliding_window_view(np.r_[0, scaled[1:] - _EMPHASIS * scaled[:-1]], _FRAME)
    offsets = (1 - _EMPHASIS) * frames.mean(axis=1, keepdims=True)
    spectrum = np.fft.rfft((emphasised[::_STEP] - offsets) * _POVEY, _FFT)  # its first point is 0
    power = np.square(spectrum.real) + np.square(spectrum.imag)
    logs = np.log(np.maximum(power @ _filters(), np.finfo(np.float32).eps))
    logs -= logs.mean(axis=0)
    return np.asarray(logs / np.sqrt(logs.var(axis=0, ddof=1) + 1e-7), np.float32)


@functools.cache
def _filters() -> Floats:
    """Triangles that are evenly spaced, and straight, on the mel scale from 20 Hz."""
    mels = np.log1p(np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE) / 700)
    edges, step = np.linspace(np.log1p(20 / 700), mels[-1], _BANDS + 2, retstep=True)
    return np.asarray((1 - np.abs(mels[:, None] - edges[1:-1]) / step).clip(0), np.float32)
