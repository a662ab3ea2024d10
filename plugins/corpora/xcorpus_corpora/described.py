"""Corpora that a TOML file describes. The file is read only when it is needed."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xcorpus import Clip, Corpus, hookimpl

if TYPE_CHECKING:
    import pandas as pd

    from xcorpus_corpora.description import Description


class Described(Corpus):
    """Your own corpus, as a .toml file in its folder describes it."""

    name = "described"
    same_speakers = False

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        from xcorpus_corpora.described_clips import described_clips

        return described_clips(_read(path), path.parent / _read(path).folder, path.stem, own=True)

    def rating_scale(self, path: Path) -> tuple[float, float] | None:
        return _read(path).scale


def _fact(name: str) -> Any:
    return property(lambda self: getattr(self.description, name))


def _expected(name: str) -> Any:
    return property(
        lambda self: {None: n} if (n := getattr(self.description.expected, name)) else {}
    )


class _Catalogued(Corpus):
    licence, citation, obtain = _fact("licence"), _fact("citation"), _fact("obtain")
    language, style = _fact("language"), _fact("style")
    commercial, checked = _fact("commercial"), _fact("checked")
    expected, expected_clips = _expected("classes"), _expected("clips")
    expected_speakers = _expected("speakers")

    def __init__(self, file: Path) -> None:
        self.name, self._file = file.stem, file
        self.__doc__ = file.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")

    @functools.cached_property
    def description(self) -> Description:
        return _read(self._file)

    def clips(self, path: Path, subset: str | None) -> list[Clip]:
        from xcorpus_corpora.described_clips import described_clips

        return described_clips(self.description, path, self.name)

    def rating_scale(self, path: Path) -> tuple[float, float] | None:
        return self.description.scale

    def remarks(self, utterances: pd.DataFrame, subset: str | None) -> Iterator[str]:
        yield from filter(None, [self.description.note])


def described_corpora(folder: Path) -> list[Corpus]:
    """Give a loader for each `NAME.toml` in a folder, for a plugin's `xcorpus_corpora`."""
    return [_Catalogued(file) for file in sorted(folder.glob("*.toml"))]


@hookimpl
def xcorpus_corpora() -> list[Corpus]:
    return [Described()]


def _read(file: Path) -> Description:
    from xcorpus_corpora.description import Description

    return Description.read(file)
