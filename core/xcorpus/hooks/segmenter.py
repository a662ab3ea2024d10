"""The Segmenter hook: a recording becomes rows of the utterance table."""

from typing import Protocol

from xcorpus.hooks.component import Component


class Segmenter(Component, Protocol):
    """Cuts a recording."""
