"""The setting and the versions of the sets whose pitch comes from WORLD."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from xcorpus_acoustics.sets.feature_set import FeatureSet

_FULL_BAND, _ANY_BAND = "2", "3"  # take new numbers when values change


@dataclass(frozen=True)
class NarrowBandSet(FeatureSet):
    """A set that allows for a telephone's band, unless `narrow_band` is off."""

    narrow_band: bool = True

    @property
    def version(self) -> str:  # type: ignore[override]
        return _ANY_BAND if self.narrow_band else _FULL_BAND

    def settings_for(self, version: str) -> Mapping[str, Any]:
        return {"narrow_band": version not in ("1", _FULL_BAND)}
