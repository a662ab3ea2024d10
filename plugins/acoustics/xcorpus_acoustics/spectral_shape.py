"""The shape of each 20 ms frame's power spectrum, over its 256 bins above 0 Hz."""

import numpy as np
from numpy.typing import NDArray

from xcorpus import Floats
from xcorpus_acoustics.auditory import BANDS, band_powers
from xcorpus_acoustics.compilation import kernel
from xcorpus_acoustics.frames import checked_signal, frame_count
from xcorpus_acoustics.spectrum import FREQUENCIES, power_spectra

SHAPES = (
    *("band_250_650", "band_1000_4000", "rolloff25", "rolloff50", "rolloff75", "rolloff90"),
    *("flux", "entropy", "variance", "skewness", "kurtosis", "slope", "sharpness", "harmonicity"),
)
"""The rows of the shape that `mel_spectrum_and_shape` returns."""

_ROLLOFFS = (0.25, 0.5, 0.75, 0.9)
_SILENT = np.float32(1e-30)


def _sharpness_weights(hertz: NDArray[np.float64]) -> NDArray[np.float64]:
    """Zwicker's sharpness is the centroid on the Bark scale (Traunmüller's), raised above 16."""
    bark = 26.81 * hertz / (1960 + hertz) - 0.53
    bark += 0.15 * np.maximum(2 - bark, 0) + 0.22 * np.maximum(bark - 20.1, 0)
    return np.asarray(0.11 * bark * (1 + (np.maximum(bark - 16, 0) / 4) ** np.log2(3)))


def _linear_weights() -> Floats:
    """Weights on the bins that give total power, first moment, two bands, slope and sharpness."""
    f = FREQUENCIES[1:]
    low = (f >= 250) * np.clip((650 - f) / f[0], 0, 1) / len(f)
    high = ((f >= 1000) & (f <= 4000)) / len(f)
    slope = len(f) * (f - f.mean()) / ((f - f.mean()) ** 2).sum()
    weights = [np.ones_like(f), f, low, high, slope, _sharpness_weights(f)]
    return np.pad(weights, ((0, 0), (1, 0))).astype(np.float32)


_WEIGHTS = _linear_weights()
_HERTZ = FREQUENCIES.astype(np.float32)


def mel_spectrum_and_shape(signal: Floats) -> tuple[Floats, Floats]:
    """Give `mel_spectrum(signal)` and, from the same FFTs, `SHAPES` × frames.

    With P the power, f the frequency in Hz and p = P / ΣP:

    - bands: ΣP within the band, over 256
    - roll-offs: the first f up to which p sums to that share
    - flux: the RMS change of √P since the frame before
    - entropy: -Σ p log₂ p
    - variance, skewness, kurtosis: of f under p
    - slope: of the least-squares line through P over f, times 256
    - sharpness: Zwicker's, in acum
    - harmonicity: the summed steps of P from each local extreme to the next, over 512
    """
    signal = checked_signal(signal)
    mel = np.empty((BANDS, frame_count(signal)), np.float32)
    shape = np.empty((len(SHAPES), frame_count(signal)), np.float32)
    before = None
    for block, power in power_spectra(signal):
        mel[:, block] = band_powers(power)
        shape[:, block] = _shape(power, power[0] if before is None else before)
        before = power[-1]
    return mel, shape


def _shape(power: Floats, before: Floats) -> Floats:
    out = np.empty((len(SHAPES), len(power)), np.float32)
    total, first_moment, out[0], out[1], out[11], sharpness = _WEIGHTS @ power.T
    inverse = (total > _SILENT) / np.maximum(total, _SILENT)
    shares = power * inverse[:, None]
    shares[:, 0] = 0
    _rolloffs(shares, _HERTZ, out[2:6])
    _flux(np.sqrt(power), np.sqrt(before), out[6])
    out[7] = -np.vecdot(shares, np.log2(shares + _SILENT))
    _central_moments(shares, _HERTZ, first_moment * inverse, out[8:11])
    out[12] = sharpness * inverse
    _harmonicity(power, out[13])
    return out


@kernel
def _rolloffs(shares: Floats, hertz: Floats, out: Floats) -> None:
    for t in range(len(shares)):
        p, k, below = shares[t], 1, np.float32(0)
        for i in range(len(_ROLLOFFS)):
            while k + 4 < len(p):  # four bins at a time, since one sum must wait for the last
                ahead = below + ((p[k] + p[k + 1]) + (p[k + 2] + p[k + 3]))
                if ahead >= _ROLLOFFS[i]:
                    break
                k, below = k + 4, ahead
            while k + 1 < len(p) and below + p[k] < _ROLLOFFS[i]:
                k, below = k + 1, below + p[k]
            out[i, t] = hertz[k] if below + p[k] > 0 else hertz[1]


@kernel
def _flux(magnitudes: Floats, before: Floats, out: Floats) -> None:
    for t in range(len(magnitudes)):
        new, old = magnitudes[t], magnitudes[t - 1] if t else before
        total = np.float32(0)
        for k in range(len(new) - 1):
            total += (new[k + 1] - old[k + 1]) * (new[k + 1] - old[k + 1])
        out[t] = np.sqrt(total / (len(new) - 1))


@kernel
def _central_moments(shares: Floats, hertz: Floats, centroids: Floats, out: Floats) -> None:
    for t in range(len(shares)):
        p, centroid = shares[t], centroids[t]
        second = third = fourth = np.float32(0)
        for k in range(len(p) - 1):
            d = hertz[k + 1] - centroid
            weighted = p[k + 1] * d * d
            second += weighted
            third += weighted * d
            fourth += weighted * d * d
        out[0, t] = second
        out[1, t] = third / (second * np.sqrt(second)) if second > 1e-6 else 0
        out[2, t] = fourth / (second * second) if second > 1e-6 else 0


@kernel
def _harmonicity(power: Floats, out: Floats) -> None:
    """An extreme is a bin above, or below, the two on each side."""
    inner = power.shape[1] - 5
    extreme = np.empty(inner, np.uint8)
    values = np.empty(inner + 1, np.float32)
    for t in range(len(power)):
        p = power[t]
        for k in range(inner):
            a, b, c, d, e = p[k + 1], p[k + 2], p[k + 3], p[k + 4], p[k + 5]
            extreme[k] = ((c > a) & (c > b) & (c > d) & (c > e)) | (
                (c < a) & (c < b) & (c < d) & (c < e)
            )
        count = np.uint64(0)
        for k in range(inner):
            values[count] = p[k + 3]
            count += np.uint64(extreme[k])
        total = np.float32(0)
        for k in range(np.int64(count) - 1):
            total += abs(values[k + 1] - values[k])
        out[t] = total / (2 * (len(p) - 1))
