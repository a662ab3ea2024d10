"""What every form of turn file is read into."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from xcorpus import XcError


class Turn(NamedTuple):
    """Times are seconds, and an infinite `end` is the recording's. What is not said is empty."""

    start: float
    end: float
    speaker: str = ""
    text: str = ""
    recording: str = ""
    channel: str = ""
    columns: Mapping[str, str] = {}

    def checked(self, place: str) -> "Turn":
        """Raise `XcError` unless the times are in order. They may be equal."""
        if not 0 <= self.start <= self.end < math.inf:
            raise XcError(f"{place}: a turn runs from {self.start:g} to {self.end:g} s. Mend it.")
        return self


class NotTurns(XcError):
    """A file is something else, such as a plain transcript or a recorder's settings."""
