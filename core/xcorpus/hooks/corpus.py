"""The Corpus hook: which clips a folder holds, and what their labels mean."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from xcorpus.hooks.component import Component

if TYPE_CHECKING:
    import pandas as pd

MIX = -1
"""In place of a channel's number: the mean of all channels."""


class Clip(NamedTuple):
    """One utterance as its corpus describes it. `start` and `end` are seconds into the file."""

    file: Path
    speaker: str | None
    label: str | None
    start: float | None = None
    end: float | None = None
    gender: str | None = None
    group: str | None = None
    left_out: str | None = None
    """Why experiments must not use this clip. It is then listed in `skipped.csv`."""
    columns: Mapping[str, str | float | None] | None = None
    """Whatever else the corpus says of the clip. Each becomes a column of the utterance table."""
    channel: int | None = None
    """The channel that holds this speaker, counted from 0, or `MIX`."""
    note: str | None = None
    """What users should know of how the clip was read. Equal notes are shown once."""


class Archive(NamedTuple):
    """A zip or tar file at a publisher's address, with its MD5 and bytes if they are published."""

    url: str
    md5: str = ""
    size: int | None = None


class Corpus(Component, Protocol):
    """Reads a folder's layout. It never decodes audio.

    ```python
    class Named(xcorpus.Corpus):
        "Files named SPEAKER-EMOTION-TAKE."

        name = "named"

        def clips(self, path, subset):
            return [xcorpus.Clip(f, *f.stem.split("-")[:2]) for f in xcorpus.audio_files(path)]
    ```
    """

    licence: str = ""
    commercial: bool | None = None
    """Whether the licence allows commercial use, if that is known."""
    language: str = ""
    """With one, `xc corpora` lists it."""
    style: str = ""
    """`acted`, `read`, `elicited`, `semi-natural` or `natural`."""
    checked: str = ""
    """What the loader was tried on: `audio`, a `file list` or a `description`."""
    subsets: Sequence[str] = ()
    expected: Mapping[str | None, Mapping[str, int]] = {}
    """Published clips per label in the common vocabulary, by subset (None for the whole)."""
    expected_clips: Mapping[str | None, int] = {}
    expected_speakers: Mapping[str | None, int] = {}
    expected_seconds: Mapping[str | None, int] = {}
    expected_rates: Sequence[int] = ()
    """More of the release's figures, for `xc inspect` to notice an altered copy."""
    obtain: str = ""
    """Where to apply for the corpus."""
    archives: Sequence[Archive] = ()
    """What `xc download` fetches and unpacks into one folder."""
    same_speakers: bool = True
    """Whether a speaker id means one person in every folder that this loader reads."""
    speakers_of: str = ""
    """Another loader, if this one's ids mean that corpus's people."""

    def clips(self, path: Path, subset: str | None) -> Iterable[Clip]:
        """List the clips below `path`, or raise `XcError` if it is not this corpus."""

    def for_path(self, path: Path) -> Corpus:
        """Give the loader that reads `path`, if its licence, counts or subsets depend on that."""
        return self

    def remarks(self, utterances: pd.DataFrame, subset: str | None) -> Iterable[str]:
        """Say what users should know about this copy, such as why a count differs."""
        return ()

    def rating_scale(self, path: Path) -> tuple[float, float] | None:
        """Give the ends of the scale of the clips' columns `arousal`, `valence` and `dominance`."""
        return None

    def why_unlabelled(self, path: Path) -> str:
        """Word the error for a command that needs labels when no clip has one."""
        return f"No clip of {path} has an emotion label."

    def why_garbled(self, path: Path) -> str:
        """Say so if the encoding of the corpus's text was a guess.

        That is then named as the likely cause of a missing file, and an unknown label that is not
        ASCII becomes an error.
        """
        return ""


class LabelMapping(Component, Protocol):
    """What the labels of the corpus with the same name mean."""

    emotions: Mapping[str, str] = {}
    """Native label to emotion. Labels that it does not list go by their spelling."""
    arousal: Mapping[str, str] = {}
    """Emotion to `low` or `high`."""
    valence: Mapping[str, str] = {}
    """Emotion to `negative` or `positive`."""
