"""Where a recording's bytes are: in a file, or in memory."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal, TypeAlias


@dataclass(frozen=True, eq=False)
class Bytes:
    """A file's content, which opens as a `Path` does."""

    content: bytes

    def open(self, mode: Literal["rb"]) -> BinaryIO:
        """Start reading."""
        return io.BytesIO(self.content)

    def __str__(self) -> str:
        return "the audio in memory"


Container: TypeAlias = Path | Bytes
