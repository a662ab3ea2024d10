"""Writes Whisper's encoder as an ONNX graph, from its weights alone.

The inputs are `mel` (1 × frames × bands) and `weights` (1 × 1 × half as many frames). The output is
each wanted state's weighted sum over frames, joined. State n is the input of layer n, and the last
is the encoder's output. The position table is cut to the clip, so nothing is padded to 30 s.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper

from xcorpus import Floats
from xcorpus_whisper.checkpoints import Checkpoint
from xcorpus_whisper.runtime import GRAPH, Products

_DATA = "encoder.data"
_ALIGNMENT = 65_536  # bytes, so that weights can be mapped into memory on any system
_INLINE = 1024  # values; shapes and axes must be in the graph itself
_RUNTIME = "com.microsoft"


def write_graph(
    folder: Path,
    weight: Callable[[str], Floats],
    checkpoint: Checkpoint,
    states: Sequence[int],
    products: Products,
    track: Callable[[range], Iterable[int]],
) -> None:
    """Write the graph and its data. `weight` gives a tensor by its name within the encoder."""
    with (folder / _DATA).open("wb") as data:
        graph = _Graph(data, weight, products)
        state, sums = graph.front_end(), []
        for layer in track(range(max(states) + 1)):
            if layer == checkpoint.layers:
                state = graph.norm(state, "layer_norm")
            if layer in states:
                sums.append(graph.node("MatMul", "weights", state))
            if layer < max(states):
                state = graph.layer(state, f"layers.{layer}", checkpoint.heads)
        graph.nodes.append(helper.make_node("Concat", sums, ["sums"], axis=2))
    shapes: dict[str, list[Any]] = {
        "mel": [1, "frames", checkpoint.bands],
        "weights": [1, 1, "halved"],
        "sums": [1, 1, None],
    }
    *inputs, output = (
        helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in shapes.items()
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.tensors),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
    (folder / GRAPH).write_bytes(model.SerializeToString())


class _Graph:
    """Collects nodes. Large tensors go straight to the data file, which spares memory."""

    def __init__(self, data: BinaryIO, weight: Callable[[str], Floats], products: Products) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._data, self._weight, self._products = data, weight, products

    def node(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        names = [f"{operator}_{len(self.nodes)}_{at}" for at in range(outputs)]
        given = [each if isinstance(each, str) else self._tensor(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, given, names, **attributes))
        return names if outputs > 1 else names[0]

    def front_end(self) -> str:
        state = self.node("Transpose", "mel", perm=[0, 2, 1])
        for name, stride in (("conv1", 1), ("conv2", 2)):
            kernel, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
            state = self.node("Conv", state, kernel, bias, pads=[1, 1], strides=[stride])
            state = self.node("Gelu", state, domain=_RUNTIME)
        count, zero = self.node("Shape", "weights", start=2), np.zeros(1, np.int64)
        positions = self.node("Slice", self._weight("embed_positions.weight"), zero, count, zero)
        return str(self.node("Add", self.node("Transpose", state, perm=[0, 2, 1]), positions))

    def layer(self, state: str, name: str, heads: int) -> str:
        query, key, value = (self._weight(f"{name}.self_attn.{x}_proj.weight") for x in "qkv")
        first, last = (self._weight(f"{name}.self_attn.{x}_proj.bias") for x in "qv")
        joined = self._product(
            self.norm(state, f"{name}.self_attn_layer_norm"), np.vstack([query, key, value])
        )
        parts = self.node("Split", joined, outputs=3, axis=2)
        bias = np.concatenate([first, 0 * first, last])  # keys have none
        attended = self.node("MultiHeadAttention", *parts, bias, num_heads=heads, domain=_RUNTIME)
        state = self._added(state, attended, f"{name}.self_attn.out_proj")
        wide = self._product(
            self.norm(state, f"{name}.final_layer_norm"), self._weight(f"{name}.fc1.weight")
        )
        wide = self.node("BiasGelu", wide, self._weight(f"{name}.fc1.bias"), domain=_RUNTIME)
        return self._added(state, wide, f"{name}.fc2")

    def norm(self, state: str, name: str) -> str:
        scale, bias = self._weight(f"{name}.weight"), self._weight(f"{name}.bias")
        return str(self.node("LayerNormalization", state, scale, bias, epsilon=1e-5))

    def _added(self, state: str, given: str, name: str) -> str:
        product = self._product(given, self._weight(f"{name}.weight"))
        return str(self.node("Add", state, self.node("Add", product, self._weight(f"{name}.bias"))))

    def _product(self, given: str, matrix: Floats) -> str:
        """Multiply by a matrix of outputs × inputs, in 8 bits with a scale per frame and output."""
        if self._products == "float32":
            return str(self.node("MatMul", given, matrix.T))
        steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(127)
        zero = np.array(128 * (self._products == "uint8"), self._products)
        whole = (np.rint(matrix.T / steps) + zero).astype(self._products)
        reach = self.node("ReduceMax", self.node("Abs", given), axes=[2])
        reach = self.node("Max", reach, np.float32(1e-12))
        step, middle = np.float32(1 / 127), np.uint8(128)
        scaled = self.node("Mul", given, self.node("Reciprocal", reach))
        rounded = self.node("QuantizeLinear", scaled, step, middle)
        product = self.node(
            "MatMulIntegerToFloat", rounded, whole, step, steps, middle, zero, domain=_RUNTIME
        )
        return str(self.node("Mul", product, reach))

    def _tensor(self, values: Any) -> str:
        array, name = np.asarray(values), f"tensor_{len(self.tensors)}"
        if array.size <= _INLINE:
            self.tensors.append(onnx.numpy_helper.from_array(array, name))
            return name
        self._data.write(bytes(-self._data.tell() % _ALIGNMENT))
        place = {"location": _DATA, "offset": self._data.tell(), "length": array.nbytes}
        self._data.write(array.tobytes())
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
            external_data=[
                onnx.StringStringEntryProto(key=k, value=str(v)) for k, v in place.items()
            ],
        )
        self.tensors.append(tensor)
        return name
