"""Functionals: statistics that turn a contour of any length into one number.

Each module here holds a family that shares its passes over the data. It lists their `NAMES`, and
its `compute(rows, lengths, out)` writes them for the first `lengths[r]` frames of each row `r` into
`out[r]`, which starts as zeros. A functional that is undefined for a contour stays zero.
"""

from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

import numpy as np

from xcorpus import Floats, Rows, XcError
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.contours import as_rows
from xcorpus_acoustics.dsp.frames import is_finite

_FAMILIES = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]

FUNCTIONALS: tuple[str, ...] = tuple(name for family in _FAMILIES for name in family.NAMES)
"""The names that `summarize` takes."""


def summarize(contours: Floats, functionals: Sequence[str], *, skip_zeros: bool = False) -> Floats:
    """Turn contours × frames into contours × functionals, or one contour into a vector.

    With `skip_zeros`, a contour's zeros are cut out and the rest is joined up.
    """
    families, columns = _plan(tuple(functionals))
    rows = as_rows(contours)
    if not is_finite(rows):
        raise XcError("Contours must be finite. To leave frames out, set them to 0 and skip zeros.")
    lengths = np.full(len(rows), rows.shape[1], np.intp)
    if skip_zeros:
        rows = rows.copy()
        _cut_zeros(rows, lengths)
    parts = [np.zeros((len(rows), len(family.NAMES))) for family in families]
    for family, part in zip(families, parts, strict=True):
        family.compute(rows, lengths, part)
    table = np.concatenate(parts, axis=1, dtype=np.float32).take(columns, axis=1)
    return table if np.ndim(contours) > 1 else table[0]


@lru_cache
def _plan(functionals: tuple[str, ...]) -> tuple[list[ModuleType], Rows]:
    """Find the families to compute, and where the functionals stand among their results."""
    if not functionals or not set(functionals) <= set(FUNCTIONALS):
        unknown = sorted(set(functionals) - set(FUNCTIONALS))
        raise XcError(f"Unknown functionals {unknown}. Choose from: {', '.join(FUNCTIONALS)}.")
    families = [family for family in _FAMILIES if set(family.NAMES) & set(functionals)]
    computed = [name for family in families for name in family.NAMES]
    return families, np.array([computed.index(name) for name in functionals])


@kernel
def _cut_zeros(rows: Floats, lengths: Rows) -> None:
    for r in range(len(rows)):
        x, kept = rows[r], 0
        for t in range(len(x)):
            value, x[t] = x[t], 0
            x[kept] = value
            kept += value != 0
        lengths[r] = kept
