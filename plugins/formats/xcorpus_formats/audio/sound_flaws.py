"""What a microphone or a line has done to a clip: clipping, and a narrow band."""

import numpy as np

from xcorpus import SAMPLE_RATE, Flaw, Floats

MOST_CLIPPED = 0.005
"""The share of samples that may sit at a limit."""

STEEPEST_DROP = 35.0
"""Decibels by which the band from 4.5 to 7.5 kHz may lie below that from 2 to 3.5 kHz."""


def flaws_of(channel: Floats, rate: int, power: Floats) -> list[Flaw]:
    """Check the channel that was decoded, at its own rate, and its speech's spectrum."""
    flaws = []
    if (share := clipped_share(channel)) > MOST_CLIPPED:
        flaws.append(Flaw("clipped", f"clipping in {share:.1%} of the samples", "are clipped"))
    if rate < SAMPLE_RATE or upper_band_drop(power) > STEEPEST_DROP:
        band = f"the band above {rate / 2000 if rate < SAMPLE_RATE else 4:g} kHz"
        flaws.append(Flaw("narrow band", f"at {rate} Hz, {band} is missing", f"lack {band}"))
    return flaws


def clipped_share(samples: Floats) -> float:
    """Give the share of samples at full scale, or in a flat top at the clip's own extremes."""
    lowest, highest = samples.min(), samples.max()
    rows = np.flatnonzero((samples >= min(highest, 0.999)) | (samples <= max(lowest, -0.999)))
    if len(rows) < 3 and max(highest, -lowest) < 0.999:  # the usual case
        return 0.0
    values = samples[rows]
    at_limit = np.abs(values) >= 0.999
    flat = (
        (rows[2:] - rows[:-2] == 2) & (values[:-2] == values[1:-1]) & (values[2:] == values[1:-1])
    )
    flat &= values[1:-1] != 0  # padding, in a clip whose offset keeps it to one side of zero
    for shift in range(3):
        at_limit[shift : shift + len(flat)] |= flat
    return float(at_limit.sum() / len(samples))


def upper_band_drop(power: Floats) -> float:
    """Give the decibels by which the mean spectrum falls from 2–3.5 kHz to 4.5–7.5 kHz."""
    step = SAMPLE_RATE // 2 // (len(power) - 1)
    lower, upper = (
        float(power[low // step : high // step].mean()) + 1e-30
        for low, high in ((2000, 3500), (4500, 7500))
    )
    return float(10 * np.log10(lower / upper))
