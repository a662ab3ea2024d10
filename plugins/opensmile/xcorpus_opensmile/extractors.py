"""The feature sets `egemaps`, `compare` and `opensmile-is12`, as openSMILE computes them."""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from typing import Any, ClassVar

from xcorpus import SAMPLE_RATE, FeatureExtractor, Floats, XcError, hookimpl

_PREPARED, _AS_SAVED = 1, 2  # take a new number when the same openSMILE would give other values
_FLOAT = 33  # the number of bits that means 32-bit floats to openSMILE
_ONE_AT_A_TIME = threading.Lock()  # openSMILE crashes when threads share it
_CITATION = (
    "Eyben, Wöllmer and Schuller, openSMILE: The Munich Versatile and Fast Open-Source Audio "
    "Feature Extractor, ACM Multimedia 2010"
)
_VOICE_QUALITY = re.compile("jitter|shimmer|logHNR|HNR|logRelF0")
_PROSODIC = re.compile(
    "F0|voicing|loudness|equivalentSoundLevel|audspec|pcm_RMS|pcm_zcr|.*oicedSegment"
)


@dataclass
class _OpenSmile(FeatureExtractor):
    citation = _CITATION
    preset: ClassVar[str]
    as_saved: bool = True

    @property
    def version(self) -> str:  # type: ignore[override]
        _smile(self.preset)
        return f"{_AS_SAVED if self.as_saved else _PREPARED}+{metadata.version('opensmile')}"

    def settings_for(self, version: str) -> Mapping[str, Any]:
        return {"as_saved": not version.startswith(f"{_PREPARED}+")}

    def names(self) -> list[str]:
        with _ONE_AT_A_TIME:
            return list(_smile(self.preset).feature_names)

    def groups(self) -> list[str]:
        return [_group(name) for name in self.names()]

    def extract(self, signal: Floats) -> Floats:
        floats, samples = None, signal.clip(-1, 32767 / 32768)
        if self.as_saved:
            whole = (signal * 32768).round().clip(-32768, 32767)
            samples = whole / 32768
            if abs(signal * 32768 - whole).max() >= 0.05:  # 16 bits do not hold it
                floats = signal.astype("float32")
        with _ONE_AT_A_TIME:
            smile = _smile(self.preset)
            smile.floats = floats
            values: Floats = smile(samples, SAMPLE_RATE).reshape(-1)
        return values


class Egemaps(_OpenSmile):
    """openSMILE's eGeMAPS v02, 88 features. Non-commercial licence."""

    name = "egemaps"
    citation = (
        "Eyben et al., The Geneva Minimalistic Acoustic Parameter Set (GeMAPS) for Voice Research "
        f"and Affective Computing, IEEE Transactions on Affective Computing 7(2), 2016; {_CITATION}"
    )
    preset = "eGeMAPSv02"


class Compare(_OpenSmile):
    """openSMILE's ComParE 2016, 6,373 features. Non-commercial licence."""

    name = "compare"
    citation = (
        "Schuller et al., The INTERSPEECH 2016 Computational Paralinguistics Challenge: Deception, "
        f"Sincerity & Native Language, Interspeech 2016; {_CITATION}"
    )
    preset = "ComParE_2016"


class Is12(_OpenSmile):
    """openSMILE's INTERSPEECH 2012 set, 6,125 features. Non-commercial licence."""

    name = "opensmile-is12"
    preset = "IS12"


@functools.cache
def _smile(preset: str) -> Any:
    try:
        import opensmile
    except (ImportError, OSError) as error:
        raise XcError(f"Cannot load openSMILE ({error}). Run `pip install opensmile`.") from error

    class Smile(opensmile.Smile):  # type: ignore[misc]
        """The Python package casts all audio to 16 bits, though the library takes floats too."""

        floats: Any = None

        def _smile(self, options: dict[str, Any]) -> Any:
            if (floats := self.floats) is None:
                return super()._smile(options)
            library = super()._smile(options | {"nBits": _FLOAT})
            write = library.external_audio_source_write_data
            library.external_audio_source_write_data = lambda to, _: write(to, floats.tobytes())
            return library

    Smile.__module__ = opensmile.Smile.__module__  # which it asks for its version
    return Smile(opensmile.FeatureSet[preset], opensmile.FeatureLevel.Functionals)


def _group(name: str) -> str:
    if _VOICE_QUALITY.match(name):
        return "voice quality"
    return "prosodic" if _PROSODIC.match(name) else "spectral"


@hookimpl
def xcorpus_features() -> list[FeatureExtractor]:
    return [Egemaps(), Compare(), Is12()]
