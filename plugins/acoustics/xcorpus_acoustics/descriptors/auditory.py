"""Descriptors of the 26 mel bands: auditory spectrum, loudness, RASTA and MFCC."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from xcorpus import Doubles, Floats, XcError
from xcorpus_acoustics.dsp.compilation import kernel
from xcorpus_acoustics.dsp.filter_bank import apply_bank
from xcorpus_acoustics.dsp.frames import checked_signal, frame_count
from xcorpus_acoustics.dsp.spectrum import FREQUENCIES, power_spectra

BANDS = 26

_COMPRESSION = np.float32(0.33)
_FLOOR = np.float32(32767.0**-2)  # one step of 16-bit audio, as in HTK
_LIFTER = 22


def _mel(hertz: ArrayLike) -> Doubles:
    return 1127 * np.log1p(np.asarray(hertz, np.float64) / 700)


def _triangles(edges: Doubles) -> Floats:
    bank = [np.interp(_mel(FREQUENCIES), edges[b : b + 3], [0, 1, 0]) for b in range(BANDS)]
    return np.where(np.arange(len(FREQUENCIES)) >= 2, bank, 0).astype(np.float32)  # as in HTK


def _equal_loudness(mel: Doubles) -> Floats:
    """Hermansky's (1990) curve, with the scale and the fall above 5 kHz seen in openSMILE."""
    w = 2 * np.pi * 700 * np.expm1(mel / 1127)
    curve = (w**2 + 56.8e6) * w**4 / ((w**2 + 6.3e6) ** 2 * (w**2 + 0.38e9))
    return np.asarray(curve * 1e32 / (w**7 + 1.7e31), np.float32)[:, None]


_EDGES = np.linspace(_mel(20), _mel(8000), BANDS + 2)
MEL_BANK = _triangles(_EDGES)
_EQUAL_LOUDNESS = _equal_loudness(_EDGES[1:-1])


def mel_spectrum(signal: Floats) -> Floats:
    """Power in 26 triangular mel bands from 20 to 8,000 Hz, as bands × frames of 20 ms."""
    signal = checked_signal(signal)
    mel = np.empty((BANDS, frame_count(signal)), np.float32)
    for block, power in power_spectra(signal):
        mel[:, block] = apply_bank(MEL_BANK, power)
    return mel


def auditory_spectrum(mel: Floats) -> Floats:
    """(Equal-loudness weight × power)^0.33 of a `mel_spectrum` (Hermansky 1990)."""
    return _compress(_log(mel))


def loudness(signal: Floats) -> Floats:
    """The mean of the auditory spectrum over its bands, for each frame of 20 ms."""
    return np.asarray(auditory_spectrum(mel_spectrum(signal)).mean(axis=0))


def rasta_spectrum(mel: Floats) -> Floats:
    """The auditory spectrum after a band-pass along each band's log power.

    The filter (Hermansky and Morgan 1994) removes what is constant, such as the channel:
    y[t] = 0.2002 (x[t] - x[t-4]) + 0.0996 (x[t-1] - x[t-3]) + 0.9372 y[t-1], and 0 before frame 5.
    """
    return _compress(_rasta_filter(_log(mel)))


def mfcc(mel: Floats, count: int) -> Floats:
    """Cepstral coefficients 1 to `count` × frames: HTK's DCT of log power, with lifter 22."""
    return _cepstrum(_log(mel), count)


def auditory_rasta_and_mfcc(mel: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """Give `auditory_spectrum`, `rasta_spectrum` and `mfcc` from one logarithm."""
    logs = _log(mel)
    return _compress(logs), _compress(_rasta_filter(logs)), _cepstrum(logs, count)


def _cepstrum(logs: Floats, count: int) -> Floats:
    # Subtracting a band changes no coefficient, and makes those of silence exactly zero.
    return apply_bank(_liftered_cosines(count), logs - logs[0])


@cache
def _liftered_cosines(count: int) -> Floats:
    order = np.arange(1, count + 1)[:, None]
    cosines = np.sqrt(2 / BANDS) * np.cos(np.pi * order * (np.arange(BANDS) + 0.5) / BANDS)
    lifter = 1 + _LIFTER / 2 * np.sin(np.pi * order / _LIFTER)
    return np.asarray(lifter * cosines, np.float32)


def _log(mel: Floats) -> Floats:
    if mel.ndim != 2 or len(mel) != BANDS:
        raise XcError(f"Expected a mel_spectrum, {BANDS} bands × frames, not shape {mel.shape}.")
    return np.asarray(np.log(np.maximum(mel, _FLOOR), order="C", dtype=np.float32))


def _compress(log_power: Floats) -> Floats:
    return np.asarray(np.exp(_COMPRESSION * (log_power + np.log(_EQUAL_LOUDNESS))))


@kernel
def _rasta_filter(bands: Floats) -> Floats:
    out = np.zeros(bands.shape, np.float32)
    for b in range(len(bands)):
        x, y = bands[b], 0.0
        for t in range(5, len(x)):
            y = 0.200206 * (x[t] - x[t - 4]) + 0.099578 * (x[t - 1] - x[t - 3]) + 0.937209 * y
            out[b, t] = y
    return out
