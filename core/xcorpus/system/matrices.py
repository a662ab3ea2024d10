"""Large matrices live in unnamed files, so that only the one in use takes memory."""

import mmap
import os
import tempfile
import weakref
from typing import Any

import numpy as np

from xcorpus.errors import XcError
from xcorpus.system.folders import cache_folder

LARGEST_IN_MEMORY = 2**31  # bytes
_BLOCK = 2**24  # bytes that are copied at once
_mapped: "weakref.WeakSet[mmap.mmap]" = weakref.WeakSet()


def new_matrix(rows: int, columns: int) -> Any:
    """Give zeros in float32. Many are mapped from a file in the cache's folder."""
    if (size := 4 * rows * columns) <= LARGEST_IN_MEMORY or not hasattr(os, "posix_fallocate"):
        return np.zeros((rows, columns), np.float32)
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=cache_folder()) as file:
            os.posix_fallocate(file.fileno(), 0, size)  # a full disk would later kill the process
            _mapped.add(memory := mmap.mmap(file.fileno(), size))
    except OSError as error:
        raise XcError(f"{size >> 20} MB of features need room in $XC_CACHE: {error}.") from error
    return np.ndarray((rows, columns), np.float32, memory)


def gathered(matrix: Any, rows: Any) -> Any:
    """Copy rows into a `new_matrix`, and give back the memory of all that are mapped."""
    copy, step = new_matrix(len(rows), matrix.shape[1]), _BLOCK // (4 * matrix.shape[1]) + 1
    for at in range(0, len(rows), step):
        copy[at : at + step] = matrix[rows[at : at + step]]
        for memory in list(_mapped):
            memory.madvise(mmap.MADV_DONTNEED)
    return copy


def stacked(matrices: list[Any]) -> Any:
    """Put matrices below each other in a `new_matrix`. A single one is given back as it is."""
    shape = sum(map(len, matrices)), matrices[0].shape[1]
    return np.concatenate(matrices, out=new_matrix(*shape)) if matrices[1:] else matrices[0]
