"""The exceptions that reach users as one line instead of a traceback."""

import contextlib
import os
import traceback
from collections.abc import Iterator
from pathlib import PurePath
from typing import Literal

Fault = Literal["unreadable", "truncated", "silent", "too short", "too long"]


class XcError(Exception):
    """A problem that the user can mend. The message names the cause and the remedy."""


class UnusableAudio(XcError):
    """A clip that gives no features. A batch skips and lists it."""

    def __init__(self, fault: Fault, detail: str, file: str = "") -> None:
        super().__init__(fault, detail, file)
        self.fault, self.detail, self.file = fault, detail, file

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.file, self.fault, self.detail)))


@contextlib.contextmanager
def blaming(kind: str, name: str, doing: str = "") -> Iterator[None]:
    """Turn an exception in a plugin's code into an `XcError` that names the plugin and the line."""
    try:
        yield
    except (XcError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = str(PurePath(__file__).parent) + os.sep, frames[1].filename  # and the caller's
        theirs = [frame for frame in frames if not frame.filename.startswith(ours)] or frames[1:]
        last = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
        place = f"{PurePath(last.filename).name}, line {last.lineno}"
        raise XcError(f"The {kind} '{name}' failed{doing}: {error!r} ({place})") from error
