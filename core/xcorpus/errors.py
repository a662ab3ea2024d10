"""The exceptions that reach users as one line instead of a traceback."""

from typing import Literal

Fault = Literal["unreadable", "silent", "too short", "too long"]


class XcError(Exception):
    """A problem that the user can mend. The message names the cause and the remedy."""


class UnusableAudio(XcError):
    """A clip that gives no features. A batch skips and lists it."""

    def __init__(self, fault: Fault, detail: str, file: str = "") -> None:
        super().__init__(fault, detail, file)
        self.fault, self.detail, self.file = fault, detail, file

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.file, self.fault, self.detail)))
