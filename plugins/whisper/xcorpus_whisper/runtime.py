"""ONNX Runtime, and the form of 8-bit products that is right on this processor."""

import functools
import os
from pathlib import Path
from typing import Any, Literal

import numpy as np

Products = Literal["float32", "int8", "uint8"]
"""How weights are held. The 8-bit forms give the same sums; `int8` is faster where it is safe."""

GRAPH = "encoder.onnx"

# One MatMulInteger of the inputs `a` and `b`, as ONNX. Importing `onnx` to make it takes 0.2 s.
_PROBE = bytes.fromhex(
    "08083a3e0a180a01610a0162120163220d4d61744d756c496e74656765721201705a090a01611204"
    "0a0208025a090a016212040a02080362090a016312040a02080642040a001011"
)


def session(graph: Path | bytes) -> Any:
    """Load a graph to run on one thread: processes are the unit of parallel work."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or its builds report to their maker
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.enable_mem_pattern = False  # it would plan the memory anew for each length of clip
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


@functools.cache
def safe_products() -> Products:
    """Try the largest products of unsigned and signed bytes, and say which form to use.

    On x86 without VNNI, ONNX Runtime adds two such products in 16 bits, where they saturate.
    Unsigned weights never do.
    """
    a, b = np.full((16, 64), 255, np.uint8), np.full((64, 16), 127, np.int8)
    (sums,) = session(_PROBE).run(None, {"a": a, "b": b})
    return "int8" if (sums == 64 * 255 * 127).all() else "uint8"
