"""The shape of each 20 ms frame's power spectrum, over its 256 bins above 0 Hz."""

import numpy as np

from xcorpus import Doubles, Floats
from xcorpus_acoustics.descriptors.auditory import BANDS, MEL_BANK
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.filter_bank import apply_bank
from xcorpus_acoustics.dsp.frames import checked_signal, frame_count
from xcorpus_acoustics.dsp.logarithm import log_magnitudes
from xcorpus_acoustics.dsp.spectrum import FREQUENCIES, power_spectra

SHAPES = (
    *("band_250_650", "band_1000_4000", "rolloff25", "rolloff50", "rolloff75", "rolloff90"),
    *("flux", "entropy", "variance", "skewness", "kurtosis", "slope", "sharpness", "harmonicity"),
)
"""The rows of the shape that `mel_spectrum_and_shape` returns."""

_FLUX = SHAPES.index("flux")
_ROLLOFFS = (0.25, 0.5, 0.75, 0.9)
_SILENT = np.float32(1e-30)


def _sharpness_weights(hertz: Doubles) -> Doubles:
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
    return np.array(weights, np.float32)


_WEIGHTS = _linear_weights()
_HERTZ = FREQUENCIES[1:].astype(np.float32)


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
    shape = np.zeros((len(SHAPES), frame_count(signal)), np.float32)
    for block, power in power_spectra(signal):
        mel[:, block] = apply_bank(MEL_BANK, power)
        first_flux = shape[_FLUX, block.start]  # only the run before knew the frame before
        shape[:, block] = _shape(power[1:])
        shape[_FLUX, block.start] = first_flux
    return mel, shape


def _shape(power: Floats) -> Floats:
    """Describe bins × frames of power, which is overwritten."""
    out = np.zeros((len(SHAPES), power.shape[1]), np.float32)
    total, first_moment, out[0], out[1], out[11], sharpness = apply_bank(_WEIGHTS, power)
    inverse = (total > _SILENT) / np.maximum(total, _SILENT)
    out[12] = sharpness * inverse
    _harmonicity(power, out[13])
    _flux(power, out[_FLUX])
    shares = power
    _to_shares(shares, inverse)
    _rolloffs(shares, _HERTZ[0], out[2:6])
    _central_moments(shares, _HERTZ, first_moment * inverse, out[8:11])
    _entropy(shares, log_magnitudes(shares), out[7])
    return out


@kernel
def _to_shares(power: Floats, inverse: Floats) -> None:
    for k in range(len(power)):
        for t in range(len(inverse)):
            power[k, t] *= inverse[t]


@kernel
def _entropy(shares: Floats, logs: Floats, out: Floats) -> None:
    for k in range(len(shares)):
        for t in range(len(out)):
            out[t] -= shares[k, t] * logs[k, t]
    for t in range(len(out)):
        out[t] /= np.log(2)


@kernel
def _rolloffs(shares: Floats, spacing: float, out: Floats) -> None:
    """Count the bins that fall short of each share. In silence none does."""
    width = shares.shape[1]
    sums = np.zeros(width, np.float32)
    for k in range(len(shares)):
        for t in range(width):
            sums[t] += shares[k, t]
        for i in range(len(_ROLLOFFS)):
            share = np.float32(_ROLLOFFS[i])
            for t in range(width):
                out[i, t] += np.float32(sums[t] < share)
    for i in range(len(_ROLLOFFS)):
        for t in range(width):
            out[i, t] = (out[i, t] + 1) * spacing if sums[t] > 0 else spacing


@kernel
def _flux(power: Floats, out: Floats) -> None:
    magnitudes, sums = np.empty(len(out) + 1, np.float32), np.zeros(len(out), np.float32)
    for k in range(len(power)):
        magnitudes[0] = np.sqrt(power[k, 0])
        for t in range(len(out)):
            magnitudes[t + 1] = np.sqrt(power[k, t])
        for t in range(len(out)):
            change = magnitudes[t + 1] - magnitudes[t]
            sums[t] += change * change
    for t in range(len(out)):
        out[t] = np.sqrt(sums[t] / len(power))


@kernel
def _central_moments(shares: Floats, hertz: Floats, centroids: Floats, out: Floats) -> None:
    second, third, fourth = out[0], out[1], out[2]
    for k in range(len(shares)):
        frequency = hertz[k]
        for t in range(len(centroids)):
            d = frequency - centroids[t]
            weighted = shares[k, t] * d * d
            second[t] += weighted
            third[t] += weighted * d
            fourth[t] += weighted * d * d
    for t in range(len(centroids)):
        third[t] = third[t] / (second[t] * np.sqrt(second[t])) if second[t] > 1e-6 else 0
        fourth[t] = fourth[t] / (second[t] * second[t]) if second[t] > 1e-6 else 0


@kernel
def _harmonicity(power: Floats, out: Floats) -> None:
    """An extreme is a bin above, or below, the two on each side."""
    latest = np.full(len(out), -1, np.float32)
    for k in range(len(power) - 4):
        for t in range(len(out)):
            a, b, c = power[k, t], power[k + 1, t], power[k + 2, t]
            d, e, last = power[k + 3, t], power[k + 4, t], latest[t]
            extreme = (c > max(max(a, b), max(d, e))) | (c < min(min(a, b), min(d, e)))
            out[t] += abs(c - last) * np.float32(extreme & (last >= 0))
            latest[t] = c if extreme else last
    for t in range(len(out)):
        out[t] /= 2 * len(power)
