"""How loops are compiled.

numba notices edits only in a cached kernel's own file, so a kernel calls no kernel and reads no
constant from another file. It compiles again for every new array type, so kernels are handed only
writable, C-contiguous arrays. Kernels do without `argmax`, `max` and the like of whole arrays:
loading one that uses them imports `scipy.linalg`, which takes as long as 50 clips.
"""

import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

from xcorpus import Floats

Function = TypeVar("Function", bound=Callable[..., Any])

_Cache: Any = FunctionCache
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz", "nnan"},  # lets sums and extremes use SIMD
    "no_cfunc_wrapper": True,
}


class _LoadingAlone(_Cache):  # type: ignore[misc]
    """Loads machine code without the compiler, whose set-up takes longer than 100 clips do.

    Loops over numbers need only numba's allocator.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except (AttributeError, TypeError, OSError):  # numba has changed, or the disk has a fault
            return super().load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the machine code on disk if there is a place."""
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        _warn_of_no_cache()
        return cast(Function, numba.njit(**_OPTIONS)(function))
    if function.__module__.startswith("xcorpus_acoustics."):  # others may need more of numba
        compiled._cache = _LoadingAlone(function)
    return cast(Function, compiled)


def kernel_layout(array: Floats) -> Floats:
    """Give `array` itself if kernels take it as it is, and otherwise a copy that they take."""
    if array.dtype == np.float32 and array.flags.carray:
        return array
    return np.array(array, np.float32, order="C")


@cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "Neither the package's folder nor the home folder is writable, so xcorpus's loops "
        "are compiled again in every process. Set NUMBA_CACHE_DIR to a writable folder.",
        stacklevel=1,
    )
