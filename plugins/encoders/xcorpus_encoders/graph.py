"""Writes an encoder as an ONNX graph, from its weights alone.

The inputs are `frames` (1 × frames × values), from the network's front end, and `weights`
(1 × 1 × the states' frames). The output is each wanted state's weighted sum over frames, joined.
"""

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


def write_graph(
    folder: Path, network: Network, states: Sequence[int], products: Products, workers: Workers
) -> None:
    """Write the graph and its data. Only as many layers are added as the `states` need."""
    depth, task = max(states), f"Preparing {network.title}, once"
    weight = Weights(network.checkpoint, network.parts(depth), workers.progress)
    with (folder / _DATA).open("wb") as data:
        graph = Graph(data, weight, products)
        each, sums = network.states(graph, "frames"), []
        for number in workers.track(range(depth + 1), depth + 1, task):
            state = next(each)
            if number in states:
                sums.append(graph.node("MatMul", "weights", state))
        graph.nodes.append(helper.make_node("Concat", sums, ["sums"], axis=2))
    shapes: dict[str, list[Any]] = {"frames": [1, "given", "values"], "weights": [1, 1, "count"]}
    inputs = [helper.make_tensor_value_info(k, TensorProto.FLOAT, v) for k, v in shapes.items()]
    output = helper.make_tensor_value_info("sums", TensorProto.FLOAT, [1, 1, None])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.tensors),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    )
    (folder / GRAPH).write_bytes(model.SerializeToString())


class Graph:
    """Collects nodes, whose outputs are known by their names. `weight` gives a tensor by its name.

    Large tensors go straight to the data file, which spares memory.
    """

    def __init__(self, data: BinaryIO, weight: Callable[[str], Floats], products: Products) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []
        self.weight, self._data, self._products = weight, data, products

    def node(self, operator: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """Add an ONNX operator. An input is a name or a constant. Give its output, or a list."""
        names = [f"{operator}_{len(self.nodes)}_{at}" for at in range(outputs)]
        given = [each if isinstance(each, str) else self._tensor(each) for each in inputs]
        self.nodes.append(helper.make_node(operator, given, names, **attributes))
        return names if outputs > 1 else names[0]

    def fused(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add one of ONNX Runtime's own operators."""
        return str(self.node(operator, *inputs, domain=_RUNTIME, **attributes))

    def count(self) -> str:
        """Give the number of a state's frames, as a tensor of one element."""
        return str(self.node("Shape", "weights", start=2))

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
        )
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors.append(tensor)
        return name
