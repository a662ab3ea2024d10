"""The Format hook: how audio, tables and feature files are read."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from xcorpus.hooks.component import Component


class Format(Component, Protocol):
    """A kind of file."""

    extensions: Sequence[str]


class AudioFormat(Format, Protocol):
    """Decodes audio."""


class TableFormat(Format, Protocol):
    """Reads tables."""


class FeatureFormat(Format, Protocol):
    """Reads and writes feature files."""
