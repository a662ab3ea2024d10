"""The feature sets `egemaps`, `compare` and `opensmile-is12`, as openSMILE computes them."""

from __future__ import annotations

import functools
import re
import threading
from importlib import metadata
from typing import Any

from xcorpus import SAMPLE_RATE, FeatureExtractor, Floats, XcError, hookimpl

_RECIPE = 2  # raise it when the same openSMILE would give other values
_ONE_AT_A_TIME = threading.Lock()  # openSMILE crashes when threads share it
_CITATION = (
    "Eyben, Wöllmer and Schuller, openSMILE: The Munich Versatile and Fast Open-Source Audio "
    "Feature Extractor, ACM Multimedia 2010"
)
_VOICE_QUALITY = re.compile("jitter|shimmer|logHNR|HNR|logRelF0")
_PROSODIC = re.compile(
    "F0|voicing|loudness|equivalentSoundLevel|audspec|pcm_RMS|pcm_zcr|.*oicedSegment"
)


class _OpenSmile(FeatureExtractor):
    citation = _CITATION
    preset: str

    @property
    def version(self) -> str:  # type: ignore[override]
        _smile(self.preset)
        return f"{_RECIPE}+{metadata.version('opensmile')}"

    def names(self) -> list[str]:
        with _ONE_AT_A_TIME:
            return list(_smile(self.preset).feature_names)

    def groups(self) -> list[str]:
        return [_group(name) for name in self.names()]

    def extract(self, signal: Floats) -> Floats:
        samples = _sixteen_bits(signal)
        with _ONE_AT_A_TIME:
            values: Floats = _smile(self.preset)(samples, SAMPLE_RATE).reshape(-1)
        return values


class Egemaps(_OpenSmile):
    """openSMILE's eGeMAPS v02, 88 features. Non-commercial licence."""

    name = "egemaps"
    preset = "eGeMAPSv02"


class Compare(_OpenSmile):
    """openSMILE's ComParE 2016, 6,373 features. Non-commercial licence."""

    name = "compare"
    preset = "ComParE_2016"


class Is12(_OpenSmile):
    """openSMILE's INTERSPEECH 2012 set, 6,125 features. Non-commercial licence."""

    name = "opensmile-is12"
    preset = "IS12"


def _sixteen_bits(signal: Floats) -> Floats:
    """Round to the values that openSMILE casts to, since its cast truncates and wraps around.

    The samples of a 16-bit file all lie the same fraction of a step off those values, by the
    offset that was removed. Louder audio than they can hold is halved until it fits.
    """
    import numpy as np

    steps = signal.astype(np.float64) * 32768
    fraction = steps[0] - np.rint(steps[0])
    whole = np.rint(steps - fraction)
    if np.abs(steps - fraction - whole).max() < 0.05 and np.ptp(whole) < 65536:
        whole -= max(0, whole.max() - 32767) + min(0, whole.min() + 32768)
    else:
        halvings = np.ceil(np.log2(max(1, np.abs(steps).max() / 32767)))
        whole = np.rint(steps / 2**halvings)
    samples: Floats = (whole / 32768).astype(np.float32)
    return samples


@functools.cache
def _smile(preset: str) -> Any:
    try:
        import opensmile
    except (ImportError, OSError) as error:
        raise XcError(f"Cannot load openSMILE ({error}). Run `pip install opensmile`.") from error
    return opensmile.Smile(opensmile.FeatureSet[preset], opensmile.FeatureLevel.Functionals)


def _group(name: str) -> str:
    if _VOICE_QUALITY.match(name):
        return "voice quality"
    return "prosodic" if _PROSODIC.match(name) else "spectral"


@hookimpl
def xcorpus_features() -> list[FeatureExtractor]:
    return [Egemaps(), Compare(), Is12()]
