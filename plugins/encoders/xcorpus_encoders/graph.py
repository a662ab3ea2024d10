"""Writes an encoder as an ONNX graph, from its weights alone.

The inputs are `frames` (1 × frames × values), from the network's front end, and `weights`
(1 × 1 × the states' frames). The output is each wanted state's weighted sum over frames, joined.
"""

import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper

from xcorpus import Floats, Workers
from xcorpus_encoders.network import Network
from xcorpus_encoders.runtime import GRAPH, Products
from xcorpus_encoders.weights import Weights

_DATA = "encoder.data"
_ALIGNMENT = 65_536  # bytes, so that weights can be mapped into memory on any system
_INLINE = 1024  # values; shapes and axes must be in the graph itself
_RUNTIME = "com.microsoft"

_Shapes = dict[str, list[Any]]


def write_graph(
    folder: Path, network: Network, states: Sequence[int], products: Products, workers: Workers
) -> None:
    """Write the graph and its data. Only as many layers are added as the `states` need."""
    with (folder / _DATA).open("wb") as data:
        graph = Graph(data)
        graph.name("sums", graph.encode(network, states, products, "frames", "weights", workers))
    inputs: _Shapes = {"frames": [1, "given", "values"], "weights": [1, 1, "count"]}
    model = graph.model(inputs, {"sums": [1, 1, None]})
    (folder / GRAPH).write_bytes(model.SerializeToString())


class Graph:
    """Collects nodes, whose outputs are known by their names. `weight` gives a tensor by its name.

    Large tensors go straight to the `data` file if there is one, which spares memory.
    """

    weight: Callable[[str], Floats]

    def __init__(self, data: BinaryIO | None = None) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._data, self._numbers = data, itertools.count()

    def encode(
        self,
        network: Network,
        states: Sequence[int],
        products: Products,
        frames: str,
        weights: str,
        workers: Workers,
    ) -> str:
        """Add a network's layers, and give its states' weighted sums over frames, joined."""
        depth, task = max(states), f"Preparing {network.title}"
        self.weight = Weights(network.checkpoint, network.parts(depth), workers.progress)
        self._products, self._frame_weights = products, weights
        each, sums = network.states(self, frames), []
        for number in workers.track(range(depth + 1), depth + 1, task):
            state = next(each)
            if number in states:
                sums.append(self.node("MatMul", weights, state))
        return str(self.node("Concat", *sums, axis=2))

    def model(self, inputs: _Shapes, outputs: _Shapes) -> onnx.ModelProto:
        """Give all nodes as a model, whose inputs and outputs are float32 of these shapes."""
        given, made = (
            [helper.make_tensor_value_info(k, TensorProto.FLOAT, v) for k, v in shapes.items()]
            for shapes in (inputs, outputs)
        )
        return helper.make_model(
            helper.make_graph(self.nodes, "xcorpus", given, made, self.tensors),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
            ir_version=8,
        )

    def name(self, name: str, value: str) -> None:
        """Give a value the name that it has as an output."""
        self.nodes.append(helper.make_node("Identity", [value], [name]))

    def node(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Add an ONNX operator. An input is a name or a constant. Give its output, or a list."""
        names = [f"{operator}_{next(self._numbers)}" for _ in range(outputs)]
        given = [each if isinstance(each, str) else self._tensor(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, given, names, **attributes))
        return names if outputs > 1 else names[0]

    def repeated(self, times: str, step: Callable[[str], str]) -> str:
        """Add a loop. `step` adds its nodes, given the round's number. Stack what they give."""
        outer, self.nodes = self.nodes, []
        number, going = (f"{word}_{next(self._numbers)}" for word in ("round", "going"))
        made, info = step(number), helper.make_tensor_value_info
        inputs = [info(number, TensorProto.INT64, []), info(going, TensorProto.BOOL, [])]
        still = info(self.node("Identity", going), TensorProto.BOOL, [])
        body = helper.make_graph(
            self.nodes, number, inputs, [still, info(made, TensorProto.FLOAT, None)]
        )
        self.nodes = outer
        return str(self.node("Loop", times, np.True_, body=body))

    def mel_powers(self, signal: str, transform: Any, step: int, filters: Floats) -> str:
        """Give frames × bands. The complex `transform`, as samples × bins, is a frame's spectrum.

        In float32, its rounding would drown the faint bands.
        """
        last = self.node("Sub", self.node("Size", signal), len(transform) - 1)
        starts = self.node("Unsqueeze", self.node("Range", 0, last, step), [1])
        frames = self.node("Gather", signal, self.node("Add", starts, np.arange(len(transform))))
        frames = self.node("Cast", frames, to=TensorProto.DOUBLE)
        parts = self.node("MatMul", frames, np.hstack([transform.real, transform.imag]))
        parts = self.node("Cast", parts, to=TensorProto.FLOAT)
        return str(self.node("MatMul", self.node("Mul", parts, parts), np.vstack([filters] * 2)))

    def fused(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add one of ONNX Runtime's own operators."""
        return str(self.node(operator, *inputs, domain=_RUNTIME, **attributes))

    def count(self) -> str:
        """Give the number of a state's frames, as a tensor of one element."""
        return str(self.node("Shape", self._frame_weights, start=2))

    def norm(self, state: str, name: str) -> str:
        """Add the layer normalisation of this name."""
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return str(self.node("LayerNormalization", state, scale, bias, epsilon=1e-5))

    def product(self, given: str, matrix: Floats, bias: Floats | None = None) -> str:
        """Multiply by a matrix of outputs × inputs, and add a bias.

        In 8 bits, there is a scale for each output, and one for the whole window.
        """
        bias = np.zeros(len(matrix), np.float32) if bias is None else bias
        if self._products == "float32":
            return str(self.node("Add", self.node("MatMul", given, matrix.T), bias))
        return self.fused("DynamicQuantizeMatMul", given, *self._rounded(matrix), bias)

    def product_by_frame(self, given: str, matrix: Floats) -> str:
        """Multiply with a scale for each frame. It is slower, and withstands outlying frames."""
        if self._products == "float32":
            return str(self.node("MatMul", given, matrix.T))
        whole, steps, zero = self._rounded(matrix)
        reach = self.node("ReduceMax", self.node("Abs", given), axes=[2])
        reach = self.node("Max", reach, np.float32(1e-12))
        step, middle = np.float32(1 / 127), np.uint8(128)
        scaled = self.node("Mul", given, self.node("Reciprocal", reach))
        rounded = self.node("QuantizeLinear", scaled, step, middle)
        product = self.fused("MatMulIntegerToFloat", rounded, whole, step, steps, middle, zero)
        return str(self.node("Mul", product, reach))

    def _rounded(self, matrix: Floats) -> tuple[Any, Floats, Any]:
        """Give inputs × outputs in bytes, each output's step, and the byte that stands for 0."""
        steps = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(127)
        zero = np.array(128 * (self._products == "uint8"), self._products)
        return (np.rint(matrix.T / steps) + zero).astype(self._products), steps, zero

    def _tensor(self, values: Any) -> str:
        array, name = np.asarray(values), f"tensor_{len(self.tensors)}"
        if self._data is None or array.size <= _INLINE:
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
        )
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors.append(tensor)
        return name
