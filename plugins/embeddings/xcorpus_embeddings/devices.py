"""Where a model runs, and how many copies of it fit."""

import os
import platform
from typing import Any

import torch
from torch import Tensor, nn

import xcorpus
from xcorpus_encoders import Checkpoint

_PROCESS_BYTES = 2**30  # PyTorch itself, and the activations of a 30 s window


def most_jobs(checkpoint: Checkpoint) -> int:
    """One process feeds a GPU. On the CPU, as many run as the free memory holds."""
    if torch.cuda.is_available():
        return 1
    weights = 4 * 12 * checkpoint.layers * checkpoint.width**2  # a layer has 12 width² floats
    copies = 2  # as read, and as packed
    return max(1, xcorpus.free_memory() // (copies * weights + _PROCESS_BYTES))


def place(network: nn.Module) -> None:
    """Move a network to the GPU if there is one, and otherwise prepare it for the CPU."""
    # oneDNN keeps a kernel for every input length that it meets, which grows by up to a gigabyte.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "16")
    backends: Any = torch.backends
    if torch.cuda.is_available():
        backends.cudnn.allow_tf32 = False  # its 10-bit fractions would show in the features
        network.to("cuda")
    elif backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64"):
        for parent in list(network.modules()):
            if type(parent).__name__ == "WavLMAttention":  # it reads its layers' weights itself
                continue
            for name, child in list(parent.named_children()):
                if isinstance(child, nn.Linear):
                    setattr(parent, name, _PackedLinear(child))


class _PackedLinear(nn.Module):  # type: ignore[misc, unused-ignore]
    """A linear layer whose weights are laid out for oneDNN once, instead of for every clip.

    These are the operators that `torch.compile` emits for inference, and they need no compiler.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight, None)
        self.bias = layer.bias

    def forward(self, frames: Tensor) -> Tensor:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(
            frames, self._weight, self.bias, "none", [], ""
        )
        return product
