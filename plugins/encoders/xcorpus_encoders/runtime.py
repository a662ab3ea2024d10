"""The form of 8-bit products that is right on this processor."""

import functools
from typing import Literal

import numpy as np

from xcorpus_acoustics import onnx_session

Products = Literal["float32", "int8", "uint8"]
"""How weights are held. The 8-bit forms give the same sums; `int8` is faster where it is safe."""

GRAPH = "encoder.onnx"

# One MatMulInteger of the inputs `a` and `b`, as ONNX. Importing `onnx` to make it takes 0.2 s.
_PROBE = bytes.fromhex(
    "08083a3e0a180a01610a0162120163220d4d61744d756c496e74656765721201705a090a01611204"
    "0a0208025a090a016212040a02080362090a016312040a02080642040a001011"
)


@functools.cache
def safe_products() -> Products:
    """Try the largest products of unsigned and signed bytes, and say which form to use.

    On x86 without VNNI, ONNX Runtime adds two such products in 16 bits, where they saturate.
    Unsigned weights never do.
    """
    a, b = np.full((16, 64), 255, np.uint8), np.full((64, 16), 127, np.int8)
    (sums,) = onnx_session(_PROBE).run(None, {"a": a, "b": b})
    return "int8" if (sums == 64 * 255 * 127).all() else "uint8"
