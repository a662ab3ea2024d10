"""The Format hook: how audio, tables and feature files are read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from xcorpus.errors import XcError
from xcorpus.hooks.component import Component, Floats

if TYPE_CHECKING:
    from pandas import DataFrame

    from xcorpus.audio.blocks import AudioInfo, Block


class Format(Component, Protocol):
    """A kind of file. Subclass `AudioFormat`, `TableFormat` or `FeatureFormat`."""

    extensions: Sequence[str]
    """With their dots, such as `.ul`. A plugin's claim beats that of a bundled format."""
    holds: str


class AudioStream(Protocol):
    """An open audio track."""

    info: AudioInfo

    def blocks(self, first: int, last: int | None) -> Iterator[Block]:
        """Yield blocks without a break, from the frame `first` or before it to `last` or beyond."""

    def release(self) -> None:
        """Let go of the file until the next `blocks`."""
        return

    def close(self) -> None:
        """Free everything."""
        self.release()


class AudioFormat(Format, Protocol):
    """Decodes audio. The cache trusts `version`: raise it when the samples change."""

    holds: str = "audio"
    version: str = "1"

    def read(self, file: Path) -> tuple[Floats, int]:
        """Give floats with full scale at 1, as frames or frames × channels, and their rate."""
        raise XcError(f"The audio format '{self.name}' needs the method `read` or `open`.")

    def open(self, file: Path, track: int = 0) -> AudioStream | None:
        """Open a track for reading in pieces. Without this, `read` gives all of it at once."""
        return None


class TableFormat(Format, Protocol):
    """Reads tables. Finding the header and cleaning the cells is done for it."""

    holds: str = "table"

    def read(self, file: Path) -> Iterable[Any]:
        """Give the rows as lists of cells, header included, or a dict of such sheets by name."""


class FeatureFormat(Format, Protocol):
    """Writes what `xc extract` saves, and reads it back."""

    holds: str = "features"

    def write(self, table: DataFrame, file: Path) -> None:
        """Save text columns, then float32 ones. `table.attrs["name"]` names the feature set."""

    def read(self, file: Path) -> DataFrame:
        """Give the table that was written."""
