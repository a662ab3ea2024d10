"""Smoothing and deltas along time. The first and last frames are repeated beyond the ends."""

import numpy as np

from xcorpus import Floats, Rows, XcError
from xcorpus_acoustics.dsp.compilation import kernel, kernel_layout


def smooth(contours: Floats, *, skip_zeros: bool = False) -> Floats:
    """Average over three frames. With `skip_zeros`, zeros stay zero and enter no average."""
    rows = as_rows(contours)
    out = np.empty_like(rows)
    (_average_nonzero if skip_zeros else _average)(rows, out)
    return out.reshape(np.shape(contours))


def deltas(contours: Floats) -> Floats:
    """The regression slope over five frames: (x[t+1] - x[t-1] + 2 (x[t+2] - x[t-2])) / 10."""
    rows = as_rows(contours)
    out = np.empty_like(rows)
    _regression_slope(rows, out)
    return out.reshape(np.shape(contours))


def fill_gaps(contours: Floats) -> Floats:
    """Draw straight lines across runs of zeros. Runs at the ends take the nearest value."""
    rows = as_rows(contours).copy()
    for row in rows:
        known = np.flatnonzero(row)
        if 0 < len(known) < len(row):
            row[:] = np.interp(np.arange(len(row)), known, row[known])
    return rows.reshape(np.shape(contours))


def as_rows(contours: Floats) -> Floats:
    """Give one contour or several the layout that kernels take: contours × frames."""
    rows = np.asarray(contours)
    if rows.ndim not in (1, 2) or not rows.size:
        raise XcError(f"Expected frames, or contours × frames, not shape {rows.shape}.")
    return kernel_layout(rows if rows.ndim == 2 else rows[None])


@kernel
def extremes(rows: Floats, lengths: Rows) -> Floats:
    """Give the least and the greatest of the first `lengths[r]` frames of each row `r`.

    They are compared as integers, since numba uses no SIMD for the extremes of floats.
    """
    out = np.empty((len(rows), 2), np.int32)
    for r in range(len(rows)):
        bits = rows[r].view(np.int32)
        low = high = _in_order(bits[0])
        for t in range(lengths[r]):
            low, high = min(low, _in_order(bits[t])), max(high, _in_order(bits[t]))
        out[r, 0], out[r, 1] = _in_order(low), _in_order(high)
    return out.view(np.float32)


@kernel
def _in_order(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer that sorts as the float does, or turn them back."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@kernel
def _average(rows: Floats, out: Floats) -> None:
    last = rows.shape[1] - 1
    for r in range(len(rows)):
        x, y = rows[r], out[r]
        for t in range(last - 1):
            y[t + 1] = (np.float64(x[t]) + x[t + 1] + x[t + 2]) / 3
        for t in range(0, last + 1, max(last, 1)):
            y[t] = (np.float64(x[max(t - 1, 0)]) + x[t] + x[min(t + 1, last)]) / 3


@kernel
def _average_nonzero(rows: Floats, out: Floats) -> None:
    last = rows.shape[1] - 1
    for r in range(len(rows)):
        x = rows[r]
        for t in range(last + 1):
            before, after = np.float64(x[max(t - 1, 0)]), np.float64(x[min(t + 1, last)])
            count = 1 + (before != 0) + (after != 0)
            out[r, t] = (before + x[t] + after) / count if x[t] != 0 else 0.0


@kernel
def _regression_slope(rows: Floats, out: Floats) -> None:
    last = rows.shape[1] - 1
    for r in range(len(rows)):
        x, y = rows[r], out[r]
        for t in range(last - 3):
            y[t + 2] = (np.float64(x[t + 3] - x[t + 1]) + 2.0 * (x[t + 4] - x[t])) * 0.1
        for edge in range(4):
            t = min(edge, last) if edge < 2 else max(last + 2 - edge, 0)
            near = x[min(t + 1, last)] - x[max(t - 1, 0)]
            far = x[min(t + 2, last)] - x[max(t - 2, 0)]
            y[t] = (np.float64(near) + 2.0 * far) * 0.1
