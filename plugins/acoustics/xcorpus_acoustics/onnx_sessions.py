"""ONNX Runtime, as every feature set should start it."""

import os
from pathlib import Path
from typing import Any


def onnx_session(graph: Path | bytes) -> Any:
    """Load a graph to run on one thread of the CPU, with the library's telemetry off."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or its builds report to their maker
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.enable_mem_pattern = False  # it would plan the memory anew for each length of clip
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
