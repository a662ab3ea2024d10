"""What stands for a version in a cache's key, since an upgrade from git keeps the number."""

import functools
import importlib
from pathlib import Path

import xcorpus


@functools.cache
def code_digests(*packages: str) -> list[str | None]:
    """Hash the code and the bundled weights of these packages."""
    return [
        xcorpus.file_digest(str(file))
        for package in packages
        for file in sorted(Path(str(importlib.import_module(package).__file__)).parent.rglob("*"))
        if file.suffix in (".py", ".npz", ".onnx")
    ]
