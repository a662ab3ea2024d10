"""Reads a Whisper encoder's weights from safetensors files, one tensor at a time."""

import json
from collections.abc import Callable
from pathlib import Path

import ml_dtypes  # noqa: F401  (it gives NumPy the bfloat16 in which some models are saved)
import numpy as np
from safetensors import SafetensorError, safe_open

from xcorpus import Floats, XcError
from xcorpus_whisper.checkpoints import Checkpoint

_WHOLE, _INDEX = "model.safetensors", "model.safetensors.index.json"


def encoder_weights(checkpoint: Checkpoint, progress: bool) -> Callable[[str], Floats]:
    """Fetch the files, and give a function from a name such as `conv1.weight` to that tensor."""
    places: dict[str, tuple[Path, str]] = {}
    try:
        for file in _files(checkpoint, progress):
            with safe_open(file, "numpy") as stored:
                keys = [key for key in stored.keys() if "encoder." in key]  # noqa: SIM118
            places |= {key.partition("encoder.")[2]: (file, key) for key in keys}
    except (SafetensorError, OSError, ValueError, KeyError) as error:
        raise XcError(
            f"Cannot load the model {checkpoint.source}: {error}. Fetch it again."
        ) from error

    def weight(name: str) -> Floats:
        if name not in places:
            raise XcError(
                f"The model {checkpoint.source} lacks its weights {name}. Use a whole copy."
            )
        file, key = places[name]
        with safe_open(file, "numpy") as stored:
            return np.asarray(stored.get_tensor(key), np.float32)

    return weight


def _files(checkpoint: Checkpoint, progress: bool) -> list[Path]:
    if whole := checkpoint.file(_WHOLE, progress):
        return [whole]
    if index := checkpoint.file(_INDEX, progress):
        shards = json.loads(index.read_bytes())["weight_map"]
        names = sorted({name for key, name in shards.items() if "encoder." in key})
        return [file for name in names if (file := checkpoint.file(name, progress))]
    raise XcError(
        f"The model {checkpoint.source} has no {_WHOLE}. Save it again with transformers' "
        "save_pretrained, or use --features embeddings, which reads PyTorch's files."
    )
